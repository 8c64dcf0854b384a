import json
import shutil
from dataclasses import replace

import pytest
import torch

from seld import config
from seld.inference.predictor import Predictor
from seld.io.files import exclusive
from seld.loading.batches import Batch
from seld.system import System
from seld.training.learner import Learner
from tests.helpers import ROOT
from tests.zenodo_server import serving

SYSTEMS = sorted(ROOT.glob("egs/*/conf/*.yaml"))


@pytest.mark.parametrize("path", SYSTEMS, ids=lambda path: path.stem)
def test_every_system_loads_and_takes_a_step_at_its_real_size(path):
    system = config.load(System, path)
    phase = system.phases[system.last_phase]
    predictor = Predictor(system.spec(phase))
    before = {name: values.copy() for name, values in predictor.weights().items()}
    batch = Batch(
        torch.randn(2, 20, system.audio_features.channels * system.audio_features.mel_bands),
        torch.rand(2, 4, predictor.shape.visual_size),
        torch.randn(2, 4, len(system.corpus.classes), 3, 3),
        torch.arange(2),
    )
    assert Learner(predictor, replace(phase, batch_size=2)).step([batch], 1e-3).isfinite()
    assert (predictor.weights()["heads.0.2.weight"] != before["heads.0.2.weight"]).any()


def test_every_published_row_names_a_system():
    rows = (ROOT / "egs/starss23/local/published.csv").read_text().splitlines()[1:]
    named = {row.split(",")[0] for row in rows} - {"-"}
    assert len(named) == 15 and named <= {path.stem for path in SYSTEMS}


def test_our_best_system_passes_a_smoke_run(recipe):
    (starss23 := recipe("starss23")).run("--system", "best", "--smoke", "true")
    assert "best_smoke" in (starss23.folder / "exp/best_smoke/report.html").read_text()


def test_a_smoke_run_downloads_nothing_and_keeps_to_its_own_folders(recipe):
    starss23 = recipe("starss23")
    with serving({}) as server:
        starss23.run("--system", "einv2", "--smoke", "true", **server.environment)
    scores = json.loads((starss23.folder / "exp/einv2_smoke/decode_test/scores.json").read_text())
    assert scores["run"]["command"] == "./run.sh --system einv2 --smoke true"
    assert [path.name for d in ("data", "dump") for path in (starss23.folder / d).iterdir()] == [
        "smoke"
    ] * 2
    results = (starss23.folder / "RESULTS.md").read_text()
    assert "smoke excerpts (not STARSS23)" in results and "Berghi" in results
    assert "0.402, 17.5°, 0.32 on STARSS23" in results


def test_paths_count_from_where_the_command_is_typed_and_later_stages_remember_them(
    recipe, toy_corpus, tmp_path
):
    shutil.copytree(toy_corpus, tmp_path / "the córpus")
    starss23, options = recipe("starss23"), ["--system", "mvanet_small", "--smoke", "true"]
    paths = ["--corpus", "the córpus", "--events", "the córpus/sounds/train"]
    starss23.run(*options, *paths, "--stop-stage", 2, cwd=tmp_path)
    assert "run stage 3" in starss23.run(*options, "--stage", 4, fails=True)
    with exclusive(starss23.folder / "exp/mvanet_small_smoke/.lock", "testing"):
        assert "already running this system" in starss23.run(*options, "--stage", 3, fails=True)
    starss23.run(*options, "--stage", 3)
    next(tmp_path.glob("the córpus/metadata_dev/*/*")).write_text("")
    assert "run stage 1" in starss23.run(*options, "--stage", 4, fails=True)
    assert (
        f"--events '{tmp_path}/the córpus/sounds/train'"
        in (starss23.folder / "RESULTS.md").read_text()
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--system", "nope"], "the systems are baseline, "),
        (["--set", "model.dimm=3"], "unknown key model.dimm"),
        (["--tag", "../x"], "use only letters"),
        (["--stage", "9"], "from 0 to 8"),
        (["--corpus", "conf"], "holds no FOA audio"),
        (["--events", "nowhere"], "nowhere: no such folder"),
        (["--rirs", "conf"], "holds no measured room"),
        (["--pictures", "conf"], "a sub-folder of pictures"),
        (["--set", "simulation.audio_scenes=1e9"], "GB is free"),
        (["--ngpu", "two"], "--ngpu takes a whole number"),
        (["--set", "init=nowhere.safetensors"], "no such model file"),
        (["--stage", "5"], "run stage 1"),
    ],
)
def test_mistakes_stop_before_any_long_work(recipe, options, message):
    starss23 = recipe("starss23")
    with serving({}) as server:
        assert message in starss23.run(
            "--system", "mvanet_small", *options, fails=True, **server.environment
        )
    assert not server.requests and not (starss23.folder / "data").exists()
