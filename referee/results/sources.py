"""The entrants' stored sources."""

import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from referee.bots.entries.unpacking import listing, zips
from referee.bots.entries.unpacking.listing import Member
from referee.errors import SubmissionError
from referee.results.plan import Plan
from referee.results.store.database import DamageError
from referee.results.store.reader import Store
from referee.text import one_line


class Submitted(NamedTuple):
    name: str
    origin: str
    owner: str | None
    source: str | None  # its digest; None for a bare image, or what could not be read
    main: str = ""


def submissions(plan: Plan) -> list[Submitted]:
    """By name: what plays, or else what was left out."""
    found = {
        left.name: Submitted(left.name, left.origin, left.owner, left.source)
        for left in plan.excluded
    }
    for bot in plan.bots:
        program = bot.program
        found[bot.name] = Submitted(bot.name, bot.origin, bot.owner, program.source, program.main)
    return [found[name] for name in sorted(found)]


@contextmanager
def stored_files(store: Store, entry: Submitted) -> Iterator[Mapping[str, Member]]:
    """By a path that stays inside, and unpacked only when read. Links are left out."""
    try:
        members = zips.members(store.source(entry.source)) if entry.source else []
        listing.check_totals(len(members), sum(member.size for member in members))
        yield {
            "/".join(listing.split_path(member.name)): member
            for member in members
            if not stat.S_ISLNK(member.mode)
        }
    except SubmissionError as error:
        name = one_line(entry.name)
        raise DamageError(f"The stored source of {name} is damaged: {error}.") from None
