"""How much time and disk the matches still to play will take."""

from collections.abc import Iterator, Sequence

from referee.records.plan import Pace, Plan, PlannedMatch
from referee.text import count, duration, size

# The referee's own costs, in round figures.
_SECONDS_PER_SEAT = 0.015
_SECONDS_PER_DECISION = 0.00002
_BYTES_PER_DECISION = 4
_UNTRIED = Pace(startup=0, per_game=0, decisions=60)


def describe_cost(plan: Plan, missing: Sequence[PlannedMatch], workers: int) -> Iterator[str]:
    """From the bots' pace in qualifying. Real opponents can make games longer or shorter."""
    seconds = dict.fromkeys((bot.name for bot in plan.bots), 0.0)
    decisions = 0.0
    for match in missing:
        games = plan.format.games_at(len(match.seats))
        for name in plan.names(match):
            pace = plan.paces.get(name, _UNTRIED)
            decisions += games * pace.decisions
            seconds[name] += pace.startup + games * pace.per_game
    seats = sum(len(match.seats) for match in missing)
    total = sum(seconds.values()) + seats * _SECONDS_PER_SEAT + decisions * _SECONDS_PER_DECISION
    disk = f"{size(decisions * _BYTES_PER_DECISION)} of disk"
    if not plan.paces:
        yield f"Expect about {disk}. Without qualifying, the time is not known until play begins."
        return
    wall = total / min(workers, len(missing))
    yield f"Expect about {duration(max(1, round(wall)))} on {count(workers, 'worker')}, and {disk}."
    slowest = sorted(seconds, key=seconds.__getitem__, reverse=True)[:5]
    shares = [f"{name} ({seconds[name] / total:.0%})" for name in slowest if seconds[name]]
    yield f"Slowest, by share of that time: {', '.join(shares)}."
