"""No workers: for commands that go on to seat bots themselves."""

from collections.abc import Sequence
from time import sleep

from referee.bots.bot import Bot
from referee.bots.building.builder import Builder
from referee.bots.host_settings import HostSettings
from referee.match.workers.executor import Executor
from referee.match.workers.jobs import Answer, JobRequest
from referee.match.workers.worker import may_have_lost_builds, perform
from referee.sandbox.host import claim_core


class InProcess(Executor):
    """This process does each job as a worker would, and takes a core just as one does."""

    workers = 1
    builder: Builder
    _request: JobRequest | None = None

    def equip(self, host: HostSettings, bots: Sequence[Bot]) -> tuple[str, ...]:
        self._host, self.builder = host, Builder(host)
        claim_core()
        return self.builder.unguarded()

    def close(self) -> None:
        self._request = None

    def _has_room(self, spare: int = 0) -> bool:
        return self._request is None

    def _send(self, request: JobRequest) -> None:
        self._request = request

    def _collect(self, timeout: float) -> list[tuple[JobRequest, Answer]]:
        request, self._request = self._request, None
        if request is None:
            sleep(timeout)
            return []
        answer = perform(request, self.builder)
        if may_have_lost_builds(answer):
            self.builder = Builder(self._host)
        return [(request, answer)]
