"""The two files that go back to the course platform."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Sequence

from referee.bots.entries import roster_headings as headings
from referee.bots.entries.roster import Roster
from referee.display import Display
from referee.errors import UsageError
from referee.report.folders.feedback import Feedback
from referee.report.folders.out_folder import safe_names
from referee.report.grades.points import Grade
from referee.report.leaderboard.board_data import spreadsheet_safe
from referee.results.results import Results
from referee.text import listing, one_line

_ASSIGNMENT = re.compile(r"(.+) \(\d+\)")  # in Canvas's gradebook, with its id


def grades_csv(grades: Sequence[Grade], roster: Roster | None, column: str | None) -> bytes:
    """In UTF-8, with the mark that Excel needs and both platforms skip. Raises UsageError."""
    if roster is None:
        writer = csv.writer(text := io.StringIO(), lineterminator="\n")
        writer.writerow(("name", "alias", column or "points", "sum"))
        for grade in grades:
            person = grade.person
            name, points = spreadsheet_safe(person.full_name), _written(grade, ".")
            writer.writerow((name, person.alias, points, spreadsheet_safe(grade.explained)))
        return _encoded(text.getvalue())
    at, cells = _column(roster, column), {}
    if roster.heading and not roster.heading.cell(at):
        cells[roster.heading.number] = column if column and not column.isdecimal() else "points"
    mark, before = (
        _decimal_mark(roster),
        {each.number: each.cell(at) for each in roster.sheet.lines},
    )
    cells |= {g.row.line: _written(g, mark) or before[g.row.line] for g in grades if g.row}
    return _encoded(roster.sheet.written_with(at, cells))


def _encoded(text: str) -> bytes:
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def _written(grade: Grade, mark: str) -> str:
    return "" if grade.points is None else f"{grade.points:g}".replace(".", mark)


def _decimal_mark(roster: Roster) -> str:
    """As the file's own figures have it, or as is usual with its separator."""
    figures = (re.fullmatch(r"\d+([.,])\d\d", c) for line in roster.sheet.lines for c in line.cells)
    usual = "," if roster.sheet.delimiter == ";" else "."
    return next((found[1] for found in figures if found), usual)


def _column(roster: Roster, wanted: str | None) -> int:
    """In a platform's file it must exist. In any other, a new one goes last."""
    heading, width = roster.heading, max(len(line.cells) for line in roster.sheet.lines)
    cells = heading.cells if heading else []
    titles = {at: found[1] for at, c in enumerate(cells) if (found := _ASSIGNMENT.fullmatch(c))}
    if wanted:
        names = (*enumerate(cells), *titles.items(), *((at, str(at + 1)) for at in range(width)))
        fitting = {at for at, name in names if name.casefold() == wanted.strip().casefold()}
    elif roster.platform == "canvas":
        fitting = set(titles)
    else:
        own = headings.find(heading, "points|grade|pisteet|arvosana") if heading else None
        at = roster.grade_column if roster.platform else own
        fitting = set() if at is None else {at}
    if len(fitting) == 1:
        return fitting.pop()
    if not fitting and not roster.platform:
        return width
    choices = (f"'{cells[at]}'" for at in sorted(fitting) or titles or range(len(cells)))
    problem = f"has no column '{wanted}'" if wanted and not fitting else "does not tell which"
    raise UsageError(
        one_line(f"The points need a column, and the roster {problem}. Choose with --column: ")
        + one_line(listing(choices, "or"))
    )


def feedback_zip(
    results: Results, grades: Sequence[Grade], display: Display, *, review: bool
) -> bytes:
    """A zip of each person's feedback folder. The results are from a `StoreWithoutPaths`."""
    feedback, public = Feedback(results, grades), results.course.names(public=True)
    names = [public.get(grade.entry, grade.entry) for grade in grades]
    entered = [name for name in dict.fromkeys(names) if name in feedback.folders]
    made = feedback.for_each(entered, display, review=review)
    zips = {name: _zipped(files.items()) for name, files in made}
    return _zipped(
        (file, zips.get(name) or _zipped([("README.txt", f"{grade.explained}\n".encode())]))
        for grade, name, file in zip(grades, names, _file_names(grades), strict=True)
    )


def _file_names(grades: Sequence[Grade]) -> list[str]:
    """Each platform finds the person by the numbers between the underscores."""

    def name(grade: Grade) -> str:
        sender = grade.sender
        ids = (*(sender.ids if sender else ()), *(grade.row.ids if grade.row else ()))
        known = dict(id.split(":", 1) for id in ids)  # the worksheet's number wins
        words = (
            " ".join(re.findall(r"[^\W_]+", grade.person.name))
            .encode()[:60]
            .decode(errors="ignore")
        )
        if "moodle" in known:
            return f"{words}_{known['moodle']}_assignsubmission_file_feedback"
        if "canvas" in known:
            upload = f"_{sender.version}" if sender and sender.version else ""
            letters = re.sub(r"[\d ]", "", words).lower()
            return f"{letters or 'student'}_{known['canvas']}{upload}_feedback"
        return grade.person.full_name

    names = list(map(name, grades))
    safe = safe_names(names)
    return [f"{safe[each]}.zip" for each in names]


def _zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for path, content in files:
            # A bare ZipInfo has a fixed date, so the same results give the same file.
            archive.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
