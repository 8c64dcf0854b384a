"""What all of matplotlib's figures here share."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib
from matplotlib.figure import Figure

WIDTH_INCHES = 11
LONGEST_NAME = 24
_STYLE = {
    "text.parse_math": False,  # a name may hold dollar signs
    "text.usetex": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#e4e4e4",
    "axes.axisbelow": True,
    "legend.frameon": False,
    "savefig.dpi": 130,
}


@contextmanager
def drawing(height: float) -> Iterator[Figure]:
    """Encode the figure inside the block, where the style holds."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield Figure((WIDTH_INCHES, height), layout="constrained")


def encoded(figure: Figure, kind: str = "png") -> bytes:
    figure.savefig(buffer := io.BytesIO(), format=kind)
    return buffer.getvalue()


def shortened(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"
