"""The people behind the bots, and the names by which they are shown.

Plans and matches know a bot by one name that never changes, here called its key. For someone whose
name is private the key is their alias, so whatever is made from plans alone is fit to publish. Only
the `Course` has the real names, and a reader asks for them with `Results.named`.
"""

import re
from collections.abc import Iterable, Mapping
from random import Random
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from referee.bots.entries.platforms import label_of_origin
from referee.results.aliases import draw_alias
from referee.results.plan import Plan, place_in_plan
from referee.text import ordinary_spaces


class Person(Struct, frozen=True, omit_defaults=True):
    """Or a group that sends one bot."""

    key: str
    name: str  # as the roster has it, or else the download
    tag: str = ""  # tells them from a namesake
    alias: str = ""  # if the name is private
    called: str = ""  # the bot's name, if the organiser has typed one
    ids: tuple[str, ...] = ()  # all that they have had, each with its kind: `canvas:101`
    group: str = ""  # the key of the group whose bot is theirs

    @property
    def full_name(self) -> str:
        return f"{self.name} ({self.tag})" if self.tag else self.name


class Grading(Struct, frozen=True):
    """The config's `grading`."""

    against_baseline: dict[str, float]  # by `better`, `undecided` and `worse`; or else
    ratings: list[tuple[float, float]]  # each with its points, the lowest first
    excluded: float
    missing: float | None
    late: float
    top: tuple[float, ...]


class Course(Struct, frozen=True, omit_defaults=True):
    """All who have been known in a results folder, and what the latest config said of them."""

    people: tuple[Person, ...] = ()
    real_names: bool = False  # whether those are public
    house: tuple[str, ...] = ()  # an arena's own bots
    config: str = ""  # its path
    roster: str = ""  # its text
    name_column: str | None = None  # of the roster, if it was chosen
    grading: Grading | None = None
    starter: str | None = None  # the digest of its stored files

    @classmethod
    def of_earlier_format(cls, plans: Iterable[Plan], secret: bytes) -> Self:
        """Those whom a platform named. They have played under their real names."""
        people: dict[str, Person] = {}
        chance, taken = Random(secret), set[str]()
        for entry in (each for plan in plans for each in plan.bots + plan.excluded):
            taken.add(key := entry.name)
            if key not in people and (label := label_of_origin(entry.origin)):
                name = key.removesuffix(f" ({label.id})")
                taken.add(alias := draw_alias(taken, chance))
                people[key] = Person(key, name, label.id * (name != key), alias, ids=label.ids)
        return cls(tuple(people.values()))

    def names(self, *, public: bool) -> dict[str, str]:
        """By key."""
        hidden = public and not self.real_names
        return {
            each.key: each.called or (hidden and each.alias) or each.full_name
            for each in self.people
        }

    def aliases(self) -> dict[str, str]:
        """By the real name, for those whom the public knows by another."""
        real, public = self.names(public=False), self.names(public=True)
        return {real[key]: name for key, name in public.items() if name != real[key]}

    def key_of(self, written: str) -> str:
        """From any of someone's names. What is nobody's comes back as it is."""
        keys = {
            ordinary_spaces(name): each.key
            for field in ("alias", "full_name", "called")  # the later go first
            for each in self.people
            if (name := getattr(each, field))
        }
        return keys.get(ordinary_spaces(written), written)

    def with_real_names(self, message: str) -> str:
        """For the organiser, from a message that has aliases."""
        real = self.names(public=False)
        aliases = sorted((p.key for p in self.people if p.key == p.alias), key=len, reverse=True)
        pattern = rf"\b({'|'.join(aliases)})\b"
        return re.sub(pattern, lambda found: real[found[0]], message) if aliases else message

    def exposed_by(self, plan: Plan) -> list[str]:
        """The private names that its matches were played under, and that its deals depend on."""
        keys = {each.name for each in plan.bots + plan.excluded}
        private = (each for each in self.people if each.alias and not self.real_names)
        return [p.key for p in private if p.key in keys and p.key not in (p.alias, p.called)]


def renamed(plan: Plan, names: Mapping[str, str]) -> Plan:
    """For showing: its matches and deals no longer follow from it."""

    def name(key: str) -> str:
        return names.get(key, key)

    excluded = [replace(left, name=name(left.name)) for left in plan.excluded]
    return replace(
        plan,
        format=replace(plan.format, baseline=plan.format.baseline and name(plan.format.baseline)),
        bots=[replace(bot, name=name(bot.name)) for bot in plan.bots],
        excluded=sorted(excluded, key=lambda left: left.name),
        paces={name(key): pace for key, pace in plan.paces.items()},
        redone={name(key): plan.redone[key] for key in sorted(plan.redone, key=name)},
        kept={
            name(key): replace(kept, refused=replace(kept.refused, name=name(key)))
            for key, kept in sorted(plan.kept.items(), key=lambda item: name(item[0]))
        },
        closed=plan.closed and renamed(plan.closed, names),
    )


def in_order_of_names(plan: Plan) -> Plan:
    """A `renamed` plan is still in the order of its keys, which gives away any real names there."""
    closed = plan.as_closed.bots
    order = sorted(range(len(closed)), key=lambda at: closed[at].name)
    order += range(len(closed), len(plan.bots))
    place = {old: new for new, old in enumerate(order)}

    def moved(bots: Iterable[int]) -> tuple[int, ...]:
        return tuple(place[bot] for bot in bots)

    finals = plan.finals
    if finals:
        finals = replace(finals, finalists=moved(finals.finalists), fillers=moved(finals.fillers))
    return replace(
        plan,
        bots=[plan.bots[at] for at in order],
        matches=sorted((replace(m, seats=moved(m.seats)) for m in plan.matches), key=place_in_plan),
        finals=finals,
        shares=tuple(plan.shares[at] for at in order[: len(plan.shares)]),
        closed=plan.closed and in_order_of_names(plan.closed),
        appeals=tuple(replace(a, bot=place[a.bot], absent=moved(a.absent)) for a in plan.appeals),
    )
