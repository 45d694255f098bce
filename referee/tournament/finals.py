"""The final: who is in it, and its matches. Both follow from the round robin's results alone."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from referee.results.naming import derive_key, namer_of
from referee.results.plan import FIRST_FINAL_ROUND, Format, Plan, PlannedMatch
from referee.results.stats.finishes import Played
from referee.results.stats.standings import standings
from referee.tournament.pairings.round_robin import fillable_sizes, round_robin
from referee.tournament.pairings.weights import weighing


def with_final(plan: Plan, outcomes: Iterable[Played]) -> Plan:
    """The plan with its final drawn anew, from the outcomes of its whole round robin."""
    plan = plan.before_final()
    if plan.finals is None:
        return plan
    weigh = weighing([bot.owner for bot in plan.bots], plan.shares)
    rows = standings(len(plan.bots), outcomes, plan.scoring, bool(plan.sampled), weigh=weigh).rows
    order = [row.bot for row in rows]
    finalists = order[: plan.finals.top]
    fillers = _fillers(plan, finalists, order[plan.finals.top :])
    seated = sorted(finalists + fillers)
    bots = [plan.bots[index] for index in seated]
    owners = [bot.owner for bot in bots]
    sizes = tuple(size for size in plan.format.table_sizes if size in fillable_sizes(owners))
    format = Format(sizes, plan.format.games_per_match, plan.finals.rounds, plan.format.max_matches)
    key = derive_key(plan.conditions.seed, "final")
    names = [bot.name for bot in bots]
    drawn = round_robin(names, owners, format, key, first_round=FIRST_FINAL_ROUND)

    name_of = namer_of(plan)
    seatings = [(round, tuple(seated[seat] for seat in seats)) for round, seats in drawn.matches]
    matches = [PlannedMatch(name_of(round, seats), round, seats) for round, seats in seatings]
    finals = replace(plan.finals, finalists=tuple(finalists), fillers=tuple(fillers))
    return replace(plan, finals=finals, matches=plan.matches + matches)


def _fillers(plan: Plan, finalists: Sequence[int], rest: Sequence[int]) -> list[int]:
    """As few as fill the smallest table. One whose owner has a seat would not help."""

    def owner(bot: int) -> str | int:
        return plan.bots[bot].owner or bot

    owners, fillers = set(map(owner, finalists)), []
    for bot in rest:
        if len(owners) < min(plan.format.table_sizes) and owner(bot) not in owners:
            owners.add(owner(bot))
            fillers.append(bot)
    return fillers
