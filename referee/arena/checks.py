"""Giving every upload a verdict: `referee check`, as a job for the ladder's own workers.

The job carries the file as it was sent, so a worker unpacks it, on whichever machine that is.
"""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import structs

from referee.arena.quiet import Quiet
from referee.arena.uploads import Upload, Uploads, Verdict
from referee.authoring.check.check import CheckResult, check_bot
from referee.authoring.check.checklist import checklist
from referee.bots.entries.entrant import Entrant
from referee.bots.host_settings import HostSettings
from referee.match.workers.in_process import InProcess
from referee.match.workers.jobs import Answer, Done, Task
from referee.text import duration, printable
from referee.tournament.contest import Contest, Machines
from referee.tournament.runner import Runner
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
    setup: Setup  # the ladder's, without its seed and its bots
    upload: Upload
    entrant: Entrant
    content: bytes

    def perform(self, host: HostSettings) -> Verdict:
        limits = self.setup.config.limits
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
        return Verdict(lines, None if result.passed else "\n".join(failures))

    def _check(self, host: HostSettings) -> CheckResult:
        config = self.setup.config
        contest = Contest(config, Machines(), Quiet())
        with TemporaryDirectory(prefix="referee-upload-") as folder:
            (path := Path(folder, self.upload.file_name)).write_bytes(self.content)
            field = contest.read_entrants([replace(self.entrant, path=path)])
        for left in field.excluded:
            return CheckResult(config.rules, config.limits, broken=left.reason)
        here = InProcess(contest.sources.source, contest.display.warn)
        here.equip(host, [])
        return check_bot(field.bots[0], Runner(self.setup, here, contest.display))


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
        self._uploads = uploads
        self._setup = replace(
            setup,
            config=replace(setup.config, seed=None, entrants=()),
            conditions=structs.replace(setup.conditions, seed=""),
        )
        uploads.requeue()

    def next_job(self) -> CheckUpload | None:
        uploads = self._uploads
        while upload := uploads.begin_check():
            try:
                content = uploads.path(upload).read_bytes()
            except OSError:
                uploads.end_check(upload, _HOST_FAILED)
            else:
                return CheckUpload(self._setup, upload, uploads.as_entrant(upload.id), content)
        return None

    def finished(self, job: CheckUpload, answer: Answer) -> None:
        verdict = answer.value if isinstance(answer, Done) else _HOST_FAILED
        assert isinstance(verdict, Verdict)
        self._uploads.end_check(job.upload, verdict)
