"""A class list, as a course platform or a spreadsheet saves it.

Moodle's worksheet and Canvas's gradebook are known by their shape, and any other file by its
headings. Where two readings are possible, the file is refused with the line and the cure.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Literal

from referee.bots.entries import roster_headings as headings
from referee.errors import UsageError
from referee.parsing.decoding import decode_text
from referee.parsing.sheet import Line, Sheet
from referee.parsing.values import read_name
from referee.text import one_line, size

MAX_BYTES = 2**20

_NUMBER = r"\d+([.,]\d+)?"
_PARTICIPANT = re.compile(r"[^\W\d][^\d@]{2,}(\d+)")  # `Participant 101`, in the site's language
_STATUS = "status|tila|estado|estat|stato|statut|durum|статус|状态|ステータス"
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")


@dataclass(frozen=True)
class Row:
    """One person."""

    line: int
    name: str
    ids: tuple[str, ...] = ()  # each with its kind, as in `moodle:101` and `email:a@example.org`
    late: bool = False
    group: str = ""


@dataclass(frozen=True)
class Roster:
    text: str  # from which it can be read again
    sheet: Sheet
    heading: Line | None
    rows: list[Row]
    platform: Literal["moodle", "canvas", ""] = ""
    grade_column: int | None = None  # in Moodle's, which has the maximum in the next

    @property
    def maximum(self) -> float | None:
        """The highest grade that Moodle takes."""
        if self.grade_column is None:
            return None
        first = next(line for line in self.sheet.lines if line.number == self.rows[0].line)
        return float(first.cell(self.grade_column + 1).replace(",", "."))

    @property
    def doubt(self) -> str:
        """What the organiser must be told of how it was read."""
        first = self.rows[0]
        taken = f"so '{first.name}' on line {first.line} is taken as a person."
        return "" if self.heading else f"The roster has no known heading, {taken}"


def read_roster(path: Path, column: str | None = None) -> Roster:
    """`column` has the names: a heading, or a number from 1. Raises UsageError."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ValueError(f"it is larger than {size(MAX_BYTES)}, the limit.")
        if content.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
            raise ValueError("this is a spreadsheet's own file. Save it as CSV.")
        return parse_roster(decode_text(content), column)
    except OSError as error:
        raise UsageError(one_line(f"{path}: cannot read the roster: {error.strerror}.")) from None
    except ValueError as error:
        raise UsageError(one_line(f"{path}: {error}")) from None


def parse_roster(text: str, column: str | None = None) -> Roster:
    """Raises ValueError."""
    sheet = Sheet.read(text)
    lines = [line for line in sheet.lines if any(line.cells) and line.cells[0][:3] != "```"]
    blank = Roster(text, sheet, None, [])
    roster = _moodle(blank, lines, column) or _canvas(blank, lines, column)
    roster = roster or _plain(blank, lines, column)
    if not roster.rows:
        raise ValueError("there are no names in it.")
    _check_apart(roster.rows)
    return roster


def _moodle(blank: Roster, lines: Sequence[Line], column: str | None) -> Roster | None:
    """Participant, name, identity fields, status, group, marker, grade, maximum, and the rest."""
    pairs = pairwise(lines[:10])
    heading, first = next((pair for pair in pairs if _is_a_worksheet(*pair)), (None, None))
    if not (heading and first):
        return None
    if not _PARTICIPANT.fullmatch(first.cells[0]):
        if any(headings.find(heading, each) is not None for each in ("identifier", "tunniste")):
            raise ValueError("the columns of Moodle's worksheet have moved. Download it again.")
        return None
    body = _below(heading, lines)

    def is_maximum(at: int) -> bool:
        most = {line.cell(at) for line in body}
        graded = all(re.fullmatch(f"({_NUMBER})?", line.cell(at - 1)) for line in body)
        return graded and len(most) == 1 and bool(re.fullmatch(_NUMBER, most.pop()))

    width = len(heading.cells)
    grade = max((at - 1 for at in range(3, width) if is_maximum(at)), default=None)
    status = headings.find(heading, _STATUS) or (grade and grade - 1)
    if not status:
        return None
    # Under blind marking, there are no names.
    names = headings.chosen(heading, column) if column else [1 if status > 1 else 0]
    rows = []
    for line in body:
        if not (participant := _PARTICIPANT.fullmatch(line.cells[0])):
            raise ValueError(f"line {line.number} has no participant's number. Remove the line.")
        row = _row(line, heading, names, f"moodle:{participant[1]}")
        group = line.cell(status + 1) if grade and status + 1 < grade else ""
        rows.append(replace(row, late=_says_late(line.cell(status)), group=group))
    return replace(blank, heading=heading, rows=rows, platform="moodle", grade_column=grade)


def _is_a_worksheet(heading: Line, row: Line) -> bool:
    """It has a column like `Last modified (grade)`, which holds `-` until it has a time."""
    dated = (at for at, title in enumerate(heading.cells) if re.search(r"[(（]\D", title))
    times = (re.search(r"^[-–—]$|\d:\d\d", row.cell(at)) for at in dated)
    numbered = map(_PARTICIPANT.fullmatch, row.cells)
    return len(heading.cells) > 5 and any(times) and any(numbered)


