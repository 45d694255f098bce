"""What an arena's worker does after each job, so that its cache holds only what will play."""

from contextlib import suppress

from referee.bots.bot import Program
from referee.bots.building.builder import Builder
from referee.bots.building.cache import rest_all
from referee.bots.building.loans import Use, end_loans
from referee.errors import HostError
from referee.match.spec import MatchSpec
from referee.match.workers.jobs import Answer, Build, Job


def tidy_after(job: Job, answer: Answer, builder: Builder) -> None:
    """A task keeps its own builds, if it wants them. What fails here is left to the next job."""
    if not builder.host.arena:
        return
    with suppress(HostError, OSError):
        changed = True
        if isinstance(job, Build) and isinstance(answer, Program):
            builder.keep(job.bot.name, answer, job.limits, "admitted")
        elif isinstance(job, MatchSpec):
            use: Use = "played" if all(job.seats) else "admitted"  # a trial has empty seats
            bots = filter(None, job.seats)
            changed = True in [builder.keep(bot.name, bot.program, job.limits, use) for bot in bots]
        rest_all()
        if changed:
            end_loans()
