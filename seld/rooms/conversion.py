"""From someone's measurements to checked responses in one form, stored as an ark."""

import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from seld.errors import SeldError, some_of
from seld.io.ark import write_matrix
from seld.io.audio import SAMPLE_RATE
from seld.io.files import atomic_path
from seld.io.foa import Foa
from seld.progress import progress
from seld.rooms.direct_sound import MAX_DEGREES, Convention, DirectSound, excerpt, interpret
from seld.rooms.measured import LEAD_TAPS, ROOM_FORMAT
from seld.rooms.survey import Measurements, Survey
from seld.spatial import angle_between, to_unit

log = logging.getLogger(__name__)

SAMPLED = 48  # responses that decide a room's convention and length
MAX_RESPONSES = 200_000
REACH = (0.1, 100)  # metres
MAX_SHARE_LEFT_OUT = 1 / 3
DECAY_DB = 45  # responses end where so little of their energy is left
BLOCK_TAPS = SAMPLE_RATE // 100


def convert(survey: Survey, path: Path) -> None:
    if survey.noise:
        Foa(str(survey.noise)).duration()
    with survey.open() as measured, atomic_path(path) as partial, partial.open("wb") as file:
        convention, stated, taps = _examine(survey, measured)
        errors: dict[int, float] = {}

        def checked_responses() -> Iterator[np.ndarray]:
            for index in progress(range(len(stated)), survey.name):
                response, distance = measured.response(index), np.linalg.norm(stated[index])
                if (direct := DirectSound.of(response)) and REACH[0] <= distance <= REACH[1]:
                    heard = to_unit(direct.vector(convention))
                    if (error := angle_between(heard, stated[index] / distance)) <= MAX_DEGREES:
                        errors[index] = float(error)
                        aligned = convention.w_gain * _aligned(response, direct, taps)
                        aligned = convention.to_acn_sn3d(aligned)
                        yield (aligned / distance).astype(np.float32).reshape(1, -1)

        write_matrix(file, [np.array([[ROOM_FORMAT]], float)], "format")
        write_matrix(file, checked_responses(), "responses")
        write_matrix(file, [stated[list(errors)].astype(float)], "positions")
        left_out = [measured.where(index) for index in range(len(stated)) if index not in errors]
        fault = (
            f"silent, not {REACH[0]} to {REACH[1]} m away, or heard over {MAX_DEGREES} degrees "
            f"from the stated direction: {some_of(left_out)}"
        )
        if len(left_out) > MAX_SHARE_LEFT_OUT * len(stated):
            raise SeldError(
                f"{survey.origin}: {len(left_out)} of {len(stated)} responses are {fault}"
            )
    log.info(
        "%s: %d responses of %.2f s, in %s, heard a median %.0f degrees from where they are stated",
        *(survey.name, len(errors), taps / SAMPLE_RATE, convention.name),
        np.median(list(errors.values())),
    )
    if left_out:
        log.info("  left out as %s", fault)


def _examine(survey: Survey, measured: Measurements) -> tuple[Convention, np.ndarray, int]:
    count = len(measured.readings[0])
    if count > MAX_RESPONSES:
        raise SeldError(f"{survey.origin}: has more than the limit of {MAX_RESPONSES} responses")
    # At random, since an even step could meet the same direction on every circle.
    sample = np.sort(np.random.default_rng(0).permutation(count)[:SAMPLED])
    responses = {index: measured.response(index) for index in sample.tolist()}
    sounds = {i: direct for i in responses if (direct := DirectSound.of(responses[i]))}
    if not sounds:
        raise SeldError(f"{survey.origin}: its responses are silent, or hold NaN")
    readings = [np.nan_to_num(reading[list(sounds)]) for reading in measured.readings]
    convention, reading = interpret(list(sounds.values()), readings, survey.origin)
    taps = max(_useful_taps(responses[i][0, direct.peak :]) for i, direct in sounds.items())
    return convention, measured.readings[reading], LEAD_TAPS + taps


def _useful_taps(decay: np.ndarray) -> int:
    """Up to where it has died away, or sunk into the measurement's noise, which would hiss on."""
    blocks = np.square(np.pad(decay, (0, -len(decay) % BLOCK_TAPS)), dtype=float)
    blocks = blocks.reshape(-1, BLOCK_TAPS).sum(axis=1)
    if len(blocks) >= 16:
        *_, earlier, last = map(np.median, np.array_split(blocks, 4))
        if earlier < 2 * last:  # it has stopped falling
            blocks = blocks[: np.flatnonzero(blocks >= min(3 * last, blocks[0]))[-1] + 1]
    remaining = np.cumsum(blocks[::-1])[::-1]
    return BLOCK_TAPS * (1 + int((remaining > remaining[0] * 10 ** (-DECAY_DB / 10)).sum()))


def _aligned(response: np.ndarray, direct: DirectSound, taps: int) -> np.ndarray:
    """With the direct sound at a fixed tap, and as strong as from 1 m."""
    from_ends = np.minimum(np.arange(taps) / (LEAD_TAPS / 2), np.arange(taps)[::-1] / BLOCK_TAPS)
    fades = np.minimum(from_ends, 1) / direct.energy**0.5
    return excerpt(response, direct.peak - LEAD_TAPS, taps) * fades
