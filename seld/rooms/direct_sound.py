"""What a response's direct sound says of its direction, and of its channels' convention."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from seld import spatial
from seld.errors import SeldError
from seld.io.audio import SAMPLE_RATE
from seld.spatial import TRUE_BAND, Convention, angle_between, to_unit

ONSET_SHARE = 0.3  # of the largest sample, which may be a reflection's
TAPS_BEFORE, TAPS_AFTER = 12, 24  # the floor's reflection comes later
MAX_MEDIAN_DEGREES, MAX_DEGREES = 15, 25
MIN_DEGREES_TO_BLAME, CLEARLY_BETTER_DEGREES = 10, 5
MAX_GAIN_ERROR = 1.6
_CONTEXT_TAPS = 256


CONVENTIONS = (*spatial.CONVENTIONS.values(), Convention("FuMa order, SN3D", (1, 2, 3), 1))


@dataclass(frozen=True)
class DirectSound:
    peak: int
    energy: float  # in W and within the true band, against a unit impulse's
    gains: np.ndarray  # of the four channels, against W

    @classmethod
    def of(cls, response: np.ndarray) -> DirectSound | None:
        """None for a response that is silent or not finite."""
        size = abs(response[0])
        if not (np.isfinite(response).all() and size.any()):
            return None
        onset = int(np.argmax(size >= ONSET_SHARE * size.max()))
        peak = onset + int(size[onset : onset + TAPS_BEFORE].argmax())
        around = excerpt(response, peak - _CONTEXT_TAPS, 2 * _CONTEXT_TAPS).astype(float)
        in_band = around @ _band_filter()
        energy, of_an_impulse = in_band[0] @ in_band[0], _band_filter()[_CONTEXT_TAPS]
        return cls(peak, energy / (of_an_impulse @ of_an_impulse), in_band @ in_band[0] / energy)

    def vector(self, convention: Convention) -> np.ndarray:
        return self.gains[list(convention.xyz)] / convention.gain


def excerpt(response: np.ndarray, start: int, taps: int) -> np.ndarray:
    """With zeros where it reaches past either end."""
    kept = response[:, max(start, 0) : start + taps]
    before = max(-start, 0)
    return np.pad(kept, ((0, 0), (before, taps - before - kept.shape[1])))


def interpret(
    sounds: Sequence[DirectSound], readings: Sequence[np.ndarray], origin: object
) -> tuple[Convention, int]:
    """The convention and the reading under which the sounds come from where they are said to."""

    def misfit(choice: tuple[Convention, int]) -> tuple[float, float]:
        vectors = np.array([sound.vector(choice[0]) for sound in sounds])
        gain = max(np.median(np.linalg.norm(vectors, axis=1)), 1e-9)
        return round(_median_degrees(vectors, readings[choice[1]]), 1), abs(np.log(gain))

    convention, reading = best = min(product(CONVENTIONS, range(len(readings))), key=misfit)
    degrees, gain_error = misfit(best)
    problem = f"the direct sounds lie a median {degrees:.0f} degrees from the stated directions"
    if degrees > MIN_DEGREES_TO_BLAME and (
        cause := _likely_cause(sounds, readings[reading], degrees)
    ):
        raise SeldError(f"{origin}: {problem}; {cause}")
    if degrees > MAX_MEDIAN_DEGREES:
        raise SeldError(f"{origin}: {problem}, whether the channels are in ACN or in FuMa order")
    if gain_error > np.log(MAX_GAIN_ERROR):
        raise SeldError(f"{origin}: the level of W against X, Y and Z is not SN3D, N3D or FuMa")
    return convention, reading


def _likely_cause(sounds: Sequence[DirectSound], stated: np.ndarray, degrees: float) -> str | None:
    x, y, z = stated.T
    causes = {
        "they fit if azimuth grows to the right; negate it": (x, -y, z),
        "they fit if up and down are exchanged; negate the elevation": (x, y, -z),
        "they fit if front and back are exchanged": (-x, y, z),
        "they fit if x and y are exchanged": (y, x, z),
        "they fit if 90 degrees are added to the azimuth": (-y, x, z),
        "they fit if 180 degrees are added to the azimuth": (-x, -y, z),
        "they fit if 90 degrees are taken from the azimuth": (y, -x, z),
    }
    heard = [np.array([sound.vector(c) for sound in sounds]) for c in CONVENTIONS]
    fits = {
        cause: min(_median_degrees(vectors, np.stack(axes, axis=1)) for vectors in heard)
        for cause, axes in causes.items()
    }
    cause = min(fits, key=fits.__getitem__)
    return (
        cause if fits[cause] < min(degrees - CLEARLY_BETTER_DEGREES, MAX_MEDIAN_DEGREES) else None
    )


def _median_degrees(heard: np.ndarray, stated: np.ndarray) -> float:
    return float(np.median(angle_between(to_unit(heard), to_unit(stated))))


@cache
def _band_filter() -> np.ndarray:
    """From the taps around a peak to the direct sound's taps, within the true band."""
    kept = np.arange(_CONTEXT_TAPS - TAPS_BEFORE, _CONTEXT_TAPS + TAPS_AFTER)
    lags = np.arange(2 * _CONTEXT_TAPS)[:, None] - kept
    low, high = (2 * hz / SAMPLE_RATE * np.sinc(2 * hz / SAMPLE_RATE * lags) for hz in TRUE_BAND)
    return (high - low) * np.exp(-0.5 * (lags / (_CONTEXT_TAPS / 4)) ** 2)
