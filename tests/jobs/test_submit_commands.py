import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from seld.errors import SeldError
from seld.jobs.cluster import choose_conf, submit_command
from seld.jobs.request import parse_request
from seld.jobs.schedulers import GridEngine, Slurm
from tests.helpers import ROOT

SITE = """
command  qsub -v PATH -l arch=*64* -A $ACCOUNT   # a remark
option gpu=0 -q cpu.q
option gpu=* -l 'hostname=g1*|g2*,gpu=$0'
default gpu=0
option num-threads=* -pe threads $0
option max_jobs_run=* -tc $0
option fast=true
"""


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ACCOUNT", "lab")
    Path("conf").mkdir()


def command(scheduler, options):
    request = parse_request([*shlex.split(options), "J.log", "true"])
    conf = choose_conf(request, scheduler.conf_name, ROOT / "conf")
    return submit_command(scheduler, conf, request)


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ("", "-q cpu.q -terse -t 1-1"),
        ("--gpu 0 J=3:5 --gpu=2", "-l hostname=g1*|g2*,gpu=2 -terse -t 3-5"),
        ("--num-threads 4 --fast true", "-q cpu.q -pe threads 4 -terse -t 1-1"),
        ("-pe mpi 2-4 -V -sync y", "-q cpu.q -pe mpi 2-4 -V -sync n -terse -t 1-1"),
        ("--max-jobs-run 2 J=1:9", "-q cpu.q -terse -t 1-9 -tc 2"),
        ("--gpu '$ACCOUNT -b y'", "-l 'hostname=g1*|g2*,gpu=$ACCOUNT -b y' -terse -t 1-1"),
    ],
)
def test_a_sites_conf(options, flags):
    Path("conf/queue.conf").write_text(SITE)
    expected = shlex.split(f"qsub -v PATH -l arch=*64* -A lab {flags}")
    assert command(GridEngine(), options) == expected


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ("--mem 0 --gpu 1 --gpu 0", "--parsable --array=1-1"),
        ("-Q -W", "--parsable --array=1-1"),
        ("-c4 -p long -tc 2 J=2:7", "-c4 -p long --parsable --array=2-7%2"),
        ("J=5000:5002 --mem=2G", "--mem-per-cpu=2G --parsable --array=1-3"),
    ],
)
def test_the_shipped_slurm_conf(options, flags):
    assert " ".join(command(Slurm(), options)[4:]) == flags


def test_config_beats_the_folders_own_and_typed_options_come_last():
    Path("conf/slurm.conf").write_text("command wrong")
    Path("other").write_text(
        "command sbatch\ndefault time=1\noption time=* -t $0\ndefault gpu=1\noption gpu=1 -t 4"
    )
    assert command(Slurm(), "--config other --time 9")[:5] == ["sbatch", "-t", "4", "-t", "9"]


@pytest.mark.parametrize(
    ("conf", "options", "message"),
    [
        (SITE, "--mem 2G", "conf/queue.conf: no 'option mem=...' line declares --mem"),
        (SITE, "--fast no", "--fast takes true, not 'no'"),
        (SITE, "--max-jobs-run 0", "at least 1"),
        (SITE, "--config absent", "absent: no such conf file"),
        ("command qsub\n\noptoin a=1", "", "conf/queue.conf:3: expected"),
        ("command qsub\ndefault a=1 2", "", "conf/queue.conf:2: expected"),
        ("command qsub 'a", "", "conf/queue.conf:1: no closing quotation"),
        ("option gpu=0", "", "no 'command' line"),
    ],
)
def test_faults(conf, options, message):
    Path("conf/queue.conf").write_text(conf)
    with pytest.raises(SeldError, match=message):
        command(GridEngine(), options)


@pytest.mark.parametrize("name", ["queue", "slurm"])
def test_a_copied_entry_point_reads_the_conf_beside_it(name):
    shutil.copytree(ROOT / "utils", "copy/utils")
    Path("copy/conf").mkdir()
    Path(f"copy/conf/{name}.conf").write_text("command absent-program")
    launch = [sys.executable, "-S", f"copy/utils/{name}.pl", "log", "true"]
    result = subprocess.run(launch, capture_output=True, text=True, env={"PYTHONPATH": ROOT})
    assert result.returncode == 1
    assert result.stderr.startswith(f"{name}.pl: absent-program is not on the PATH")


@pytest.mark.parametrize(("backend", "scheduler"), [("slurm", Slurm()), ("sge", GridEngine())])
@pytest.mark.parametrize("gpus", ["", "0"])
def test_cmd_sh_fits_the_shipped_confs(backend, scheduler, gpus):
    show = ["bash", "-c", '. "$0"; printenv cuda_cmd decode_cmd', ROOT / "egs/starss23/cmd.sh"]
    chosen = os.environ | {"cmd_backend": backend, "cmd_gpus": gpus}
    training, decoding = subprocess.check_output(show, env=chosen, text=True).splitlines()
    for line in training, decoding:
        launcher, options = line.split(maxsplit=1)
        assert launcher == scheduler.launcher
        assert ("gpu" in " ".join(command(scheduler, options))) == (gpus != "0")
