import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from seld.jobs.watch import FOR_A_LATE_CODE
from tests.helpers import ROOT
from tests.schedulers import running, start_controller, wait_until

# It saves slowly on SIGTERM and then exits with 0, under a script that dies at once.
TRAINER = """
trap 'trap "" TERM; sleep 0.5; echo saved; touch saved.$1; exit 0' TERM
echo "$SLURM_ARRAY_JOB_ID$JOB_ID" > id.$1
while [ ! -e finish ]; do sleep 0.1; done
"""
TRAIN = "bash", "-c", "bash trainer.sh JOB; true"


@pytest.fixture(scope="module", params=["slurm", "sge"])
def cluster(request):
    with running(request.param) as started:
        yield started


@pytest.fixture
def launch(cluster, tmp_path, monkeypatch):
    folder = tmp_path / "a café's 100%x, $HOME"
    folder.mkdir()
    monkeypatch.chdir(folder)
    Path("trainer.sh").write_text(TRAINER)
    program = ROOT / "utils" / either(cluster, "slurm.pl", "queue.pl")
    launchers = []

    def start(*words):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        command = [*cluster.prefix, program, *words]
        launchers.append(subprocess.Popen(command, env=cluster.environment, **streams))
        return launchers[-1]

    yield start
    for launcher in launchers:
        launcher.kill()
        launcher.communicate()


def either(cluster, slurm, sge):
    return slurm if cluster.backend == "slurm" else sge


def outcome(launcher):
    printed = launcher.communicate(timeout=90)[0]
    return launcher.returncode, printed


def text(name):
    return Path(name).read_text() if Path(name).exists() else ""


def job_of_task(number):
    return wait_until(lambda: text(f"id.{number}").strip())


def cancel(cluster, job, task):
    cluster.run(*either(cluster, ["scancel", f"{job}_{task}"], ["qdel", job, "-t", task]))


def queue(cluster):
    return cluster.run(*either(cluster, ["squeue", "--noheader"], ["qstat"])).stdout


def test_an_array_with_every_option(cluster, launch):
    Path("path.sh").write_text("greeting=hello\n")
    options = "--mem=1G --num-threads 2 --time 0:10:0 --max-jobs-run 1 --gpu 9 --gpu 1"
    alone = "mkdir busy && sleep 1.2 && rmdir busy &&"
    show = either(cluster, "scontrol show job $SLURM_JOB_ID", "qstat -j $JOB_ID")
    words = f"{options} N=2:3 log/N.log {alone} {show} > job && echo $greeting 'nN'".split()
    assert outcome(launch(*words, "N's $PWD")) == (0, "")
    assert sorted(path.name for path in Path("log").iterdir()) == ["2.log", "3.log"]
    assert re.fullmatch(
        r"# mkdir .*\n# Started at .*\n# Running on localhost\n#\nhello n3 3's \$PWD\n"
        r"# Accounting: time=\d+ threads=2\n# Finished at .* with status 0\n",
        text("log/3.log"),
    )
    granted = either(
        cluster,
        ["MinMemoryCPU=1G", "CPUs/Task=2", "TimeLimit=00:10:00", "gpu:1"],
        ["mem_free=1G", "smp range: 2", "h_rt=600", "gpu=1"],
    )
    assert [part for part in granted if part not in text("job")] == []


def test_failed_and_killed_tasks(cluster, launch):
    endings = ["echo why; false | cat", "exit 99", "exit 100", "kill -9 $$", "kill -9 0", "true"]
    endings.append("kill -9 $PPID; sleep 3; touch outlived")
    for number, ending in enumerate(endings, 1):
        Path(f"{number}.sh").write_text(ending)
        Path(f"{number}.log").write_text("# Finished at an earlier time with status 0\n")
    status, printed = outcome(launch("JOB=1:7", "JOB.log", ".", "./JOB.sh"))
    assert status == 1 and "6 / 7 failed, log is in *.log" in printed and "\n  why" in printed
    for number, code in (1, 1), (2, 99), (3, 100), (4, 137), (6, 0):
        assert text(f"{number}.log").endswith(f" with status {code}\n")
    assert "left no exit code" in text("5.log") and "status 0" not in text("5.log")
    assert "left no exit code" in text("7.log") and not Path("outlived").exists()
    assert queue(cluster) == ""


def test_tasks_cancelled_while_running_and_while_pending(cluster, launch):
    launcher = launch("--max-jobs-run", "1", "JOB=1:2", "JOB.log", *TRAIN)
    job = job_of_task(1)
    cancel(cluster, job, 2)
    cancel(cluster, job, 1)
    status, printed = outcome(launcher)
    assert status == 1 and "2 / 2 failed" in printed
    assert re.search(r"saved\n# Accounting.*\n# Finished .* status 143\n\Z", text("1.log"))
    assert "left no exit code" in text("2.log")


