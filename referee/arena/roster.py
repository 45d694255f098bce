"""The names in a class list, as a spreadsheet or a learning platform saves it."""

import csv
import io
import re
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from referee.errors import UsageError
from referee.parsing.decoding import decode_text
from referee.parsing.values import Name
from referee.text import listing, one_line, shorten, size

MAX_BYTES = 2**20

# Headings, the likeliest first. A pair is a first and a last name.
_HEADINGS = [
    ("name|nimi",),
    ("(full|display|entrant|student|participant|player) ?name|koko nimi",),
    ("first ?name|given ?name|etunimi", "last ?name|surname|family ?name|sukunimi"),
    ("names|nimet|entrants?|students?|participants?|players?|opiskelija|osallistuja",),
    ("teams?( ?name)?|joukkue",),
    ("user ?name|nickname|first ?name|etunimi",),
]

_Row = tuple[int, list[str]]  # its line, and its cells


def read_name(written: str) -> str:
    """Raises ValueError."""
    try:
        return TypeAdapter(Name).validate_python(" ".join(written.split()))
    except ValidationError as error:
        raise ValueError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None


def read_roster(path: Path, column: str | None = None) -> list[str]:
    """`column` is a heading, or a number from 1. Raises UsageError."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ValueError(f"it is larger than {size(MAX_BYTES)}, the limit.")
        if content.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
            raise ValueError("this is a spreadsheet's own file. Save it as CSV.")
        return _names(_rows(decode_text(content)), column)
    except OSError as error:
        raise UsageError(f"{path}: cannot read the roster: {error.strerror}.") from None
    except (ValueError, csv.Error) as error:
        raise UsageError(one_line(f"{path}: {error}")) from None


def _rows(text: str) -> list[_Row]:
    def split(delimiter: str) -> list[_Row]:
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        rows = ((reader.line_num, [" ".join(cell.split()) for cell in row]) for row in reader)
        return [(line, cells) for line, cells in rows if any(cells)]

    if stated := re.match(r'"?sep=(.)"?$', text, re.MULTILINE):
        return split(stated[1])[1:]
    # The one that parts most rows. A comma is the last choice, since names can hold it.
    readings = [split(delimiter) for delimiter in "\t;|,"]
    return max(readings, key=lambda rows: sum(len(cells) > 1 for _, cells in rows))


def _names(rows: list[_Row], column: str | None) -> list[str]:
    start, columns = _find_columns(rows, column)
    heading = rows[start - 1][1] if start else None
    lines: dict[str, int] = {}
    names = []
    for line, cells in rows[start:]:
        if cells == heading:
            continue
        if heading and len(heading) == 1:  # then a comma is the name's own
            cells = [", ".join(filter(None, cells))]
        if not (written := " ".join(cells[at] for at in columns if at < len(cells)).strip()):
            raise ValueError(f"line {line} has no name. Fill it in, or remove the line.")
        try:
            names.append(name := read_name(written))
        except ValueError as error:
            raise ValueError(f"line {line}: {error}") from None
        if lines.setdefault(name.casefold(), line) != line:
            first = lines[name.casefold()]
            raise ValueError(f"lines {first} and {line} both have '{name}'. Tell them apart.")
    if not names:
        raise ValueError("there are no names in it.")
    return names


def _find_columns(rows: list[_Row], column: str | None) -> tuple[int, list[int]]:
    """The first row of names, and the columns that make one up."""
    if column and column.isdecimal() and int(column):
        return (_find_heading(rows, _HEADINGS) or (0, []))[0], [int(column) - 1]
    if found := _find_heading(rows, [(re.escape(_plain(column)),)] if column else _HEADINGS):
        return found
    used = {at for _, cells in rows for at, cell in enumerate(cells) if cell}
    if len(used) <= 1 and not column:
        return 0, list(used)
    widest = max((cells for _, cells in rows), key=len, default=[])
    raise ValueError(
        f"no column has the heading '{column or 'name'}'. Add that, or choose among "
        f"{listing(repr(shorten(cell, 30)) for cell in widest[:12])} with --column HEADING "
        "or --column NUMBER."
    )


def _find_heading(
    rows: list[_Row], headings: list[tuple[str, ...]]
) -> tuple[int, list[int]] | None:
    for index, (_, cells) in enumerate(rows[:10]):  # a title may stand above it
        for patterns in headings:
            found = [
                next(
                    (at for at, cell in enumerate(cells) if re.fullmatch(pattern, _plain(cell))), -1
                )
                for pattern in patterns
            ]
            if -1 not in found:
                return index + 1, found
    return None


def _plain(heading: str) -> str:
    return re.sub("[_-]", " ", heading.casefold()).strip(" :*#")
