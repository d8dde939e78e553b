"""A real Slurm on one machine. Each host is a network namespace on a bridge that leads nowhere."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

PROGRAMS = ["ip", "unshare", "munged", "slurmctld", "slurmd", "sbatch"]
CONTROLLER, NODES = "control", ["node1", "node2"]
ADDRESSES = {host: f"10.91.0.{n}" for n, host in enumerate([CONTROLLER, *NODES], 1)}
NODE_MEBIBYTES = 4000
PATIENCE_SECONDS = 150

# A requeued job waits for its old credential to expire: two minutes, unless that is shortened.
SETTINGS = """\
ClusterName=gridsift
SlurmctldHost={controller}
SlurmUser=root
AuthInfo=socket={home}/munge.socket,cred_expire=10
StateSaveLocation={home}/state
SlurmctldPidFile={home}/controller.pid
SlurmdPidFile={home}/%n/pid
SlurmdSpoolDir={home}/%n/spool
TmpFS={home}/%n
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MessageTimeout=60
SlurmdParameters=config_overrides
NodeName={nodes} CPUs=4 RealMemory={mebibytes}
PartitionName=other Nodes=ALL Default=YES State=INACTIVE
PartitionName=meters Nodes=ALL
"""


class UnavailableError(Exception):
    """This machine cannot host the cluster."""


def ip(*words):
    return subprocess.run(["ip", *words], check=True, capture_output=True, text=True).stdout


class Cluster:
    def __init__(self, home, teardown):
        self.home, self.teardown = home, teardown
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith("SLURM")},
            "SLURM_CONF": str(home / "slurm.conf"),
            "OMPI_MCA_orte_tmpdir_base": str(home),
            "OMPI_MCA_btl_vader_backing_directory": str(home),
        }

    def namespace(self, host):
        return f"{self.home.name}-{host}"

    def on_host(self, host, *words):
        """A command that runs with the host's network and name, and knows the other hosts."""
        enter = 'hostname "$0" && mount --bind "$1" /etc/hosts && shift && exec "$@"'
        isolate = ["ip", "netns", "exec", self.namespace(host), "unshare", "--uts"]
        return [*isolate, "sh", "-c", enter, host, str(self.home / "hosts"), *map(str, words)]

    def run(self, *words, cwd=None, env=None):
        return subprocess.run(
            self.on_host(CONTROLLER, *words),
            cwd=cwd,
            env={**self.environment, **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )

    def ask(self, *words, **how):
        done = self.run(*words, **how)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def wait_until(self, condition, what):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            logs = (f"{log.name}:\n{log.read_text()[-2000:]}" for log in self.home.glob("*.log"))
            assert time.monotonic() < deadline, "\n".join([f"waited in vain for {what}", *logs])
            time.sleep(0.1)

    def states(self, job):
        """One for a job, or one for each task of an array."""
        return self.ask("squeue", "-hr", "--states=all", "--jobs", job, "--format=%T").split()

    def finish(self, job):
        ends = {"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "NODE_FAIL"}
        states = []

        def has_ended():
            states[:] = self.states(job)
            return ends.issuperset(states)

        self.wait_until(has_ended, f"job {job}")
        return states

    def add_host(self, host):
        space, hub = self.namespace(host), self.namespace(CONTROLLER)
        ip("netns", "add", space)
        self.teardown.callback(self.remove_host, space)
        if host == CONTROLLER:
            ip("-n", hub, "link", "add", "eth0", "type", "bridge")
        else:
            ip("-n", hub, "link", "add", host, "type", "veth", "peer", "eth0", "netns", space)
            ip("-n", hub, "link", "set", host, "master", "eth0", "up")
        ip("-n", space, "address", "add", f"{ADDRESSES[host]}/24", "dev", "eth0")
        for link in "lo", "eth0":
            ip("-n", space, "link", "set", link, "up")

    def remove_host(self, space):
        def kill_all_within():
            processes = ip("netns", "pids", space).split()
            for process in processes:
                with suppress(ProcessLookupError):
                    os.kill(int(process), signal.SIGKILL)
            return not processes

        self.wait_until(kill_all_within, f"the processes of {space} to end")
        ip("netns", "delete", space)

    def start_daemon(self, host, program, *words):
        with open(self.home / f"{program}-{host}.log", "w") as log:
            daemon = subprocess.Popen(
                self.on_host(host, program, *words),
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self.teardown.callback(daemon.wait)
        self.teardown.callback(daemon.kill)

    def write_settings(self):
        names = {"localhost": "127.0.0.1", **ADDRESSES}
        (self.home / "hosts").write_text("".join(f"{a} {host}\n" for host, a in names.items()))
        (self.home / "slurm.conf").write_text(
            SETTINGS.format(
                controller=CONTROLLER,
                nodes=",".join(NODES),
                home=self.home,
                mebibytes=NODE_MEBIBYTES,
            )
        )
        # slurmd would otherwise look for control groups, which a namespace does not show.
        (self.home / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        for folder in "state", *(f"{node}/spool" for node in NODES):
            (self.home / folder).mkdir(parents=True)

    def start_slurm(self):
        self.ask("mungekey", "--create", "--keyfile", self.home / "munge.key")
        files = [f"--{kind}-file={self.home}/munge.{kind}" for kind in ("key", "pid", "seed")]
        socket = self.home / "munge.socket"
        self.start_daemon(CONTROLLER, "munged", "--foreground", "-f", f"--socket={socket}", *files)
        self.wait_until(socket.exists, "munged")
        self.start_daemon(CONTROLLER, "slurmctld", "-D", "-c")
        for node in NODES:
            self.start_daemon(node, "slurmd", "-D")
        idle = ["sinfo", "-h", "--partition=meters", "--states=idle", "--responding", "--format=%D"]
        self.wait_until(lambda: self.run(*idle).stdout.split() == [str(len(NODES))], "the nodes")


@contextmanager
def private_cluster():
    if os.geteuid() != 0:
        raise UnavailableError("a private Slurm needs root")
    if missing := [program for program in PROGRAMS if not shutil.which(program)]:
        raise UnavailableError(f"a private Slurm needs {', '.join(missing)} on PATH")
    with ExitStack() as teardown:
        # Not under pytest's folder, since the path of a socket must be short.
        home = Path(teardown.enter_context(tempfile.TemporaryDirectory(prefix="gs-slurm-")))
        cluster = Cluster(home, teardown)
        try:
            for host in ADDRESSES:
                cluster.add_host(host)
        except subprocess.CalledProcessError as refusal:
            raise UnavailableError(f"no network namespaces: {refusal.stderr.strip()}") from refusal
        cluster.write_settings()
        cluster.start_slurm()
        yield cluster
