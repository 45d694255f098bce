"""Workers on a `dask.distributed` cluster. They share no files with the organiser."""

import importlib.metadata
import logging
import pickle
import queue
import secrets
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from time import monotonic, sleep
from typing import Any

import msgspec

from referee import __version__
from referee.bots.bot import Bot
from referee.bots.host_settings import HostSettings
from referee.errors import HostError, UsageError
from referee.match.result import MatchProgress
from referee.match.workers import remote
from referee.match.workers.executor import Executor, Sources, Warn
from referee.match.workers.jobs import (
    Answer,
    Capacity,
    HostFailure,
    JobRequest,
    SourceWanted,
    Survey,
    Task,
)
from referee.sandbox.limits import Limits, SandboxName

_CONNECT_SECONDS = 5
_PATIENCE_SECONDS = 60  # for a first worker to join, or for the last one to come back
_FAILURES_IN_A_ROW = 3  # after which a worker is set aside


class Cluster(Executor):
    """Each request is placed on one chosen worker, and a worker has at most one for each thread."""

    def __init__(self, address: str, limits: Limits, sources: Sources, warn: Warn) -> None:
        super().__init__(sources, warn)
        self._address = address
        self._client = _connect(address)
        self._run_id = secrets.token_hex(8)
        self._threads: dict[str, int] = {}  # of the workers in use
        self._refused: set[str] = set()
        self._failures: Counter[str] = Counter()
        self._flying: dict[Any, JobRequest] = {}  # by future
        self._landed: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._events: queue.SimpleQueue[Any] = queue.SimpleQueue()  # of matches in play
        self._asked_by: dict[int, str] = {}  # the worker that wants a job's source
        self._unguarded: dict[str, None] = {}
        self._survey = Survey((), limits)
        self._hopeless: set[str] = set()  # bots that no worker can host
        self._paused: set[str] = set()
        self._next_roll_call = self._paused_at = 0.0

    @property
    def workers(self) -> int:
        return sum(self._threads.values())

    def choose_sandbox(self) -> SandboxName:
        with self._scheduler_errors():
            same = [worker for worker in self._await_workers() if self._has_our_version(worker)]
            found = set(
                self._client.run(remote.best_sandbox, workers=same).values() if same else ()
            )
        if not same:
            raise self._no_fit_worker()
        name: SandboxName
        for name in ("bubblewrap", "landlock"):
            if name in found:
                return name
        raise HostError("No worker has a sandbox. Run `referee doctor` on one of them.")

    def equip(self, host: HostSettings, bots: Sequence[Bot]) -> tuple[str, ...]:
        self._host, self._survey = host, replace(self._survey, bots=tuple(bots))
        with self._scheduler_errors():
            self._client.subscribe_topic(self._run_id, self._events.put)
            while not self._threads:
                sleep(max(0, self._next_roll_call - monotonic()))  # all are paused
                self._roll_call(first=True)
        return tuple(self._unguarded)

    def close(self) -> None:
        with suppress(Exception):  # the scheduler may be why we are closing
            if self._client.status == "running" and self._threads:
                workers = list(self._threads)
                self._client.run(remote.dismiss, self._run_id, workers=workers, on_error="ignore")
        with suppress(Exception):
            self._client.close(timeout=2)

    def _free(self, spare: int = 0) -> list[str]:
        load = Counter(request.worker for request in self._flying.values())
        return [
            worker
            for worker, threads in self._threads.items()
            if load[worker] < threads + spare and worker not in self._paused
        ]

    def _ease(self, request: JobRequest) -> None:
        if threads := self._threads.get(request.worker):
            self._threads[request.worker] = min(threads, max(1, request.crowd // 2))

    def _has_room(self, spare: int = 0) -> bool:
        if spare and len(self._flying) >= self.workers + spare:
            return False
        return bool(self._free(spare))

    def _send(self, request: JobRequest) -> None:
        free = self._free() or self._free(spare=1)
        asker = self._asked_by.pop(id(request.job), None)
        worker = asker if asker in free else free[0]
        with self._scheduler_errors():
            future = self._submit(request, worker)
        self._flying[future] = replace(
            request, source=None, worker=worker, crowd=self._threads[worker]
        )
        future.add_done_callback(self._landed.put)

    def _submit(self, request: JobRequest, worker: str) -> Any:
        # Pickled here, or Dask would take the dataclass apart in search of its own objects.
        return self._client.submit(
            remote.run_request, self._run_id, pickle.dumps(request), workers=[worker], pure=False
        )

    def _collect(self, timeout: float) -> list[tuple[JobRequest, Answer]]:
        answers = list(self._progress())
        with self._scheduler_errors():
            with suppress(queue.Empty):
                future = self._landed.get(timeout=timeout)
                if future in self._flying:
                    request = self._flying.pop(future)
                    answers.append((request, self._take_answer(future, request)))
            if monotonic() > self._next_roll_call or not self._threads:
                answers += self._roll_call()
        return answers

    def _progress(self) -> Iterator[tuple[JobRequest, Answer]]:
        while not self._events.empty():
            _, (key, progress) = self._events.get()
            for future, request in self._flying.items():
                if future.key == key:
                    yield request, msgspec.convert(progress, MatchProgress)

    def _take_answer(self, future: Any, request: JobRequest) -> Answer:
        worker = request.worker
        answer = _result(future, worker, timeout=10)
        if isinstance(answer, SourceWanted):
            self._asked_by[id(request.job)] = worker
        if not isinstance(answer, HostFailure):
            del self._failures[worker]
            return answer
        if not (answer.overloaded and request.crowd > 1) and not isinstance(request.job, Task):
            self._failures[worker] += 1
        if self._failures[worker] >= _FAILURES_IN_A_ROW:
            self._refuse(worker, answer.reason)
        return answer

    def _roll_call(self, *, first: bool = False) -> list[tuple[JobRequest, Answer]]:
        """Take on workers that have joined, and take back the jobs of those that cannot work."""
        present = self._await_workers()
        self._find_paused()
        self._threads = {worker: n for worker, n in self._threads.items() if worker in present}
        lost: list[tuple[JobRequest, Answer]] = []
        for future, request in list(self._flying.items()):
            if (worker := request.worker) not in present or worker in self._paused:
                del self._flying[future]
                future.cancel()
                what = "has paused" if worker in present else "has gone"
                lost.append((request, HostFailure(f"the worker {worker} {what}")))
        newcomers = present.keys() - self._threads.keys() - self._paused
        self._take_on({worker: present[worker] for worker in sorted(newcomers)}, first)
        if not self._threads.keys() - self._paused and not self._awaiting_paused():
            raise self._no_fit_worker()
        self._next_roll_call = monotonic() + 1
        return lost

    def _find_paused(self) -> None:
        """Dask pauses a worker that is short of memory, and its jobs would wait for ever."""
        workers = self._client.sync(self._client.scheduler.identity)["workers"]
        paused = {address for address, worker in workers.items() if worker["status"] == "paused"}
        for worker in sorted(paused - self._paused):
            self._paused_at = monotonic()
            self._warn(f"Dask has paused the worker {worker}. Raise its --memory-limit.")
        self._paused = paused

    def _awaiting_paused(self) -> bool:
        return bool(self._paused) and monotonic() < self._paused_at + _PATIENCE_SECONDS

    def _take_on(self, threads: dict[str, int], first: bool) -> None:
        surveys = {
            worker: self._submit(JobRequest(self._survey, self._host), worker)
            for worker in threads
            if self._has_our_version(worker)
        }
        fits = {}
        for worker, future in surveys.items():
            answer = _result(future, worker, timeout=_PATIENCE_SECONDS)
            if isinstance(answer, HostFailure):
                self._refuse(worker, answer.reason)
            elif isinstance(answer, Capacity):
                fits[worker] = answer
        if first and fits:  # such a bot is left out, as it would be on one machine
            self._hopeless = set.intersection(*(set(fit.lacks) for fit in fits.values()))
        for worker, fit in fits.items():
            if lacking := sorted(fit.lacks.keys() - self._hopeless):
                self._refuse(worker, f"it cannot host {lacking[0]}: {fit.lacks[lacking[0]]}")
            elif not first and (weaker := set(fit.unguarded) - set(self._unguarded)):
                self._refuse(worker, f"its sandbox lacks more: {', '.join(sorted(weaker))}")
            else:
                self._unguarded |= dict.fromkeys(fit.unguarded)
                self._threads[worker] = min(threads[worker], fit.tables)

    def _await_workers(self) -> dict[str, int]:
        deadline = monotonic() + _PATIENCE_SECONDS
        warned = False
        while not (present := self._client.nthreads()):
            if monotonic() > deadline:
                raise HostError(f"The scheduler at {self._address} has no workers.")
            if not warned:
                self._warn(f"Waiting for a worker. Start one with `dask worker {self._address}`.")
                warned = True
            sleep(0.25)
        return dict(present)

    def _has_our_version(self, worker: str) -> bool:
        if worker in self._refused:
            return False
        # A function of the standard library, since ours may be missing there, or different.
        ask = importlib.metadata.version
        version = self._client.run(ask, "referee", workers=[worker], on_error="return").get(worker)
        if version != __version__:
            has = f"referee {version}" if isinstance(version, str) else "no referee installed"
            self._refuse(worker, f"it has {has}, and this is version {__version__}")
        return bool(version == __version__)

    def _refuse(self, worker: str, reason: str) -> None:
        self._refused.add(worker)
        self._threads.pop(worker, None)
        self._warn(f"The worker {worker} is not used: {reason}")

    def _no_fit_worker(self) -> HostError:
        return HostError(f"No worker at {self._address} is fit to play. No bot is to blame.")

    @contextmanager
    def _scheduler_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Dask raises plain Exceptions on a closed client
            if isinstance(error, OSError) or self._client.status != "running":
                raise HostError(f"Lost the scheduler at {self._address}: {error}") from error
            raise


def _result(future: Any, worker: str, timeout: float) -> Answer:
    try:
        answer: Answer = future.result(timeout=timeout)
    except Exception as error:  # whatever went wrong over there, it was no bot's doing
        future.cancel()
        return HostFailure(f"the worker {worker} failed: {error!r}")
    return answer


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise UsageError(
            "--scheduler needs Dask. Install referee with its extra `cluster`, "
            'as in: pipx install --force ".[cluster]"'
        ) from None
    logging.disable(logging.ERROR)  # Dask logs tracebacks for failures that we report in a line
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (ValueError, TypeError) as error:
        raise UsageError(
            f"Cannot use the scheduler address {address}: {error}. One looks like tcp://HOST:8786."
        ) from None
    except OSError:
        raise HostError(
            f"Cannot reach a Dask scheduler at {address}. Check the address, and that "
            "`dask scheduler` is running there."
        ) from None
