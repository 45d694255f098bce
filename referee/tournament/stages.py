"""The two stages of a tournament, each rated apart, and the one ranking that they make."""

from dataclasses import dataclass, replace
from statistics import fmean

from referee.results.plan import Plan
from referee.results.stats.finishes import Played
from referee.results.stats.standings import Standing, Standings, standings
from referee.tournament.pairings.balance import final_is_sampled
from referee.tournament.pairings.weights import weighing


@dataclass(frozen=True)
class Stage:
    """The round robin or the final, rated by its own games alone."""

    standings: Standings
    matches: int
    planned_matches: int
    games: int

    def row_of(self, bot: int) -> Standing | None:
        return next((row for row in self.standings.rows if row.bot == bot), None)


def rate_round_robin(plan: Plan, played: list[Played], planned: int, players: int | None) -> Stage:
    sampled = len(played) < planned or any(players in (None, size) for size in plan.sampled)
    weigh = weighing([bot.owner for bot in plan.bots], plan.shares)
    rated = standings(
        len(plan.bots), played, plan.scoring, sampled, baseline=plan.baseline, weigh=weigh
    )
    return Stage(rated, len(played), planned, games_in(played))


def rate_final(plan: Plan, played: list[Played], planned: int, first: Stage) -> Stage:
    """On the round robin's scale: its bots keep their mean, or the baseline its 1500."""
    assert plan.finals
    seated = plan.finals.finalists + plan.finals.fillers
    rated = standings(
        len(plan.bots),
        played,
        plan.scoring,
        len(played) < planned or final_is_sampled(plan),
        baseline=plan.baseline if plan.baseline in seated else None,
        ranked=plan.finals.finalists,
        mean=fmean(row.rating for row in first.standings.rows if row.bot in seated),
    )
    return Stage(rated, len(played), planned, games_in(played))


def overall(first: Stage, final: Stage | None) -> Standings:
    """Finalists rank by the final, above the rest. The figures are the round robin's."""
    if final is None or not final.matches:
        return first.standings
    rest = {row.bot: row for row in first.standings.rows}
    rows = [
        replace(rest.pop(row.bot), rank=row.rank, close_to_next=row.close_to_next)
        for row in final.standings.rows
    ]
    finalists = len(rows)
    for row in rest.values():
        ahead = sum(other.rank < row.rank for other in rest.values())
        rows.append(replace(row, rank=finalists + ahead + 1))
    return Standings(rows, first.standings.method)


def games_in(played: list[Played]) -> int:
    return sum(len(found.places) // len(seats) for seats, found in played)
