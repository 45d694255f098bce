"""Makes a Python on Linux look like macOS's: another name, no Linux-only call, and no /proc."""

import _signal
import errno
import os
import posix
import resource
import select
import sys
import sysconfig
import tempfile
import urllib.request  # noqa: F401  (on macOS it needs a module that only macOS has)

import psutil

sysconfig.get_config_vars()  # read from a file that is named after the system
psutil.PROCFS_PATH = "//proc"  # it stands in for macOS's own calls

LINUX_ONLY = (
    *("sched_getaffinity", "sched_setaffinity", "sched_getscheduler", "sched_setscheduler"),
    *("SCHED_IDLE", "O_PATH", "O_TMPFILE", "pidfd_open", "pidfd_send_signal", "memfd_create"),
    *("eventfd", "pipe2", "posix_fallocate", "getresuid", "fdatasync", "prlimit", "epoll"),
    *("getxattr", "listxattr", "copy_file_range", "splice"),
)
for module in (os, posix, resource, select, _signal, __import__("signal")):
    for name in LINUX_ONLY:
        vars(module).pop(name, None)
os.__all__[:] = [name for name in os.__all__ if name not in LINUX_ONLY]
tempfile._O_TMPFILE_WORKS = False
sys.platform = "darwin"


def refuse(event, arguments):
    if event in ("open", "os.listdir") and str(arguments[0]).startswith(("/proc", "/sys")):
        raise FileNotFoundError(errno.ENOENT, "No such file or directory", arguments[0])
    if event == "ctypes.dlsym" and arguments[1] in ("syscall", "prctl", "prlimit", "memfd_create"):
        raise AttributeError(arguments[1])


sys.addaudithook(refuse)
