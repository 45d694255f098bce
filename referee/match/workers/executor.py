"""The interface of all kinds of workers, and the loop that they share."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from math import inf
from time import monotonic

from referee.bots.bot import Bot
from referee.bots.host_settings import HostSettings
from referee.errors import HostError
from referee.match.result import MatchProgress
from referee.match.workers.jobs import Answer, HostFailure, Job, JobRequest, SourceWanted, Task
from referee.match.workers.schedules import Schedule
from referee.sandbox.choose import choose_sandbox
from referee.sandbox.limits import SandboxName
from referee.text import count

ATTEMPTS = 5
_POLL_SECONDS = 0.25
_HELD_SECONDS = 3  # without a free worker, after which one more is lent to urgent jobs

Sources = Callable[[str], bytes]  # from a digest to its archive
Warn = Callable[[str], None]


class Executor(ABC):
    """Call `equip` once, then `run` as often as needed. Closing abandons all work."""

    _host: HostSettings

    def __init__(self, sources: Sources, warn: Warn) -> None:
        self._sources = sources
        self._warn = warn
        self.failures: Counter[str] = Counter()  # of the hosts, by reason

    @property
    @abstractmethod
    def workers(self) -> int: ...

    def choose_sandbox(self) -> SandboxName:
        """What `auto` means for these workers."""
        return choose_sandbox(self._warn)

    @abstractmethod
    def equip(self, host: HostSettings, bots: Sequence[Bot]) -> tuple[str, ...]:
        """Get ready to host `bots`. Returns the guarantees that the sandbox lacks."""

    @abstractmethod
    def close(self) -> None: ...

    def _ease(self, request: JobRequest) -> None:  # noqa: B027
        """Halve the jobs on the machine that this one overloaded, unless that has been done."""

    @abstractmethod
    def _has_room(self, spare: int = 0) -> bool:
        """With `spare`, if there were that many more workers."""

    @abstractmethod
    def _send(self, request: JobRequest) -> None: ...

    @abstractmethod
    def _collect(self, timeout: float) -> list[tuple[JobRequest, Answer]]:
        """Whatever has been answered. A lost worker's request is answered with a HostFailure."""

    def run(self, schedule: Schedule, deadline: float = inf) -> Iterator[tuple[Job, Answer]]:
        """Each job with its answer, as they finish. One that the host fails is done again.

        A long match also comes with its MatchProgress now and then, before its result.
        At the `deadline`, on the monotonic clock, the jobs in play are given up. After that, or
        after leaving the iteration early, only `close` may be called.
        """
        again: list[JobRequest] = []
        finished: list[tuple[Job, Answer]] = []
        in_play, had_room = 0, monotonic()
        while True:
            # Workers get new jobs before the caller gets results, so that none waits for the disk.
            while self._has_room() and monotonic() < deadline:
                had_room = monotonic()
                if again:
                    self._send(again.pop())
                elif schedule.exhausted or (job := schedule.next_job()) is None:
                    break
                else:
                    in_play += 1
                    self._send(JobRequest(job, self._host, makes_room=schedule.has_urgent_jobs))
            held = schedule.has_urgent_jobs and monotonic() > had_room + _HELD_SECONDS
            if held and self._has_room(spare=1):
                if again:
                    self._send(again.pop())
                elif job := schedule.urgent_job():
                    in_play += 1
                    self._send(JobRequest(job, self._host, makes_room=True, urgent=True))
            yield from finished
            finished.clear()
            if (schedule.exhausted and not in_play) or monotonic() >= deadline:
                return
            schedule.tick()
            timeout = max(0, min(_POLL_SECONDS, deadline - monotonic()))
            for request, answer in self._collect(timeout):
                if isinstance(answer, SourceWanted):
                    source = answer.digest, self._sources(answer.digest)
                    again.append(replace(request, source=source))
                elif isinstance(answer, MatchProgress):
                    finished.append((request.job, answer))
                elif isinstance(answer, HostFailure) and (retry := self._retry(request, answer)):
                    again.append(retry)
                else:
                    in_play -= 1
                    schedule.finished(request.job, answer)
                    finished.append((request.job, answer))

    def _retry(self, request: JobRequest, failure: HostFailure) -> JobRequest | None:
        """None gives a task up. It may be what breaks the workers, and must not stop play."""
        if failure.reason not in self.failures:
            self._warn(f"A job is being done again: {failure.reason}")
        self.failures[failure.reason] += 1
        if failure.overloaded and request.crowd > 1:
            before = self.workers
            self._ease(request)
            if self.workers < before:
                self._warn(f"Going on with {count(self.workers, 'worker')}.")
            return request
        if request.failures + 1 >= ATTEMPTS:
            if isinstance(request.job, Task):
                return None
            raise HostError(
                f"Gave up after {ATTEMPTS} tries, and no bot is to blame: {failure.reason}"
            )
        return replace(request, failures=request.failures + 1)
