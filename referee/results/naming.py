"""A match is named by its content, and its deals follow from the seed, the round and the seats.

Stored results are found and verified through these hashes, so what goes into them stays as it is.
"""

import hmac
import json
from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import asdict, replace

from referee.bots.bot import Bot
from referee.match.spec import MatchSpec
from referee.results.plan import Conditions, Plan, PlannedMatch

# How many rules and limits there were in format 1.
_FIRST_RULES, _FIRST_LIMITS = 8, 7


def derive_key(seed: str, *purpose: object) -> bytes:
    return hmac.digest(seed.encode(), json.dumps(purpose).encode(), "sha256")


def _settings(record: Struct, first: int) -> list[object]:
    """Any after the `first` count only away from their defaults, so a new one changes no name."""
    given, defaults = list(asdict(record).items()), asdict(type(record)())
    later = [[key, value] for key, value in given[first:] if value != defaults[key]]
    return [value for _, value in given[:first]] + later


class MatchNamer:
    def __init__(self, conditions: Conditions, redone: Mapping[str, int]) -> None:
        limits = replace(conditions.limits, build_ms=conditions.format_1_build_ms)
        self._seed = conditions.seed
        self._redone = redone
        self._shared = (
            conditions.rules_version,
            _settings(conditions.rules, _FIRST_RULES),
            _settings(limits, _FIRST_LIMITS),
            conditions.sandbox,
            *(["shared deals"] if conditions.shared_deals else []),
        )

    def name(self, games: int, round: int, seats: Sequence[Bot]) -> str:
        bots = [[bot.name, *bot.program.identity, self._redone.get(bot.name, 0)] for bot in seats]
        return derive_key(self._seed, "match", *self._shared, games, round, bots)[:8].hex()


def namer_of(plan: Plan) -> Callable[[int, Sequence[int]], str]:
    """From a round and seats to the name that such a match has in this plan."""
    namer, games_at = MatchNamer(plan.conditions, plan.redone), plan.format.games_at
    return lambda round, seats: namer.name(
        games_at(len(seats)), round, [plan.bots[at] for at in seats]
    )


def shared_key(seed: str, round: int) -> bytes:
    return derive_key(seed, "compare", round)


def deal_key(conditions: Conditions, games: int, round: int, seats: Sequence[Bot]) -> bytes:
    """`--redo` has no part in it, so that nobody can reroll their luck."""
    if conditions.shared_deals:
        return shared_key(conditions.seed, round)
    if conditions.format_1_build_ms is not None:
        name = MatchNamer(conditions, {}).name(games, round, seats)
        return derive_key(conditions.seed, "deals", name)
    bots = [[bot.name, bot.program.source or bot.program.image] for bot in seats]
    return derive_key(conditions.seed, "deals", round, bots)


def spec_of(plan: Plan, match: PlannedMatch) -> MatchSpec:
    plan = plan.as_played(match.round)
    conditions = plan.conditions
    seats = tuple(plan.bots[index] for index in match.seats)
    games = plan.format.games_at(len(seats))
    if plan.kind == "match":  # an author's seed gives the same deals whoever sits down
        key = derive_key(conditions.seed, "watch", *([match.round] if match.round else []))
    else:
        key = deal_key(conditions, games, match.round, seats)
    return MatchSpec(match.name, seats, games, conditions.rules, conditions.limits, key)
