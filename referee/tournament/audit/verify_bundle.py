"""Auditing a bundle. Its games and schedule get the same checks as a results folder's."""

import hashlib
from collections.abc import Callable
from io import BytesIO
from itertools import islice

import msgspec
from msgspec.structs import replace

from referee.match.game_record import GameRecord
from referee.match.public_game import PublicGame
from referee.results.naming import derive_key, spec_of
from referee.results.plan import PlannedMatch, hash_of_seed
from referee.results.public_plan import PublicMatch
from referee.tournament.audit.bundle import Bundle
from referee.tournament.audit.verify import Audit

_ENOUGH_PROBLEMS = 1_000


def verify_bundle(bundle: Bundle, advance: Callable[[], None]) -> Audit:
    """`advance` is called after each played match."""
    audit = Audit(bundle.plan)
    if bundle.plan.conditions.seed_hash != bundle.public.seed_hash:
        audit.problems.append("the seed is not the one that the plan was played on")
        return audit
    for appeal, public_appeal in zip(bundle.plan.appeals, bundle.public.appeals, strict=True):
        if hash_of_seed(appeal.seed) != public_appeal.seed_hash:
            audit.problems.append(
                f"the seed of appeal {appeal.number} is not the one it was played on"
            )
    audit.check_appeals()
    if audit.problems:
        return audit
    if bundle.digest != bundle.cover.digest:
        audit.problems.append("the plan was changed since the bundle was written")
    for match, public in zip(bundle.plan.matches, bundle.public.all_matches, strict=True):
        if len(audit.problems) >= _ENOUGH_PROBLEMS:
            break
        if public.hash:
            _check_match(match, public, bundle.games(match.name), audit)
            advance()
    audit.check_schedule()
    return audit


def _check_match(
    match: PlannedMatch, public: PublicMatch, games: bytes | None, audit: Audit
) -> None:
    if games is None:
        audit.problems.append(f"{audit.all_games(match)}: missing")
        return
    spec = spec_of(audit.plan, match)
    if public.deal_name:
        key = derive_key(audit.plan.conditions.seed, "deals", public.deal_name)
        spec = replace(spec, deal_key=key)
    lines = list(islice(BytesIO(games), spec.games + 1))
    tallier = audit.check_games(spec, len(lines), lambda number: _read(lines[number]))
    if tallier and hashlib.sha256(games).hexdigest() != public.hash:
        audit.problems.append(f"{audit.all_games(match)}: changed since they were played")
    elif tallier:
        audit.sound[match] = tallier.outcomes()


def _read(line: bytes) -> GameRecord:
    try:
        return msgspec.json.decode(line, type=PublicGame).record()
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(f"unreadable: {error}") from None
