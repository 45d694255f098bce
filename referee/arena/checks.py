"""Giving every upload a verdict: `referee check`, as a job for the ladder's own workers."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from referee.arena.upload_jobs import SentBot
from referee.arena.uploads import Uploads, Verdict
from referee.authoring.check.check import CheckResult, check_bot
from referee.authoring.check.checklist import checklist
from referee.bots.host_settings import HostSettings
from referee.match.workers.jobs import Answer, Done, Task
from referee.text import duration, printable
from referee.tournament.setup import Setup

_HOST_FAILED = Verdict(
    [],
    "The arena's machine failed while checking it, which says nothing about your bot. "
    "Tell the organiser, and send it again: this upload does not count towards your limit.",
    counts=False,
)


class _TooLong(BaseException):
    """No handler of ordinary errors may take it for the bot's or the host's failure."""


@dataclass(frozen=True)
class CheckUpload(Task):
    sent: SentBot

    def perform(self, host: HostSettings) -> Verdict:
        limits = self.sent.setup.config.limits
        # Far beyond what the limits let a check take, even with several ways to build the bot.
        longest_ms = 3 * limits.build_ms + 30 * limits.bank_ms + 1000 * limits.decision_ms
        patience = 600 + longest_ms // 1000
        try:
            with _within(patience):
                result = self._check(host)
        except _TooLong:
            return Verdict([], f"The check was given up after {duration(patience)}.")
        lines = [(str(mark), title, printable(detail)) for mark, title, detail in checklist(result)]
        failures = [f"{title}: {detail}" for mark, title, detail in lines if mark == "FAIL"]
        source = result.bot.program.source if result.bot else None
        return Verdict(lines, None if result.passed else "\n".join(failures), source=source)

    def _check(self, host: HostSettings) -> CheckResult:
        config = self.sent.setup.config
        field, runner = self.sent.unpack(host, {})
        for left in field.excluded:
            return CheckResult(config.rules, config.limits, broken=left.reason)
        result = check_bot(field.bots[0], runner)
        if result.passed and result.bot:
            runner.builder.keep(result.bot.name, result.bot.program, config.limits, "checked")
        return result


@contextmanager
def _within(seconds: int) -> Iterator[None]:
    def give_up(*_: object) -> None:
        raise _TooLong

    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(seconds)
    try:
        yield
    finally:
        signal.alarm(0)


class Checks:
    """The queue of uploads, as jobs. One that was cut short is checked again."""

    def __init__(self, uploads: Uploads, setup: Setup) -> None:
        self._uploads, self._setup = uploads, setup
        uploads.requeue()

    def next_job(self) -> CheckUpload | None:
        uploads = self._uploads
        while upload := uploads.begin_check():
            try:
                return CheckUpload(SentBot.read(uploads, upload, self._setup))
            except OSError:
                uploads.end_check(upload, _HOST_FAILED)
        return None

    def finished(self, job: CheckUpload, answer: Answer) -> None:
        verdict = answer.value if isinstance(answer, Done) else _HOST_FAILED
        assert isinstance(verdict, Verdict)
        self._uploads.end_check(job.sent.upload, verdict)
