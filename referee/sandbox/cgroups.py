"""Control groups, version 1 or 2: the kernel's own limits and accounts for a process tree."""

import itertools
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from referee.sandbox.base import Caps
from referee.sandbox.guarantees import Guarantee
from referee.sandbox.host import is_running
from referee.sandbox.procfs import figure, read, write

_V1_CONTROLLERS = ("memory", "pids", "cpu", "cpuacct")
_numbers = itertools.count()


@dataclass(frozen=True)
class Cgroup:
    """A folder for each controller. In version 2 they are all the same one."""

    folders: dict[str, str]
    unified: bool

    @classmethod
    def of(cls, pid: int | str) -> "Cgroup | None":
        """The group that a process is in, if memory and processes can be counted there."""
        paths: dict[str, str] = {}
        for line in read(f"/proc/{pid}/cgroup").decode().splitlines():
            _, controllers, path = line.split(":", 2)
            paths |= dict.fromkeys(controllers.split(","), path)
        folders = {}
        for line in read("/proc/self/mountinfo").decode(errors="replace").splitlines():
            mount, _, filesystem = line.partition(" - ")
            kind, *_, options = filesystem.split()
            root, point = mount.split()[3:5]
            for name in {"cgroup": options.split(","), "cgroup2": [""]}.get(kind, []):
                if name in paths and paths[name].startswith(root):
                    folders[name] = os.path.normpath(f"{point}/{paths[name][len(root) :]}")
        if all(name in folders for name in _V1_CONTROLLERS):
            return cls({name: folders[name] for name in _V1_CONTROLLERS}, unified=False)
        return cls._unified(folders[""]) if "" in folders else None

    @classmethod
    def _unified(cls, folder: str) -> "Cgroup":
        return cls(dict.fromkeys(_V1_CONTROLLERS, folder), unified=True)

    def paths(self) -> list[str]:
        return list(dict.fromkeys(self.folders.values()))

    def child(self) -> "Cgroup":
        """Only a name, until `create`."""
        name = f"referee-{os.getpid()}-{next(_numbers)}"
        return Cgroup({key: f"{path}/{name}" for key, path in self.folders.items()}, self.unified)

    def create(self, caps: Caps, helpers: int = 0) -> None:
        """`helpers` are the sandbox's own processes. Each group gets an equal share of the CPU."""
        for path in self.paths():
            os.mkdir(path)
        write(self._file("pids.max"), caps.processes + helpers)
        write(self._file("memory.max" if self.unified else "memory.limit_in_bytes"), caps.memory)
        with suppress(FileNotFoundError):  # a kernel that does not count swap
            if self.unified:
                write(self._file("memory.swap.max"), 0)
            else:
                write(self._file("memory.memsw.limit_in_bytes"), caps.memory)

    def doors(self) -> list[str]:
        """A process with one thread joins by writing 0 to each.

        Version 1 lets a thread move itself at once, while moving another process takes a lock that
        costs several milliseconds.
        """
        return [f"{path}/{'cgroup.procs' if self.unified else 'tasks'}" for path in self.paths()]

    def join(self) -> None:
        for door in self.doors():
            write(door, 0)

    def pids(self) -> list[int]:
        return [int(pid) for pid in read(f"{self.folders['pids']}/cgroup.procs").split()]

    def cpu(self) -> int:
        if self.unified:
            return 1000 * figure(read(self._file("cpu.stat")), b"usage_usec")
        return self._number("cpuacct.usage")

    def peak_memory(self) -> int:
        if self.unified:  # Linux keeps the peak since 5.19
            return self._number("memory.peak") or self._number("memory.current")
        return self._number("memory.max_usage_in_bytes")

    def breach(self) -> Guarantee | None:
        events = "memory.events" if self.unified else "memory.oom_control"
        if figure(read(self._file(events)), b"oom_kill"):
            return "memory"
        return "processes" if figure(read(self._file("pids.events")), b"max") else None

    def _file(self, name: str) -> str:
        return f"{self.folders[name.partition('.')[0]]}/{name}"

    def _number(self, name: str) -> int:
        return int(read(self._file(name)) or 0)


@cache
def parent_cgroup() -> Cgroup | None:
    """Where this process may make groups for bots; None if nowhere."""
    own = Cgroup.of("self")
    if own is None:
        return None
    if not own.unified:
        return own if _usable(own) else None
    # In version 2 a group that holds processes cannot have limited children, unless it is the root.
    folder = own.folders["pids"]
    for group in (own, Cgroup._unified(os.path.dirname(folder))):
        if _usable(group):
            return group
    if own.pids() == [os.getpid()]:
        with suppress(OSError):
            os.mkdir(f"{folder}/referee")
            write(f"{folder}/referee/cgroup.procs", 0)
            write(f"{folder}/cgroup.subtree_control", "+memory +pids")
            write(f"{folder}/cgroup.subtree_control", "+cpu")
    return own if _usable(own) else None


def _usable(parent: Cgroup) -> bool:
    if not all(os.access(f"{path}/cgroup.procs", os.W_OK) for path in parent.paths()):
        return False
    _remove_abandoned(parent)
    trial = parent.child()
    try:
        trial.create(Caps(memory=2**30, processes=1, disk=0))
    except OSError:
        return False
    finally:
        for path in trial.paths():
            with suppress(OSError):
                os.rmdir(path)
    return True


def _remove_abandoned(parent: Cgroup) -> None:
    for path in parent.paths():
        for name in os.listdir(path):
            made_by = re.fullmatch(r"referee-(\d+)-\d+", name)
            if made_by and not is_running(int(made_by[1])):
                with suppress(OSError):
                    os.rmdir(f"{path}/{name}")
