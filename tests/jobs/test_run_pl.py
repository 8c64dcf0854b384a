import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.helpers import ROOT

RUN = str(ROOT / "utils/run.pl")


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def launch(*words, **environment):
    return subprocess.run(words, capture_output=True, text=True, env=os.environ | environment)


def test_an_array_is_silent_and_logs_each_task():
    options = ["--mem=2G", "-l", "x", "JOB=2:3", "--gpu", "0", "-V"]
    command = ["echo", "task JOB's $HOME", "nJOB", "|", "tr", "t", "T", "&&", "printf", "e", ">&2"]
    result = launch(RUN, *options, "a/b/JOB.log", *command)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    assert sorted(path.name for path in Path("a/b").iterdir()) == ["2.log", "3.log"]
    lines = Path("a/b/3.log").read_text().splitlines()
    assert lines[3:5] == ["Task 3's $HOME n3", "e"]
    assert lines[1].startswith("# Started at ")
    assert lines[-2].startswith("# Accounting: time=") and lines[-2].endswith(" threads=1")
    assert lines[-1].startswith("# Ended (code 0) at ")
    assert launch("bash", "-c", lines[0][2:]).stdout == "Task 3's $HOME n3\n"


def test_perl_hands_it_to_python():
    assert launch("perl", RUN, "log", "true").returncode == 0


def test_one_failure_spares_the_rest_and_is_shown():
    result = launch(RUN, "N=1:3", "N.log", "echo", "why N", "&&", "test", "N", "!=", "2")
    assert result.returncode == 1
    assert "1 / 3 failed, log is in *.log" in result.stderr and "why 2" in result.stderr
    assert "(code 0)" in Path("3.log").read_text()


@pytest.mark.parametrize(("words", "code"), [("false | cat", 1), ("kill -9 $$", 137)])
def test_hidden_failures_count(words, code):
    assert launch(RUN, "log", *words.split()).returncode == 1
    assert f"# Ended (code {code})" in Path("log").read_text()


@pytest.mark.parametrize(
    "words",
    ["JOB=0:2 JOB.log true", "JOB=3:2 JOB.log true", "JOB=1:2 log true", "log", "--mem",
     "--max-jobs-run 0 log true", "--pick some log true"],
)  # fmt: skip
def test_bad_command_lines_run_nothing(words):
    result = launch(RUN, *words.split())
    assert result.returncode == 1 and result.stderr.startswith("run.pl: ")
    assert not list(Path().iterdir())


def test_max_jobs_run():
    alone = "mkdir busy && sleep 0.1 && rmdir busy".split()  # noqa: SIM905
    assert launch(RUN, "--max-jobs-run", "1", "J=1:3", "J.log", *alone).returncode == 0


def test_tasks_never_share_a_gpu():
    hold = "mkdir $CUDA_VISIBLE_DEVICES && sleep 0.1 && rmdir -v $CUDA_VISIBLE_DEVICES"
    result = launch(RUN, "--gpu", "1", "J=1:4", "J.log", *hold.split(), CUDA_VISIBLE_DEVICES="5,7")
    assert result.returncode == 0
    assert "'5'" in Path("1.log").read_text() and "'7'" in Path("2.log").read_text()


@pytest.mark.parametrize(("pick", "rerun"), [("failed", ["2"]), ("incomplete", ["2", "3"])])
def test_pick(pick, rerun):
    launch(RUN, "J=1:3", "J.log", "test", "J", "!=", "2")
    Path("3.log").write_text("# cut off\n")
    result = launch(RUN, "--pick", pick, "J=1:3", "J.log", "touch", "J.ran")
    assert sorted(path.stem for path in Path().glob("*.ran")) == rerun
    assert result.returncode == (pick == "failed")


def test_an_interrupt_cancels_tasks_and_their_children():
    child = "trap 'touch stopped; exit' TERM; touch started; sleep 60 & wait"
    launcher = subprocess.Popen([RUN, "log", "bash", "-c", child, "|", "cat"])
    while not Path("started").exists():
        time.sleep(0.02)
    launcher.send_signal(signal.SIGTERM)
    assert launcher.wait(20) == 143
    for _ in range(200):
        time.sleep(0.02 * (not Path("stopped").exists()))
    assert Path("stopped").exists()


def test_follow_shows_the_tasks_output_but_not_an_earlier_runs():
    follow = str(Path(sys.executable).with_name("seld")), "follow", RUN, "J=1:2", "t.J.log"
    launch(*follow, "echo", "old")
    assert launch(*follow, "echo", "new J").stderr == "[t.1] new 1\n[t.2] new 2\n"
    assert launch(*follow, "false").returncode == 1


def test_follow_is_not_misled_by_the_end_of_an_earlier_job():
    replace = "echo '# Accounting: time=1' > log; sleep 1.5; echo 'the new task says this' > log"
    Path("launcher").write_text(f"#!/bin/sh\n{replace}\n")
    Path("launcher").chmod(0o755)
    result = launch(Path(sys.executable).with_name("seld"), "follow", "./launcher", "log", "true")
    assert result.stderr == "the new task says this\n"
