"""A sound bank cut out of labelled recordings, where one source sounds alone."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np

from seld.io.audio import FRAME_SAMPLES, write_audio
from seld.io.blocks import in_blocks_of
from seld.io.datadir import DataDir
from seld.io.recording import Recording
from seld.progress import progress
from seld.spatial import foa_gains

MIN_FRAMES, MAX_FRAMES = 3, 100
CLIPS_A_CLASS_AND_RECORDING = 8
# Of first-order beams, the hypercardioid takes in the least reverberation.
HYPERCARDIOID = np.array([0.25, 0.75, 0.75, 0.75])


def harvest_sounds(data: DataDir, folder: Path) -> int:
    """Returns the number of clips."""
    clips = 0
    for recording in progress(data.recordings, "cutting out sounds"):
        taken: Counter[int] = Counter()
        for class_id, samples in _solo_stretches(recording):
            if taken[class_id] < CLIPS_A_CLASS_AND_RECORDING and samples.std() > 1e-5:
                taken[class_id] += 1
                path = folder / f"{class_id:02d}" / f"{recording.name}_{taken[class_id]}.wav"
                write_audio(path, [samples], 1, "FLOAT")
        clips += taken.total()
    return clips


def _solo_stretches(recording: Recording) -> Iterator[tuple[int, np.ndarray]]:
    events = recording.events()
    solo = events[np.bincount(events.frame)[events.frame] == 1]
    row_at = {frame: row for row, frame in enumerate(solo.frame.tolist())}
    beams = foa_gains(solo.direction) * HYPERCARDIOID

    def voice(numbered: tuple[int, np.ndarray]) -> tuple[int, int] | None:
        row = row_at.get(numbered[0])
        return None if row is None else (int(solo.class_id[row]), int(solo.source[row]))

    frames = enumerate(in_blocks_of(FRAME_SAMPLES, recording.audio_blocks()))
    for identity, stretch in groupby(frames, voice):
        if identity is not None:
            steered = (samples @ beams[row_at[frame]] for frame, samples in stretch)
            for clip in in_blocks_of(MAX_FRAMES * FRAME_SAMPLES, steered):
                if len(clip) >= MIN_FRAMES * FRAME_SAMPLES:
                    yield identity[0], clip
