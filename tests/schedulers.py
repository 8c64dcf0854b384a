"""Real Slurm and Grid Engine on this machine, each in a network namespace that holds only lo.

    with running("slurm") as cluster:  # or "sge"
        subprocess.run([*cluster.prefix, "./run.sh"], env=cluster.environment)

The environment has `cmd_backend` set. The one node declares CPUS, GPUS that are only names, and
more memory than any test asks for.
"""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

CPUS, GPUS = 8, 2
SGE_SHARE, SGE_PROGRAMS = Path("/usr/share/gridengine"), Path("/usr/lib/gridengine")
NEEDED = {
    "slurm": ["munged", "slurmctld", "slurmd", "sbatch"],
    "sge": ["sge_qmaster", "sge_execd", "qsub", str(SGE_PROGRAMS / "spoolinit")],
}


class Cluster:
    def __init__(self, backend, folder, holder, path):
        self.backend, self.folder, self.daemons = backend, folder, {}
        self.prefix = ["nsenter", f"--target={holder}", "--net", "--uts"]
        foreign = ("SLURM", "SBATCH_", "SGE_")
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith(foreign)}
        self.environment |= {"cmd_backend": backend, "PATH": path}

    def run(self, *words, check=True, **options):
        command = [*self.prefix, *map(str, words)]
        options = {"env": self.environment, "timeout": 120} | options
        result = subprocess.run(command, capture_output=True, text=True, **options)
        assert not (check and result.returncode), result
        return result

    def start(self, *words, **environment):
        with (self.folder / f"{words[0]}.out").open("a") as output:
            self.daemons[words[0]] = subprocess.Popen(
                [*self.prefix, *words],
                env=self.environment | environment,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    def stop(self, name, number=signal.SIGTERM):
        daemon = self.daemons.pop(name)
        daemon.send_signal(number)
        daemon.wait()

    def await_output(self, pattern, *words):
        def said():
            return "".join(path.read_text()[-2000:] for path in self.folder.glob("*.out"))

        wait_until(lambda: re.search(pattern, self.run(*words, check=False).stdout), said)


def wait_until(condition, explain=str):
    deadline = time.monotonic() + 90
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited in vain {explain()}"
        time.sleep(0.1)
    return result


@contextlib.contextmanager
def running(backend):
    path = os.environ["PATH"] + ":/usr/sbin:/sbin"
    if os.geteuid():
        pytest.skip("only root can start a scheduler")
    for program in *NEEDED[backend], "unshare", "nsenter", "ip":
        if not shutil.which(program, path=path):
            pytest.skip(f"{program} is not installed; .ci/run shows the packages")
    with _namespace() as holder, tempfile.TemporaryDirectory(prefix=backend) as folder:
        cluster = Cluster(backend, Path(folder), holder, path)
        try:
            cluster.run("hostname", "localhost")  # the machine's own name may not resolve to lo
            cluster.run("ip", "link", "set", "lo", "up")
            # getaddrinfo finds nothing on a machine whose only address is 127.0.0.1.
            cluster.run("ip", "address", "add", "127.0.0.2/8", "dev", "lo")
            {"slurm": _start_slurm, "sge": _start_grid_engine}[backend](cluster)
            yield cluster
        finally:
            for name in list(cluster.daemons):
                cluster.stop(name, signal.SIGKILL)
            _kill_what_is_left(holder)


@contextlib.contextmanager
def _namespace():
    """Gives the id of a process that holds it open."""
    hold = ["unshare", "--net", "--uts", "sh", "-c", "echo inside; read -r _"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(hold, **pipes, start_new_session=True) as holder:  # it outlasts Ctrl-C
        if not holder.stdout.readline():
            pytest.skip("this machine does not allow a network namespace")
        yield holder.pid


def _kill_what_is_left(holder):
    """Tasks and their shepherds, all of which the test started, outlive the daemons."""
    ours = Path(f"/proc/{holder}/ns/net").readlink()
    assert ours != Path("/proc/self/ns/net").readlink()
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if int(process.name) != holder and (process / "ns/net").readlink() == ours:
                os.kill(int(process.name), signal.SIGKILL)


def _start_slurm(cluster):
    folder = cluster.folder
    (folder / "key").touch(0o600)
    (folder / "key").write_bytes(os.urandom(128))
    files = [f"--{name}-file={folder}/{name}" for name in ("key", "pid", "seed")]
    cluster.start("munged", "--foreground", "--force", f"--socket={folder}/munge", *files)
    wait_until((folder / "munge").exists)
    settings = f"""
        ClusterName=test SlurmctldHost=localhost(127.0.0.1) SlurmUser=root
        AuthInfo=socket={folder}/munge CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
        ProctrackType=proctrack/linuxproc TaskPlugin=task/none MpiDefault=none MailProg=/bin/true
        JobAcctGatherType=jobacct_gather/none SelectType=select/cons_tres GresTypes=gpu
        SelectTypeParameters=CR_CPU SchedulerParameters=batch_sched_delay=0,sched_interval=1
        SlurmdParameters=config_overrides StateSaveLocation={folder}/state
        SlurmdSpoolDir={folder}/spool SlurmctldPidFile={folder}/c.pid SlurmdPidFile={folder}/d.pid
    """.split()
    settings += [
        f"NodeName=localhost NodeAddr=127.0.0.1 CPUs={CPUS} RealMemory=256000 Gres=gpu:{GPUS}",
        "PartitionName=test Nodes=ALL Default=YES",
    ]
    (folder / "slurm.conf").write_text("\n".join(settings) + "\n")
    for index in range(GPUS):  # Slurm wants a device file for each
        (folder / f"gpu{index}").symlink_to(os.devnull)
    (folder / "gres.conf").write_text(f"Name=gpu File={folder}/gpu[0-{GPUS - 1}]\n")
    cluster.environment["SLURM_CONF"] = str(folder / "slurm.conf")
    start_controller(cluster)
    cluster.start("slurmd", "-D", "-N", "localhost")
    cluster.await_output(r"(?m)^idle$", "sinfo", "--noheader", "--format=%T")


def start_controller(cluster):
    if cluster.backend == "slurm":
        cluster.start("slurmctld", "-D")
        cluster.await_output("is UP", "scontrol", "ping")
    else:
        cluster.start("sge_qmaster", SGE_ND="1")  # which keeps it in the foreground
        cluster.await_output("root", "qconf", "-sm")


def _start_grid_engine(cluster):
    folder = cluster.folder
    cluster.environment |= {"SGE_ROOT": str(folder), "SGE_CELL": "default"}
    cluster.environment |= {"SGE_QMASTER_PORT": "6444", "SGE_EXECD_PORT": "6445"}
    _create_cell(cluster)
    start_controller(cluster)

    def configure(flag, text, **settings):
        (folder / "change").write_text(_with_settings(text, **settings))
        cluster.run("qconf", flag, folder / "change")

    def shown(*flags):
        single_lines = cluster.environment | {"SGE_SINGLE_LINE": "1"}
        return cluster.run("qconf", *flags, env=single_lines).stdout

    cluster.run("qconf", "-as", "localhost")
    configure("-Msconf", shown("-ssconf"), schedule_interval="0:0:1", flush_submit_sec=1)
    configure("-Mc", shown("-sc") + "gpu gpu INT <= YES YES 0 0\n")
    pe = """pe_name=smp slots=999 user_lists=NONE xuser_lists=NONE start_proc_args=NONE
        stop_proc_args=NONE allocation_rule=$pe_slots control_slaves=FALSE job_is_first_task=TRUE
        urgency_slots=min accounting_summary=FALSE qsort_args=NONE"""
    configure("-Ap", "".join(pair.replace("=", " ") + "\n" for pair in pe.split()))
    queue = {"qname": "all.q", "hostlist": "localhost", "slots": CPUS, "pe_list": "smp"}
    configure("-Aq", shown("-sq"), **queue, load_thresholds="NONE", tmpdir=folder / "tmp")
    for attribute in ("complex_values", f"gpu={GPUS}"), ("load_scaling", "mem_free=100"):
        cluster.run("qconf", "-mattr", "exechost", *attribute, "localhost")
    cluster.start("sge_execd", SGE_ND="1")
    cluster.await_output("mem_free", "qhost", "-F", "mem_free")


def _create_cell(cluster):
    folder = cluster.folder
    for name in "default/common", "spooldb", "qmaster/job_scripts", "execd", "tmp":
        (folder / name).mkdir(parents=True)
    for name in "bin", "util", "utilbin":
        (folder / name).symlink_to(Path("/var/lib/gridengine") / name)
    (folder / "default/common/act_qmaster").write_text("localhost\n")
    for source, target in ("bootstrap", "default/common/bootstrap"), ("configuration", "global"):
        text = (SGE_SHARE / f"default-{source}").read_text()
        text = text.replace("/var/spool/gridengine", str(folder))
        settings = {"admin_user": "none", "min_uid": 0, "min_gid": 0, "mailer": "/bin/true"}
        (folder / target).write_text(_with_settings(text, **settings, load_report_time="0:0:2"))
    cluster.run(SGE_PROGRAMS / "spoolinit", "berkeleydb", "libspoolb", folder / "spooldb", "init")
    for part in (
        ("configuration", folder / "global"),
        ("complexes", SGE_SHARE / "util/resources/centry"),
        ("usersets", SGE_SHARE / "util/resources/usersets"),
        ("managers", "root"),
    ):
        cluster.run(SGE_PROGRAMS / "spooldefaults", *part)


def _with_settings(text, **settings):
    for name, value in settings.items():
        text = re.sub(rf"(?m)^{name}\s.*", f"{name} {value}", text)
    return text
