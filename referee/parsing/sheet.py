"""A CSV file as a spreadsheet saves it, which can be written back with some cells changed."""

import csv
import io
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

_END = "\uffff"  # a line of its own after the text, unless a quote that is left open swallows it
_FORMULA = re.compile(r'=(?!"[^"]*"$)|[-+@]\S*[(|]')


@dataclass(frozen=True)
class Line:
    number: int  # in the file, where it starts
    written: list[str]

    @cached_property
    def cells(self) -> list[str]:
        """Without the differences that cannot be seen."""
        return [unicodedata.normalize("NFC", " ".join(cell.split())) for cell in self.written]

    def cell(self, column: int) -> str:
        return next(iter(self.cells[column:]), "")


@dataclass(frozen=True)
class Sheet:
    lines: list[Line]  # the empty ones too
    delimiter: str

    @classmethod
    def read(cls, text: str) -> Self:
        """Raises ValueError."""
        stated = re.match(r'"?sep=(.)"?$', text, re.MULTILINE)

        def parted(sheet: Self) -> int:
            return sum(len(line.written) > 1 for line in sheet.lines)

        # The one that parts most rows. A comma is the last choice, since names can hold it.
        delimiters = stated[1] if stated else "\t;|,"
        sheet = max((cls(_split(text, each), each) for each in delimiters), key=parted)
        sheet._check_quotes()
        return cls(sheet.lines[bool(stated) : -1], sheet.delimiter if parted(sheet) else ",")

    def _check_quotes(self) -> None:
        """A cell may have several lines, but not one that looks like a whole row."""
        width = max(len(line.written) for line in self.lines)
        for line in self.lines:
            inner = [part for cell in line.written for part in cell.split("\n")[1:]]
            if _END in inner or any(0 < width - 1 <= part.count(self.delimiter) for part in inner):
                raise ValueError(f'line {line.number} opens a quote (") and does not close it.')

    def written_with(self, column: int, cells: Mapping[int, str]) -> str:
        """`cells` go in that column, by the number of their line."""
        writer = csv.writer(text := io.StringIO(), delimiter=self.delimiter, lineterminator="\n")
        for line in self.lines:
            row = [f"'{cell}" if _FORMULA.match(cell) else cell for cell in line.written]
            if line.number in cells:
                row += [""] * (column + 1 - len(row))
                row[column] = cells[line.number]
            writer.writerow(row)
        return text.getvalue()


def _split(text: str, delimiter: str) -> list[Line]:
    # A quote after a space opens a cell too. Other spaces stay, to be written back.
    spaced = re.search(f'{re.escape(delimiter)} +"', text) is not None
    stream = io.StringIO(text.removesuffix("\n") + f"\n{_END}")
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=spaced)
    lines, start = [], 1
    try:
        for row in reader:
            lines.append(Line(start, row))
            start = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {start}: {error}.") from None
    return lines
