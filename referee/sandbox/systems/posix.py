"""Linux and macOS."""

import fcntl
import io
import os
import resource
import select
import shlex
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

# Pipes. Once they are unblocked, `read` and `write` raise BlockingIOError rather than wait.

READABLE, WRITABLE = select.POLLIN, select.POLLOUT
read, write, close, poller = os.read, os.write, os.close, select.poll


def unblock(pipe: int, *, writing: bool = False) -> None:
    os.set_blocking(pipe, False)


def reader(pipe: int) -> Callable[[int], bytes | None]:
    """A quicker `read`, which gives None if nothing waits."""
    return io.FileIO(pipe, closefd=False).read


def settle(pipe: int) -> None:
    """Once its writers are dead: wait until all that they wrote can be read."""


# Processes

DETACHED: dict[str, Any] = {"start_new_session": True}  # for `Popen`: out of Ctrl-C's reach
TERMINATIONS = (signal.SIGTERM, signal.SIGHUP)


def shell_status(returncode: int) -> int:
    """128 plus the signal, if one killed the process."""
    return returncode if returncode >= 0 else 128 - returncode


def kill_tree(leader: int) -> None:
    """A process that was started `DETACHED`, with its descendants."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def start_connected(
    command: Sequence[str], **options: Any
) -> tuple["subprocess.Popen[bytes]", "Connection[Any, Any]"]:
    """A detached process of our own, which calls `connection_to_parent` for the other end."""
    import socket
    from multiprocessing.connection import Connection

    ours, theirs = socket.socketpair()
    with theirs:
        number = theirs.fileno()
        process = subprocess.Popen(
            [*command, str(number)], pass_fds=[number], **DETACHED, **options
        )
    return process, Connection(ours.detach())


def connection_to_parent() -> "Connection[Any, Any]":
    from multiprocessing.connection import Connection

    return Connection(int(sys.argv[1]))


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


def limit_this_process(memory: int, cpu_seconds: int) -> None:
    """It gets MemoryError, or dies of SIGXCPU. It can write to no file, where that can be set."""
    for limit, most in (
        (resource.RLIMIT_AS, memory),
        (resource.RLIMIT_CPU, cpu_seconds),
        (resource.RLIMIT_FSIZE, 0),
        (resource.RLIMIT_CORE, 0),
    ):
        with suppress(ValueError):  # the limit is lower already
            resource.setrlimit(limit, (most, resource.getrlimit(limit)[1]))


def ulimit(name: str) -> int | None:
    """This process's own limit, such as `NPROC`, if it has one."""
    soft = resource.getrlimit(getattr(resource, f"RLIMIT_{name}"))[0]
    return None if soft == resource.RLIM_INFINITY else soft


def allow_open_files(wanted: int) -> int:
    """Raises this process's limit to that, as far as it may. Returns how far."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, files), hard))
    return files


def stack_limit(wanted: int) -> int:
    """`wanted`, unless this process is under a lower hard limit that it may not lift."""
    soft, hard = resource.getrlimit(resource.RLIMIT_STACK)
    if hard == resource.RLIM_INFINITY:
        return wanted
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_STACK, (soft, resource.RLIM_INFINITY))
        return wanted
    return min(hard, wanted)


@contextmanager
def cpu_time_limit(seconds: float, expire: Callable[..., None]) -> Iterator[None]:
    """Calls `expire` in the main thread, even in the middle of a regular expression."""
    previous = signal.signal(signal.SIGVTALRM, expire)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


# Tools

HAS_SHELL = True
KEEPS_ENVIRONMENT = False  # whether a bot gets the user's variables, so that shims work for it


def empty_environment(python: str, root: Path) -> dict[str, str]:
    """Makes a virtual environment unless it is there. Returns its `python3` and its `python`."""
    (root / "bin").mkdir(parents=True, exist_ok=True)
    with lock(root):
        for folder in (root, root / "bin"):
            folder.chmod(0o755)
        for name in ("python", "python3", os.path.basename(python)):
            with suppress(FileExistsError):
                (root / "bin" / name).symlink_to(python)
        said = f"home = {os.path.dirname(python)}\ninclude-system-site-packages = false\n"
        settings = root / "pyvenv.cfg"
        if not settings.exists() or settings.read_bytes() != os.fsencode(said):
            settings.write_bytes(os.fsencode(said))
            settings.chmod(0o644)
    return {name: f"{root}/bin/{name}" for name in ("python3", "python")}


# Files

PLAIN_READING = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK  # through no link, and from no pipe


@contextmanager
def lock(path: Path, *, shared: bool = False, wait: bool = True) -> Iterator[None]:
    """Holds a file or a folder until the block or the process ends. Raises BlockingIOError."""
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR | os.O_CREAT, 0o666)
    try:
        kind = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
        fcntl.flock(descriptor, kind if wait else kind | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


def user() -> int:
    return os.geteuid()


def link(path: Path, target: Path | str) -> None:
    """A symbolic link, or a copy where only an administrator may make one."""
    path.symlink_to(target)


def size_on_disk(status: os.stat_result) -> int:
    return status.st_blocks * 512


def remove_tree(folder: Path | str) -> None:
    # Unlike shutil, these cope with any depth and with folders that were made unreadable.
    subprocess.run(
        ["/bin/sh", "-c", 'chmod -R u+rwX "$0"; rm -rf "$0"', os.path.abspath(folder)],
        env={"PATH": "/usr/local/bin:/usr/bin:/bin"},
        stderr=subprocess.DEVNULL,
        check=False,
    )


def is_forbidden(name: str) -> bool:
    """Whether no file can have this name here."""
    return False


def quote(word: object) -> str:
    """As the user would type it in a command."""
    return shlex.quote(str(word))


def command_line(folder: object, build: str | None, variables: dict[str, str], run: str) -> str:
    """What the user would type to build and run a bot by hand."""
    steps = [f"cd {quote(folder)}", *([shlex.join(["sh", "-c", build])] if build else [])]
    settings = "".join(f"{name}={quote(value)} " for name, value in variables.items())
    return f"({' && '.join([*steps, settings + run])})"


def use_utf8_output() -> None:
    """Make redirected output the same bytes as on Linux."""
