"""Running a package manager in a folder of our own, within limits on time and size."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic

from referee import text
from referee.bots.dependencies.packages import Package
from referee.errors import HostError
from referee.sandbox.host import find_program
from referee.sandbox.limits import MB
from referee.sandbox.scratch import bytes_in_folders
from referee.sandbox.systems import system

_LAP = 0.5  # seconds
_KEPT_OUTPUT = 20_000


@dataclass(frozen=True)
class Allowance:
    seconds: float
    size: int  # of the downloads and the unpacked files together


FOR_A_SUBMISSION = Allowance(600, 2048 * MB)
FOR_THE_ORGANISER = Allowance(3600, 32_768 * MB)


@dataclass(frozen=True)
class Target:
    """Where the packages will run."""

    programs: Mapping[str, str] = field(
        default_factory=dict
    )  # this machine's, by the name that commands use
    docker: bool = False
    python: str = ""  # its version
    libc: str = ""  # an image's: glibc's version, or `musl`


class FetchError(Exception):
    """The package manager failed. The message is its output."""


class RefusedError(Exception):
    """The packages cannot be had, for a reason that may be published."""


class OverLimitError(RefusedError):
    pass


class MissingToolError(RefusedError):
    pass


class Fetcher:
    def __init__(self, folder: Path, target: Target, allowance: Allowance) -> None:
        self.folder = folder
        self.target = target
        self.preferred: list[Package] = []  # versions to keep where they fit
        self._allowance = allowance
        self._used = 0
        self._deadline = monotonic() + allowance.seconds

    def tool(self, name: str) -> str:
        if found := self.target.programs.get(name) or find_program(name):
            return found
        raise MissingToolError(f"{name}, which fetches it, is not installed on this machine")

    def write(self, name: str, content: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, "utf-8")
        return path

    def run(self, *command: str | Path, **variables: str) -> str:
        """Its standard output. It has the organiser's environment, which names the registry."""
        with (
            tempfile.TemporaryFile(dir=self.folder) as output,
            tempfile.TemporaryFile(dir=self.folder) as log,
        ):
            try:
                process = subprocess.Popen(
                    command,
                    cwd=self.folder,
                    env=os.environ | {"NO_COLOR": "1"} | variables,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=log,
                    **system.DETACHED,
                )
            except OSError as error:
                raise HostError(f"Cannot start {command[0]}: {error.strerror}.") from None
            status = self._wait(process)
            output.seek(0)
            log.seek(0)
            printed, logged = (file.read().decode(errors="replace") for file in (output, log))
        if status < 0:
            raise HostError(f"{command[0]} was killed by {signal.Signals(-status).name}.")
        if status:
            raise FetchError(f"{printed[-_KEPT_OUTPUT:]}\n{logged[-_KEPT_OUTPUT:]}".strip())
        return printed

    def spend(self, size: int) -> None:
        """Count what is about to be written. Raises OverLimitError."""
        self._used += size
        if self._used > self._allowance.size:
            limit = text.size(self._allowance.size)
            raise OverLimitError(f"the packages take more than the limit of {limit}")
        if monotonic() > self._deadline:
            limit = text.duration(self._allowance.seconds)
            raise OverLimitError(f"fetching took longer than the limit of {limit}")

    def _wait(self, process: subprocess.Popen[bytes]) -> int:
        try:
            while process.returncode is None:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_LAP)
                self._used = 0
                self.spend(bytes_in_folders([self.folder], self._allowance.size))
            return process.returncode
        finally:
            if process.returncode is None:
                system.kill_tree(process.pid)
                process.wait()
