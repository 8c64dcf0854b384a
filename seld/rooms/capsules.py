"""From capsules on a rigid sphere to first-order Ambisonics."""

from functools import lru_cache

import numpy as np

from seld.io.audio import SAMPLE_RATE
from seld.rooms.room import SPEED_OF_SOUND
from seld.spatial import foa_gains, to_unit, to_vector

MIN_CAPSULES = 12  # fewer alias within the band that features use
FILTER_TAPS = 1024
ORDERS = 30
NOISE_POWER = 3e-3  # of a capsule, against the sound's; it limits the boost of low dipoles

# The em32's capsules in their channels' order, as mh acoustics gives them, in degrees.
_AZIMUTHS = "0 32 0 328 0 45 69 45 0 315 291 315 91 90 90 89"
_AZIMUTHS += " 180 212 180 148 180 225 249 225 180 135 111 135 269 270 270 271"
_ZENITHS = "69 90 111 90 32 55 90 125 148 125 90 55 21 58 121 159"
_ZENITHS += " 69 90 111 90 32 55 90 125 148 125 90 55 21 58 122 159"
EIGENMIKE = 0.042 * to_vector(
    np.array(_AZIMUTHS.split(), float), 90 - np.array(_ZENITHS.split(), float)
)


def to_foa(signals: np.ndarray, capsules: np.ndarray) -> np.ndarray:
    """From (capsules, samples) to (4, samples) in ACN/SN3D, delayed by half a filter."""
    from scipy import fft

    size = fft.next_fast_len(signals.shape[1] + FILTER_TAPS, real=True)
    filters = _filters(tuple(map(tuple, capsules)), size)
    return fft.irfft(np.einsum("acf,cf->af", filters, fft.rfft(signals, size)), size)


@lru_cache(maxsize=1)
def _filters(capsules: tuple[tuple[float, ...], ...], size: int) -> np.ndarray:
    """The least-squares fit to plane waves from all around, as spectra (4, capsules, bins)."""
    from scipy import fft, special

    directions, radius = to_unit(np.array(capsules)), np.linalg.norm(capsules, axis=1).mean()
    hertz = np.maximum(fft.rfftfreq(FILTER_TAPS, 1 / SAMPLE_RATE), 1)
    kr, orders = 2 * np.pi * hertz[:, None] * radius / SPEED_OF_SOUND, np.arange(ORDERS)
    hankel_slope = special.spherical_jn(orders, kr, True) - 1j * special.spherical_yn(
        orders, kr, True
    )
    modes = 1j ** (orders - 1) / (kr**2 * hankel_slope)

    legendre = special.eval_legendre(orders[:, None, None], directions @ directions.T)
    between_capsules = np.tensordot((2 * orders + 1) * abs(modes) ** 2, legendre, 1)
    with_channels = modes[:, None, [0, 1, 1, 1]].conj() * foa_gains(directions)
    fit = np.linalg.solve(between_capsules + NOISE_POWER * np.eye(len(capsules)), with_channels)
    taps = fft.fftshift(fft.irfft(fit.T), axes=-1) * np.hanning(FILTER_TAPS + 1)[:-1]
    return fft.rfft(taps.astype(np.float32), size)
