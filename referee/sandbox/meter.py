"""Watching one process tree against its caps: by its cgroup if it has one, else by polling."""

import os
from collections.abc import Sequence
from pathlib import Path

from referee.errors import OverloadError
from referee.sandbox import procfs, shortage
from referee.sandbox.base import KILLED, TERMINATED, Activity, Caps
from referee.sandbox.cgroups import NO_MEMORY, Cgroup, own_cgroup
from referee.sandbox.guarantees import Guarantee
from referee.sandbox.scratch import bytes_in_filesystem, bytes_in_folders

# A scratch filesystem is this much larger than the limit, so that going over can be seen.
DISK_SLACK = 64 * 1024


class Meter:
    def __init__(
        self,
        leader: int,
        caps: Caps,
        cgroup: Cgroup | None,
        *,
        helpers: int = 0,
        folders: Sequence[Path] = (),
        tmpfs: int | None = None,
    ) -> None:
        """`folders` and the open `tmpfs`, which the meter takes over, count as the tree's disk."""
        self._leader = leader
        self._caps = caps
        self._cgroup = cgroup
        self._helpers = helpers
        self._folders = folders
        self._tmpfs = tmpfs
        self._cpu = self._peak = 0  # the highest seen, since readings vanish with the processes
        if cgroup is None:
            procfs.forget_processes()
            self._oom_kills = shortage.oom_kills()

    def pids(self) -> list[int]:
        return self._cgroup.pids() if self._cgroup else procfs.family(self._leader)

    def cpu(self) -> int:
        if self._cgroup:
            self._cpu = max(self._cpu, self._cgroup.cpu())
        else:
            self._poll(self.pids())
        return self._cpu

    def activity(self) -> Activity:
        return procfs.activity(self.pids(), exact=self._cgroup is not None)

    def peak_memory(self) -> int:
        if self._cgroup:
            self._peak = max(self._peak, self._cgroup.peak_memory())
        return self._peak

    def breach(self) -> Guarantee | None:
        limit = self._cgroup.breach() if self._cgroup else self._poll(self.pids())
        return limit or ("disk" if self._disk() > self._caps.disk else None)

    def held_memory(self) -> int:
        return self._cgroup.held_memory(with_mapped_files=True) if self._cgroup else self._peak

    def check_host(self, status: int | None) -> None:
        if self._cgroup:
            outer = self._cgroup.lineage("memory")[1:]
        elif shortage.oom_kills() > self._oom_kills:
            raise OverloadError(NO_MEMORY)
        else:
            outer = own.lineage("memory") if (own := own_cgroup()) else []
        shortage.check_memory(outer)
        if status in (KILLED, TERMINATED):
            shortage.check_kill(self.peak_memory(), self._caps, outer)

    def close(self) -> None:
        if self._tmpfs is not None:
            os.close(self._tmpfs)
            self._tmpfs = None

    def _poll(self, pids: list[int]) -> Guarantee | None:
        stats = procfs.stats(pids)
        self._cpu = max(self._cpu, sum(stat.cpu for stat in stats))
        memory = sum(stat.resident for stat in stats)
        if memory > self._caps.memory:  # the exact figure is slow to read
            memory = sum(map(procfs.own_memory, pids))
        self._peak = max(self._peak, memory)
        if sum(stat.threads for stat in stats) - self._helpers > self._caps.processes:
            return "processes"
        return "memory" if memory > self._caps.memory else None

    def _disk(self) -> int:
        used = bytes_in_folders(self._folders, self._caps.disk)
        if self._tmpfs is not None:
            used = max(used, bytes_in_filesystem(self._tmpfs))
        if self._folders or not self._cgroup:
            used = max(used, procfs.unlinked_bytes(self.pids()))
        return used
