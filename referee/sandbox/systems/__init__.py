"""The seam between operating systems. No other package asks which one it is on.

`system` is `posix.py` or `windows.py`. Both have the same names for pipes, processes, locks and
files, and `posix.py` documents them. What only Linux has is in the package around this one.
"""

import sys
import time

from referee.errors import HostError

if sys.platform == "win32":
    from referee.sandbox.systems import windows as system
else:
    from referee.sandbox.systems import posix as system

__all__ = [
    "LINUX",
    "MAY_HAVE_APT",
    "NAME",
    "PLATFORM",
    "WINDOWS",
    "monotonic_ns",
    "require_linux",
    "system",
]

PLATFORM = sys.platform  # as package managers name it
LINUX = MAY_HAVE_APT = sys.platform == "linux"
WINDOWS = sys.platform == "win32"
NAME = {"linux": "Linux", "win32": "Windows", "darwin": "macOS"}.get(sys.platform, sys.platform)

# Before Python 3.13, the usual clock moves in steps of 16 ms on Windows.
monotonic_ns = time.perf_counter_ns if WINDOWS else time.monotonic_ns


def require_linux(what: str) -> None:
    if not LINUX:
        raise HostError(f"{what} needs Linux, so run it in WSL2 or in a Docker container.")