def _says_late(status: str) -> bool:
    """In any language, lateness is a remark with a length of time. An extension has a date."""
    remarks = re.split(" [-–—] ", status)[1:]
    return any(re.search(r"\d", each) and not re.search(r"\d{4}|\d:\d", each) for each in remarks)


def _canvas(blank: Roster, lines: Sequence[Line], column: str | None) -> Roster | None:
    """Its headings are always English. Rows without an id come first, and the test student last."""
    for heading in lines[:10]:
        id, section = headings.find(heading, "id"), headings.find(heading, "section")
        names = [headings.find(heading, each) for each in ("lastname", "firstname", "student")]
        columns = [at for at in names if at is not None]
        if id is not None and section is not None and columns:
            break
    else:
        return None
    body = _below(heading, lines)
    while body and not body[0].cell(id):
        del body[0]
    login = headings.find(heading, "sis login id")
    rows = []
    for line in body:
        if not (number := _as_typed(line.cell(id))).isdecimal():
            raise ValueError(f"line {line.number} has no number under ID. Remove the line.")
        at = headings.chosen(heading, column) if column else columns
        row = _row(line, heading, at, f"canvas:{number}")
        made_up = login is not None and re.fullmatch("[0-9a-f]{40}", line.cell(login))
        if not made_up and row.name not in ("Student, Test", "Student Test", "Test Student"):
            rows.append(row)
    return replace(blank, heading=heading, rows=rows, platform="canvas")


def _plain(blank: Roster, lines: Sequence[Line], column: str | None) -> Roster:
    heading, names = headings.of_names(lines, column)
    body, rows = _below(heading, lines) if heading else lines, []
    group = headings.find(heading, "group name") if heading else None  # GitHub Classroom's
    for line in body:
        if heading and len(heading.cells) == 1:  # then a comma is the name's own
            line = Line(line.number, [", ".join(filter(None, line.written))])
        row = _row(line, heading, names)
        if headings.is_no_person(row.name):
            raise ValueError(f"line {line.number}, '{row.name}', is no person. Remove the line.")
        rows.append(row if group is None else replace(row, group=line.cell(group)))
    if _ends_in_a_note(body):
        raise ValueError(
            f"line {body[-1].number} has only '{rows[-1].name}'. If that is a person, fill in "
            "another cell. Otherwise remove the line."
        )
    return replace(blank, heading=heading, rows=rows)


def _ends_in_a_note(body: Sequence[Line]) -> bool:
    """A lone cell under fuller rows, after a gap or with a figure or a sentence in it."""
    filled = [sum(map(bool, line.cells)) for line in body]
    if len(body) < 2 or not filled[-1] == 1 < min(filled[:-1]):
        return False
    gap = body[-1].number > body[-2].number + 1
    return gap or bool(re.search(r"[\d:]|\w\w\.$", "".join(body[-1].cells)))


def _below(heading: Line, lines: Sequence[Line]) -> list[Line]:
    """Files that were joined have the heading again."""
    return [line for line in lines if line.number > heading.number and line.cells != heading.cells]


def _row(line: Line, heading: Line | None, names: Sequence[int], *ids: str) -> Row:
    where = f"line {line.number}"
    if heading and any(line.cells[len(heading.cells) :]):
        raise ValueError(f"{where} has more cells than the heading. Quote a name with a comma.")
    if not (written := " ".join(map(line.cell, names)).strip()):
        raise ValueError(f"{where} has no name. Fill it in, or remove the line.")
    if any("\n" in cell.strip() for at in names for cell in line.written[at : at + 1]):
        raise ValueError(f'{where} has a line break in the name. Look for a quote (") left open.')
    try:
        name = read_name(written)
    except ValueError as error:
        raise ValueError(f"{where}: {error}") from None
    found = [f"email:{cell}" for cell in line.cells if _EMAIL.fullmatch(cell)][:1]
    for kind, pattern in headings.IDS.items() if heading else ():
        if heading and (at := headings.find(heading, pattern)) is not None and line.cell(at):
            found.append(f"{kind}:{_as_typed(line.cell(at))}")
    return Row(line.number, name, tuple(id.casefold() for id in (*ids, *found)))


def _as_typed(id: str) -> str:
    """A spreadsheet takes an id for a quantity, and writes `1 001` or `1001.0`."""
    found = re.fullmatch(r"(\d+(?:[ .,]\d{3})*)([.,]00?)?", id)
    return re.sub(r"\D", "", found[1]) if found else id


def _check_apart(rows: list[Row]) -> None:
    """An id that two people share, such as a teacher's address, identifies neither."""
    holders = defaultdict(list)
    for row in rows:
        for id in row.ids:
            holders[id].append(row)
    rows[:] = (replace(r, ids=tuple(id for id in r.ids if len(holders[id]) == 1)) for r in rows)
    first: dict[str, Row] = {}
    for row in rows:
        if (other := first.setdefault(row.name.casefold(), row)) != row and not (
            other.ids and row.ids
        ):
            raise ValueError(
                f"lines {other.line} and {row.line} both have '{row.name}'. Remove one, or tell "
                "them apart, as with a column of e-mail addresses."
            )
