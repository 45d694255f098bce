"""The director's own processes. Each gets one value to start from, and dies with the director."""

import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from referee.sandbox.systems import system
from referee.spawn import own_module


class ModuleProcess:
    """It calls `main()` in the module, out of Ctrl-C's reach."""

    def __init__(self, module: str, argument: object, fds: Sequence[int] = ()) -> None:
        self.process = subprocess.Popen(
            own_module(module),
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            pass_fds=fds,
            # Or glibc keeps the memory of a fit's large arrays once they are freed.
            env=os.environ | {"MALLOC_MMAP_THRESHOLD_": str(128 * 1024)},
            start_new_session=True,
        )
        assert self.process.stdin
        self._lifeline = self.process.stdin
        with suppress(BrokenPipeError):  # its exit status will tell
            pickle.dump(argument, self._lifeline)
            self._lifeline.flush()

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        with suppress(BrokenPipeError):
            self._lifeline.close()


def read_argument() -> Any:
    """In the child."""
    argument = pickle.load(sys.stdin.buffer)
    system.die_with_parent()
    return argument
