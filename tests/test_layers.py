"""Each part of the library imports only from those before it."""

import ast
import subprocess
import sys

import pytest

from tests.helpers import ROOT

LAYERS = """
    __init__ errors text progress memory config devices spatial events
    io stamps jobs
    corpora rooms simulation features metrics
    models losses representations augment
    inference loading training
    api system report recipe cli __main__
"""
ORDER = LAYERS.split()


def test_imports_point_backwards():
    for path in (ROOT / "seld").rglob("*.py"):
        own = path.relative_to(ROOT / "seld").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("seld."):
                assert ORDER.index(node.module.split(".")[1]) <= ORDER.index(own), (
                    path,
                    node.module,
                )


@pytest.mark.parametrize(
    "command",
    ["score", "features", "simulate", "augment", "stage", "infer", "report", "plot", "overlay"],
)
def test_commands_start_without_torch(command):
    code = f"import sys, seld.cli.{command}; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_launcher_needs_only_the_standard_library(tmp_path):
    launch = [sys.executable, "-S", ROOT / "utils/run.pl", tmp_path / "log", "true"]
    assert subprocess.run(launch).returncode == 0
