"""The options that name classes and label files."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from seld.errors import SeldError
from seld.events.forms import MAX_CLASSES, read_labels, read_predictions, require_within
from seld.events.table import Events
from seld.io.files import by_name, find_files
from seld.io.tables import CLASS_LIST, read_classes

DCASE_CLASSES = 13


def add_class_choice(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--classes",
        metavar="N_OR_FILE",
        help=f"default: the {CLASS_LIST} with the predictions or references, or {DCASE_CLASSES}",
    )


def chosen_classes(choice: str | None, *places: Path | None) -> tuple[str, ...]:
    """A place is a folder of CSV files, or one of them."""
    lists = ((p.parent if p.is_file() else p) / CLASS_LIST for p in places if p)
    choice = choice or str(next(filter(Path.exists, lists), DCASE_CLASSES))
    classes = range(int(choice[:9])) if choice.isdecimal() else read_classes(Path(choice))
    if not 0 < len(classes) <= MAX_CLASSES:
        raise SeldError(f"{choice}: expected 1 to {MAX_CLASSES} classes")
    return tuple(map(str, classes))


def shown_events(
    arguments: Namespace, name: str, classes: int, seconds: float
) -> tuple[Events | None, Events | None]:
    """One recording's `reference` and `prediction`, where they are given."""
    reference = prediction = None
    if arguments.reference:
        reference = read_labels(path := _file_of(name, arguments.reference), classes)
        require_within(reference, seconds, path)
    if arguments.prediction:
        has_distance = not (reference and reference.lacks_distance)
        path = _file_of(name, arguments.prediction)
        prediction = read_predictions(path, classes, None, has_distance)
        require_within(prediction, seconds, path)
    return reference, prediction


def _file_of(name: str, place: Path) -> Path:
    if not place.is_dir():
        return place
    if not (path := by_name(find_files(place, [".csv"])).get(name)):
        raise SeldError(f"{place}: holds no {name}.csv")
    return path
