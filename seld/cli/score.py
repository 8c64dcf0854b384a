from argparse import ArgumentParser, Namespace
from pathlib import Path

from seld.errors import SeldError
from seld.events.forms import FORMS, MAX_CLASSES
from seld.io.files import by_name, find_files, write_json
from seld.io.tables import CLASS_LIST, read_classes
from seld.metrics.evaluation import ScoringOptions, evaluate
from seld.report.scores import score_tables

DCASE_CLASSES = 13


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("references", type=Path, metavar="REFERENCE_DIR", help="searched recursively for CSV files")
    add("predictions", type=Path, metavar="PREDICTION_DIR", help="likewise; paired by name")
    add("--json", type=Path, metavar="FILE", help="also write every figure to this file")
    add(
        "--classes",
        metavar="N_OR_FILE",
        help=f"default: the {CLASS_LIST} in either folder, or else {DCASE_CLASSES}",
    )
    add("--average", choices=["macro", "micro"], default="macro")
    add("--segments", action="store_true", help="score 1 s segments, without distance")
    add("--no-distance", action="store_true", help="judge matches by angle alone")
    add("--jackknife", action="store_true", help="add 95 %% intervals")
    add("--by-class", action="store_true", help="print a table of the classes")
    add("--by-room", action="store_true", help="print a table of the rooms")
    add("--reference-form", choices=FORMS, help="default: told from the columns")
    add("--prediction-form", choices=FORMS, help="default: told from the columns")


def run(arguments: Namespace) -> None:
    references = by_name(find_files(arguments.references, [".csv"]))
    predictions = by_name(find_files(arguments.predictions, [".csv"]))
    if not references:
        raise SeldError(f"{arguments.references}: holds no .csv files")
    options = ScoringOptions(
        micro=arguments.average == "micro",
        segments=arguments.segments,
        distance=not arguments.no_distance,
        jackknife=arguments.jackknife,
        reference_form=arguments.reference_form,
        prediction_form=arguments.prediction_form,
    )
    scores = evaluate(references, predictions, _classes(arguments), options)
    if arguments.json:
        write_json(arguments.json, scores)
    print(score_tables(scores, arguments.by_class, arguments.by_room))


def _classes(arguments: Namespace) -> tuple[str, ...]:
    lists = (folder / CLASS_LIST for folder in (arguments.predictions, arguments.references))
    choice = arguments.classes or str(next(filter(Path.exists, lists), DCASE_CLASSES))
    classes = range(int(choice)) if choice.isdecimal() else read_classes(Path(choice))
    if not 0 < len(classes) <= MAX_CLASSES:
        raise SeldError(f"{choice}: expected 1 to {MAX_CLASSES} classes")
    return tuple(map(str, classes))
