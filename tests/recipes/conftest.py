import os
import shutil
import subprocess

import pytest

from tests.helpers import ROOT


class Recipe:
    """A copy of a recipe's folder, in a tree that borrows the rest of the checkout."""

    def __init__(self, root, name):
        results = shutil.ignore_patterns("data", "downloads", "dump", "exp", "RESULTS.md")
        shutil.copytree(ROOT / "egs", root / "egs", ignore=results)
        for shared in "tools", "utils":
            (root / shared).symlink_to(ROOT / shared)
        self.folder = root / "egs" / name

    def run(self, *options, fails=False, cwd=None, **environment):
        result = subprocess.run(
            [self.folder / "run.sh", "--nj", "2", *map(str, options)],
            cwd=cwd or self.folder,
            env=os.environ | environment,
            capture_output=True,
            text=True,
        )
        assert bool(result.returncode) == fails, result.stderr
        assert "Traceback" not in result.stderr
        return result.stderr

    def times(self, *patterns):
        return {path: path.stat().st_mtime_ns for p in patterns for path in self.folder.glob(p)}


@pytest.fixture(scope="session")
def recipe(tmp_path_factory):
    return lambda name: Recipe(tmp_path_factory.mktemp("a checkout"), name)
