"""A match is named by its content, and its deals follow from its name and the seed.

Stored results are found and verified through these hashes, so what goes into them is spelled out
here, and stays as it is when the records gain fields.
"""

import hmac
import json
from collections.abc import Mapping, Sequence

from referee.records.plan import Conditions, Plan, PlannedMatch
from referee.records.specs import Bot, MatchSpec

_RULES = (
    "court_from max_cards clearing four_of_a_kind honest_player_leads may_draw may_pick_up"
    " stall_limit"
)
_LIMITS = "startup_ms decision_ms bank_ms build_ms memory processes disk"
_PROGRAM = "source build run image dockerfile"


def derive_key(seed: str, *purpose: object) -> bytes:
    return hmac.digest(seed.encode(), json.dumps(purpose).encode(), "sha256")


def _fields(record: object, names: str) -> list[object]:
    return [getattr(record, name) for name in names.split()]


def match_name(
    conditions: Conditions,
    games: int,
    round: int,
    seats: Sequence[Bot],
    redone: Mapping[str, int],
) -> str:
    name = derive_key(
        conditions.seed,
        "match",
        conditions.rules_version,
        _fields(conditions.rules, _RULES),
        _fields(conditions.limits, _LIMITS),
        conditions.sandbox,
        games,
        round,
        [[bot.name, *_fields(bot.program, _PROGRAM), redone.get(bot.name, 0)] for bot in seats],
    )
    return name[:8].hex()


def spec_of(plan: Plan, match: PlannedMatch) -> MatchSpec:
    conditions = plan.conditions
    seats = tuple(plan.bots[index] for index in match.seats)
    games = plan.format.games_at(len(seats))
    # A match that is ordered replayed keeps its deals, so that nobody can reroll their luck.
    first_name = match_name(conditions, games, match.round, seats, {})
    key = derive_key(conditions.seed, "deals", first_name)
    return MatchSpec(match.name, seats, games, conditions.rules, conditions.limits, key)