def test_an_interrupt_cancels_the_job(cluster, launch):
    launcher = launch("--max-jobs-run", "1", "JOB=1:2", "JOB.log", *TRAIN)
    job_of_task(1)
    launcher.send_signal(signal.SIGINT)
    status, printed = outcome(launcher)
    assert status == 130 and "interrupted" in printed
    assert Path("saved.1").exists() and not Path("id.2").exists() and queue(cluster) == ""


def test_defaults_that_would_hide_the_job_or_wait_for_it(cluster, launch, monkeypatch, request):
    if cluster.backend == "slurm":
        monkeypatch.setitem(cluster.environment, "SBATCH_WAIT", "1")
    else:
        (defaults := cluster.folder / "default/common/sge_qstat").write_text("-s rs\n")
        request.addfinalizer(defaults.unlink)
    held = launch(*either(cluster, ["-H", "-Q"], ["-h", "-sync", "y"]), "log", "true")
    wait_until(lambda: held.poll() is not None or list(Path().glob(".*/job")))
    with pytest.raises(subprocess.TimeoutExpired):
        held.wait(FOR_A_LATE_CODE[0] + 3)
    held.send_signal(signal.SIGINT)
    assert outcome(held)[0] == 130


def test_a_second_run_waits_out_the_job_of_a_killed_launcher(launch):
    words = "JOB=1", "JOB.log", "test", "-e", "saved.1", "||", *TRAIN
    first = launch(*words)
    job_of_task(1)
    first.kill()
    assert outcome(launch(*words)) == (0, "")
    assert text("1.log").count("# Finished") == 1 and not list(Path().glob(".*"))


def test_a_stranger_with_the_recorded_id_is_left_alone(cluster, launch):
    first = launch("JOB=1", "JOB.log", *TRAIN)
    job = job_of_task(1)
    first.kill()
    [record] = Path().glob(".*")
    record.rename(record.with_suffix(".of-another-job-that-had-this-id"))
    assert outcome(launch("JOB=1", "JOB.log", "true")) == (0, "")
    assert job in queue(cluster) and not Path("saved.1").exists()
    Path("finish").touch()
    wait_until(lambda: not queue(cluster))


def test_a_requeued_task_is_awaited(cluster, launch):
    launcher = launch("JOB=1", "JOB.log", "test", "-e", "id.1", "||", *TRAIN)
    job = job_of_task(1)
    cluster.run(*either(cluster, ["scontrol", "requeue", job], ["qmod", "-f", "-rj", job]))
    if cluster.backend == "slurm":  # which would wait two minutes
        wait_until(lambda: " PD " in queue(cluster))
        cluster.run("scontrol", "update", f"JobId={job}", "StartTime=now+2")
    assert outcome(launcher) == (0, "")
    assert text("1.log").count("# Started") == 2 and Path("saved.1").exists()


def test_a_task_that_can_never_start(cluster, launch):
    if cluster.backend == "slurm":
        failed = cluster.run("sbatch", "--parsable", "-o", os.devnull, "--wrap=false").stdout
        flags, reason = ["-d", f"afterok:{failed.strip()}"], "DependencyNeverSatisfied"
    else:
        flags, reason = ["-i", "/no/such/file"], "/no/such/file"  # which leads to Eqw
    status, printed = outcome(launch(*flags, "log", "true"))
    assert status == 1 and reason in printed and queue(cluster) == ""


def test_a_refused_job(launch):
    status, printed = outcome(launch("--mem", "$(touch ran)", "log", "true"))
    assert status == 1 and printed.count("\n") == 1 and "failed: " in printed
    assert [path.name for path in Path().iterdir()] == ["trainer.sh"]


def test_the_controller_restarts(cluster, launch):
    launcher = launch("JOB=1", "JOB.log", *TRAIN)
    job_of_task(1)
    cluster.stop(*either(cluster, ["slurmctld"], ["sge_qmaster", signal.SIGKILL]))
    meanwhile = launch("other.log", "true")
    with pytest.raises(subprocess.TimeoutExpired):
        launcher.wait(2)
    start_controller(cluster)
    if cluster.backend == "sge":  # whose node would take half a minute to call back
        cluster.stop("sge_execd", signal.SIGKILL)
        cluster.start("sge_execd", SGE_ND="1")
    Path("finish").touch()
    assert outcome(launcher) == outcome(meanwhile) == (0, "")
