"""`seld recipe`, from a checkout and from a wheel."""

import json
import shutil
import subprocess
import sys
import sysconfig

import pytest

from seld.io.datadir import DataDir
from tests.helpers import ROOT
from tests.recipes.runner import BRIEF, Recipe

QUICK = "pretrain.steps=2 pretrain.data=[train_aug] finetune=null"


@pytest.fixture
def plain(toy_corpus, tmp_path):
    """No splits, no rooms in the names, and everything in one folder."""
    (folder := tmp_path / "my takes").mkdir()
    for path in toy_corpus.glob("*_dev/*/*"):
        shutil.copy(path, folder / f"take {path.stem[10:13]}{path.suffix}")
    (tmp_path / "classes.txt").write_text("\ufeffhum\r\nno: yes\r\nhiss\r\n\r\n")
    return folder


@pytest.fixture
def fork(seld, plain, tmp_path):
    options = "--from", "demo", "--classes", tmp_path / "classes.txt", "--corpus", plain
    seld("recipe", tmp_path / "made here", *options)
    return Recipe((tmp_path / "made here").rename(tmp_path / "moved thére"))


def test_a_plain_folder_and_a_class_list_are_enough_and_a_model_can_start_it(fork, tmp_path):
    fork.run("--set", QUICK, cwd=tmp_path)
    splits = [DataDir.read(fork.folder / "data" / split) for split in ("train", "valid", "test")]
    assert [len(split.recordings) for split in splits] == [4, 1, 2]
    assert splits[0].classes == ("hum", "no: yes", "hiss")
    assert "STARSS" not in (fork.folder / "RESULTS.md").read_text()

    other = f"{QUICK} init=exp/demo/model.safetensors corpus.classes=[hiss,hum,whistle]"
    said = fork.run("--set", other, "--tag", "next", "--stop-stage", 5)
    assert "new outputs for whistle" in said and " 0 new " in said


def test_one_script_arranges_any_other_corpus_and_runs_again_only_after_a_change(fork, plain):
    (fork.folder / "local/prepare.sh").write_text(
        """echo arranging >&2
for take in "$1"/*.wav; do
  number=${take: -7:3}
  split=$2/$([ "$number" -lt 400 ] && echo train || echo test)
  mkdir -p "$split"
  echo "t$number cat '$take' |" >>"$split/wav.scp"
  echo "t$number ${take%.wav}.csv" >>"$split/labels.scp"
  echo "t$number hall$((number / 2))" >>"$split/utt2spk"
done
"""
    )
    options = "--set", QUICK, "--stop-stage", 4
    assert "arranging" in fork.run(*options)
    assert [r.room for r in DataDir.read(fork.folder / "data/test").recordings] == ["hall200"] * 2
    assert "arranging" not in fork.run(*options)
    (fork.folder / "local/helper.py").touch()
    assert "run stage 1" in fork.run(*options, "--stage", 4, fails=True)
    (plain / "take 401.wav").unlink()
    assert "data/test: 1 recordings" in fork.run(*options)


def test_the_default_fork_has_every_system_and_asks_for_its_corpus(seld, plain, tmp_path):
    seld("recipe", tmp_path / "new", "--classes", tmp_path / "classes.txt")
    assert len(list(tmp_path.glob("new/conf/*.yaml"))) == len(
        list(ROOT.glob("egs/starss23/conf/*"))
    )
    assert "name the corpus's folder" in Recipe(tmp_path / "new").run(fails=True)
    assert "not an empty folder" in seld("recipe", plain, fails=True)


def test_installed_from_a_wheel_it_runs_all_nine_stages(tmp_path, toy_corpus):
    source, venv = tmp_path / "source", tmp_path / "an environment"
    ignored = shutil.ignore_patterns(
        ".*", "venv", "tests", "data", "dump", "exp", "downloads", "build"
    )
    shutil.copytree(ROOT, source, ignore=ignored)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    (packages,) = venv.glob("lib/*/site-packages")
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run(
        [*pip, "wheel", "--no-deps", "--no-build-isolation", source], cwd=tmp_path, check=True
    )
    install = "--python", venv / "bin/python", "install", "--no-deps", *tmp_path.glob("*.whl")
    subprocess.run([*pip, *install], check=True)
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))  # the dependencies
    shutil.rmtree(source)

    subprocess.run(
        [venv / "bin/seld", "recipe", "mine", "--from", "demo"], cwd=tmp_path, check=True
    )
    assert str(ROOT) not in (tmp_path / "mine/path.sh").read_text()
    mine = Recipe(tmp_path / "mine")
    mine.run("--set", BRIEF, "--corpus", toy_corpus, PATH="/usr/bin:/bin", OMP_NUM_THREADS="1")
    assert json.loads((mine.folder / "exp/demo/decode_test/scores.json").read_text())["files"] == 2
