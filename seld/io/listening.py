"""What snippets of a recording say of their direction, and of its channels' convention."""

from collections.abc import Sequence

import numpy as np

from seld.errors import SeldError
from seld.events.table import FRAMES_PER_SECOND
from seld.io.foa import HOW_TO_DECLARE, Foa
from seld.spatial import TRUE_BAND, to_unit

SNIPPETS = 20  # of a recording
MIN_DIRECTNESS = 0.2  # 1 for a plane wave, and near 0 for diffuse sound
# X, Y and Z together have W's power in SN3D, twice that in FuMa and three times in N3D.
SUSPECT_LEVELS = (1.7, 3.6)
MIN_CLEAR_SNIPPETS = 4


def listen(sound: Foa, starts: Sequence[float]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Which label frames have a clear direction; those directions; and their dipoles' power."""
    snippets = sound.snippets(starts, 1 / FRAMES_PER_SECOND).swapaxes(1, 2)
    band = slice(*(hz // FRAMES_PER_SECOND for hz in TRUE_BAND))
    spectra = np.fft.rfft(snippets * np.hanning(snippets.shape[2]))[..., band]
    power = spectra.real**2 + spectra.imag**2
    weights = 1 / np.sqrt(power.sum(axis=1, keepdims=True) + 1e-20)  # so no one partial decides
    intensity = ((spectra[:, :1].conj() * spectra[:, [3, 1, 2]]).real * weights).sum(axis=2)
    power = (power * weights).sum(axis=2)
    clear = np.linalg.norm(intensity, axis=1) > MIN_DIRECTNESS * power.sum(axis=1) / 2
    clear &= (snippets != snippets[:, :1]).any(axis=(1, 2))  # copies of one channel say nothing
    return clear, to_unit(intensity[clear]), power[clear, 1:].sum(axis=1) / power[clear, 0]


def level_problem(levels: np.ndarray) -> str | None:
    if len(levels) < MIN_CLEAR_SNIPPETS:
        return None
    if not SUSPECT_LEVELS[0] < (level := np.median(levels)) < SUSPECT_LEVELS[1]:
        return None
    return (
        f"X, Y and Z together have {level:.1f} times the power of W, where SN3D has 1, FuMa 2, and "
        f"N3D or bare capsules 3; declare fuma, acn_n3d or acn_sn3d {HOW_TO_DECLARE}"
    )


def require_sn3d(sound: Foa, seconds: float) -> None:
    """Without labels, only the levels can tell. A declaration is believed."""
    if not sound.ambisonics:
        starts = np.linspace(0, seconds, SNIPPETS, endpoint=False).tolist()
        if problem := level_problem(listen(sound, starts)[2]):
            raise SeldError(f"{sound.source}: {problem}")
