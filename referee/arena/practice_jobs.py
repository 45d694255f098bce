"""Playing the practice matches that wait, on at most half of the workers' time."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from time import monotonic

from referee.arena.practice import Practice, Practices
from referee.arena.register import Register
from referee.arena.upload_jobs import SentBot
from referee.arena.uploads import Uploads
from referee.bots.bot import Bot
from referee.bots.host_settings import HostSettings
from referee.errors import SubmissionError
from referee.match.result import MatchResult
from referee.match.spec import MatchSpec
from referee.match.workers.jobs import Answer, Done, Job, Task
from referee.match.workers.schedules import FixedSchedule, Schedule
from referee.results.plan import whole_circuits
from referee.results.store.reader import Store
from referee.tournament.runner import Runner

_HOST_FAILED = "The arena's machine failed while playing it. Tell the organiser."


@dataclass(frozen=True)
class PlayPractice(Task):
    practice: Practice
    sent: SentBot
    opponents: Sequence[Bot]
    sources: Mapping[str, bytes]

    def perform(self, host: HostSettings) -> MatchResult | str:
        """Or why the entrant's version cannot play."""
        config = self.sent.setup.config
        field, runner = self.sent.unpack(host, self.sources)
        for left in field.excluded:
            return left.reason
        try:
            seats = (*runner.build(field.bots), *self.opponents)
        except SubmissionError as error:
            return str(error)
        runner.builder.keep(seats[0].name, seats[0].program, config.limits, "checked")
        games, deals = whole_circuits(config.games_per_match, len(seats)), secrets.token_bytes(32)
        spec = MatchSpec(self.practice.id, seats, games, config.rules, config.limits, deals)
        ((_, result),) = runner.play(FixedSchedule([spec]))
        return result


class PracticeJobs:
    """Half of the workers may have one at a time. A lone worker rests from them as long again."""

    def __init__(self, register: Register, store: Store) -> None:
        self._practices, self._uploads, self._store = Practices(register), Uploads(register), store
        self._began: dict[str, float] = {}  # of those in play
        self._rested = 0.0

    def begin_on(self, runner: Runner) -> None:
        self._runner = runner
        self.requeue()

    def requeue(self) -> None:
        """Those whose workers have been stopped."""
        self._began.clear()
        self._practices.requeue()

    def are_waiting(self) -> bool:
        return bool(self._practices.waiting())

    def next_job(self, field: Sequence[Bot]) -> PlayPractice | None:
        workers = self._runner.executor.workers
        if len(self._began) >= max(1, workers // 2) or (workers < 2 and monotonic() < self._rested):
            return None
        while practice := self._practices.begin():
            bots = {bot.name: bot for bot in field}
            if not bots.keys() >= set(practice.opponents):
                self._practices.fail(practice, "One of the opponents has left the contest.")
                continue
            opponents = [bots[name] for name in practice.opponents]
            digests = filter(None, (bot.program.source for bot in opponents))
            sources = {digest: self._store.source(digest) for digest in digests}
            upload = self._uploads.find(practice.upload)
            assert upload
            try:
                sent = SentBot.read(self._uploads, upload, self._runner.setup)
            except OSError:
                self._practices.fail(practice, _HOST_FAILED)
                continue
            self._began[practice.id] = monotonic()
            return PlayPractice(practice, sent, opponents, sources)
        return None

    def finished(self, job: PlayPractice, answer: Answer) -> None:
        self._rested = 2 * monotonic() - self._began.pop(job.practice.id)
        outcome = answer.value if isinstance(answer, Done) else _HOST_FAILED
        if isinstance(outcome, MatchResult):
            rules = job.sent.setup.config.rules
            self._practices.end(job.practice, job.sent.upload.version, rules, outcome)
        else:
            self._practices.fail(job.practice, str(outcome))


@dataclass
class OnlyPractice(Schedule):
    """Once the ladder has ended. `watch` is called a few times a second, and may raise."""

    jobs: PracticeJobs
    field: Sequence[Bot]
    watch: Callable[[], None]

    def next_job(self) -> Job | None:
        self.exhausted = not self.jobs.are_waiting()
        return self.jobs.next_job(self.field)

    def finished(self, job: Job, answer: Answer) -> None:
        assert isinstance(job, PlayPractice)
        self.jobs.finished(job, answer)

    def tick(self) -> None:
        self.watch()
