"""What this machine has left, by which a bot's failure is told from the host's."""

import errno
import os
import re
from collections.abc import Iterable

from referee.errors import HostError, OverloadError
from referee.sandbox import procfs
from referee.sandbox.base import STACK, Caps
from referee.sandbox.cgroups import NO_MEMORY, NO_PROCESSES, Cgroup, own_cgroup
from referee.sandbox.limits import MB
from referee.sandbox.systems import system

_NO_FORK = re.compile(
    r"(?i)temporarily unavailable|EAGAIN|can(no|')t fork|pthread_create"
    r"|(start|create|spawn) (new )?(native |OS )?thread"
)
_NO_ALLOCATION = re.compile(r"(?i)MemoryError|bad_alloc|allocat|out of memory|not reserve")

# By default earlyoom and systemd-oomd kill when memory and swap both have a tenth left.
# systemd-oomd also does when all wait for memory 60% of the time, or 50% on Ubuntu and Fedora.
_SHORT = 0.1
_PRESSURE = 50


def is_shortage(error: BaseException) -> bool:
    """Whether fewer workers may mend it."""
    return isinstance(error, OverloadError) or (
        isinstance(error, OSError) and error.errno in (errno.EAGAIN, *procfs.EXHAUSTED)
    )


def oom_kills() -> int:
    """How many processes of our own cgroup, or else of the machine, were killed for memory."""
    own = own_cgroup()
    kills = own.oom_kills() if own else None
    return procfs.figure(procfs.read("/proc/vmstat"), b"oom_kill") if kills is None else kills


def check_memory(groups: Iterable[Cgroup]) -> None:
    """Raises OverloadError if the machine or one of `groups` is so full that programs stall."""
    figures = procfs.read("/proc/meminfo")
    total, free = (1024 * procfs.figure(figures, key) for key in (b"MemTotal:", b"MemAvailable:"))
    rooms = [(total, free)]
    for group in groups:
        if limit := group.memory_limit():
            rooms.append((limit, limit - group.held_memory()))
    if any(left < min(limit // 10, 128 * MB) for limit, left in rooms):
        raise OverloadError(NO_MEMORY)


def check_kill(peak: int, caps: Caps, groups: Iterable[Cgroup]) -> None:
    """Raises OverloadError if a daemon had cause to kill a bot, which has freed `peak` bytes."""
    figures = procfs.read("/proc/meminfo")
    total, free, swap, free_swap = (
        1024 * procfs.figure(figures, key)
        for key in (b"MemTotal:", b"MemAvailable:", b"SwapTotal:", b"SwapFree:")
    )
    swap_was_short = not swap or free_swap - peak <= _SHORT * swap
    if total and free - peak <= _SHORT * total and swap_was_short:
        raise OverloadError(NO_MEMORY)
    if peak < 0.99 * caps.memory:  # at its own limit, a bot makes pressure itself
        files = [
            "/proc/pressure/memory",
            *(f"{g.folders['memory']}/memory.pressure" for g in groups),
        ]
        stalls = (re.search(rb"full avg10=([\d.]+)", procfs.read(file)) for file in files)
        if any(stall and float(stall[1]) > _PRESSURE for stall in stalls):
            raise OverloadError(NO_MEMORY)


def check_complaints(output: str, caps: Caps) -> None:
    """Raises HostError. Call it once the failed process tree is gone.

    A bot can print what it likes, so its word counts only where it could not have had its due.
    """
    if _NO_FORK.search(output) and any(left < caps.processes for left in _processes_left()):
        raise OverloadError(NO_PROCESSES)
    if "Too many open files in system" in output:
        used, *_, most = map(int, procfs.read("/proc/sys/fs/file-nr").split() or (0, 2**31))
        if most - used < 1024 * caps.processes:
            raise OverloadError("The machine ran out of open files. Raise fs.file-max.")
    if _NO_ALLOCATION.search(output):
        _check_ulimit("AS", "-v", caps.memory)
        _check_ulimit("DATA", "-d", caps.memory)


def check_file_size(caps: Caps) -> None:
    """The same for a file that could not grow."""
    _check_ulimit("FSIZE", "-f", caps.disk)


def check_stack() -> None:
    """The same for a bot that may have overflowed its stack."""
    if system.stack_limit(STACK) < STACK:
        _check_ulimit("STACK", "-s", STACK)


def _check_ulimit(kind: str, flag: str, promised: int) -> None:
    if (limit := system.ulimit(kind)) is not None and limit < promised:
        raise HostError(
            f"`ulimit {flag}` holds bots to less than their limits allow. "
            "Start the referee from a shell in which it was not lowered."
        )


def _processes_left() -> list[int]:
    own = own_cgroup()
    left = own.processes_left() if own else []
    for name in ("threads-max", "pid_max"):
        if most := procfs.read(f"/proc/sys/kernel/{name}"):
            left.append(int(most) - procfs.all_threads())
    if (allowed := system.ulimit("NPROC")) is not None and os.getuid() != 0:
        left.append(allowed - procfs.threads_of(os.getuid()))
    return left
