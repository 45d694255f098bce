"""A process that clears up after this one, however this one ends.

It is told what each bot would leave behind, before that is made. When its pipe closes, which even
SIGKILL brings about, it removes whatever was not released. That is seldom anything, so it
imports what the removal needs only then.
"""

import atexit
import itertools
import json
import os
import select
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from referee.errors import HostError
from referee.sandbox.systems import WINDOWS, system
from referee.spawn import own_module

_tickets = itertools.count()


class Remains(NamedTuple):
    group: int | None = None  # a process group
    cgroups: tuple[str, ...] = ()
    folder: str | None = None
    container: str | None = None

    def remove(self) -> None:
        if self.group:
            system.kill_tree(self.group)
        for cgroup in self.cgroups:
            _remove_cgroup(cgroup)
        if self.folder:
            from referee.sandbox.scratch import remove_folder

            remove_folder(self.folder)
        if self.container:
            from referee.sandbox.docker.engine import remove_container

            with suppress(HostError):
                remove_container(self.container)


def _remove_cgroup(path: str) -> None:
    for attempt in range(200):
        try:
            return os.rmdir(path)
        except FileNotFoundError:
            return None
        except OSError:  # its processes are still dying
            time.sleep(0.0002 * attempt)
    return None


def _kill_members(cgroup: str) -> None:
    from referee.sandbox import procfs

    for pid in procfs.read(f"{cgroup}/cgroup.procs").split():
        with suppress(ProcessLookupError):
            if int(pid):  # 0 is one in another namespace
                system.kill_tree(os.getpgid(int(pid)))


def guard(remains: Remains, ticket: int | None = None) -> int:
    """Returns the ticket to `release` once the remains are removed, or to guard others with."""
    ticket = next(_tickets) if ticket is None else ticket
    _tell([ticket, remains])
    return ticket


def release(ticket: int) -> None:
    _tell([ticket, None])


def _tell(message: object) -> None:
    pipe = _guardian().stdin
    assert pipe is not None
    try:
        pipe.write(json.dumps(message).encode() + b"\n")
    except BrokenPipeError:  # someone killed it; the next bot gets a new one
        _guardian.cache_clear()


@cache
def _guardian() -> "subprocess.Popen[bytes]":
    process = subprocess.Popen(
        own_module(__name__),
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        **system.DETACHED,
    )
    atexit.register(process.communicate)
    return process


def _messages() -> Iterator[bytes]:
    """Taken in batches, since waking for each would interrupt play. The end is seen at once."""
    unfinished = b""
    while chunk := os.read(0, 65536):
        *lines, unfinished = (unfinished + chunk).split(b"\n")
        yield from lines
        if not WINDOWS:
            hang_up = select.poll()
            hang_up.register(0, select.POLLHUP)
            hang_up.poll(250)


def main() -> None:
    for number in (signal.SIGINT, *system.TERMINATIONS):
        signal.signal(number, signal.SIG_IGN)
    guarded = {}
    for line in _messages():
        ticket, remains = json.loads(line)
        if remains:
            guarded[ticket] = Remains(*remains)
        else:
            guarded.pop(ticket, None)
    for remains in guarded.values():  # all the killing comes before any slow removal
        Remains(remains.group).remove()
        for cgroup in remains.cgroups:
            _kill_members(cgroup)
    for remains in guarded.values():
        remains.remove()
