"""A process tree on this machine, as the three backends without a daemon share it.

A tree starts as a shell that waits at a gate. Reaching the gate proves that the sandbox works, so
whatever fails later is the bot's. Limits go on while it waits, before a stranger's code runs.
"""

import os
import resource
import select
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from referee.errors import HostError, OverloadError
from referee.sandbox import guardian, procfs, shortage
from referee.sandbox.base import KILLED, Activity, Caps, Confined, Launch
from referee.sandbox.cgroups import parent_cgroup
from referee.sandbox.guarantees import Guarantee, Level
from referee.sandbox.host import stack_limit
from referee.sandbox.meter import DISK_SLACK, Meter
from referee.sandbox.syscalls import open_process, set_limit
from referee.sandbox.systems import LINUX, system

_GATE = 'echo; read -r _ && exec "$@"'
_PATIENCE_MS = 60_000


def gated(command: Sequence[str], before: str = ":") -> list[str]:
    stack = f"ulimit -S -s {stack_limit() // 1024}"
    return ["/bin/sh", "-c", f"{before}; {stack}; {_GATE}", "sandbox", *command]


def cgroup_level() -> Level:
    return "enforced" if parent_cgroup() else "monitored"


class Child(Confined):
    """Use as: `with child.starting(): child.spawn(...); child.meter = ...`."""

    meter: Meter

    def __init__(self, caps: Caps | None, scratch: Path | None = None) -> None:
        """Without `caps` nothing is limited. `scratch` is removed with the tree."""
        self._caps = caps
        self.limited = caps is not None
        parent = parent_cgroup() if caps else None
        self.cgroup = parent.child() if parent else None
        self._remains = guardian.Remains(
            cgroups=tuple(self.cgroup.paths()) if self.cgroup else (),
            folder=str(scratch) if scratch else None,
        )
        self._ticket: int | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._init: int | None = None
        self.held: list[int] = []  # descriptors to close with the tree
        (its_in, self.stdin), (self.stdout, its_out), (self.stderr, its_err) = (
            os.pipe() for _ in range(3)
        )
        self._its_pipes = [its_in, its_out, its_err]

    @contextmanager
    def starting(self, helpers: int = 0) -> Iterator[None]:
        """Opens the gate at the end of the block. `helpers` are the sandbox's own processes."""
        try:
            self._ticket = guardian.guard(self._remains)
            if self.cgroup and self._caps:
                self.cgroup.create(self._caps, helpers)
            yield
            os.write(self.stdin, b"\n")
        except BaseException as error:
            try:
                if self.cgroup and isinstance(error, Exception):
                    self.cgroup.breach()  # raises if an outer limit has hit the sandbox itself
            finally:
                self._close_its_pipes()
                self.close()
                self.close_pipes()
            if isinstance(error, OSError | subprocess.SubprocessError):
                kind = OverloadError if shortage.is_shortage(error) else HostError
                raise kind(f"The sandbox did not start: {error}") from error
            raise

    def spawn(self, command: Sequence[str], environment: dict[str, str], **options: Any) -> int:
        """Returns the pid once a `gated` command has reached its gate. It must join `cgroup`."""
        if os.geteuid() == 0:  # so that a bot running as nobody can open /dev/stderr
            for pipe in self._its_pipes:
                os.fchmod(pipe, 0o666)
        stdin, stdout, stderr = self._its_pipes
        options.update(stdin=stdin, stdout=stdout, stderr=stderr, env=environment)
        self._process = subprocess.Popen(command, start_new_session=True, umask=0o022, **options)
        self._close_its_pipes()
        if not self.cgroup:  # else the guardian finds it there
            guardian.guard(self._remains._replace(group=self._process.pid), self._ticket)
        self._await_gate()
        return self._process.pid

    def restrict(self, gate: int, init: int | None = None) -> None:
        """Limit the waiting process. `init` is the first of its PID namespace, if it has one."""
        assert self._caps is not None
        if init is not None:
            self._init = open_process(init)
        _lower(gate, resource.RLIMIT_CORE, 0)
        _lower(gate, resource.RLIMIT_NOFILE, 1024)
        _lower(gate, resource.RLIMIT_FSIZE, self._caps.disk + DISK_SLACK)
        if not self.cgroup:
            # Polling is too slow for a fork bomb. This counts all of the user's threads.
            threads = procfs.all_threads()
            _lower(gate, resource.RLIMIT_NPROC, threads + 1024 + 4 * self._caps.processes)
        with suppress(OSError):  # if the machine runs out of memory, bots go first
            procfs.write(f"/proc/{gate}/oom_score_adj", 1000)

    def _await_gate(self) -> None:
        if not _await_readable(self.stdout):
            raise OverloadError("The sandbox did not start within a minute.")
        if os.read(self.stdout, 1) == b"\n":
            return
        killed = self.exit_status(1) == KILLED
        os.set_blocking(self.stderr, False)
        said = "it gave no reason"
        with suppress(BlockingIOError):
            said = os.read(self.stderr, 2000).decode(errors="replace").strip() or said
        if killed and not self.cgroup:
            raise OverloadError("The sandbox was killed as it started, probably to free memory.")
        if self._caps:
            shortage.check_complaints(said, self._caps)
        raise HostError(f"The sandbox did not start: {said}")

    def _close_its_pipes(self) -> None:
        while self._its_pipes:
            os.close(self._its_pipes.pop())

    def cpu(self) -> int:
        return self.meter.cpu()

    def activity(self) -> Activity:
        return self.meter.activity()

    def peak_memory(self) -> int:
        return self.meter.peak_memory()

    def breach(self) -> Guarantee | None:
        return self.meter.breach() if self.limited else None

    def held_memory(self) -> int:
        return self.meter.held_memory()

    def check_host(self) -> None:
        scratch = self._remains.folder
        if self.limited and scratch and not os.path.isdir(scratch):
            raise HostError("A bot's scratch folder was deleted while it ran. Set TMPDIR.")
        self.meter.check_host(self.exit_status(0))

    def exit_status(self, timeout: float) -> int | None:
        assert self._process is not None
        try:
            status = self._process.wait(timeout)
        except subprocess.TimeoutExpired:
            return None
        return system.shell_status(status)

    def kill(self) -> None:
        if self._process:
            system.kill_tree(self._process.pid)

    def close(self) -> None:
        self.kill()
        if self._process:
            self._process.wait()
        if self._init is not None:  # a namespace's init is the last of it to die
            _await_readable(self._init)
            os.close(self._init)
        elif self._process and self.limited and not self.cgroup:
            # A cgroup's removal would wait by itself.
            procfs.await_death(self._process.pid)
        if hasattr(self, "meter"):
            self.meter.close()
        while self.held:
            os.close(self.held.pop())
        self._remains.remove()
        if self._ticket is not None:
            guardian.release(self._ticket)


class _UnconfinedChild(Child):
    def kill(self) -> None:
        """Nothing keeps its processes in their group, so those that left it are looked for."""
        members = []
        if self._process and hasattr(self, "meter") and {*self.meter.pids()} - {self._process.pid}:
            procfs.forget_processes()  # a pid that was remembered may be another's by now
            members = self.meter.pids()
        super().kill()
        for pid in members:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)


def start_unconfined(launch: Launch, scratch: Path) -> Child:
    child = _UnconfinedChild(None, scratch)
    with child.starting():
        environment = launch.environment(str(scratch))
        pid = child.spawn(gated(launch.command), environment, cwd=launch.folder)
        if LINUX:
            child.meter = Meter(pid, launch.caps, None)
        else:
            from referee.sandbox.portable_meter import PortableMeter

            child.meter = PortableMeter(pid)
    return child


def _await_readable(descriptor: int) -> bool:
    poller = select.poll()
    poller.register(descriptor, select.POLLIN)
    return bool(poller.poll(_PATIENCE_MS))


def _lower(pid: int, kind: int, value: int) -> None:
    hard = resource.getrlimit(kind)[1]
    value = value if hard == resource.RLIM_INFINITY else min(value, hard)
    set_limit(pid, kind, value)
