"""Finding the people of one list, such as a roster or a download, among those who are known.

An id decides first, then the name as it is written, and then the name spelled loosely. Each known
person is found at most once in a list, and a name that fits two is an error, never a guess.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from referee.errors import UsageError
from referee.results.people import Person
from referee.text import listing, one_line, ordinary_spaces


@dataclass(frozen=True)
class Claim:
    """Someone, as one list has them."""

    name: str
    where: str  # for messages
    ids: tuple[str, ...] = ()
    tag: str = ""  # what would tell them from a namesake


def find_people(
    claims: Sequence[Claim],
    people: Sequence[Person],
    lasting: Collection[str],
    preferred: Collection[int] = (),
) -> list[int | None]:
    """For each claim, its place in `people`. Raises UsageError.

    Two with different ids of a `lasting` kind are two people, whatever their names.
    """
    found: dict[int, int] = {}
    holders = {id: at for at, person in enumerate(people) for id in person.ids}
    for number, claim in enumerate(claims):
        free = (holders[id] for id in claim.ids if holders.get(id) not in (None, *found.values()))
        if (at := next(free, None)) is not None:
            found[number] = at

    def by(of_claim: Callable[[Claim], set[str]], of_person: Callable[[Person], set[str]]) -> None:
        known, taken = defaultdict(set), set(found.values())
        for at in set(range(len(people))) - taken:
            for spelling in of_person(people[at]):
                known[spelling].add(at)
        for number in sorted(set(range(len(claims))) - found.keys()):
            claim = claims[number]
            fitting = {at for spelling in of_claim(claim) for at in known.get(spelling, ())}
            fitting = {at for at in fitting if not _differ(claim, people[at], lasting)}
            fitting = fitting.intersection(preferred) or fitting
            rivals = [claims[other] for other, at in found.items() if at in fitting]
            if rivals or len(fitting) > 1:
                raise _unclear([*rivals, claim], [people[at] for at in sorted(fitting)])
            found.update((number, at) for at in fitting)

    by(lambda claim: {_plain(claim.name)}, lambda p: {_plain(p.name), _plain(p.full_name)})
    by(lambda claim: _loosely(claim.name), lambda person: _loosely(person.name))
    by(lambda claim: {claim.name.casefold()}, _logins)
    by(lambda claim: set() if claim.ids else endings(claim.name), _logins)
    return [found.get(number) for number in range(len(claims))]


def endings(name: str) -> set[str]:
    """GitHub Classroom names a clone after the assignment, a hyphen, and the login or the group."""
    words = name.casefold().split("-")
    return {"-".join(words[at:]) for at in range(len(words))}


def _plain(name: str) -> str:
    return ordinary_spaces(name).casefold()


def _loosely(name: str) -> set[str]:
    """Letters and digits alone, with the last name first or last. Canvas writes `leeann`."""
    bare = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    words = re.findall(r"[^\W_]+", bare.casefold())
    return {"".join(words[at:] + words[:at]) for at in range(len(words))}


def _logins(person: Person) -> set[str]:
    """What a file or a folder may be named after."""
    ids = (id.split(":", 1) for id in person.ids)
    own = [id for kind, id in ids if kind in ("login", "number", "email")]
    return {*own, *(id.partition("@")[0] for id in own)}


def _differ(claim: Claim, person: Person, lasting: Collection[str]) -> bool:
    def kinds(ids: Iterable[str]) -> set[str]:
        return {id.partition(":")[0] for id in ids}

    return bool(kinds(claim.ids) & kinds(person.ids) & set(lasting))


def _unclear(claims: Sequence[Claim], people: Sequence[Person]) -> UsageError:
    where = listing((claim.where for claim in claims), "or")
    who = listing((f"'{person.full_name}'" for person in people[:5]), "or")
    return UsageError(
        one_line(
            f"Cannot tell whether {where} is {who}. A `roster` that is the assignment's own "
            "worksheet tells namesakes apart. Or say whose work it is, as in "
            f"`overrides: {{NAME: {{person: {people[0].full_name}}}}}`."
        )
    )
