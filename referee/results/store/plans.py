"""A run is stored as what changed since the run before, so a late entry costs only its matches."""

import zlib

from msgspec import Struct, msgpack
from msgspec.structs import replace

from referee.bots.bot import Bot, Excluded
from referee.results.earlier import as_of_today
from referee.results.plan import Pace, Plan, PlannedMatch, place_in_plan


class _Changes(Struct, frozen=True):
    plan: Plan  # with only the entries and matches that are new or different
    dropped_entries: list[str]
    dropped_matches: list[str]
    amended: Plan | None = None  # then the rest is of its closed plan, whose matches it lacks


def _entries(plan: Plan) -> dict[str, tuple[Bot | Excluded, Pace | None]]:
    return {each.name: (each, plan.paces.get(each.name)) for each in plan.bots + plan.excluded}


def pack_changes(before: Plan | None, whole: Plan) -> bytes:
    before, plan, amended = before and before.as_closed, whole.as_closed, None
    if whole.closed:
        amended = replace(whole, closed=None, matches=whole.matches[len(plan.matches) :])
    old_entries = _entries(before) if before else {}
    old_matches = {match.name for match in before.matches} if before else set()
    entries = _entries(plan)
    changed = {name for name, entry in entries.items() if old_entries.get(name) != entry}
    news = replace(
        plan,
        bots=[bot for bot in plan.bots if bot.name in changed],
        excluded=[left for left in plan.excluded if left.name in changed],
        paces={name: pace for name, pace in plan.paces.items() if name in changed},
        matches=[match for match in plan.matches if match.name not in old_matches],
    )
    dropped = old_matches.difference(match.name for match in plan.matches)
    changes = _Changes(news, sorted(old_entries.keys() - entries.keys()), sorted(dropped), amended)
    return zlib.compress(msgpack.encode(changes))


def unpack_plan(before: Plan | None, packed: bytes, format: int) -> Plan:
    """Raises zlib's and msgspec's errors, or KeyError, on damage."""
    if format == 1:  # it kept each plan whole
        return as_of_today(msgpack.decode(zlib.decompress(packed), type=Plan), format)
    changes = msgpack.decode(zlib.decompress(packed), type=_Changes)
    plan = _apply(changes, before.as_closed) if before else changes.plan
    if amended := changes.amended:
        return replace(amended, closed=plan, matches=plan.matches + amended.matches)
    return as_of_today(plan, format)


def _apply(changes: _Changes, before: Plan) -> Plan:
    by_name = _entries(before) | _entries(changes.plan)
    entries = [by_name[name] for name in sorted(by_name.keys() - changes.dropped_entries)]
    bots = [entry for entry, _ in entries if isinstance(entry, Bot)]
    dropped = set(changes.dropped_matches)
    kept = [match for match in before.matches if match.name not in dropped]
    index = {bot.name: number for number, bot in enumerate(bots)}
    if list(index) != [bot.name for bot in before.bots]:
        kept = [
            PlannedMatch(
                match.name, match.round, tuple(map(index.__getitem__, before.names(match)))
            )
            for match in kept
        ]
    # Without new matches, format 1's order stays, and with it the results digest.
    added = changes.plan.matches
    return replace(
        changes.plan,
        bots=bots,
        excluded=[entry for entry, _ in entries if isinstance(entry, Excluded)],
        paces={entry.name: pace for entry, pace in entries if pace},
        matches=sorted(kept + added, key=place_in_plan) if added else kept,
    )
