"""System call filters, compiled by libseccomp. Calls of another architecture kill the process."""

import ctypes
import errno
import os
import socket
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from referee.errors import HostError
from referee.sandbox import syscalls

_ALLOW = 0x7FFF0000
_ERRNO = 0x00050000
_ASK = 0x7FC00000
_PR_SET_SECCOMP, _SET_MODE_FILTER, _NEW_LISTENER = 22, 1, 8
_NOT_EQUAL, _MASKED_EQUAL = 1, 7
_INT = 0xFFFFFFFF

# Calls newer than some libseccomp releases. Their numbers are the same on every architecture.
_NEWER_CALLS = {"fchmodat2": 452, "setxattrat": 463, "removexattrat": 466, "file_setattr": 469}


class Denial(NamedTuple):
    call: str
    error: int | None = errno.EPERM  # 0 reports success, and does nothing; None asks the listener
    when: tuple[int, int, int, int] | None = None  # argument, comparison and its two operands


def _deny(calls: str, error: int = errno.EPERM) -> list[Denial]:
    return [Denial(call, error) for call in calls.split()]


def _if_bits(call: str, argument: int, mask: int, value: int) -> Denial:
    return Denial(call, errno.EPERM, (argument, _MASKED_EQUAL, mask, value))


def _unless_zero(call: str, argument: int = 0) -> Denial:
    return Denial(call, when=(argument, _NOT_EQUAL, 0, 0))


_CLONE_NEWUSER = 0x10000000
_PR_SET_DUMPABLE = 4

# No bot needs these, and they reach the kernel's least safe parts or state that bots would share.
KERNEL = (
    *_deny("add_key keyctl request_key bpf perf_event_open userfaultfd syslog"),
    *_deny("ptrace process_vm_readv process_vm_writev pidfd_getfd kcmp"),
    *_deny("unshare setns mount open_by_handle_at"),
    # A filter cannot read these calls' arguments. Told that they do not exist, libraries fall back.
    *_deny("clone3 io_uring_setup", errno.ENOSYS),
    _if_bits("clone", 0, _CLONE_NEWUSER, _CLONE_NEWUSER),
    _if_bits("prctl", 0, _INT, _PR_SET_DUMPABLE),  # it would hide a process from polling
)

# A network namespace does not hold the channel from a virtual machine to its host.
NO_VSOCK = (_if_bits("socket", 0, _INT, 40),)

# What namespaces would do, for a sandbox that has none.
WITHOUT_NAMESPACES = (
    *_deny("socket connect bind", errno.EACCES),
    # A datagram pair could send to any socket file; Linux takes a raw one for the same.
    _if_bits("socketpair", 1, 0xF, socket.SOCK_DGRAM),
    _if_bits("socketpair", 1, 0xF, socket.SOCK_RAW),
    *_deny("shmget shmat shmctl msgget msgsnd msgrcv msgctl semget semop semtimedop semctl"),
    *_deny("mq_open mq_unlink inotify_add_watch fanotify_init"),
    *_deny("setsid setpgid"),  # the process group is how the tree is found and killed
    *_deny("ioprio_set pidfd_open"),
    _unless_zero("setpriority", 0),
    _unless_zero("setpriority", 1),
    *map(_unless_zero, ("prlimit64", "sched_setaffinity", "sched_setattr")),
    # Mono sets each thread's priority, and complains on standard output unless that seems to work.
    *(_unless_zero(call)._replace(error=0) for call in ("sched_setparam", "sched_setscheduler")),
    # Landlock before version 3 lets any file be truncated.
    *_deny("truncate"),
    *_deny("openat2", errno.ENOSYS),
    *(
        _if_bits(call, flags, 3 | os.O_TRUNC, access | os.O_TRUNC)
        for call, flags in (("open", 1), ("openat", 2))
        for access in (os.O_RDONLY, 3)
    ),
    # FS_IOC_SETFLAGS and FS_IOC_FSSETXATTR work on a file that is open only for reading.
    *(_if_bits("ioctl", 1, _INT, request) for request in (0x40086602, 0x401C5820)),
)

FIRST_PID = 0x7EDC_BA98  # stands in a filter for the pid of the process that will install it

# For Landlock before version 6: see `signals.py`.
OWN_SIGNALS = (
    *(
        Denial(name, None, (0, _NOT_EQUAL, FIRST_PID, 0))
        for name in ("kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo")
    ),
    *_deny("pidfd_send_signal"),
    # A descriptor signals its owner, who can be anyone: F_SETOWN(_EX), FIOSETOWN and SIOCSPGRP.
    *(_if_bits("fcntl", 1, _INT, command) for command in (8, 15)),
    *(_if_bits("ioctl", 1, _INT, request) for request in (0x8901, 0x8902)),
    _if_bits("seccomp", 1, _NEW_LISTENER, _NEW_LISTENER),  # it would answer for itself
)


def no_metadata(error: int) -> list[Denial]:
    """Landlock has no say over modes, owners, times and attributes."""
    return _deny(
        "chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat"
        " utime utimes utimensat futimesat file_setattr"
        " setxattr lsetxattr fsetxattr setxattrat"
        " removexattr lremovexattr fremovexattr removexattrat",
        error,
    )


class _Comparison(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("first", ctypes.c_uint64),
        ("second", ctypes.c_uint64),
    )


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


@cache
def _library() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL("libseccomp.so.2")
    except OSError:
        raise HostError("libseccomp is missing. Install the package libseccomp2.") from None
    library.seccomp_init.restype = ctypes.c_void_p
    return library


def compile_filter(denials: Iterable[Denial]) -> bytes:
    """A BPF program that allows everything else."""
    library = _library()
    context = ctypes.c_void_p(library.seccomp_init(_ALLOW))
    try:
        for call, error, when in denials:
            number = _NEWER_CALLS.get(call) or library.seccomp_syscall_resolve_name(call.encode())
            if number < 0:  # this architecture has no such call
                continue
            comparison = ctypes.byref(_Comparison(*when)) if when else None
            action = _ASK if error is None else _ERRNO | error
            failure = library.seccomp_rule_add_array(
                context, action, number, int(when is not None), comparison
            )
            if failure:
                raise HostError(f"libseccomp refused a rule for {call}: {os.strerror(-failure)}")
        with open(syscalls.memory_file(), "rb") as file:
            if failure := library.seccomp_export_bpf(context, file.fileno()):
                raise HostError(f"libseccomp made no filter: {os.strerror(-failure)}")
            file.seek(0)
            return file.read()
    finally:
        library.seccomp_release(context)


def install(program: bytes) -> None:
    pointer = ctypes.byref(_Program(len(program) // 8, program))
    syscalls.call("prctl", _PR_SET_SECCOMP, 2, pointer, 0, 0)


def install_with_listener(program: bytes) -> int:
    """Returns the descriptor on which the filter asks."""
    number = _library().seccomp_syscall_resolve_name(b"seccomp")
    pointer = ctypes.byref(_Program(len(program) // 8, program))
    return syscalls.call("syscall", number, _SET_MODE_FILTER, _NEW_LISTENER, pointer)
