from argparse import ArgumentParser, Namespace
from pathlib import Path

from seld.cli.labels import add_class_choice, chosen_classes
from seld.events.forms import FORMS
from seld.io.files import write_json
from seld.metrics.evaluation import ScoringOptions, csv_files, evaluate
from seld.report.scores import score_tables


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("references", type=Path, metavar="REFERENCE_DIR", help="searched recursively for CSV files")
    add("predictions", type=Path, metavar="PREDICTION_DIR", help="likewise; paired by name")
    add("--json", type=Path, metavar="FILE", help="also write every figure to this file")
    add_class_choice(parser)
    add("--average", choices=["macro", "micro"], default="macro")
    add("--segments", action="store_true", help="score 1 s segments, without distance")
    add("--no-distance", action="store_true", help="judge matches by angle alone")
    add("--jackknife", action="store_true", help="add 95 %% intervals")
    add("--by-class", action="store_true", help="print a table of the classes")
    add("--by-room", action="store_true", help="print a table of the rooms")
    add("--reference-form", choices=FORMS, help="default: told from the columns")
    add("--prediction-form", choices=FORMS, help="default: told from the columns")


def run(arguments: Namespace) -> None:
    files = csv_files(arguments.references, arguments.predictions)
    classes = chosen_classes(arguments.classes, arguments.predictions, arguments.references)
    options = ScoringOptions(
        micro=arguments.average == "micro",
        segments=arguments.segments,
        distance=not arguments.no_distance,
        jackknife=arguments.jackknife,
        reference_form=arguments.reference_form,
        prediction_form=arguments.prediction_form,
    )
    scores = evaluate(*files, classes, options)
    if arguments.json:
        write_json(arguments.json, scores)
    print(score_tables(scores, arguments.by_class, arguments.by_room))
