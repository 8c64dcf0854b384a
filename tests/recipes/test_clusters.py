"""Schedulers, several processes, kills and neighbours: none may change the result."""

import contextlib
import json
import os
import re
import signal
import time
from pathlib import Path

import numpy as np
import pytest

from seld.inference.model_file import ModelFile
from tests.recipes.runner import BRIEF
from tests.schedulers import running

AUDIO_ONLY = f"{BRIEF} finetune=null"


@pytest.fixture(scope="module")
def options(toy_corpus):
    return lambda settings=BRIEF: ("--corpus", toy_corpus, "--set", settings)


@pytest.fixture(scope="module")
def undisturbed(recipe, options):
    demo = recipe("demo")
    demo.run(*options(), OMP_NUM_THREADS="1")
    assert all(demo.predictions("demo").values())
    return demo


def weights(demo, name, phase="pretrain"):
    held = ModelFile.read(demo.folder / f"exp/{name}/{phase}/checkpoint.safetensors").weights
    return np.concatenate([values.ravel() for _, values in sorted(held.items())])


def until(demo, pattern, process):
    while not any(demo.folder.glob(pattern)):
        assert process.poll() is None, process.communicate()[1]
        time.sleep(0.005)


def kill(process):
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()


@pytest.mark.parametrize("scheduler", ["slurm", "sge"])
def test_the_demo_through_a_real_scheduler(recipe, options, undisturbed, scheduler):
    """Its network holds only loopback, and after stage 0 there is no cache of weights either."""
    demo = recipe("demo")
    demo.run(*options(), "--stop-stage", 0)
    with running(scheduler) as cluster:
        bare = {"cmd_gpus": "0", "OMP_NUM_THREADS": "1", "HF_HUB_CACHE": str(demo.folder / "none")}
        demo.run(*options(), "--stage", 1, prefix=cluster.prefix, **cluster.environment | bare)
    assert "# Finished at" in (demo.folder / "exp/demo/log/finetune.log").read_text()
    assert demo.predictions("demo") == undisturbed.predictions("demo")


def test_sigkill_in_the_middle_of_each_kind_of_work(recipe, options, undisturbed):
    demo = recipe("demo")
    for work in (
        "data/.*.partial/*",
        "data/sim_audio*/labels/*.csv",
        "dump/*audio*/arks/*",
        "dump/*visual*/arks/*",
        "exp/demo/pretrain/model.safetensors",
        "exp/demo/finetune/checkpoint.safetensors",
    ):
        process = demo.start(*options(), OMP_NUM_THREADS="1")
        until(demo, work, process)
        kill(process)
    assert "resuming after step 10" in demo.run(*options(), OMP_NUM_THREADS="1")
    assert demo.predictions("demo") == undisturbed.predictions("demo")


@pytest.mark.skipif(not os.environ.get("SELD_SLOW_TESTS"), reason="SELD_SLOW_TESTS is not set")
def test_the_whole_demo_survives_sigkill_at_20_random_moments(recipe):
    calm, killed, rng = recipe("demo"), recipe("demo"), np.random.default_rng(0)
    seconds = [int(took) + 0.5 for took in re.findall(r"took (\d+) s", calm.run())]
    stages, struck = sorted([*range(9), *range(9), 5, 5]), 0
    for stage in stages:
        process = killed.start()
        while f"== Stage {stage}" not in process.stderr.readline():
            assert process.poll() is None
        time.sleep(rng.uniform(0, seconds[stage] / stages.count(stage)))
        struck += process.poll() is None
        with contextlib.suppress(ProcessLookupError):
            kill(process)
    killed.run()
    assert struck == 20 and killed.predictions("demo") == calm.predictions("demo")


def test_two_systems_start_together_and_share_their_features(recipe, options, undisturbed):
    demo = recipe("demo")
    both = [
        demo.start(*options(f"{AUDIO_ONLY} seed={seed}"), "--tag", seed, OMP_NUM_THREADS="1")
        for seed in (0, 1)
    ]
    assert "Waiting for another run" in "".join(map(demo.finish, both))
    assert len(list(demo.folder.glob("dump/sim*"))) == 1
    assert np.array_equal(weights(demo, "demo_0"), weights(undisturbed, "demo"))
    assert not np.array_equal(weights(demo, "demo_1"), weights(undisturbed, "demo"))


def test_more_scenes_and_other_validation_rooms_reuse_what_is_there(undisturbed, options, recipe):
    demo = recipe("demo")
    demo.run(*options(AUDIO_ONLY), "--stop-stage", 4, "--events", options()[1] / "sounds/train")
    before = set(demo.times("data/sim*/wav/*", "dump/*/arks/*").values())
    changed = f"{AUDIO_ONLY} simulation.audio_scenes=5 corpus.valid_rooms=[room303]"
    demo.run(*options(changed), "--stop-stage", 4, "--events", options()[1] / "sounds/train")
    made = demo.times("data/sim*/wav/*", "dump/*/arks/*").items()
    assert {path.name[:18] for path, when in made if when not in before} == {"audio0_scene000004"}


def workers_of(demo):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "cwd").resolve() == demo.folder.resolve():
                found += [process] * (b"pretrain-process" in (process / "cmdline").read_bytes())
        except OSError:
            pass
    return found


def test_two_processes_resume_after_sigkill_and_sigterm_and_equal_two_nodes(undisturbed, options):
    demo, longer = undisturbed, f"{AUDIO_ONLY} pretrain.steps=200"
    words = (*options(longer), "--stage", 5, "--stop-stage", 5)
    said = demo.run(*words, "--tag", "nodes", "--num-nodes", 2, cmd_gpus="0", OMP_NUM_THREADS="1")
    assert "on 2 x cpu" in said
    expected = weights(demo, "demo_nodes")
    (demo.folder / "exp/demo_nodes/pretrain/training.json").unlink()  # or it would be copied

    pair = {"OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}
    words += "--tag", "pair", "--ngpu", 2
    process = demo.start(*words, **pair)
    until(demo, "exp/demo_pair/pretrain/checkpoint.safetensors", process)
    assert len(workers_of(demo)) == 2
    kill(process)

    process = demo.start(*words, **pair)
    while "resuming" not in process.stderr.readline():
        assert process.poll() is None
    assert len(workers_of(demo)) == 2  # and none is left of the killed run
    os.killpg(process.pid, signal.SIGTERM)
    process.communicate()
    notes = ModelFile.read(demo.folder / "exp/demo_pair/pretrain/checkpoint.safetensors").notes
    step = json.loads(notes["progress"])["step"]
    assert (
        f"stopped after step {step}" in (demo.folder / "exp/demo_pair/log/pretrain.log").read_text()
    )

    assert f"resuming after step {step}" in demo.run(*words, **pair)
    assert np.array_equal(weights(demo, "demo_pair"), expected)
