"""The config's `bots`: from entries, patterns and downloads to named entrants, none read yet."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from referee import text
from referee.bots.entries import names, paths
from referee.bots.entries.downloads import Item, is_from_a_platform, list_people
from referee.bots.entries.entrant import Entrant, amend
from referee.bots.entries.entry import SAMPLE_PREFIX, Entry
from referee.bots.entries.roster import Row
from referee.bots.entries.unpacking import listing
from referee.bots.languages.known import Languages
from referee.bots.languages.names import language_key, unknown_language
from referee.bots.sample_bots import sample_folders
from referee.errors import SubmissionError
from referee.failures import Code, Failure
from referee.parsing.document import Document, Key
from referee.parsing.values import MAX_NAME
from referee.valepaska.game.rules import TABLE_SIZES

__all__ = ["SAMPLE_PREFIX", "Entrant", "Entry", "list_entrants"]

_ONLY_TEXT, _NO_BOT = Failure.of(Code.ONLY_TEXT), Failure.of(Code.NO_BOT)
_ONE_PERSON = "If both are one person's, `skip` one."


def list_entrants(
    entries: Mapping[int, Entry],
    document: Document,
    config: Path,
    languages: Languages,
    roster: Sequence[Row] = (),
) -> list[Entrant]:
    """All that the entries name, given by their place in `bots`. Mistakes go to `document`.

    Only what may be one person's earlier and later work shares a name.
    """
    found: list[tuple[int, Entrant]] = []
    listed = {id: row.name for row in roster for id in row.ids}

    def placed(entrant: Entrant, index: int) -> Entrant:
        ids = entrant.sender.ids if entrant.sender else ()
        name = next(filter(None, map(listed.get, ids)), "")
        return replace(entrant, listed_as=name, turn=(index, entrant.turn[1]))

    for index, entry in entries.items():
        _check_languages(entry, languages, document, index)
        try:
            entrants = [placed(each, index) for each in _expand(entry, config, languages)]
        except TimeoutError as error:
            document.complain(("bots", index), str(error))
        except ValueError as error:
            document.complain(("bots", index, "download" if entry.download else "path"), str(error))
        else:
            found += [(index, entrant) for entrant in amend(entrants, entry, document, index)]

    if len(found) < min(TABLE_SIZES):  # too few in any case
        for index, entrant in found:
            if entrant.entry.path and entrant.path and is_from_a_platform(entrant.path, config):
                cure = f"Write `download: {entrant.origin}`."
                document.complain(("bots", index), f"this holds a whole class. {cure}")
    return _with_distinct_names(found, document)


def _check_languages(entry: Entry, languages: Languages, document: Document, index: int) -> None:
    # After a mistake elsewhere, `languages` lacks those that the config defines.
    defined = (document.data or {}).get("languages")
    known = {*languages, *map(language_key, defined if isinstance(defined, dict) else ())}
    places: dict[Key, str | None] = {(): entry.language}
    places |= {("overrides", name): own.language for name, own in (entry.overrides or {}).items()}
    for place, key in places.items():
        if key and key not in known:
            document.complain(("bots", index, *place, "language"), unknown_language(key, languages))


def _with_distinct_names(found: list[tuple[int, Entrant]], document: Document) -> list[Entrant]:
    named: dict[str, tuple[int, Entrant]] = {}
    later: list[Entrant] = []
    found.sort(key=lambda pair: (bool(pair[1].stray), bool(pair[1].spare_name)))
    for index, entrant in found:
        if entrant.mistake:
            document.complain(("bots", index), entrant.mistake)
        elif entrant.name not in named:
            named[entrant.name] = (index, entrant)
        elif entrant.may_replace(named[entrant.name][1]):
            later.append(entrant)
        elif not entrant.spare_name:
            _complain_of_clash(document, named[entrant.name], (index, entrant))
        else:
            spares = chain([entrant.spare_name], (f"{entrant.spare_name} ({n})" for n in count(2)))
            name = next(spare for spare in spares if spare not in named)
            holder = named[entrant.name][1].origin
            warning = f"It is not named '{entrant.name}', since '{holder}' is. {_ONE_PERSON}"
            named[name] = index, _renamed(entrant, name, (*entrant.warnings, warning))
    return [entrant for _, entrant in named.values()] + later


def _renamed(entrant: Entrant, name: str, warnings: tuple[str, ...]) -> Entrant:
    """Without an id, only the name keeps it apart from its namesake."""
    sent_as = entrant.sent_as if entrant.sender else name
    return replace(entrant, name=name, sent_as=sent_as, warnings=warnings)


def _expand(entry: Entry, config: Path, languages: Languages) -> Iterator[Entrant]:
    if entry.sample:
        origin, folder = SAMPLE_PREFIX + entry.sample, sample_folders()[entry.sample]
        yield Entrant(entry.name or entry.sample, origin, entry, folder, entry.owner)
    elif entry.download:
        each = (sorted(paths.find(one, config.parent), key=_by_number) for one in entry.download)
        for turn, found in enumerate(chain.from_iterable(each)):
            yield from (replace(e, turn=(0, turn)) for e in _class(entry, found, config, languages))
    elif entry.path:
        try:
            matches = paths.find(entry.path, config.parent)
        except ValueError as error:
            raise ValueError(f"{error}{_sample_hint(entry.path)}") from None
        for found in matches:
            if not os.path.isdir(found.path) or not config.resolve().is_relative_to(
                found.path.resolve()
            ):
                entrant = _match(entry, found, languages)
                yield replace(entrant, sent_as=entrant.name) if found.wild else entrant
            elif not found.wild:
                raise ValueError(
                    f"'{found.spelled}' holds the config itself, which no bot may read. "
                    "Move the bot to a folder of its own."
                )
    elif entry.image:
        name = re.split("[:@]", entry.image.rpartition("/")[2])[0] or entry.image
        yield Entrant(entry.name or name, f"image:{entry.image}", entry, None, entry.owner)


def _by_number(found: paths.Found) -> list[str]:
    """So that `week2.zip` comes before `week10.zip`, and `class.zip` before `class (1).zip`."""
    parts = re.findall(r"\d+|\D+", re.sub(r"(\.[a-z]+)+$", "", found.spelled.casefold()))
    return [part.zfill(20) if part.isdecimal() else part for part in parts]


def _match(entry: Entry, found: paths.Found, languages: Languages) -> Entrant:
    path, origin = found.path, found.spelled
    label, varying, own_folder = path.name, path.name, None
    if found.wild:
        # In `class/*/bot.py` the wildcard tells the bots apart, and the sender made the rest.
        first, last = found.wild[0], found.wild[-1]
        label, varying = "/".join(found.parts[first:]), "/".join(found.parts[first : last + 1])
        below = len(found.parts) - 1 - first
        own_folder = path.parents[below - 1] if below else None
    name = names.name_of(path, languages, label, entry.commands) if varying == label else varying
    entrant = Entrant(
        entry.name or names.as_name(name),
        origin,
        entry,
        path,
        entry.owner,
        confined_to=own_folder,
        label=label,
    )
    if (
        not found.wild
        or os.path.isdir(path)
        or names.has_usual_ending(path)
        or names.runs_as_it_is(path, entry.commands)
    ):
        return _picked(entrant)
    stray = replace(entrant, name=names.as_name(label), spare_name=origin, stray=_NO_BOT)
    if not names.bot_ending(path.name, languages):
        return stray
    # A notebook or a `.rar` often lies beside the bot proper, and must not stop the run.
    entrant = _picked(replace(entrant, spare_name=stray.name))
    if entrant.mistake:
        return replace(stray, stray=Failure.of(Code.NAME_NOT_FOUND, problem=entrant.mistake))
    return entrant


def _class(entry: Entry, found: paths.Found, config: Path, languages: Languages) -> list[Entrant]:
    try:
        people = list_people(found.path, config)
    except SubmissionError as error:
        raise ValueError(f"'{found.spelled}': {str(error).rstrip('.')}.") from None
    entrants = []
    for person in people:
        item = person.items[0]
        label, id, stray = names.as_name(item.name), "", None
        if person.labels:
            name, id = names.as_name(person.labels[0].person), person.labels[0].id
            stray = None if person.labels[0].file is not None else _ONLY_TEXT
        elif item.is_folder:
            name = label
        else:
            name = names.without_ending(item.name, languages)
            stray = None if name != label or _could_run(item, entry.commands) else _NO_BOT
        others = sum(each.file is not None for each in person.labels[1:])
        origin = f"{found.spelled}/{label}{f' and {others} more' if others else ''}"
        entrant = Entrant(
            name, origin, entry, found.path, entry.owner, stray, person=person, label=label
        )
        entrant = entrant if stray else _picked(entrant)
        name = text.shorten(entrant.name, MAX_NAME - 20)
        entrants.append(
            replace(
                entrant,
                name=name,
                sent_as=name,
                late=person.late,
                spare_name=f"{name} ({id})" if id else label,
                mistake="",
                warnings=(entrant.mistake,) if entrant.mistake else (),
            )
        )
    # Namesakes all get their id, so that neither's name depends on the order.
    times = Counter(entrant.name for entrant in entrants if not entrant.stray)
    return [_as_namesake(entrant) if times[entrant.name] > 1 else entrant for entrant in entrants]


def _as_namesake(entrant: Entrant) -> Entrant:
    warnings = entrant.warnings
    if entrant.spare_name == entrant.label:  # no id says that they are two people
        warnings += (f"Another entry is named '{entrant.name}' too. {_ONE_PERSON}",)
    return _renamed(entrant, entrant.spare_name, warnings)


def _could_run(item: Item, commands: str) -> bool:
    if (suffix := Path(item.name).suffix) and suffix in commands:
        return True
    try:
        with listing.reporting_unreadable():
            return any(
                isinstance(file, listing.Stored)
                and file.size <= listing.MAX_BYTES
                and names.starts_like_a_bot(item.name, file.read())
                for file in item.list().values()
            )
    except SubmissionError:
        return True  # reading it will say why not


def _picked(entrant: Entrant) -> Entrant:
    """With the name and the owner that the entry's expressions find."""
    entry, where = entrant.entry, (entrant.label, entrant.origin)
    try:
        if entry.name_from:
            entrant = replace(entrant, name=names.pick("name_from", entry.name_from, *where))
        if entry.owner_from:
            entrant = replace(entrant, owner=names.pick("owner_from", entry.owner_from, *where))
    except ValueError as error:
        return replace(entrant, mistake=str(error))
    return entrant


def _sample_hint(path: str) -> str:
    return f" For the sample bot, write `sample: {path}`." if path in sample_folders() else ""


def _complain_of_clash(
    document: Document, first: tuple[int, Entrant], second: tuple[int, Entrant]
) -> None:
    (first_index, one), (index, other) = first, second
    where = ""
    if first_index != index:
        where = f" (line {document.line(('bots', first_index))})"
        cure = "Give one of them another `name`, or remove it."
    elif other.entry.name:
        cure = "A pattern that matches several bots takes `name_from`, not `name`."
    else:
        cure = "Remove or rename one of the files, or tell them apart with `name_from`."
    document.complain(
        ("bots", index),
        f"'{one.origin}'{where} and '{other.origin}' are both named '{one.name}'. {cure}",
    )
