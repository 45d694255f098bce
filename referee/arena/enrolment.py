"""An arena's people by their real names. The rest of the arena knows only their public ones."""

import dataclasses

from msgspec.structs import replace

from referee.arena.people import People
from referee.arena.register import Register
from referee.arena.uploads import Uploads
from referee.bots.entries.roster import Roster
from referee.display import Display
from referee.results.people import Course, Person
from referee.results.store.writer import WritableStore
from referee.text import count
from referee.tournament.config.settings import Config, read_starter
from referee.tournament.people.class_list import ClassList
from referee.tournament.people.enrolment import enrol


def add_roster(register: Register, roster: Roster, column: str | None = None) -> list[str]:
    """Returns each row's public name. Nobody gets a token."""
    people = People(register)
    with register.writing():
        course = people.course()
        house = [each for each in course.people if each.key in course.house]
        everyone = ClassList(each for each in course.people if each not in house)
        everyone.add_roster(roster.rows)
        newcomers = [at for at, each in enumerate(everyone.people) if not each.key]
        taken = {*course.house, *register.settings().house, *(each.full_name for each in house)}
        everyone.settle_names(taken, newcomers)
        for at in newcomers:
            everyone.change(at, key=_public_name(everyone.people[at], course))
            people.expect(everyone.people[at].key)
        listed = (*house, *everyone.people)
        people.save_course(replace(course, people=listed, roster=roster.text, name_column=column))
    return [everyone.people[at].key for at in everyone.rows]


def take_config(
    config: Config, register: Register, store: WritableStore, display: Display
) -> Config:
    """The config, with the house bots named by their keys."""
    people = People(register)
    with register.writing():
        before = people.course()
        house = Course(tuple(each for each in before.people if each.key in before.house))
        entrants = [each for each in before.people if each.key not in before.house]
        taken = {name for each in entrants for name in (each.key, each.alias)}
        own = dataclasses.replace(config, roster=None, disqualify=())
        enrolled, _ = enrol(own, house, {*before.house, *taken}, aliases=True)
        keys = {each.name for each in enrolled.entrants} | {p.key for p in enrolled.course.people}
        course = replace(enrolled.course, roster=before.roster, name_column=before.name_column)
        entrants = [_renamed(each, course, register) for each in entrants]
        course = replace(course, people=(*course.people, *entrants), house=tuple(sorted(keys)))
        if config.starter:
            starter = read_starter(config.starter)
            store.add_source(starter.digest, starter.archive)
            course = replace(course, starter=starter.digest)
        people.save_course(course)
    if stuck := [each for each in entrants if each.key != _public_name(each, course)]:
        display.warn(
            f"`public_names` has changed. On the arena's pages, {count(len(stuck), 'entrant')} "
            "who had already sent a bot will keep the name that it played under."
        )
    if config.roster:
        add_roster(register, config.roster)
    for name in config.disqualify:
        people.disqualify(name, True)
    store.save_course(people.course())
    return enrolled


def _public_name(person: Person, course: Course) -> str:
    return person.called or (not course.real_names and person.alias) or person.full_name


def _renamed(person: Person, course: Course, register: Register) -> Person:
    """As `public_names` now has it, unless an upload is under the old name."""
    name = _public_name(person, course)
    if name == person.key or Uploads(register).of(person.key):
        return person
    register.run("UPDATE people SET name = ? WHERE name = ?", name, person.key)
    return replace(person, key=name)
