"""One colour a class, the same in every picture."""

_COLOURS = (
    *("#d6336c", "#1c7ed6", "#f08c00", "#0ca678", "#7048e8", "#8d6e4c", "#74b816"),
    *("#e03131", "#1098ad", "#ae3ec9", "#364fc7", "#c9a400", "#495057"),
)


def colour_of(class_id: int) -> str:
    return _COLOURS[class_id % len(_COLOURS)]
