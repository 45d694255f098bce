"""A worker: one blocking process that does one job at a time, and the handle by which it is run."""

import gc
import signal
import subprocess
import sys
from contextlib import suppress
from functools import partial

from referee.bots.building.builder import Builder, MissingSourceError
from referee.errors import HostError, SubmissionError
from referee.match.result import MatchProgress
from referee.match.table import Report, play_match
from referee.match.tidying import tidy_after
from referee.match.workers.jobs import (
    Answer,
    Build,
    Capacity,
    Done,
    GivenUp,
    HostFailure,
    JobRequest,
    Rejected,
    SourceWanted,
    Survey,
    Task,
)
from referee.sandbox.base import KILLED
from referee.sandbox.host import available_memory, claim_core, give_way_to_bots
from referee.sandbox.limits import MB, Limits
from referee.sandbox.shortage import is_shortage, oom_kills
from referee.sandbox.systems import system
from referee.spawn import own_module
from referee.valepaska.game.rules import TABLE_SIZES

# A builder remembers every build, and keeps it from being pruned. An arena's bots come and go.
_JOBS_PER_BUILDER = 2_000
URGENT_SECONDS = 60  # for an urgent match
_TELLING_SECONDS = 10  # of a match, from which its length is judged


class _TakesLong(Exception):
    pass


class Worker:
    """The process is out of Ctrl-C's reach, and dies with the one that made it."""

    def __init__(self) -> None:
        self._process, self.connection = system.start_connected(
            own_module(__name__), stdin=subprocess.PIPE, stdout=subprocess.DEVNULL
        )
        self.alive = True
        self._oom_kills = oom_kills()

    def send(self, request: JobRequest) -> None:
        with suppress(OSError):  # `receive` will report the death
            self.connection.send(request)

    def receive(self) -> Answer:
        try:
            answer: Answer = self.connection.recv()
        except (EOFError, OSError):
            self.alive = False
            status = self._process.wait()
            if system.shell_status(status) == KILLED and oom_kills() > self._oom_kills:
                return HostFailure("a worker process was killed to free memory", overloaded=True)
            return HostFailure(f"a worker process died (exit status {status})")
        return answer

    def stop(self) -> None:
        """Abandon its job. It clears its table first."""
        self._process.terminate()

    def join(self) -> None:
        try:
            self._process.wait(10)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        assert self._process.stdin is not None
        self._process.stdin.close()


def perform(request: JobRequest, builder: Builder, report: Report | None = None) -> Answer:
    job = request.job
    try:
        if request.source:
            builder.add_source(*request.source)
        if isinstance(job, Task):
            return Done(job.perform(request.host))
        if isinstance(job, Survey):
            return _survey(job, builder)
        if isinstance(job, Build):
            program = builder.pinned(job.bot.program)
            built = builder.build(program, job.limits, afresh=job.afresh)
            if program.needs_docker:
                built.try_out()
            return program
        if request.urgent and report:
            report = partial(_report_or_give_up, report, job.games)
        return play_match(job, builder, report)
    except _TakesLong:
        return GivenUp()
    except MissingSourceError as error:
        return SourceWanted(error.digest)
    except SubmissionError as error:
        if isinstance(job, Build):
            return Rejected(error.failure)
        return HostFailure(f"a bot that was built before cannot be built here: {error}")
    except (HostError, OSError) as error:
        return HostFailure(str(error), overloaded=is_shortage(error))


def _report_or_give_up(report: Report, games: int, progress: MatchProgress) -> None:
    report(progress)
    if progress.seconds > max(_TELLING_SECONDS, URGENT_SECONDS * progress.games / games):
        raise _TakesLong


def may_have_lost_builds(answer: Answer) -> bool:
    """Then a new builder must look for them, and make again what has been deleted."""
    return isinstance(answer, HostFailure) and not answer.overloaded


def tables_in(memory: int, limits: Limits) -> int:
    """How many full tables fit in three quarters of it; at least one."""
    return max(1, memory * 3 // 4 // (max(TABLE_SIZES) * limits.memory + 100 * MB))


def _survey(survey: Survey, builder: Builder) -> Capacity:
    unguarded = builder.unguarded()
    lacks = {bot.name: str(lack) for bot in survey.bots if (lack := builder.lack(bot.program))}
    return Capacity(unguarded, lacks, tables_in(available_memory(), survey.limits))


def _stop(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.exit(0)


def tune() -> None:
    give_way_to_bots()
    gc.set_threshold(20_000)  # a game's lists and events go by their reference counts


def main() -> None:
    tune()
    gc.freeze()  # the modules, which the collector would go through again and again
    signal.signal(signal.SIGTERM, _stop)
    system.die_with_parent()
    connection = system.connection_to_parent()
    claim_core()
    builder = None
    jobs = 0
    with suppress(EOFError, ConnectionError):
        while True:
            request: JobRequest = connection.recv()
            try:
                builder = builder or Builder(request.host)
            except HostError as error:
                connection.send(HostFailure(str(error)))
            else:
                answer = perform(request, builder, connection.send)
                tidy_after(request.job, answer, builder)
                connection.send(answer)
                jobs += 1
                if may_have_lost_builds(answer) or jobs % _JOBS_PER_BUILDER == 0:
                    builder = None
