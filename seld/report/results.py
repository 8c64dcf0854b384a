"""RESULTS.md: every scored system of a recipe, beside the published rows."""

import csv
import statistics
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from seld.errors import SeldError
from seld.io.files import read_record, write_text
from seld.metrics.evaluation import SCORES_FORMAT
from seld.report.markdown import code_block, escaped, table
from seld.report.scores import HEADLINE, figure, figures, interval, score_tables
from seld.text import read_text

Result = dict[str, Any]


def read_results(recipe: Path) -> list[Result]:
    paths = sorted(recipe.glob("exp/*/decode_test/scores.json"))
    return [r for path in paths if "run" in (r := read_record(path, SCORES_FORMAT))]


def write_results(recipe: Path) -> None:
    results, published = read_results(recipe), read_published(recipe)
    parts = [
        "# Results",
        "Stage 8 writes this page from `exp/*/decode_test/scores.json`.",
        *_measured(results, published),
        *_over_seeds(results),
        *_published(published),
        *(part for result in results for part in _details(result)),
    ]
    write_text(recipe / "RESULTS.md", "\n\n".join(parts) + "\n")


def corpus_of(result: Result) -> str:
    run = result["run"]
    if run["genuine_corpus"]:
        return _benchmark(run)
    return f"{run['corpus']} (not {_benchmark(run)})" if _benchmark(run) else run["corpus"]


def _benchmark(run: Result) -> str:
    """The public corpus that a run's could be taken for, if any."""
    return run.get("benchmark", "STARSS23")


def read_published(recipe: Path) -> list[dict[str, str]]:
    if not (path := recipe / "local" / "published.csv").exists():
        return []
    reader = csv.DictReader(read_text(path).splitlines(), restval="")
    if missing := {"system", "corpus", *HEADLINE} - set(reader.fieldnames or ()):
        raise SeldError(f"{path}:1: the header lacks {', '.join(sorted(missing))}")
    return list(reader)


def _measured(results: list[Result], published: list[dict[str, str]]) -> list[str]:
    claims = {
        row["system"]: f"{', '.join(row[name] for name in HEADLINE)} on {row['corpus']}"
        for row in published
    }
    rows = [
        [
            result["run"]["name"],
            corpus_of(result),
            *figures(result),
            interval(result, "F"),
            figure("F", result["whole_recording"]["F"]),
            claims.get(result["run"]["system"], "-"),
        ]
        for result in results
    ]
    header = ["system", "corpus", *HEADLINE, "F, 95 % interval", "F, whole recordings", "published"]
    notes = [f"**{fact}** {meaning}" for fact, meaning in caveats(results)]
    return ["## Measured here", table(header, rows), *notes]


def caveats(results: Sequence[Result]) -> list[tuple[str, str]]:
    mistakable = {_benchmark(r["run"]) for r in results if not r["run"]["genuine_corpus"]}
    return [
        (
            f"Where the corpus is marked, its files are not {name}'s own.",
            f"Such a score is not a {name} score, and does not compare with published ones.",
        )
        for name in sorted(filter(None, mistakable))
    ]


def _over_seeds(results: list[Result]) -> list[str]:
    groups: dict[str, dict[int, Result]] = defaultdict(dict)
    for result in results:
        groups[result["run"]["all_but_seed"]].setdefault(result["run"]["seed"], result)
    rows = []
    for runs in (list(group.values()) for group in groups.values() if len(group) > 1):
        spreads = (_spread(name, [run[name] for run in runs]) for name in HEADLINE)
        rows.append([", ".join(run["run"]["name"] for run in runs), corpus_of(runs[0]), *spreads])
    lead = "Runs that differ only in `seed`: their mean and standard deviation."
    return ["## Over seeds", lead, table(["runs", "corpus", *HEADLINE], rows)] if rows else []


def _spread(name: str, values: list[Any]) -> str:
    if None in values:
        return "-"
    return f"{figure(name, statistics.mean(values))} ± {figure(name, statistics.stdev(values))}"


def _published(rows: list[dict[str, str]]) -> list[str]:
    if not rows:
        return []
    listed = table(list(rows[0]), ([row[name] for name in rows[0]] for row in rows))
    return ["## Published", "The authors' figures, not measured here.", listed]


def describe(result: Result) -> str:
    run = result["run"]
    facts = f"Measured on {corpus_of(result)}"
    facts += f", using video for {run['with_video']} of {result['files']} files"
    if run["sounds"]:
        facts += f"; scenes simulated with sounds from {run['sounds']}"
    versions = ", ".join(f"{name} {number}" for name, number in run["versions"].items())
    return f"{facts}; {versions}."


def _details(result: Result) -> list[str]:
    return [
        f"## {escaped(result['run']['name'])}",
        escaped(describe(result)),
        code_block(result["run"]["command"]),
        score_tables(result, by_class=True, by_room=True),
    ]
