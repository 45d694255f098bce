"""An unconfined process tree on Windows. A job holds it, so that none of it can stay behind."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil  # type: ignore[import-untyped]

assert sys.platform == "win32"

from referee.errors import HostError  # noqa: E402
from referee.sandbox import guardian  # noqa: E402
from referee.sandbox.base import Activity, Confined, Launch  # noqa: E402
from referee.sandbox.minimal_shell import CANNOT_RUN, as_windows_runs  # noqa: E402
from referee.sandbox.portable_meter import PortableMeter  # noqa: E402
from referee.sandbox.systems import system, windows_calls  # noqa: E402

_SUSPENDED = 4
_NOT_A_PROGRAM = (11, 123, 193, 216)  # errors for a bad name, or a file for another system
_OURS = ("PYTHON", "VIRTUAL_ENV", "REFEREE_", "NODE_PATH", "CLASSPATH")


class WindowsTree(Confined):
    limited = False

    def __init__(self, launch: Launch, scratch: Path) -> None:
        windows_calls.sharpen_timers()
        self._remains = guardian.Remains(folder=str(scratch))
        self._ticket = guardian.guard(self._remains)
        self._job = windows_calls.Job()
        self._process: subprocess.Popen[bytes] | None = None
        self._meter: PortableMeter | None = None
        (its_in, self.stdin), (self.stdout, its_out), (self.stderr, its_err) = (
            os.pipe() for _ in range(3)
        )
        try:
            self._start(launch, scratch, its_in, its_out, its_err)
        except BaseException as error:
            code = getattr(error, "winerror", 0)
            if isinstance(error, FileNotFoundError) or code in _NOT_A_PROGRAM:
                os.write(its_err, f"{launch.command[0][:200]!a}: not found\n".encode())
                return
            self.close()
            self.close_pipes()
            if isinstance(error, OSError | psutil.Error):
                raise HostError(f"A bot's process did not start: {error}") from error
            raise
        finally:
            for pipe in (its_in, its_out, its_err):
                os.close(pipe)

    def _start(self, launch: Launch, scratch: Path, stdin: int, stdout: int, stderr: int) -> None:
        environment = _environment(launch, str(scratch))
        command = as_windows_runs(launch.command, str(launch.folder), environment["PATH"])
        self._process = subprocess.Popen(
            command,
            executable=command[0],
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            cwd=launch.folder,
            env=environment,
            creationflags=subprocess.CREATE_NEW_PROCESS_GROUP | _SUSPENDED,
        )
        self._job.add(self._process.pid)  # before it can start anything
        self._meter = PortableMeter(self._process.pid)
        psutil.Process(self._process.pid).resume()

    def cpu(self) -> int:
        return self._meter.cpu() if self._meter else 0

    def activity(self) -> Activity:
        return self._meter.activity() if self._meter else Activity()

    def peak_memory(self) -> int:
        return self._meter.peak_memory() if self._meter else 0

    def breach(self) -> None:
        return None

    def exit_status(self, timeout: float) -> int | None:
        if self._process is None:
            return CANNOT_RUN
        with suppress(subprocess.TimeoutExpired):
            return system.shell_status(self._process.wait(timeout))
        return None

    def kill(self) -> None:
        self._job.kill()

    def close(self) -> None:
        self.kill()
        if self._process:
            self._process.kill()  # in case it never got into the job
            self._process.wait()
        self._job.close()
        self._remains.remove()
        guardian.release(self._ticket)


def _environment(launch: Launch, scratch: str) -> dict[str, str]:
    """Windows's own libraries and its compilers need many of the user's variables."""
    users = {name: value for name, value in os.environ.items() if not name.startswith(_OURS)}
    ours = {name.upper(): value for name, value in launch.environment(scratch).items()}
    path = os.pathsep.join((*launch.path, *os.get_exec_path()))
    return users | ours | {"PATH": path, "TEMP": scratch, "TMP": scratch, "PYTHONUTF8": "1"}
