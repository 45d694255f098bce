"""Starting another process of the referee itself."""

import fcntl
import os
import select
import signal
import sys

_ROOT = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def own_module(name: str) -> list[str]:
    """The command that calls `main()` in our module, never in a namesake in the current folder."""
    code = f"import sys; sys.path.append({_ROOT!r}); import {name}; {name}.main()"
    return [sys.executable, "-P", "-c", code]


def die_with_parent() -> None:
    """In a process whose standard input is a pipe that its parent holds open and silent.

    The pipe's end comes as a signal. A thread that waited for it would slow every system call.
    """

    def die_if_orphaned(*_: object) -> None:
        if select.select([0], [], [], 0)[0]:
            os._exit(1)  # the guardian clears any table

    signal.signal(signal.SIGIO, die_if_orphaned)
    fcntl.fcntl(0, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(0, fcntl.F_SETFL, os.O_ASYNC)
    die_if_orphaned()
