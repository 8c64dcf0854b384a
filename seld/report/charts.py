"""The report's charts, as PNG."""

from collections.abc import Mapping, Sequence

import numpy as np

from seld.metrics.mistakes import EDGES, Mistakes
from seld.report.figures import drawing, encoded, shortened
from seld.report.palette import colour_of
from seld.training.curves import Curves

MAX_CONFUSED_CLASSES = 30
MIN_PAIRS = 10  # in a bin, for its mean to be drawn
_CURVES = {
    "train/loss": "training loss",
    "valid/F": "validation F",
    "valid/DOAE": "validation DOAE, °",
    "valid/RDE": "validation RDE",
}


def confusion_chart(confusions: np.ndarray, classes: Sequence[str]) -> bytes:
    counts = confusions.sum(axis=0) + confusions.sum(axis=1)
    kept = [*np.sort(np.argsort(-counts[:-1], kind="stable")[:MAX_CONFUSED_CLASSES]), len(classes)]
    shares = (confusions / np.maximum(confusions.sum(axis=1, keepdims=True), 1))[np.ix_(kept, kept)]
    names = [shortened(classes[class_id]) for class_id in kept[:-1]]
    with drawing(1.8 + 0.28 * len(kept)) as figure:
        axes = figure.subplots()
        axes.imshow(shares, "Blues", vmin=0, vmax=1, aspect="auto")
        for row, column in np.argwhere(shares >= 0.005).tolist():
            share = shares[row, column]
            ink = "white" if share > 0.55 else "black"
            axes.text(column, row, f"{100 * share:.0f}", ha="center", va="center", color=ink)
        axes.set_xticks(range(len(kept)), [*names, "nothing"], rotation=35, ha="right")
        axes.set_yticks(range(len(kept)), [*names, "nothing"])
        axes.set(xlabel="predicted", ylabel="reference")
        return encoded(figure)


def error_chart(mistakes: Mistakes) -> bytes:
    count = 2 + mistakes.rules.distance
    with drawing(0.8 + 1.4 * count) as figure:
        grid = figure.subplots(count, count, sharex="col", sharey="row")
        for column, (axis, edges) in zip(grid.T, EDGES.items(), strict=False):
            references, pairs, *errors = mistakes.binned[axis]
            means = [np.where(pairs < MIN_PAIRS, np.nan, e / np.maximum(pairs, 1)) for e in errors]
            places = np.arange(len(pairs)) + 0.5
            column[0].bar(places, references, color="#cfd6dd", label="all")
            column[0].bar(places, pairs, color=colour_of(1), label="detected")
            for axes, values in zip(column[1:], means, strict=False):
                axes.plot(places, values, "o-", color=colour_of(1))
                axes.grid(axis="y")
            step = 1 if axis == "distance" else 3
            ticks = [f"{edge:g}".replace("inf", "∞") for edge in edges[::step]]
            column[-1].set_xticks(range(0, len(edges), step), ticks)
            column[-1].set_xlabel(f"true {axis}, {'m' if axis == 'distance' else '°'}")
        for axes, name in zip(grid[:, 0], ("references", "DOAE, °", "RDE"), strict=False):
            axes.set(ylabel=name, ylim=(0, None))
        grid[0, -1].legend()
        return encoded(figure)


def training_chart(phases: Mapping[str, Curves]) -> bytes:
    """The phases follow each other on one axis of steps."""
    tags = [tag for tag in _CURVES if any(tag in curves for curves in phases.values())]
    with drawing(2.5) as figure:
        row, before = figure.subplots(1, len(tags), squeeze=False)[0], 0
        for number, (phase, curves) in enumerate(phases.items()):
            for axes, tag in zip(row, tags, strict=True):
                steps, values = np.reshape(sorted(curves.get(tag, {}).items()), (-1, 2)).T
                axes.plot(before + steps, values, ".-", color=colour_of(number + 1), label=phase)
                axes.set(title=_CURVES[tag], xlabel="step")
                axes.grid(True, axis="y")
            before += max(map(max, curves.values()))
        row[0].legend()
        return encoded(figure)
