"""Making a run's plan from its field."""

import dataclasses
import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from referee import __version__
from referee.bots.bot import Bot
from referee.bots.languages.settings import LanguageSettings
from referee.display import Display
from referee.errors import RefereeError, UsageError
from referee.results.naming import derive_key, namer_of
from referee.results.plan import Conditions, Format, Kind, Plan, PlannedMatch, place_in_plan
from referee.results.store.writer import timestamp
from referee.text import count, listing
from referee.tournament.admission import Admitted
from referee.tournament.config.settings import Config
from referee.tournament.history import History
from referee.tournament.pairings.precision import Batches
from referee.tournament.pairings.round_robin import (
    Match,
    RoundRobin,
    fillable_sizes,
    matches_in_a_round,
    round_robin,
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
    setup: Setup,
    admitted: Admitted,
    history: History,
    display: Display,
    redo: Sequence[str] = (),
    kind: Kind = "tournament",
    also: Iterable[tuple[int, Sequence[str]]] = (),
) -> Plan:
    """It keeps what its bots have played, and `also` these matches: each a round and names."""
    config = setup.config
    if config.baseline in {left.name for left in admitted.excluded}:
        raise RefereeError(
            f"The baseline, {config.baseline}, was left out, and every rating is measured from it. "
            "Mend it, or name another."
        )
    plan = plan_without_matches(setup, admitted)
    plan = replace(
        plan,
        kind=kind,
        format=replace(plan.format, table_sizes=_table_sizes(config, admitted, display)),
        redone=history.redone_with(bot.name for bot in plan.bots if bot.name in redo),
    )
    drawn = _draw(plan, history, also, display)
    with display.progress("Planning", len(drawn.matches), "match") as advance:
        return with_matches(plan, drawn, advance)


def _draw(
    plan: Plan, history: History, also: Iterable[tuple[int, Sequence[str]]], display: Display
) -> RoundRobin:
    def field(plan: Plan) -> list[object]:
        return [(bot.name, bot.owner, bot.program.identity) for bot in plan.bots]

    def as_drawn(earlier: Plan, more: Iterable[Match] = ()) -> RoundRobin:
        matches = {*map(place_in_plan, earlier.before_final().matches), *more}
        return RoundRobin(sorted(matches), earlier.sampled, earlier.shares)

    def serves(earlier: Plan) -> bool:
        """So a sample stays as it was drawn, whichever release drew it."""
        terms = earlier.conditions.of_play, earlier.format, field(earlier)
        return terms == (plan.conditions.of_play, plan.format, field(plan))

    if (latest := history.latest) and serves(latest):
        return as_drawn(latest)
    played, same, shares = set(_seated(plan, also)), None, {}
    for earlier in history.plans_under(plan.conditions):
        if theirs := set(_seated(plan, _played_by_the_same(plan, earlier, history.played))):
            played |= theirs
            keys = ((bot.name, bot.program.identity) for bot in earlier.bots)
            shares = dict(zip(keys, earlier.shares, strict=False))
        same = earlier if serves(earlier) else same
    if same:
        return as_drawn(same, played)

    kept_shares = [shares.get((bot.name, bot.program.identity), 1) for bot in plan.bots]
    level = not (latest and field(latest) == field(plan) and history.is_finished)
    batches = batches_of(plan)
    if plan.awaits_batch:
        return batches.first(played, kept_shares, level=level)
    terms = batches.names, batches.owners, plan.format, batches.key
    with display.progress("Drawing tables", max(0, batches.most - len(played)), "match") as advance:
        drawn = round_robin(*terms, played, shares=kept_shares, level=level, advance=advance)
    # A ladder takes its matches one by one, as a sample does, and is rated like one.
    whole_ladder = plan.kind == "ladder" and not drawn.shares
    return dataclasses.replace(drawn, shares=(1,) * len(plan.bots)) if whole_ladder else drawn


def _played_by_the_same(
    plan: Plan, earlier: Plan, played: Container[str]
) -> Iterator[tuple[int, list[str]]]:
    """The earlier plan's played matches, where no bot has changed since."""
    now = {bot.name: bot.program.identity for bot in plan.bots}
    same = {at for at, bot in enumerate(earlier.bots) if now.get(bot.name) == bot.program.identity}
    for match in earlier.matches:
        players = len(match.seats)
        as_long = earlier.format.games_at(players) == plan.format.games_at(players)
        wanted = as_long and match.round < plan.format.rounds and same.issuperset(match.seats)
        if wanted and match.name in played:
            yield match.round, earlier.names(match)


def _seated(plan: Plan, matches: Iterable[tuple[int, Sequence[str]]]) -> Iterator[Match]:
    """Those that this plan's bots, owners and table sizes allow."""
    index = {bot.name: at for at, bot in enumerate(plan.bots)}
    owner = {bot.name: bot.owner or at for at, bot in enumerate(plan.bots)}
    for round, names in matches:
        apart = len({owner[name] for name in names if name in owner}) == len(names)
        if apart and len(names) in plan.format.table_sizes:
            yield round, tuple(index[name] for name in names)


def batches_of(plan: Plan) -> Batches:
    names, owners = [bot.name for bot in plan.bots], [bot.owner for bot in plan.bots]
    return Batches(names, owners, plan.format, derive_key(plan.conditions.seed, "schedule"))


def with_matches(plan: Plan, drawn: RoundRobin, advance: Callable[[], None] = lambda: None) -> Plan:
    name_of, matches = namer_of(plan), []
    for round, seats in drawn.matches:
        matches.append(PlannedMatch(name_of(round, seats), round, seats))
        advance()
    return replace(plan, matches=matches, sampled=drawn.sampled, shares=drawn.shares)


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
        sizes,
        config.games_per_match,
        config.rounds,
        config.max_matches,
        config.baseline,
        precision=config.precision,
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
