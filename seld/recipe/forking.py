"""A new recipe folder, made from one that ships with seld."""

import re
import shlex
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

import yaml

from seld.corpora.settings import CorpusSettings
from seld.errors import SeldError
from seld.io.files import write_text
from seld.text import read_text

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries egs, utils and conf inside the package; a checkout has them beside it.
ROOT = _PACKAGE / "share" if (_PACKAGE / "share").is_dir() else _PACKAGE.parent
STAGES = "egs/starss23/run.sh"

_RUN = """#!/usr/bin/env bash
# The nine stages, in this folder; see --help. To change them, put the sourced file in its place.
. "$(dirname "$0")/path.sh"
. "$SELD_ROOT/{stages}" --system {system} "$@"
"""
_PATH = """# shellcheck shell=bash
# Sourced by run.sh and by tasks on a cluster. After moving seld itself, correct these paths.
export SELD_ROOT={root}
seld_programs={programs}
export PATH=$SELD_ROOT/utils:$seld_programs:$PATH
"""
_IGNORED = "/data/\n/downloads/\n/dump/\n/exp/\n"


def origins() -> list[str]:
    return sorted(path.parent.name for path in ROOT.glob("egs/*/run.sh"))


def fork(origin: str, folder: Path, corpus: Path | None, classes: Sequence[str]) -> None:
    source = ROOT / "egs" / origin
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise SeldError(f"{folder}: exists, and is not an empty folder")
    if corpus and not corpus.is_dir():
        raise SeldError(f"{corpus}: no such folder")
    default = re.search(
        r'(?:^system=|" --system )(\w+)', read_text(source / "run.sh"), re.MULTILINE
    )
    assert default
    paths = read_text(ROOT / "egs/starss23/db.sh")
    if corpus:
        paths = paths.replace("\ncorpus=", f"\ncorpus={shlex.quote(str(corpus.resolve()))}")
    files = {
        **{
            str(path.relative_to(source)): read_text(path)
            for pattern in ("conf/*.yaml", "local/corpus.yaml", "local/published.csv")
            for path in source.glob(pattern)
        },
        **{f"conf/{path.name}": read_text(path) for path in ROOT.glob("conf/*.conf")},
        "run.sh": _RUN.format(stages=STAGES, system=default[1]),
        "path.sh": _PATH.format(root=shlex.quote(str(ROOT)), programs=shlex.quote(_programs())),
        "cmd.sh": read_text(ROOT / "egs/starss23/cmd.sh"),
        "db.sh": paths,
        ".gitignore": _IGNORED,
    }
    if classes:
        files["local/corpus.yaml"] = _own_corpus(classes, files["local/corpus.yaml"])
        files.pop("local/published.csv", None)
    for name, text in files.items():
        write_text(folder / name, text)
    (folder / "run.sh").chmod((folder / "conf").stat().st_mode & 0o777)


def _programs() -> str:
    """The folders of the seld command and of its Python, which differ under pipx or --user."""
    places = Path(sys.argv[0]).absolute().parent, Path(sysconfig.get_path("scripts"))
    found = [place for place in places if (place / "seld").is_file()][:1]
    return ":".join(map(str, dict.fromkeys([Path(sys.executable).parent, *found])))


def _own_corpus(classes: Sequence[str], inherited: str) -> str:
    """Only `distance` is kept. The public sounds suit STARSS's classes alone, so they are not."""
    distance = yaml.safe_load(inherited)["corpus"].get("distance", True)
    try:
        CorpusSettings(tuple(classes))
    except ValueError as error:
        raise SeldError(f"--{error}") from None
    corpus = {"source": "own", "distance": distance, "classes": list(classes)}
    text = yaml.safe_dump({"corpus": corpus}, sort_keys=False, allow_unicode=True)
    return f"# What every system of this recipe extends.\n{text}"
