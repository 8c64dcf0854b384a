"""Pitch and tempo, changed apart from each other by the SoX program."""

import shutil
import subprocess

import numpy as np

from seld.errors import SeldError
from seld.io.audio import SAMPLE_RATE

_RAW = ["-t", "f32", "-r", str(SAMPLE_RATE), "-c", "1", "-"]
_HEADROOM = 0.25  # SoX clips at full scale


def require_sox() -> None:
    if not shutil.which("sox"):
        raise SeldError(
            "pitch_semitones and tempo need the SoX program: install it (apt install sox, or "
            "conda install -c conda-forge sox), or set both to 0"
        )


def shifted(samples: np.ndarray, semitones: float, tempo: float) -> np.ndarray:
    """About len(samples) / tempo long."""
    require_sox()
    speed, scale = 2 ** (semitones / 12), _HEADROOM / max(float(abs(samples).max()), 1e-9)
    # This is what SoX's own `pitch` does, but with one pass of `tempo` in place of two.
    effects = f"speed {speed:f} rate -m {SAMPLE_RATE} tempo -q {tempo / speed:f}".split()
    result = subprocess.run(
        ["sox", "-R", "-D", "-V1", *_RAW, *_RAW, *effects],
        input=(samples * scale).astype(np.float32).tobytes(),
        capture_output=True,
    )
    if result.returncode:
        raise SeldError(f"sox failed: {result.stderr.decode(errors='replace').strip()}")
    return np.frombuffer(result.stdout, np.float32) / np.float32(scale)
