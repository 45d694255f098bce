"""An arena's people by their real names. The rest of the arena knows them by their keys."""

import dataclasses
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from referee.arena.people import People
from referee.arena.register import Register
from referee.arena.uploads import Uploads
from referee.bots.entries.roster import Roster
from referee.errors import RefereeError, UsageError
from referee.results.people import Course, Person
from referee.results.store.database import FILE_NAME
from referee.results.store.writer import WritableStore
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


def take_config(config: Config, register: Register, store: WritableStore) -> Config:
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
    if config.roster:
        add_roster(register, config.roster)
    for name in config.disqualify:
        people.disqualify(name, True)
    store.save_course(people.course())
    return enrolled


def rename(register: Register, name: str, new: str) -> None:
    """On the site and in the results. Their link works on, and their games stay theirs."""
    people = People(register)
    with register.writing():
        key, course = people.find(name).name, people.course()
        others = [each for each in course.people if each.key != key]
        names = (n for each in others for n in (each.key, each.full_name, each.alias, each.called))
        if new.casefold() in {taken.casefold() for taken in (*names, *course.house)}:
            raise UsageError(f"The name '{new}' is taken. Choose another.")

        def called(person: Person) -> Person:
            typed = person.name == person.called  # and not from a roster, which must still fit
            person = replace(person, called=new, name=new if typed else person.name)
            return _renamed(person, course, register)

        everyone = (called(each) if each.key == key else each for each in course.people)
        people.save_course(replace(course, people=tuple(everyone)))


def tell_results(register: Register, folder: Path) -> None:
    """Of a new name, for the commands that read them. A server that holds them does so itself."""
    if (folder / FILE_NAME).exists():
        with suppress(RefereeError), WritableStore(folder) as store:
            store.save_course(People(register).course())


def _public_name(person: Person, course: Course) -> str:
    return person.called or (not course.real_names and person.alias) or person.full_name


def _renamed(person: Person, course: Course, register: Register) -> Person:
    """With their public name as their key, unless an upload or a final may have the old one."""
    name = _public_name(person, course)
    if name == person.key or Uploads(register).of(person.key) or register.settings().closed:
        return person
    register.run("UPDATE people SET name = ? WHERE name = ?", name, person.key)
    return replace(person, key=name)
