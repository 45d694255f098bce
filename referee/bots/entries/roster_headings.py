"""Finding the heading of a class list, and the columns that name people."""

import re
from collections.abc import Sequence

from referee.parsing.sheet import Line
from referee.text import listing, shorten

# By the kind of id. A bare `ID` is none, since it may only number the rows.
IDS = {
    "login": "(sis )?login( id)?|(github )?user ?name|käyttäjätunnus",
    "number": "student ?(id|number|no)|sis user id|sid|id ?number|opiskelijanumero",
}

_FIRST = "first ?name|given ?name|forename|etunimi|vorname|prénom|förnamn"
_LAST = "last ?name|surname|family ?name|sukunimi|nachname|efternamn"
# The likeliest first. Each has the columns that make up a name, and others that must be there.
_NAMES: list[tuple[tuple[str, ...], str]] = [
    (("identifier",), "github username"),  # its `name` is whatever the student told GitHub
    (("(full|display|entrant|student|participant|player) ?name|koko nimi",), ""),
    ((_FIRST, _LAST), ""),
    (("name|nimi", _LAST), ""),
    ((_FIRST, "name|nom"), ""),
    (("name|nimi",), ""),
    (("names|nimet|entrants?|students?|participants?|players?|opiskelija|osallistuja",), ""),
    (("teams?( ?name)?|joukkue",), ""),
    ((f"nickname|{IDS['login']}",), ""),
    ((_FIRST,), ""),
    ((IDS["number"],), ""),
]
_LIKE_A_HEADING = re.compile(
    rf"\b(id|e-?mail|name|nom|nombre|namn|naam|list|class|course|roster|number|{_LAST})s?\b|[:#=]",
    re.IGNORECASE,
)
_NO_PERSON = re.compile(
    r"(#|//|[-=_]{3}).*|(grand )?(totals?|sum|average|mean|yhteensä)([:\d\s].*)?|\(?\d+ rows?\b.*",
    re.IGNORECASE,
)


def find(heading: Line, pattern: str) -> int | None:
    return next(iter(_find_all(heading, pattern)), None)


def chosen(heading: Line, column: str) -> list[int]:
    """The column that the organiser named, by its heading or its number."""
    if column.isdecimal() and int(column):
        return [int(column) - 1]
    if (at := find(heading, re.escape(_plain(column)))) is None:
        raise _no_such(column, [heading])
    return [at]


def is_no_person(name: str) -> bool:
    return _NO_PERSON.fullmatch(name) is not None


def of_names(lines: Sequence[Line], column: str | None) -> tuple[Line | None, list[int]]:
    """The heading if there is one, and the columns that make up a name. Raises ValueError."""
    numbered = bool(column and column.isdecimal() and int(column))
    kinds = [((re.escape(_plain(column)),), "")] if column and not numbered else _NAMES
    # A title may stand above it, and may have the word `Name` too.
    found = [(line, columns) for line in lines[:10] if (columns := _columns(line, kinds))]
    used = {at for line in lines for at, cell in enumerate(line.cells) if cell}
    if len(used) == 1 and found and found[0][0] is not lines[0] and not column:
        raise ValueError(
            f"is '{found[0][0].cell(*used)}' on line {found[0][0].number} a heading? If so, remove "
            "the lines above it. If not, add a first line with the heading `name`."
        )
    if found:
        heading, columns = max(found, key=lambda pair: _likeness(*pair)) if used - {0} else found[0]
        return heading, chosen(heading, column) if column else columns
    if column and numbered:
        return None, [int(column) - 1]
    if len(used) > 1 or column:
        raise _no_such(column or "name", lines)
    if lines and _may_be_a_heading(lines, *used):
        raise ValueError(
            f"is '{shorten(lines[0].cell(*used), 60)}' on line {lines[0].number} a heading? If so, "
            "change it to `name`. If not, add a first line with that heading."
        )
    return None, list(used)


def _columns(line: Line, kinds: Sequence[tuple[tuple[str, ...], str]]) -> list[int]:
    for patterns, beside in kinds:
        found = [_find_all(line, pattern) for pattern in patterns]
        if all(found) and (not beside or _find_all(line, beside)):
            if twice := next((each for each in found if each[1:]), None):
                raise ValueError(
                    f"line {line.number} has the heading '{line.cell(twice[0])}' twice. Rename one."
                )
            return [each[0] for each in found]
    return []


def _likeness(line: Line, columns: Sequence[int]) -> tuple[int, bool, int]:
    """A heading is wider than a title, and `Name:` is rather the label of the cell beside it."""
    return sum(map(bool, line.cells)), not line.cell(columns[0]).endswith(":"), len(columns)


def _may_be_a_heading(lines: Sequence[Line], column: int) -> bool:
    """Whether the first line stands apart from the others, by its words, its shape or a gap."""

    def shape(line: Line) -> tuple[bool, ...]:
        return tuple(bool(re.search(mark, line.cell(column))) for mark in (r"\d", "@"))

    first, *rest = lines
    apart = rest and (rest[0].number > first.number + 1 or shape(first) not in map(shape, rest))
    return bool(apart or _LIKE_A_HEADING.search(first.cell(column)))


def _find_all(line: Line, pattern: str) -> list[int]:
    return [at for at, cell in enumerate(line.cells) if re.fullmatch(pattern, _plain(cell))]


def _plain(heading: str) -> str:
    return re.sub("[_-]", " ", heading.casefold()).strip(" :*#")


def _no_such(wanted: str, lines: Sequence[Line]) -> ValueError:
    widest = max((line.cells for line in lines), key=len, default=[])
    return ValueError(
        f"no column has the heading '{wanted}', only "
        f"{listing(repr(shorten(cell, 30)) for cell in widest[:12])}. Give the names that heading. "
        "`referee invite` also takes --column HEADING or --column NUMBER."
    )
