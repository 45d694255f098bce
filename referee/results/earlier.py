"""What results of earlier formats need, besides the updaters of their tables in `store/formats.py`.

Format 1 put the build limit in a match's name, drew the deals from that name, and had a digest of
its own. Its plans are marked by `Conditions.format_1_build_ms`, which `naming.py` honours, and
matches that join them go on in the same way. Format 2 had no kinds of plan.

A field that has been added since needs only its default. What was stored as words, and is now a
`Failure`, is read by `Failure.stored`.
"""

import hashlib
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from referee.results.plan import Conditions, Plan


def as_of_today(plan: Plan, format: int) -> Plan:
    """A plan that was stored in this format, with what that left unsaid."""
    conditions = plan.conditions
    if format == 1:
        marked = replace(conditions, format_1_build_ms=conditions.limits.build_ms)
        return replace(plan, conditions=marked)
    return replace(plan, kind="comparison") if format == 2 and conditions.shared_deals else plan


def continuing(conditions: Conditions, earlier: Iterable[Plan]) -> Conditions:
    """These conditions, such that matches are named as in the `earlier` plans under them."""
    named_by = [plan.conditions.format_1_build_ms for plan in earlier]
    if conditions.limits.build_ms in named_by:
        return replace(conditions, format_1_build_ms=conditions.limits.build_ms)
    return replace(conditions, format_1_build_ms=next(iter(named_by), None))


def has_format_1_digest(plan: Plan) -> bool:
    """Unless it has something that such a digest would not cover."""
    later = plan.finals is not None or plan.baseline is not None or bool(plan.shares)
    return plan.conditions.format_1_build_ms is not None and not later


def format_1_digest(plan: Plan, seals: Mapping[str, bytes]) -> str:
    """Over the `seals` of each match's whole games, notes and all, so a bundle cannot prove it."""
    digest = hashlib.sha256(f"{plan.scoring} {plan.conditions.seed_hash}".encode())
    for match in plan.matches:
        digest.update(f" {match.name} ".encode() + seals.get(match.name, b"unplayed"))
    return digest.hexdigest()
