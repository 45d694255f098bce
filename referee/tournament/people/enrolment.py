"""From a config's entrants to one entrant for each person, under the key that they have played by.

The roster is matched with the people of earlier runs, and then each download in its turn. A bot
that the organiser names one by one is nobody's, unless the roster has its name.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain, count, groupby
from operator import attrgetter

from referee.bots.bot import Excluded
from referee.bots.entries.entrant import Entrant
from referee.bots.entries.platforms import Label
from referee.bots.entries.roster import Row
from referee.errors import UsageError
from referee.failures import Code, Failure
from referee.results.people import Course
from referee.text import did_you_mean, listing, shorten
from referee.tournament.config.settings import Config
from referee.tournament.people.class_list import ClassList
from referee.tournament.people.matching import Claim, endings, find_people


def enrol(
    config: Config, known: Course, played: Collection[str], *, aliases: bool
) -> tuple[Config, list[str]]:
    """With warnings. `played` are the keys of earlier runs. Raises UsageError."""
    enrolment = _Enrolment(config, known)
    enrolment.give_keys(played, aliases=aliases)
    course = Course(
        people=tuple(enrolment.everyone.people),
        real_names=config.real_names,
        config=str(config.path or ""),
        roster=config.roster.text if config.roster else "",
        grading=config.grading,
    )
    entrants = {entrant.name: entrant for entrant in enrolment.entrants()}
    absent = {left.name: left for left in enrolment.absent()}
    keys = {e.name: enrolment.everyone.people[at].key for at, e in enrolment.work.items()}

    def key_of(name: str) -> str:
        key = course.key_of(name)
        return key if key in entrants or key in absent else keys.get(name, key)

    baseline = config.baseline and key_of(config.baseline)
    for name in config.disqualify:
        if (key := key_of(name)) == baseline:
            raise UsageError(f"disqualify: {name} is the baseline. Name another baseline first.")
        if not (out := entrants.pop(key, None) or absent.get(key)):
            names = [*course.names(public=False).values(), *(e.name for e in enrolment.others)]
            raise UsageError(f"disqualify: nobody is named '{name}'.{did_you_mean(name, names)}")
        failure = Failure.of(Code.DISQUALIFIED)
        absent[key] = Excluded(key, failure, out.origin, owner=out.owner, late=out.late)
    enrolled = replace(
        config,
        entrants=tuple(entrants.values()),
        absent=tuple(absent.values()),
        baseline=baseline,
        course=course,
        private=(*config.private, *{e.path for e in config.entrants if e.path and e.person}),
    )
    return enrolled, list(enrolment.warnings())


def is_late(row: Row | None, sender: Label | None) -> bool:
    """Moodle's worksheet speaks only of its own assignment."""
    return bool(row and row.late and (not sender or set(sender.ids) <= set(row.ids)))


