"""Process trees as /proc shows them. Where there is no /proc, every tree looks empty."""

import errno
import mmap
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from referee.sandbox.base import Activity
from referee.sandbox.systems import LINUX

_TICK_NS = 10**7  # the kernel shows CPU time in hundredths of a second
_SCHED_IDLE = 5
_PAGE = mmap.PAGESIZE

EXHAUSTED = (errno.EMFILE, errno.ENFILE, errno.ENOMEM)  # a file is there, but cannot be opened


def read(path: str) -> bytes:
    """A kernel file's content; empty if it has gone with its process."""
    if not LINUX:  # on Windows, anyone may make a folder named \proc
        return b""
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except OSError as error:
        if error.errno in EXHAUSTED:
            raise
        return b""
    try:
        content = b""
        while chunk := os.read(descriptor, 16384):
            content += chunk
        return content
    except OSError:
        return b""
    finally:
        os.close(descriptor)


def write(path: str, value: object) -> None:
    descriptor = os.open(path, os.O_WRONLY)
    try:
        os.write(descriptor, str(value).encode())
    finally:
        os.close(descriptor)


def figure(content: bytes, key: bytes) -> int:
    """The number after `key` in a file of keys and numbers; 0 if it is not there."""
    words = content.split()
    return int(words[words.index(key) + 1]) if key in words else 0


def _numbered(folder: str) -> list[int]:
    try:
        return [int(name) for name in os.listdir(folder) if name.isdigit()]
    except OSError as error:
        if error.errno in EXHAUSTED:
            raise
        return []


class Stat(NamedTuple):
    state: bytes
    parent: int
    session: int
    cpu: int  # nanoseconds, with those of the children that it has waited for
    threads: int
    resident: int  # bytes
    niceness: int  # 20 for a thread that runs only when a core is idle


def stat(pid: int | str) -> Stat | None:
    fields = read(f"/proc/{pid}/stat").rpartition(b")")[2].split()
    if not fields:
        return None
    cpu = sum(map(int, fields[11:15])) * _TICK_NS
    resident = int(fields[21]) * _PAGE
    niceness = 20 if int(fields[38]) == _SCHED_IDLE else int(fields[16])
    return Stat(fields[0], int(fields[1]), int(fields[3]), cpu, int(fields[17]), resident, niceness)


def stats(pids: Iterable[int]) -> list[Stat]:
    return [found for pid in pids if (found := stat(pid))]


def all_threads() -> int:
    return int(read("/proc/loadavg").split()[3].partition(b"/")[2])


def threads_of(user: int) -> int:
    statuses = (read(f"/proc/{pid}/status").partition(b"\n")[2] for pid in _numbered("/proc"))
    return sum(
        figure(status, b"Threads:") for status in statuses if figure(status, b"Uid:") == user
    )


# Parents and sessions by pid, kept between scans so that a scan reads only new processes.
_kin: dict[int, tuple[int, int]] = {}


def family(leader: int) -> list[int]:
    """The processes in `leader`'s session and all their descendants, parents first."""
    global _kin
    alive = set(_numbered("/proc"))
    kin = {}
    children: dict[int, list[int]] = {}
    for pid in alive:
        known = _kin.get(pid)
        if known is None or pid == leader or (known[0] and known[0] not in alive):
            if (found := stat(pid)) is None:
                continue
            known = found.parent, found.session
        kin[pid] = known
        children.setdefault(known[0], []).append(pid)
    _kin = kin
    in_session = {pid for pid, (_, session) in kin.items() if session == leader}
    members = [pid for pid in in_session if kin[pid][0] not in in_session]
    for pid in members:
        members += children.pop(pid, ())
    return list(dict.fromkeys(members))


def await_death(leader: int) -> None:
    """A killed process lives on until it is next given a core."""
    for attempt in range(200):
        if all(found.state == b"Z" for found in stats(family(leader))):
            return
        time.sleep(0.0002 * attempt)


def forget_processes() -> None:
    """Call before following a new tree: pids may have been reused since the last scan."""
    _kin.clear()


def only_child(pid: int) -> int | None:
    listed = read(f"/proc/{pid}/task/{pid}/children").split()
    if listed:
        return int(listed[0])
    # Not every kernel is built to list children.
    return next((p for p in _numbered("/proc") if (s := stat(p)) and s.parent == pid), None)


def activity(pids: Iterable[int], *, exact: bool) -> Activity:
    """A thread that has lowered its own priority waits by choice, and counts as asleep."""
    waited = {}
    runnable = False
    own_priority = os.getpriority(os.PRIO_PROCESS, 0)
    for pid in pids:
        for thread in _numbered(f"/proc/{pid}/task"):
            task = f"{pid}/task/{thread}"
            if (found := stat(task)) is None or found.niceness > own_priority:
                continue
            runnable = runnable or found.state == b"R"
            if accounts := read(f"/proc/{task}/schedstat").split():
                waited[thread] = int(accounts[1])
    return Activity(waited, runnable, exact)


def own_memory(pid: int) -> int:
    """Bytes that are not files' pages, with those shared after a fork counted as a fraction."""
    rollup = read(f"/proc/{pid}/smaps_rollup")
    if b"Pss_Anon:" not in rollup:
        return found.resident if (found := stat(pid)) else 0
    return 1024 * sum(figure(rollup, key) for key in (b"Pss_Anon:", b"Pss_Shmem:", b"SwapPss:"))


def unlinked_bytes(pids: Iterable[int]) -> int:
    """The size of files that are open but have no name, which a folder's listing misses."""
    files = {}
    for pid in pids:
        for descriptor in _numbered(f"/proc/{pid}/fd"):
            with suppress(OSError):
                found = os.stat(f"/proc/{pid}/fd/{descriptor}")
                if not found.st_nlink:
                    files[found.st_dev, found.st_ino] = found.st_blocks * 512
    return sum(files.values())


def running(marker: str) -> list[int]:
    """The processes whose command line holds `marker`."""
    return [pid for pid in _numbered("/proc") if marker.encode() in read(f"/proc/{pid}/cmdline")]
