"""Smoke runs: a system at its real size, on a few seconds of data and for a few steps."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from seld.augment.export import export, exported
from seld.events.table import FRAMES_PER_SECOND
from seld.io.recording import Recording
from seld.system import System
from seld.training.settings import PhaseSettings

SECONDS = 2
STEPS = 3
CPU_BATCH = 2


def shortened(system: System) -> System:
    """It also needs no download and no SoX."""
    scene = replace(
        system.simulation.scene, seconds=SECONDS, density=1.0, pitch_semitones=0, tempo=0
    )
    simulation = replace(system.simulation, audio_scenes=2, video_scenes=1, scene=scene)
    pretrain, finetune = (
        phase and replace(phase, steps=STEPS, epochs=None, validate_every=STEPS - 1)
        for phase in (system.pretrain, system.finetune)
    )
    return replace(
        system,
        simulation=replace(simulation, sounds="training", rooms=("shoebox",)),
        pretrain=pretrain,
        finetune=finetune,
    )


def for_a_cpu(phase: PhaseSettings, processes: int) -> PhaseSettings:
    """A GPU keeps the real batch, so that a smoke run also shows whether that fits in memory."""
    accumulates = phase.micro_batch_size is not None
    return replace(
        phase, batch_size=CPU_BATCH * processes, micro_batch_size=1 if accumulates else None
    )


def excerpts(recordings: Sequence[Recording], folder: Path) -> list[Recording]:
    """From the first recording with video and the first without, where their labels begin."""
    firsts = {bool(recording.video): recording for recording in reversed(recordings)}
    made = []
    for recording in firsts.values():
        assert recording.seconds
        available = int(recording.seconds * FRAMES_PER_SECOND)
        frames = min(SECONDS * FRAMES_PER_SECOND, available)
        start = int(np.min(recording.events().frame, initial=available - frames))
        export(recording, folder, range(start, start + frames))
        made.append(replace(exported(recording, folder), seconds=frames / FRAMES_PER_SECOND))
    return made
