import contextlib
import logging
import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from seld.cli.labels import add_class_choice, chosen_classes
from seld.errors import SeldError
from seld.io.files import write_text
from seld.metrics.evaluation import ScoringOptions, csv_files, evaluate
from seld.recipe.reporting import report_of
from seld.recipe.run import Run
from seld.report.page import Report

log = logging.getLogger(__name__)

NAME = "report.html"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="EXP_DIR|REFERENCE_DIR", help="such as exp/mvanet")
    add("predictions", type=Path, nargs="?", metavar="PREDICTION_DIR", help="with references")
    add("--out", type=Path, metavar="FILE", help=f"default: {NAME} in the last folder named")
    add_class_choice(parser)


def run(arguments: Namespace) -> None:
    folder, predicted = arguments.folder, arguments.predictions
    out = arguments.out or (predicted or folder) / NAME
    if out.suffix.lower() not in (".html", ".htm"):
        raise SeldError(f"--out {out}: must end in .html")
    if predicted:
        classes = chosen_classes(arguments.classes, predicted, folder)
        files = csv_files(folder, predicted)
        scores = evaluate(*files, classes, ScoringOptions(jackknife=True))
        page = Report(predicted.absolute().name, scores, *files).page()
    elif (folder / "run.json").exists():
        whole = folder.absolute()
        with contextlib.chdir(recipe := Path(os.path.normpath(whole / "../.."))):
            page = report_of(Run.load(Path(os.path.relpath(whole, recipe)))).page()
    else:
        raise SeldError(f"{folder}: not a system's folder; name one, or references and predictions")
    write_text(out, page)
    log.info("See %s", out)