class _Enrolment:
    def __init__(self, config: Config, known: Course) -> None:
        self.everyone = ClassList(known.people)
        self.work: dict[int, Entrant] = {}  # the latest, by the place of its person or group
        self.others: list[Entrant] = []  # that are nobody's
        self._config = config
        self._groups: dict[int, int] = {}  # by member
        self._named_by_platform: set[int] = set()
        self._replaced: list[tuple[Entrant, Entrant]] = []
        if config.roster:
            self.everyone.add_roster(config.roster.rows)
        by_turn = attrgetter("turn")
        for _, entrants in groupby(sorted(config.entrants, key=by_turn), by_turn):
            self._add(list(entrants))
        self._link_typed_names()

    def _add(self, entrants: Sequence[Entrant]) -> None:
        """Those of one download or entry."""
        unplaced = []
        for entrant in entrants:
            in_class = entrant.entry.download or (entrant.sent_as and self._config.roster)
            if entrant.entry.person:
                self._give(self.everyone.add_as(entrant.entry.person, _claim(entrant)), entrant)
            elif not in_class or (entrant.stray and not entrant.sender):
                self.others.append(entrant)
            elif members := self._members(entrant):
                # Moodle numbers groups apart from people.
                (group,) = self.everyone.add_senders([replace(_claim(entrant), ids=())])
                self._give(group, entrant, members)
            else:
                unplaced.append(entrant)
        places = self.everyone.add_senders(list(map(_claim, unplaced)))
        for at, entrant in zip(places, unplaced, strict=True):
            self._give(at, entrant)

    def _members(self, entrant: Entrant) -> list[int]:
        if (sender := entrant.sender) and sender.members:
            where = f"'{entrant.origin}'"
            members = [Claim(each.person, where, each.ids, each.id) for each in sender.members]
            return self.everyone.add_senders(members)
        names = endings(entrant.sent_as) if not sender else {entrant.sent_as.casefold()}
        groups = {at: row.group.casefold() for at, row in self.everyone.rows.items() if row.group}
        return [at for at, name in groups.items() if {name, name.replace(" ", "-")} & names]

    def _give(self, at: int, entrant: Entrant, members: Sequence[int] = ()) -> None:
        earlier = self.work.get(at)
        if entrant.sender:
            self._named_by_platform.update([at, *members])
        if earlier and entrant.stray:  # text typed online replaces no bot
            return
        if earlier and earlier.turn[0] != entrant.turn[0] and not entrant.entry.person:
            self._replaced.append((earlier, entrant))
        self.work[at] = entrant
        left = {self._groups.pop(each) for each in (at, *members) if each in self._groups}
        self._groups |= dict.fromkeys(members, at)
        for outdated in (*members, *left.difference(self._groups.values())):
            self.work.pop(outdated, None)

    def _link_typed_names(self) -> None:
        """To someone without other work: one on the roster, or one who has played by that name."""
        people = self.everyone.people
        idle = [at for at in range(len(people)) if at not in self.work and at not in self._groups]
        listed = [at for at in idle if at in self.everyone.rows]
        typed = [each for each in self.others if not each.entry.sample and not each.stray]
        claims = [Claim(each.name, f"'{each.origin}'") for each in typed]
        found = find_people(claims, [people[at] for at in listed], ())
        by_key = {name: at for at in idle for name in (people[at].called, people[at].key)}
        for entrant, number in zip(typed, found, strict=True):
            at = by_key.get(entrant.name, None if number is None else listed[number])
            if at is not None and at not in self.work:
                self.others.remove(entrant)
                self.work[at] = replace(entrant, sent_as="")

    def give_keys(self, played: Collection[str], *, aliases: bool) -> None:
        everyone, others = self.everyone, {entrant.name for entrant in self.others}
        for at in range(len(everyone.people)):
            work = self.work.get(at)
            is_typed = work and (work.entry.name or not (work.sent_as or work.entry.person))
            everyone.change(at, called=work.name if work and is_typed else "")
        private = {*everyone.rows, *self._named_by_platform}
        private.update(self.work if self._config.roster else ())
        everyone.settle_names(others, private if aliases else (), played)
        keys = {person.key for person in everyone.people}
        for name in keys & others:
            raise UsageError(f"Someone has played as '{name}'. Give the other bot another `name`.")
        keys |= others
        for at, person in enumerate(everyone.people):
            if not person.key:
                before = [work.name] if (work := self.work.get(at)) and work.name in played else []
                hidden = not self._config.real_names and person.alias
                name = person.called or hidden or person.full_name
                choices = chain(before, [name], (f"{name} ({number})" for number in count(2)))
                keys.add(key := next(each for each in choices if each not in keys))
                everyone.change(at, key=key)
        for at in range(len(everyone.people)):
            group = self._groups.get(at)
            everyone.change(at, group="" if group is None else everyone.people[group].key)

    def entrants(self) -> Iterator[Entrant]:
        yield from self.others
        for at, entrant in self.work.items():
            late = entrant.late or is_late(self.everyone.rows.get(at), entrant.sender)
            yield replace(entrant, name=self.everyone.people[at].key, late=late)

    def _silent(self) -> set[int]:
        return self.everyone.rows.keys() - self.work.keys() - self._groups.keys()

    def absent(self) -> Iterator[Excluded]:
        for at in self._silent():
            yield Excluded(self.everyone.people[at].key, Failure.of(Code.SENT_NOTHING))

    def warnings(self) -> Iterator[str]:
        for earlier, later in self._replaced:
            yield (
                f"'{later.origin}' replaces '{earlier.origin}', as one person's later work. If "
                "they are two people, give one a `person` of their own under `overrides`."
            )
        if not (roster := self._config.roster):
            return
        if roster.doubt:
            yield roster.doubt
        people = self.everyone.people
        if silent := sorted(people[at].full_name for at in self._silent()):
            yield f"Sent nothing: {shorten(listing(silent), 500)}."
        listed = {*self.everyone.rows, *map(self._groups.get, self.everyone.rows)}
        if names := [f"'{work.name}'" for at, work in self.work.items() if at not in listed]:
            yield (
                f"Not on the roster, and so given no points: {listing(names)}. Under `overrides`, "
                "`person` says whose work it is. `skip` is for what is nobody's."
            )


def _claim(entrant: Entrant) -> Claim:
    name, sender = entrant.sent_as, entrant.sender
    return Claim(name, f"'{entrant.origin}'", *((sender.ids, sender.id) if sender else ()))
