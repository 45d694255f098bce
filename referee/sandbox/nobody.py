"""Giving up root's privileges, in a sandbox that has no namespaces.

Without cgroups only `ulimit -u` stops a fork bomb, and the kernel exempts root from it. So root's
bots then run as `nobody`. They keep one capability, to pass the modes of folders such as root's
home on the way to their own files. Landlock still decides which files those are.
"""

import ctypes
import os
import struct
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from referee.sandbox import procfs
from referee.sandbox.base import NOBODY
from referee.sandbox.syscalls import call

_GET_SECUREBITS, _SET_SECUREBITS, _AMBIENT, _RAISE = 27, 28, 47, 2
_NO_SETUID_FIXUP = 4  # capabilities stay as they are when a user id changes
_DAC_OVERRIDE, _DAC_READ_SEARCH = 1, 2


def keep_capabilities(mask: int) -> None:
    header = ctypes.create_string_buffer(struct.pack("Ii", 0x20080522, 0))
    call("capset", header, struct.pack("3I12x", mask, mask, mask))


def become_nobody() -> None:
    """Runs in the child, between fork and exec."""
    held = int(procfs.read("/proc/self/status").partition(b"CapEff:")[2].split()[0], 16)
    # Docker withholds the narrower one from a container.
    kept = _DAC_READ_SEARCH if held >> _DAC_READ_SEARCH & 1 else _DAC_OVERRIDE
    call("prctl", _SET_SECUREBITS, _NO_SETUID_FIXUP, 0, 0, 0)
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)
    keep_capabilities(1 << kept)
    call("prctl", _AMBIENT, _RAISE, kept, 0, 0)


def can_become_nobody() -> bool:
    """Root in a container may lack the right."""
    try:
        return subprocess.call(["/bin/sh", "-c", ":"], preexec_fn=become_nobody) == 0
    except subprocess.SubprocessError:
        return False


@contextmanager
def looking_as_nobody() -> Iterator[None]:
    """In a container, even root sees the open files and memory only of its own user's processes."""
    bits = call("prctl", _GET_SECUREBITS, 0, 0, 0, 0)
    call("prctl", _SET_SECUREBITS, bits | _NO_SETUID_FIXUP, 0, 0, 0)
    user, group = call("setfsuid", NOBODY), call("setfsgid", NOBODY)
    try:
        yield
    finally:
        call("setfsuid", user)
        call("setfsgid", group)
        call("prctl", _SET_SECUREBITS, bits, 0, 0, 0)
