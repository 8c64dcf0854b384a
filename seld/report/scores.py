"""One system's scores.json as tables."""

from collections.abc import Mapping
from typing import Any

from seld.report.markdown import table

Table = tuple[list[str], list[list[Any]]]  # a header, and rows

HEADLINE = ("F", "DOAE", "RDE")
EARLIER = ("ER", "LR", "SELD_error")


def figure(name: str, value: float | None) -> str:
    return "-" if value is None else f"{value:.1f}°" if name == "DOAE" else f"{value:.3f}"


def figures(scores: Mapping[str, Any], names: tuple[str, ...] = HEADLINE) -> list[str]:
    return [figure(name, scores[name]) for name in names]


def interval(scores: Mapping[str, Any], name: str) -> str:
    low, high = scores.get("jackknife_95", {}).get(name, (None, None))
    return "-" if low is None else f"{figure(name, low)} to {figure(name, high)}"


def overall_table(scores: Mapping[str, Any]) -> Table:
    names = HEADLINE + EARLIER
    scope = f"{scores['files']} files, {len(scores['classes'])} classes, {scores['average']}"
    rows = [[f"official, by {scores['resolution']}", *figures(scores, names)]]
    if "jackknife_95" in scores:
        rows.append(["95 % interval", *(interval(scores, name) for name in names)])
    rows.append(["whole recordings", *figures(scores["whole_recording"], names)])
    return [scope, *names], rows


def class_table(scores: Mapping[str, Any]) -> Table:
    per_class = scores["per_class"]
    rows = [
        [name, per_class["references"][i], *(figure(k, per_class[k][i]) for k in HEADLINE)]
        for i, name in enumerate(scores["classes"])
    ]
    return ["class", "references", *HEADLINE], rows


def room_table(scores: Mapping[str, Any]) -> Table:
    rows = [[room, s["files"], *figures(s)] for room, s in scores["per_room"].items()]
    return ["room (micro)", "files", *HEADLINE], rows


def score_tables(scores: Mapping[str, Any], by_class: bool = False, by_room: bool = False) -> str:
    chosen = [overall_table, *[class_table] * by_class, *[room_table] * by_room]
    return "\n\n".join(table(*make(scores)) for make in chosen)
