"""Watching an unconfined process tree where there is no /proc."""

from contextlib import suppress
from time import monotonic

import psutil  # type: ignore[import-untyped]

from referee.sandbox.base import Activity
from referee.sandbox.meter import Meter

_SCAN_EVERY = 1.0  # seconds at most; finding children means reading all the machine's processes
_STILL_RUNNING = 1.0  # seconds; on a busy machine, a working bot can be kept off the cores


class PortableMeter(Meter):
    def __init__(self, leader: int) -> None:
        self._tmpfs = None
        self._cpu = self._peak = 0
        self._started = self._scanned = monotonic()
        self._ran = 0.0
        self._used: dict[psutil.Process, float] = {}  # the dead keep their CPU seconds here
        with suppress(psutil.Error):
            self._used[psutil.Process(leader)] = 0

    def pids(self) -> list[int]:
        self._scanned = monotonic()
        found: set[psutil.Process] = set()
        for process in list(self._used):
            with suppress(psutil.Error):
                if process not in found and process.is_running():
                    found |= {process, *process.children(recursive=True)}
        self._used = dict.fromkeys(found, 0.0) | self._used
        return [process.pid for process in found]

    def cpu(self) -> int:
        if monotonic() - self._scanned > min(_SCAN_EVERY, self._scanned - self._started + 0.05):
            self.pids()
        memory = 0
        for process in self._used:
            with suppress(psutil.Error):
                self._used[process] = sum(process.cpu_times()[:2])
                memory += process.memory_info().rss
        self._peak = max(self._peak, memory)
        if (cpu := round(sum(self._used.values()) * 10**9)) > self._cpu:
            self._cpu, self._ran = cpu, monotonic()
        return self._cpu

    def activity(self) -> Activity:
        return Activity(runnable=monotonic() - self._ran < _STILL_RUNNING)

    def peak_memory(self) -> int:
        self.pids()  # it is asked before `bye`, the last time that children can be found
        return self._peak

    def held_memory(self) -> int:
        return self._peak

    def check_host(self, status: int | None) -> None:
        pass
