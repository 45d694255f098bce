"""A plan with `precision`, from one batch to the next, and what the organiser is told of it."""

from collections.abc import Iterable

from msgspec.structs import replace

from referee.results.plan import Plan, place_in_plan
from referee.results.stats.finishes import Played
from referee.text import count, duration
from referee.tournament.pairings.round_robin import RoundRobin
from referee.tournament.planning import batches_of, with_matches
from referee.tournament.stages import rate_round_robin


def after_batch(
    plan: Plan, outcomes: Iterable[Played], seconds_a_match: float | None
) -> tuple[Plan, str]:
    """The played plan with its next batch, or marked as ended; and a line that says so."""
    assert plan.format.precision
    done, batches = len(plan.matches), batches_of(plan)
    rows = rate_round_robin(plan, list(outcomes), done, None).standings.rows
    widest = max(rows, key=lambda row: row.margin)
    said = (
        f"After {count(done, 'match')} the widest interval is ±{widest.margin:.1f} "
        f"({plan.bots[widest.bot].name})."
    )
    if (precise := widest.margin <= plan.format.precision) or done >= batches.most:
        plan = replace(plan, precise=precise)
        return plan, f"{said} {describe_precision(plan)}"
    played = RoundRobin(list(map(place_in_plan, plan.matches)), plan.sampled, plan.shares)
    drawn, in_all = batches.after(played, [row.margin for row in sorted(rows, key=lambda r: r.bot)])
    said += f" About {in_all - done:,} more to play"
    if seconds_a_match:
        said += f", with about {duration(max(1, round((in_all - done) * seconds_a_match)))} left"
    return with_matches(plan, drawn), f"{said}."


def describe_precision(plan: Plan) -> str:
    within = f"every interval is within ±{plan.format.precision}"
    if plan.precise is None:
        most = count(batches_of(plan).most, "match")
        return f"More batches follow until {within}, up to {most} in all."
    if plan.precise:
        return f"The precision is reached: {within}."
    missed = f"The precision of ±{plan.format.precision} is not reached"
    return f"{missed}: max_matches and rounds are used up."
