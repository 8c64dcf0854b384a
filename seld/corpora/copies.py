"""Finding training audio among the held-out recordings."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np

from seld.io.audio import to_int16
from seld.io.foa import Foa
from seld.io.recording import Recording

SNIPPETS, SNIPPET_SECONDS = 5, 0.002


def shared_audio(training: Sequence[Recording], held_out: Sequence[Recording]) -> list[str]:
    """The same file, or its samples under any name and in any lossless format."""
    if not (training and held_out):
        return []
    files, alike = {recording.audio for recording in held_out}, defaultdict(list)
    for recording in held_out:
        alike[_fingerprint(recording)].append(recording.sound)
    whole = cache(lambda fingerprint: {_digest(s): s.source for s in alike[fingerprint]})
    problems = []
    for recording in training:
        if recording.audio in files:
            problems.append(f"{recording.audio}: is both trained on and held out; keep it to one")
        elif (fingerprint := _fingerprint(recording)) in alike:
            digest = _digest(recording.sound)
            if other := digest and whole(fingerprint).get(digest):
                problems.append(
                    f"{recording.audio}: is also the held-out recording {other}; remove one"
                )
    return list(dict.fromkeys(problems))


def _fingerprint(recording: Recording) -> tuple[float, bytes]:
    seconds = recording.seconds or recording.sound.duration()
    starts = np.linspace(0, seconds, SNIPPETS, endpoint=False).tolist()
    return seconds, to_int16(recording.sound.snippets(starts, SNIPPET_SECONDS)[..., 0]).tobytes()


def _digest(sound: Foa) -> bytes | None:
    """None for silence, which is no copy of anything."""
    digest, is_silent = hashlib.sha256(), True
    for block in map(to_int16, sound.blocks()):
        digest.update(block.tobytes())
        is_silent &= not block.any()
    return None if is_silent else digest.digest()
