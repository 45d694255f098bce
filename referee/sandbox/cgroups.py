"""Control groups, version 1 or 2: the kernel's own limits and accounts for a process tree."""

import itertools
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from referee.errors import OverloadError
from referee.sandbox import guardian
from referee.sandbox.base import Caps
from referee.sandbox.delegation import delegated
from referee.sandbox.guarantees import Guarantee
from referee.sandbox.limits import MB
from referee.sandbox.procfs import figure, read, stat, write

NO_MEMORY = (
    "The machine ran short of memory before a bot had reached its own limit. "
    "Give the referee more memory, or lower `limits.memory`."
)
NO_PROCESSES = (
    "The machine ran short of processes before a bot had reached its own limit. "
    "Allow the referee more, or lower `limits.processes`."
)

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

    def lineage(self, controller: str) -> list["Cgroup"]:
        """This group and those around it, as far as they show. Ask them of `controller` only."""
        groups = []
        folder = self.folders[controller]
        while os.path.exists(f"{folder}/cgroup.procs"):
            groups.append(Cgroup({controller: folder}, self.unified))
            folder = os.path.dirname(folder)
        return groups

    def child(self) -> "Cgroup":
        """Only a name, until `create`."""
        name = f"referee-{os.getpid()}-{next(_numbers)}"
        return Cgroup({key: f"{path}/{name}" for key, path in self.folders.items()}, self.unified)

    def create(self, caps: Caps, helpers: int = 0) -> None:
        """`helpers` are the sandbox's own processes."""
        for path in self.paths():
            os.mkdir(path)
        processes, memory = self._limit_files()
        write(self._file(processes), caps.processes + helpers)
        write(self._file(memory), caps.memory)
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

    def held_memory(self, *, with_mapped_files: bool = False) -> int:
        """Bytes in use, less the caches that the kernel can drop."""
        figures = read(self._file("memory.stat"))
        used = self._number("memory.current" if self.unified else "memory.usage_in_bytes")
        if self.unified:
            used -= figure(figures, b"slab_reclaimable")
        else:  # mostly the names of files
            used -= self._number("memory.kmem.usage_in_bytes")
        total = b"" if self.unified else b"total_"
        cached = sum(figure(figures, total + key) for key in (b"active_file", b"inactive_file"))
        mapped = figure(figures, b"file_mapped" if self.unified else b"total_mapped_file")
        return used - max(0, cached - mapped if with_mapped_files else cached)

    def memory_limit(self) -> int | None:
        """Where the kernel starts to kill, or to slow down."""
        names = ("memory.max", "memory.high") if self.unified else ("memory.limit_in_bytes",)
        return min(filter(None, map(self._number, names)), default=None)

    def oom_kills(self) -> int | None:
        """Whichever limit they were for: its own, an outer one or the machine's."""
        events = read(self._file("memory.events" if self.unified else "memory.oom_control"))
        return figure(events, b"oom_kill") if events else None

    def processes_left(self) -> list[int]:
        """Under its limit and each outer one."""
        limits = ((group, group._number("pids.max")) for group in self.lineage("pids"))
        return [limit - group._number("pids.current") for group, limit in limits if limit]

    def shares_cpu(self) -> bool:
        """Whether each of its children gets an equal share, however many threads it has."""
        enabled = read(f"{self.folders['cpu']}/cgroup.subtree_control").split()
        return not self.unified or b"cpu" in enabled

    def breach(self) -> Guarantee | None:
        """Raises OverloadError if what it ran into was not its own limit."""
        killed = self.oom_kills()
        if killed and self._reached_memory_limit():
            return "memory"
        refused = figure(read(self._file("pids.events")), b"max")
        if refused and self._reached_process_limit():
            return "processes"
        # A container's group can go between two readings.
        if (killed or refused) and all(read(self._file(name)) for name in self._limit_files()):
            raise OverloadError(NO_MEMORY if killed else NO_PROCESSES)
        return None

    def _limit_files(self) -> tuple[str, str]:
        return "pids.max", "memory.max" if self.unified else "memory.limit_in_bytes"

    def _reached_memory_limit(self) -> bool:
        if self.unified:
            return figure(read(self._file("memory.events")), b"oom") > 0
        peak = max(self.peak_memory(), self._number("memory.memsw.max_usage_in_bytes"))
        return peak + MB >= self._number("memory.limit_in_bytes") > 0

    def _reached_process_limit(self) -> bool:
        limit = self._number("pids.max")
        if peak := self._number("pids.peak"):
            return peak >= limit > 0
        # An older kernel keeps no peak. It was its own limit unless an outer one is nearer.
        left = self.processes_left()
        return limit > 0 and left[:1] == sorted(left)[:1]

    def _file(self, name: str) -> str:
        return f"{self.folders[name.partition('.')[0]]}/{name}"

    def _number(self, name: str) -> int:
        """0 if the file is missing, or says `max`."""
        content = read(self._file(name)).strip()
        return int(content) if content.isdigit() else 0


@cache
def own_cgroup() -> Cgroup | None:
    return Cgroup.of("self")


@cache
def parent_cgroup() -> Cgroup | None:
    """Where this process may make groups for bots; None if nowhere."""
    parent = Cgroup.of("self")
    if parent and parent.unified:
        folder = delegated(parent.folders["pids"])
        parent = Cgroup._unified(folder) if folder else None
        own_cgroup.cache_clear()
    return parent if parent and _usable(parent) else None


def _usable(parent: Cgroup) -> bool:
    if not all(os.access(f"{path}/cgroup.procs", os.W_OK) for path in parent.paths()):
        return False
    _remove_abandoned(parent)
    trial = parent.child()
    ticket = guardian.guard(guardian.Remains(cgroups=tuple(trial.paths())))
    try:
        trial.create(Caps(memory=2**30, processes=1, disk=0))
    except OSError:
        return False
    finally:
        for path in trial.paths():
            with suppress(OSError):
                os.rmdir(path)
        guardian.release(ticket)
    return True


def _remove_abandoned(parent: Cgroup) -> None:
    for path in parent.paths():
        for name in os.listdir(path):
            made_by = re.fullmatch(r"referee-(\d+)-\d+", name)
            if made_by and stat(made_by[1]) is None:
                with suppress(OSError):
                    os.rmdir(f"{path}/{name}")
