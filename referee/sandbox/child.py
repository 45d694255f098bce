"""A process tree on this machine, as the three backends without a daemon share it.

A tree starts as a shell that waits at a gate. Reaching the gate proves that the sandbox works, so
whatever fails later is the bot's. Limits go on while it waits, before a stranger's code runs.
"""

import os
import resource
import select
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from referee.errors import HostError
from referee.sandbox import guardian, procfs
from referee.sandbox.base import Activity, Caps, Confined
from referee.sandbox.cgroups import Cgroup, parent_cgroup
from referee.sandbox.guarantees import Guarantee, Level
from referee.sandbox.meter import DISK_SLACK, Meter

_GATE = 'echo; read -r _ && exec "$@"'
_GATE_WAIT_MS = 60_000


def gated(command: Sequence[str], before: str = ":") -> list[str]:
    return ["/bin/sh", "-c", f"{before}; {_GATE}", "sandbox", *command]


def cgroup_level() -> Level:
    return "enforced" if parent_cgroup() else "monitored"


class Child(Confined):
    """Runs a `gated` command, which waits until `admit`."""

    def __init__(
        self,
        command: Sequence[str],
        environment: dict[str, str],
        *,
        cwd: Path | None = None,
        pass_fds: Sequence[int] = (),
        before_exec: Callable[[], Any] | None = None,
        scratch: Path | None = None,
        limited: bool = True,
    ) -> None:
        """`scratch` is removed with the tree. Only a `limited` one is watched for breaches."""
        self.limited = limited
        self._meter: Meter | None = None
        self._init: int | None = None
        parent = parent_cgroup() if limited else None
        self.cgroup: Cgroup | None = parent.child() if parent else None

        (its_in, self.stdin), (self.stdout, its_out), (self.stderr, its_err) = (
            os.pipe() for _ in range(3)
        )
        try:
            if os.geteuid() == 0:  # so that a bot running as nobody can open /dev/stderr
                for end in (its_in, its_out, its_err):
                    os.fchmod(end, 0o666)
            self._process = subprocess.Popen(
                command,
                stdin=its_in,
                stdout=its_out,
                stderr=its_err,
                env=environment,
                cwd=cwd,
                pass_fds=pass_fds,
                preexec_fn=before_exec,
                start_new_session=True,
                umask=0o022,
            )
        except (OSError, subprocess.SubprocessError) as error:
            self.close_pipes()
            guardian.Remains(folder=str(scratch) if scratch else None).remove()
            raise HostError(f"The sandbox did not start: {error}") from error
        finally:
            for end in (its_in, its_out, its_err):
                os.close(end)
        self.pid = self._process.pid
        self._remains = guardian.Remains(
            self.pid,
            tuple(self.cgroup.paths()) if self.cgroup else (),
            str(scratch) if scratch else None,
        )
        self._ticket = guardian.guard(self._remains)

    def admit(self, prepare: Callable[["Child"], Meter]) -> "Child":
        """Wait for the gate, let `prepare` put on the limits, and let the command run."""
        try:
            self._await_gate()
            self._meter = prepare(self)
            os.write(self.stdin, b"\n")
        except BaseException as error:
            self.close()
            self.close_pipes()
            if isinstance(error, OSError):
                raise HostError(f"The sandbox did not start: {error}") from error
            raise
        return self

    def restrict(self, caps: Caps, gate: int, init: int | None = None) -> None:
        """Limit the waiting process. `init` is the first of its PID namespace, if it has one."""
        if init is not None:
            self._init = os.pidfd_open(init)
        _lower(gate, resource.RLIMIT_CORE, 0)
        _lower(gate, resource.RLIMIT_NOFILE, 1024)
        _lower(gate, resource.RLIMIT_FSIZE, caps.disk + DISK_SLACK)
        if self.cgroup:
            self.cgroup.create(caps, helpers=init is not None)
            for pid in filter(None, (init, gate)):
                self.cgroup.admit(pid)
        else:
            # Polling is too slow for a fork bomb. This counts all of the user's threads.
            threads = int(procfs.read("/proc/loadavg").split()[3].partition(b"/")[2])
            _lower(gate, resource.RLIMIT_NPROC, threads + 1024 + 4 * caps.processes)
        with suppress(OSError):  # if the machine runs out of memory, bots go first
            Path(f"/proc/{gate}/oom_score_adj").write_bytes(b"1000")

    def _await_gate(self) -> None:
        poller = select.poll()
        poller.register(self.stdout, select.POLLIN)
        if poller.poll(_GATE_WAIT_MS) and os.read(self.stdout, 1) == b"\n":
            return
        self.exit_status(1)
        os.set_blocking(self.stderr, False)
        said = "it gave no reason"
        with suppress(BlockingIOError):
            said = os.read(self.stderr, 2000).decode(errors="replace").strip() or said
        raise HostError(f"The sandbox did not start: {said}")

    @property
    def meter(self) -> Meter:
        assert self._meter is not None
        return self._meter

    def cpu(self) -> int:
        return self.meter.cpu()

    def activity(self) -> Activity:
        return self.meter.activity()

    def peak_memory(self) -> int:
        return self.meter.peak_memory()

    def breach(self) -> Guarantee | None:
        return self.meter.breach() if self.limited else None

    def exit_status(self, timeout: float) -> int | None:
        try:
            status = self._process.wait(timeout)
        except subprocess.TimeoutExpired:
            return None
        return status if status >= 0 else 128 - status

    def kill(self) -> None:
        guardian.kill_group(self.pid)

    def close(self) -> None:
        self.kill()
        self._process.wait()
        if self._init is not None:  # a namespace's init is the last of it to die
            poller = select.poll()
            poller.register(self._init, select.POLLIN)
            poller.poll(_GATE_WAIT_MS)
            os.close(self._init)
        if self._meter:
            self._meter.close()
        self._remains._replace(group=None).remove()
        guardian.release(self._ticket)


def _lower(pid: int, kind: int, value: int) -> None:
    hard = resource.getrlimit(kind)[1]
    value = value if hard == resource.RLIM_INFINITY else min(value, hard)
    resource.prlimit(pid, kind, (value, value))
