"""Making a run's plan from its field."""

import re
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from referee import __version__
from referee.bots.bot import Bot
from referee.bots.languages.settings import LanguageSettings
from referee.display import Display
from referee.errors import RefereeError, UsageError
from referee.results.naming import derive_key, namer_of
from referee.results.plan import Conditions, Format, Plan, PlannedMatch
from referee.results.store.writer import timestamp
from referee.text import count, listing
from referee.tournament.admission import Admitted
from referee.tournament.config.settings import Config
from referee.tournament.history import History
from referee.tournament.pairings.round_robin import (
    fillable_sizes,
    matches_in_a_round,
    round_robin,
    sets_in_a_round,
)
from referee.tournament.setup import Setup
from referee.valepaska.game.rules import TABLE_SIZES

MAX_PLANNED = 1_000_000  # matches, in all rounds. A plan is held in memory.


def check_plan_size(config: Config, bots: Sequence[Bot], latest: Plan | None = None) -> None:
    """Before anything is built. Results that already have a larger plan may go on."""
    format = plan_without_bots(config).format
    a_round = matches_in_a_round([bot.owner for bot in bots], format)
    if a_round * config.rounds > max(MAX_PLANNED, len(latest.matches) if latest else 0):
        fewer_rounds = f"`rounds` to {MAX_PLANNED // a_round:,}, or " * (a_round <= MAX_PLANNED)
        raise UsageError(
            f"{count(config.rounds, 'round')} of {count(a_round, 'match')} would be "
            f"{a_round * config.rounds:,} matches, and a plan holds at most {MAX_PLANNED:,}. "
            f"Lower {fewer_rounds}`max_matches` to {MAX_PLANNED // config.rounds:,}."
        )
    if config.finals:
        finalists = [None] * min(config.finals.top, len(bots))
        if (in_final := config.finals.rounds * matches_in_a_round(finalists, format)) > MAX_PLANNED:
            raise UsageError(
                f"The final would be up to {in_final:,} matches, and a plan holds at most "
                f"{MAX_PLANNED:,}. Lower `top` or `rounds` under `finals`."
            )


def make_plan(
    setup: Setup, admitted: Admitted, history: History, display: Display, redo: Sequence[str] = ()
) -> Plan:
    config, conditions = setup.config, setup.conditions
    if config.baseline in {left.name for left in admitted.excluded}:
        raise RefereeError(
            f"The baseline, {config.baseline}, was left out, and every rating is measured from it. "
            "Mend it, or name another."
        )
    plan, bots = plan_without_matches(setup, admitted), admitted.bots
    format = replace(plan.format, table_sizes=_table_sizes(config, admitted, display))
    if earlier := history.same_seatings(conditions, format, bots):
        seatings = sorted((match.round, match.seats) for match in earlier.matches)
        sampled = earlier.sampled
    else:
        names, owners = [bot.name for bot in bots], [bot.owner for bot in bots]
        sets = sum(sets_in_a_round(owners, format).values()) * format.rounds
        key, played = derive_key(conditions.seed, "schedule"), history.played_sets(conditions)
        with display.progress("Drawing tables", sets, "set") as advance:
            drawn = round_robin(names, owners, format, key, played, advance)
        seatings, sampled = drawn.matches, drawn.sampled

    redone = history.redone_with(bot.name for bot in bots if bot.name in redo)
    plan = replace(plan, format=format, sampled=sampled, redone=redone)
    name_of = namer_of(plan)
    with display.progress("Planning", len(seatings), "match") as advance:
        for round, seats in seatings:
            plan.matches.append(PlannedMatch(name_of(round, seats), round, seats))
            advance()
    return plan


def plan_without_matches(setup: Setup, admitted: Admitted) -> Plan:
    return replace(
        plan_without_bots(setup.config),
        conditions=setup.conditions,
        bots=admitted.bots,
        excluded=sorted([*admitted.excluded, *setup.config.absent], key=lambda left: left.name),
        paces=admitted.paces,
        kept=admitted.kept,
        unguarded=setup.unguarded,
        started=timestamp(),
        packages=setup.host.packages,
    )


def plan_without_bots(config: Config) -> Plan:
    """The terms that a config sets, before there are entries, a seed or a sandbox."""
    sizes = config.table_sizes or TABLE_SIZES
    format = Format(
        sizes, config.games_per_match, config.rounds, config.max_matches, config.baseline
    )
    return Plan(
        name=config.name,
        conditions=Conditions("", config.rules, config.limits, "none"),
        format=format,
        scoring=config.scoring,
        bots=[],
        excluded=[],
        matches=[],
        sampled=(),
        paces={},
        redone={},
        unguarded=(),
        started="",
        referee_version=__version__,
        packages=config.packages,
        languages=_portable(config.languages),
        finals=config.finals,
    )


def _portable(languages: Mapping[str, LanguageSettings]) -> dict[str, LanguageSettings]:
    """What an author's machine could use, and may be told."""
    return {
        key: LanguageSettings(endings=said.endings, build=said.build, run=said.run)
        for key, said in languages.items()
        if said.run and not re.search(r"(?<![\w.}])/", f"{said.build} {' '.join(said.run)}")
    }


def _table_sizes(config: Config, admitted: Admitted, display: Display) -> tuple[int, ...]:
    wanted = sorted(config.table_sizes or TABLE_SIZES)
    fillable = fillable_sizes([bot.owner for bot in admitted.bots])
    sizes = tuple(size for size in wanted if size in fillable)
    if not sizes:
        names = [excluded.name for excluded in admitted.excluded]
        raise RefereeError(
            f"Too few bots can play: {count(len(admitted.bots), 'bot')}, and a table needs "
            f"{wanted[0]} with different owners."
            + (f" Mend those that were left out: {listing(names)}." if names else "")
        )
    if config.table_sizes and (unfilled := [size for size in wanted if size not in sizes]):
        display.warn(f"Too few bots can play to fill tables of {listing(unfilled)}.")
    return sizes
