"""The ladder's plan: the round robin of the bots that play just now.

Tables are drawn only when someone joins or leaves, and only some rounds ahead. A new version takes
over its entrant's seats, and going back to an earlier one brings back the matches that it played.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from referee.arena.quiet import Quiet
from referee.results.naming import namer_of
from referee.results.plan import Plan, PlannedMatch
from referee.results.store.reader import Store
from referee.tournament.admission import Admitted
from referee.tournament.config.settings import Config
from referee.tournament.history import History
from referee.tournament.pairings.round_robin import fillable_sizes, matches_in_a_round
from referee.tournament.planning import MAX_PLANNED, make_plan, plan_without_bots
from referee.tournament.setup import Setup
from referee.valepaska.game.rules import TABLE_SIZES

AHEAD = 5_000  # matches for which tables are drawn at a time


def shortage(config: Config, owners: Sequence[str | None]) -> str:
    """Why bots of these owners cannot fill a table; empty if they can."""
    needed = min(config.table_sizes or TABLE_SIZES)
    if needed in fillable_sizes(owners):
        return ""
    apart = " of different owners" if len(owners) >= needed else ""
    return f"A table needs {needed} bots{apart}, and the arena has {len(owners) or 'none'}."


def matches_a_round(config: Config, owners: Sequence[str | None]) -> int:
    """At least one."""
    return max(1, matches_in_a_round(owners, plan_without_bots(config).format))


def most_rounds(config: Config, owners: Sequence[str | None]) -> int:
    """The config's, as far as a plan can hold them."""
    return min(config.rounds, max(1, MAX_PLANNED // matches_a_round(config, owners)))


def of_the_final(config: Config, owners: Sequence[str | None]) -> Config:
    config = replace(config, rounds=config.arena.final_rounds or config.rounds)
    return replace(config, rounds=most_rounds(config, owners))


def draw(setup: Setup, results: Path, field: Admitted, rounds: int) -> Plan:
    """Keeps every table that its entrants have played, in any version. Any thread may call it."""
    most, setup = setup.config.rounds, replace(setup, config=replace(setup.config, rounds=rounds))
    with Store(results) as store:
        history = History(store)
        rows = filter(None, map(store.seating, history.played))
        played = ((row.round, [name for name, _ in row.seats]) for row in rows if row.round < most)
        return make_plan(setup, field, history, Quiet(), kind="ladder", also=played)


def with_versions(plan: Plan, field: Admitted) -> Plan:
    """For a field with the same names."""
    changed = {at for at, bot in enumerate(field.bots) if bot.program != plan.bots[at].program}
    plan = structs.replace(plan, bots=field.bots, excluded=field.excluded)
    name_of = namer_of(plan)

    def renamed(match: PlannedMatch) -> PlannedMatch:
        return structs.replace(match, name=name_of(match.round, match.seats))

    matches = [each if changed.isdisjoint(each.seats) else renamed(each) for each in plan.matches]
    return structs.replace(plan, matches=matches)
