"""One system's scores.json as tables."""

from collections.abc import Mapping
from typing import Any

from seld.report.markdown import table

HEADLINE = ("F", "DOAE", "RDE")
EARLIER = ("ER", "LR", "SELD_error")


def figure(name: str, value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}°" if name == "DOAE" else f"{value:.3f}"


def figures(scores: Mapping[str, Any], names: tuple[str, ...] = HEADLINE) -> list[str]:
    return [figure(name, scores[name]) for name in names]


def interval(scores: Mapping[str, Any], name: str) -> str:
    low, high = scores.get("jackknife_95", {}).get(name, (None, None))
    return "-" if low is None else f"{figure(name, low)} to {figure(name, high)}"


def score_tables(scores: Mapping[str, Any], by_class: bool = False, by_room: bool = False) -> str:
    names = HEADLINE + EARLIER
    scope = f"{scores['files']} files, {len(scores['classes'])} classes, {scores['average']}"
    rows = [[f"official, by {scores['resolution']}", *figures(scores, names)]]
    if "jackknife_95" in scores:
        rows.append(["95 % interval", *(interval(scores, name) for name in names)])
    rows.append(["whole recordings", *figures(scores["whole_recording"], names)])
    tables = [table([scope, *names], rows)]
    if by_class:
        per_class = scores["per_class"]
        rows = [
            [name, per_class["references"][i], *(figure(k, per_class[k][i]) for k in HEADLINE)]
            for i, name in enumerate(scores["classes"])
        ]
        tables.append(table(["class", "references", *HEADLINE], rows))
    if by_room:
        rows = [[room, s["files"], *figures(s)] for room, s in scores["per_room"].items()]
        tables.append(table(["room (micro)", "files", *HEADLINE], rows))
    return "\n\n".join(tables)
