"""Windows calls that Python lacks."""

import ctypes
import struct
import sys
from functools import cache

assert sys.platform == "win32"

import msvcrt  # noqa: E402
from ctypes.wintypes import HANDLE  # noqa: E402

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = HANDLE

_EXTENDED_LIMITS = 9
_LIMITS = struct.Struct("qqINNINII0q6Q4N")  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION
_CPU_TIME, _MEMORY, _NO_CRASH_DIALOGS, _KILL_ON_CLOSE = 0x2, 0x100, 0x400, 0x2000
_SET_QUOTA_AND_TERMINATE = 0x101


def _checked(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


class Job:
    """Processes and all that they start. They die when it is closed, or when this process does."""

    def __init__(self, *, memory: int = 0, cpu_seconds: int = 0) -> None:
        self._handle = HANDLE(_checked(_kernel.CreateJobObjectW(None, None)))
        flags = _KILL_ON_CLOSE | _NO_CRASH_DIALOGS
        flags |= (_MEMORY if memory else 0) | (_CPU_TIME if cpu_seconds else 0)
        limits = _LIMITS.pack(cpu_seconds * 10**7, 0, flags, *[0] * 12, memory, 0, 0, 0)
        _checked(
            _kernel.SetInformationJobObject(self._handle, _EXTENDED_LIMITS, limits, len(limits))
        )

    def add(self, pid: int) -> None:
        process = HANDLE(_checked(_kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid)))
        try:
            _checked(_kernel.AssignProcessToJobObject(self._handle, process))
        finally:
            _kernel.CloseHandle(process)

    def kill(self) -> None:
        _kernel.TerminateJobObject(self._handle, 1)

    def close(self) -> None:
        _kernel.CloseHandle(self._handle)


def has_writer(pipe: int) -> bool:
    handle = HANDLE(msvcrt.get_osfhandle(pipe))
    return bool(_kernel.PeekNamedPipe(handle, None, 0, None, None, None))


@cache
def sharpen_timers() -> None:
    """Waits otherwise end on a tick of 16 ms, which is longer than a stopwatch's lap."""
    ctypes.WinDLL("winmm").timeBeginPeriod(1)
