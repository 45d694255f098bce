"""Windows. `posix.py` says what each of these does."""

import io
import os
import re
import shutil
import signal
import stat
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

assert sys.platform == "win32"

from referee.sandbox.systems import pumped_pipes, windows_calls  # noqa: E402

if TYPE_CHECKING:
    from multiprocessing.connection import PipeConnection

# Pipes

READABLE, WRITABLE, poller = pumped_pipes.READABLE, pumped_pipes.WRITABLE, pumped_pipes.Poller
read, write, close = pumped_pipes.read, pumped_pipes.write, pumped_pipes.close
unblock, reader, settle = pumped_pipes.unblock, pumped_pipes.reader, pumped_pipes.settle

# Processes

DETACHED: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
TERMINATIONS = (signal.SIGTERM, signal.SIGBREAK)

# The signal that Linux would send for the same: a bad address, a full stack, a division by zero,
# and the end of the CPU time that a job was given.
_SIGNALS = {0xC0000005: 11, 0xC00000FD: 11, 0xC0000094: 8, 0xC0000044: 24, 1816: 24}


def shell_status(returncode: int) -> int:
    return 128 + _SIGNALS[returncode] if returncode in _SIGNALS else returncode


def kill_tree(leader: int) -> None:
    import psutil

    with suppress(psutil.Error):
        first = psutil.Process(leader)
        for process in (first, *first.children(recursive=True)):
            with suppress(psutil.Error):
                process.kill()


def start_connected(
    command: Sequence[str], **options: Any
) -> tuple["subprocess.Popen[bytes]", "PipeConnection[Any, Any]"]:
    from multiprocessing.connection import Pipe

    ours, theirs = Pipe()
    with theirs:
        os.set_handle_inheritable(handle := theirs.fileno(), True)
        passing = subprocess.STARTUPINFO(lpAttributeList={"handle_list": [handle]})
        process = subprocess.Popen(
            [*command, str(handle)], startupinfo=passing, **DETACHED, **options
        )
    return process, ours


def connection_to_parent() -> "PipeConnection[Any, Any]":
    from multiprocessing.connection import PipeConnection

    return PipeConnection(int(sys.argv[1]))


def die_with_parent() -> None:
    def watch() -> None:
        # A thread that waited in a read would hold up every other use of the handle.
        while windows_calls.has_writer(0):
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def limit_this_process(memory: int, cpu_seconds: int) -> None:
    windows_calls.Job(memory=memory, cpu_seconds=cpu_seconds).add(os.getpid())


def ulimit(name: str) -> int | None:
    return None


def stack_limit(wanted: int) -> int:
    return wanted  # each program sets its own


@contextmanager
def cpu_time_limit(seconds: float, expire: Callable[..., None]) -> Iterator[None]:
    yield  # only Ctrl-C interrupts a regular expression here


# Tools

HAS_SHELL = False
KEEPS_ENVIRONMENT = True


def empty_environment(python: str, root: Path) -> dict[str, str]:
    root.mkdir(parents=True, exist_ok=True)
    program = root / "Scripts" / "python.exe"
    with lock(root):
        if not (program.exists() and (root / "pyvenv.cfg").exists()):
            command = [python, "-I", "-m", "venv", "--without-pip", str(root)]
            done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
            if done.returncode:
                raise OSError(done.stderr.decode(errors="replace").strip())
    return dict.fromkeys(("python3", "python"), str(program))


# Files

PLAIN_READING = os.O_RDONLY | os.O_BINARY

_FORBIDDEN = re.compile(
    r'(?is).*[<>:"|?*\x00-\x1f].*|.*[. ]|(CON|PRN|AUX|NUL|CON(IN|OUT)\$|(COM|LPT)[1-9¹²³]) *(\..*)?'
)


@contextmanager
def lock(path: Path, *, shared: bool = False, wait: bool = True) -> Iterator[None]:
    """Never shared. A locked file cannot be read, so the lock is a file of its own."""
    import filelock

    own = path / ".lock" if path.is_dir() else path.with_suffix(".lock")
    try:
        held = filelock.FileLock(own, thread_local=False).acquire(blocking=wait)
    except filelock.Timeout:
        raise BlockingIOError from None
    with held:
        yield


def user() -> int:
    return 0  # the owner that Python gives for every file


def link(path: Path, target: Path | str) -> None:
    if (real := path.parent / target).is_dir():
        shutil.copytree(real, path)
    elif real.exists():
        shutil.copy(real, path)


def size_on_disk(status: os.stat_result) -> int:
    return status.st_size


def remove_tree(folder: Path | str) -> None:
    def unprotect(remove: Callable[[str], object], path: str, _: object) -> None:
        with suppress(OSError, TypeError):
            os.chmod(path, stat.S_IWRITE)
            remove(path)

    for attempt in range(10):  # a file cannot go until a dying process has let go of it
        shutil.rmtree(folder, onerror=unprotect)
        if not os.path.exists(folder):
            return
        time.sleep(0.02 * attempt)


def is_forbidden(name: str) -> bool:
    return _FORBIDDEN.fullmatch(name) is not None


def quote(word: object) -> str:
    """Both cmd and PowerShell take double quotes."""
    return str(word) if re.fullmatch(r"[\w./\\:=+-]+", str(word)) else f'"{word}"'


def command_line(folder: object, build: str | None, variables: dict[str, str], run: str) -> str:
    """For cmd, since PowerShell has no `<`."""
    settings = (f'set "{name}={value}"' for name, value in variables.items())
    run = re.sub(r"^\./", r".\\", re.sub("^python3? ", "py ", run))
    steps = filter(None, (f"cd /d {quote(folder)}", build, *settings, run))
    return f"{' && '.join(steps)} & rem (in cmd)"


def use_utf8_output() -> None:
    """A console takes Unicode whatever its code page, but a file would get that page."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            chosen = stream.encoding if "PYTHONIOENCODING" in os.environ else "utf-8"
            stream.reconfigure(encoding=chosen, errors="backslashreplace", newline="\n")
