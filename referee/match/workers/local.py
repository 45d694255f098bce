"""A pool of workers on this machine."""

from collections.abc import Sequence
from dataclasses import replace
from multiprocessing.connection import wait

from referee.bots.bot import Bot
from referee.bots.building.builder import Builder
from referee.bots.host_settings import HostSettings
from referee.match.result import MatchProgress
from referee.match.workers.executor import Executor, Sources, Warn
from referee.match.workers.jobs import Answer, JobRequest
from referee.match.workers.worker import Worker, tables_in
from referee.sandbox.host import available_memory, cores
from referee.sandbox.limits import Limits


class LocalPool(Executor):
    def __init__(self, workers: int | None, limits: Limits, sources: Sources, warn: Warn) -> None:
        super().__init__(sources, warn)
        self._size = workers or min(cores(), tables_in(available_memory(), limits))
        self._idle: list[Worker] = []
        self._busy: dict[Worker, JobRequest] = {}
        self._spare: Worker | None = None  # it has no core of its own, so it is taken last

    @property
    def workers(self) -> int:
        return self._size

    def equip(self, host: HostSettings, bots: Sequence[Bot]) -> tuple[str, ...]:
        self._host = host
        return Builder(host).unguarded()

    def close(self) -> None:
        workers = [*self._idle, *self._busy]
        self._idle, self._busy = [], {}
        for worker in workers:
            worker.stop()
        for worker in workers:
            worker.join()

    def _ease(self, request: JobRequest) -> None:
        self._size = min(self._size, max(1, request.crowd // 2))

    def _has_room(self, spare: int = 0) -> bool:
        return len(self._busy) < self._size + spare

    def _send(self, request: JobRequest) -> None:
        worker = self._idle.pop() if self._idle else Worker()
        if len(self._busy) >= self._size and not (self._spare and self._spare.alive):
            self._spare = worker
        self._busy[worker] = replace(request, crowd=self._size)
        worker.send(request)

    def _collect(self, timeout: float) -> list[tuple[JobRequest, Answer]]:
        ready = wait([worker.connection for worker in self._busy], timeout)
        answers = []
        for worker in [worker for worker in self._busy if worker.connection in ready]:
            answer = worker.receive()
            answers.append((self._busy[worker], answer))
            if isinstance(answer, MatchProgress):
                continue
            del self._busy[worker]
            if worker.alive:
                self._idle.insert(0 if worker is self._spare else len(self._idle), worker)
            else:
                worker.join()
        return answers
