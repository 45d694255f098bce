"""What this machine has to give."""

import ctypes
import os
import socket
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from referee.sandbox.base import STACK
from referee.sandbox.cgroups import Cgroup
from referee.sandbox.systems import LINUX, WINDOWS, system

_CLAIMS = "referee-core"
_SCHED_SETATTR = {"x86_64": 314, "aarch64": 274}
_RESET_ON_FORK = 1
_ON_WINDOWS = {"cc": ("gcc", "clang"), "c++": ("g++", "clang++"), "make": ("mingw32-make",)}
_RUNNABLE = (".exe", ".com", ".cmd", ".bat")  # on Windows
_SLICE_NS = 100_000_000


def cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def available_memory() -> int:
    """The machine's, or the lowest limit of this process's cgroup and those around it."""
    if not LINUX:
        import psutil  # type: ignore[import-untyped]

        return int(psutil.virtual_memory().total)
    total = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    own = Cgroup.of("self")
    groups = own.lineage("memory") if own else []
    return min([total, *(group.memory_limit() or total for group in groups)])


def stack_limit() -> int:
    """`STACK`, unless this process is under a lower hard limit that it may not lift."""
    return system.stack_limit(STACK)


def is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        pass
    return True


def claim_core() -> None:
    """Keep this process and its bots on a core that no other worker has claimed, if one is left.

    Only one of a table runs at a time, and waking a process on another core costs more than
    the rest of a decision. A claim is the name of an abstract socket, which all users see and none
    can take away. It accepts no connection, and lasts until the process ends.
    """
    if sys.platform != "linux":
        return
    for core in sorted(os.sched_getaffinity(0), reverse=True):
        with suppress(OSError), socket.socket(socket.AF_UNIX) as claim:
            claim.bind(f"\0{_CLAIMS}-{core}")
            os.sched_setaffinity(0, {core})
            claim.detach()
            return


def find_program(name: str, path: str | None = None) -> str | None:
    """Like `which`, but never by way of the current folder."""
    folders = os.get_exec_path() if path is None else path.split(os.pathsep)
    endings = [""] if not WINDOWS or name.lower().endswith(_RUNNABLE) else _RUNNABLE
    for folder in filter(os.path.isabs, folders):
        for ending in endings:
            program = os.path.join(folder, name + ending)
            if os.path.isfile(program) and os.access(program, os.X_OK):
                return program
    others = _ON_WINDOWS.get(name, ()) if WINDOWS else ()
    return next(filter(None, (find_program(other, path) for other in others)), None)


@contextmanager
def keeping_cores() -> Iterator[None]:
    """Undoes at the end of the block what `claim_core` did in it."""
    cores = os.sched_getaffinity(0) if LINUX else None
    try:
        yield
    finally:
        if cores:
            os.sched_setaffinity(0, cores)


def give_way_to_bots() -> None:
    """Have a bot that this thread wakes run at once, so that its reply is there to be read.

    From Linux 6.12, a task with a shorter time slice goes first. Children keep the usual one.
    """
    if sys.platform == "linux" and (call := _SCHED_SETATTR.get(os.uname().machine)):
        policy, niceness = os.sched_getscheduler(0), os.getpriority(os.PRIO_PROCESS, 0)
        if policy == os.SCHED_OTHER and niceness >= 0:  # children would lose a higher priority
            settings = struct.pack(
                "IIQiIQQQ", 48, policy, _RESET_ON_FORK, niceness, 0, _SLICE_NS, 0, 0
            )
            ctypes.CDLL(None).syscall(call, 0, settings, 0)  # a refusal only costs speed
