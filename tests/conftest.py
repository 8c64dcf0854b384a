import os
from pathlib import Path

import pytest
from hypothesis import settings

from seld.cli.main import main
from seld.simulation.toy import ToyCorpus
from tests.recipes.runner import Recipe

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def outside():
    """Real annotations, recordings and other tools' results, which are not ours to ship."""
    if not (folder := os.environ.get("SELD_TEST_DATA")):
        pytest.skip("SELD_TEST_DATA does not name the outside test data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def toy_corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    ToyCorpus(("buzz", "siren", "hiss"), train=5, test=2, seconds=6).write(folder)
    return folder


@pytest.fixture
def seld(capsys):
    """Runs a command that must succeed, or must fail, and gives what it printed."""

    def run(*arguments, fails=False):
        status = main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        assert status == int(fails), printed.err
        return printed.err if fails else printed.out

    return run


@pytest.fixture(scope="session")
def recipe(tmp_path_factory):
    return lambda name: Recipe.copy(tmp_path_factory.mktemp("a checkout"), name)
