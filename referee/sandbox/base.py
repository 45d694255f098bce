"""The interface that every backend implements."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from referee.sandbox.guarantees import Guarantee, Level
from referee.sandbox.limits import MB, SandboxName
from referee.sandbox.systems import system
from referee.text import size

NOBODY = 65534
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
STACK = 64 * MB

# Exit statuses as a shell gives them: 128 plus the signal, of which Windows knows few.
KILLED, TERMINATED, OUT_OF_CPU, FILE_TOO_LARGE = (128 + number for number in (9, 15, 24, 25))

_THREAD_POOLS = ("OMP", "OPENBLAS", "MKL", "NUMEXPR", "RAYON")


@dataclass(frozen=True)
class Caps:
    """Limits on a whole process tree. Threads count as processes."""

    memory: int
    processes: int
    disk: int

    def amount(self, limit: Guarantee) -> str:
        return str(self.processes) if limit == "processes" else size(getattr(self, limit))

    def named(self, limit: Guarantee) -> str:
        return f"{limit} limit of {self.amount(limit)}"


@dataclass(frozen=True)
class Launch:
    command: tuple[str, ...]  # empty: the image's own
    folder: Path | None  # the working folder; None: the image's own
    caps: Caps
    building: bool = False  # only a build may write to its folder
    readable: tuple[str, ...] = ()  # besides the system's own programs and libraries
    path: tuple[str, ...] = ()  # folders to search for programs before the system's
    image: str | None = None
    variables: tuple[tuple[str, str], ...] = ()  # set besides the fixed ones
    # In these, `{heap}` is the megabytes that a heap may take, and `{scratch}` the scratch folder.
    runtime_variables: tuple[tuple[str, str], ...] = ()

    def environment(self, scratch: str) -> dict[str, str]:
        """Fixed, so that nothing of the organiser's leaks in and all machines behave alike."""
        heap = self.caps.memory // MB * 2 // 3
        variables = {"HOME": scratch, "TMPDIR": scratch, "USER": "bot", "LANG": "C.UTF-8"}
        variables |= {f"{pool}_NUM_THREADS": "1" for pool in _THREAD_POOLS}
        for name, value in self.runtime_variables:
            variables[name] = value.format(heap=heap, scratch=scratch)
        if self.image is None:
            variables["PATH"] = ":".join((*self.path, SYSTEM_PATH))
        return variables | dict(self.variables)


@dataclass(frozen=True)
class Activity:
    """A reading of the scheduler's accounts for one process tree, in nanoseconds."""

    waited: dict[int, int] = field(default_factory=dict)  # for a core, by thread
    runnable: bool = False
    exact: bool = False  # whether the tree's CPU time includes every process that it has had


class Confined(ABC):
    """A running process tree, and the referee's ends of its three pipes."""

    stdin: int
    stdout: int
    stderr: int
    limited = True  # False where no limit applies

    @abstractmethod
    def cpu(self) -> int:
        """Nanoseconds used so far; 0 if that cannot be known."""

    @abstractmethod
    def activity(self) -> Activity: ...

    @abstractmethod
    def peak_memory(self) -> int:
        """Bytes; 0 if that cannot be known."""

    @abstractmethod
    def breach(self) -> Guarantee | None:
        """The cap that the tree has run into. It can be asked after the tree has died.

        Raises OverloadError if it ran into a limit of the host's instead.
        """

    def held_memory(self) -> int:
        """Bytes in use, without the files that are merely cached where that can be known."""
        return self.peak_memory()

    def check_host(self) -> None:  # noqa: B027
        """Raises HostError if the host may be why the tree has stalled or died."""

    @abstractmethod
    def exit_status(self, timeout: float) -> int | None:
        """As a shell would give it, so 128 plus the signal if killed; None while it runs."""

    @abstractmethod
    def kill(self) -> None: ...

    @abstractmethod
    def close(self) -> None:
        """Kill the tree and remove all that it left. The pipes stay open, to be drained."""

    def unblock_pipes(self) -> None:
        """From here on, use them only through `system`."""
        system.unblock(self.stdin, writing=True)
        system.unblock(self.stdout)
        system.unblock(self.stderr)

    def close_pipes(self) -> None:
        self.close_input()
        system.close(self.stdout)
        system.close(self.stderr)

    def close_input(self) -> None:
        if self.stdin >= 0:
            system.close(self.stdin)
            self.stdin = -1


class Sandbox(ABC):
    """Making one raises HostError, with the cure, if it cannot work on this machine."""

    name: ClassVar[SandboxName]
    runs_as_nobody = False  # and otherwise as the referee's own user
    scratch_on_disk = False  # in the machine's temporary folder, and otherwise in memory

    @abstractmethod
    def guarantees(self) -> dict[Guarantee, Level]: ...

    @abstractmethod
    def start(self, launch: Launch) -> Confined:
        """Raises HostError if the sandbox fails. A command that fails just exits."""
