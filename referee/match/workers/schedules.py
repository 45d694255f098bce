"""What decides which job a free worker gets."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from referee.match.workers.jobs import Answer, Job


class Schedule(ABC):
    """It is told of every finished job before it is asked for another."""

    exhausted = False  # whether it will give no more jobs, whatever comes of those in play
    has_urgent_jobs = False

    @abstractmethod
    def next_job(self) -> Job | None:
        """None means nothing yet. It is asked again soon, also if no job is in play."""

    def urgent_job(self) -> Job | None:
        """One to do beside the workers' own. Asked while long jobs hold them all."""
        return None

    def finished(self, job: Job, answer: Answer) -> None:  # noqa: B027
        """Called before the caller has the result."""

    def tick(self) -> None:  # noqa: B027
        """Called a few times a second, busy or not, once the caller has had every result."""


class FixedSchedule(Schedule):
    """Jobs that no result alters. Each is taken from `jobs` only when a worker is free for it."""

    def __init__(self, jobs: Iterable[Job]) -> None:
        self._jobs = iter(jobs)

    def next_job(self) -> Job | None:
        job = next(self._jobs, None)
        self.exhausted = job is None
        return job
