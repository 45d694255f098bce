"""Everyone who is known, as one list after another is added."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, count

from msgspec.structs import replace

from referee.bots.entries.roster import Row
from referee.results.aliases import draw_alias
from referee.results.people import Person
from referee.tournament.people.matching import Claim, find_people

# Moodle numbers people anew in each assignment, and a roster that is typed may be corrected.
_LASTING_IN_DOWNLOADS = ("canvas", "login", "number", "email")
_LASTING_IN_ROSTERS = ("canvas",)


class ClassList:
    """People keep their places in `people`. A newcomer has no key until it is given one."""

    def __init__(self, known: Iterable[Person]) -> None:
        self.people = list(known)
        self.rows: dict[int, Row] = {}  # of those on the roster, by place
        self._tags: dict[int, str] = {}

    def add_roster(self, rows: Sequence[Row]) -> None:
        claims = [
            Claim(row.name, f"line {row.line} of the roster", row.ids, _tag(row)) for row in rows
        ]
        places = self._add(claims, _LASTING_IN_ROSTERS)
        self.rows = dict(zip(places, rows, strict=True))
        for at, row in self.rows.items():
            self.change(at, name=row.name)

    def add_senders(self, claims: Sequence[Claim]) -> list[int]:
        """Of one download or pattern. Returns their places."""
        return self._add(claims, _LASTING_IN_DOWNLOADS)

    def add_as(self, name: str, claim: Claim) -> int:
        """By the organiser's word."""
        named = (at for at, person in enumerate(self.people) if person.full_name == name)
        place = next(named, None)
        if place is None:
            (place,) = self.add_senders([Claim(name, f"`person: {name}`", tag=claim.tag)])
        self._give_ids(place, claim.ids)
        return place

    def _add(self, claims: Sequence[Claim], lasting: Collection[str]) -> list[int]:
        places, found = [], find_people(claims, self.people, lasting, self.rows)
        for claim, at in zip(claims, found, strict=True):
            if at is None:
                at = len(self.people)
                self.people.append(Person("", claim.name))
            self._tags.setdefault(at, claim.tag)
            self._give_ids(at, claim.ids)
            places.append(at)
        self._tell_apart()
        return places

    def _give_ids(self, place: int, ids: Sequence[str]) -> None:
        if new := [id for id in ids if id not in self.people[place].ids]:
            for at, person in enumerate(self.people):
                if not set(person.ids).isdisjoint(new):
                    self.change(at, ids=tuple(id for id in person.ids if id not in new))
            self.change(place, ids=(*self.people[place].ids, *new))

    def _tell_apart(self) -> None:
        """Namesakes who join all get their tags, and one who has a key keeps their name."""
        times = Counter(person.name for person in self.people)
        for at, person in enumerate(self.people):
            if not person.key and times[person.name] > 1:
                self.change(at, tag=self._tags[at])

    def settle_names(
        self, taken: Collection[str], private: Collection[int], once_used: Collection[str] = ()
    ) -> None:
        """Leaves no two names alike, nor like one that is `taken`. The `private` get aliases."""
        used = {*taken, *(person.called for person in self.people)}
        for at, person in enumerate(self.people):
            tags = chain([person.tag, self._tags.get(at, "")], map(str, count(2)))
            tagged = (replace(person, tag=tag) for tag in tags)
            free = (p for p in tagged if p.full_name not in used or p.full_name == p.called)
            self.people[at] = next(free)
            used.add(self.people[at].full_name)
        used.update(once_used)
        used.update(name for person in self.people for name in (person.key, person.alias))
        for at in private:
            self.change(at, alias=self.people[at].alias or draw_alias(used))
            used.add(self.people[at].alias)

    def change(self, at: int, **changes: object) -> None:
        self.people[at] = replace(self.people[at], **changes)


def _tag(row: Row) -> str:
    return row.ids[0].partition(":")[2] if row.ids else ""
