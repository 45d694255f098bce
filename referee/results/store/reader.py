"""Reading results, also while a run is adding to them."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from itertools import islice, takewhile
from pathlib import Path
from typing import Any, Self, TypeVar

import msgspec

from referee.errors import UsageError
from referee.match.game_record import GameRecord, Usage
from referee.match.public_game import public_hash
from referee.match.result import TALLY_VERSION, SeatedMatch, decode_game, split_games
from referee.match.tally import Outcomes, SeatTally
from referee.results.people import Course, renamed
from referee.results.plan import Plan
from referee.results.store.database import (
    DamageError,
    connect_to_read,
    explained,
    format_of,
    no_results,
)
from referee.results.store.formats import checksum
from referee.results.store.plans import unpack_plan
from referee.text import count

T = TypeVar("T")

LOG_GONE = "[… this log was removed to make room for the bot's newer ones …]\n"


class Store:
    """Matches are found by name. Asking for something that is not stored raises DamageError."""

    def __init__(self, folder: Path, connection: sqlite3.Connection | None = None) -> None:
        self.folder = folder
        self.names: Mapping[str, str] = {}  # by which its plans show the bots, by key
        self._connection = connection or connect_to_read(folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def showing(self, names: Mapping[str, str]) -> Self:
        """The same open file, under other `names`."""
        shown = copy(self)
        shown.names = names
        return shown

    def course(self) -> Course:
        if format_of(self._connection, self.folder) >= 3:
            for (packed,) in self._rows("SELECT packed FROM course"):
                return self._decode(packed, Course)
        # What one match took of the machine never changes, and is in nothing that is published.
        first = self._rows("SELECT usage, seals FROM matches ORDER BY rowid LIMIT 1")
        return Course.of_earlier_format(self.showing({}).plans(), repr(first).encode())

    def secret_seed(self) -> str:
        return str(self._one("secret seed", "SELECT seed FROM secret"))

    def source(self, digest: str) -> bytes:
        query = "SELECT archive FROM sources WHERE digest = ?"
        return bytes(self._one(f"source {digest}", query, digest))

    def runs(self) -> int:
        """Runs are numbered from 1."""
        return int(self._one("runs", "SELECT coalesce(max(number), 0) FROM runs"))

    def plan(self, run: int) -> Plan:
        if not (runs := self.runs()):
            raise no_results(self.folder)
        if not 1 <= run <= runs:
            raise UsageError(f"There is no run {run}: {self.folder} holds {count(runs, 'run')}.")
        return next(islice(self.plans(), run - 1, None))

    def plans(self) -> Iterator[Plan]:
        """Of every run, oldest first, and one at a time since they can be large."""
        plan = None
        for run in range(1, self.runs() + 1):
            query = "SELECT * FROM runs WHERE number = ?"
            row = self._row(f"plan of run {run}", query, run)
            with explained(self.folder):
                plan = unpack_plan(plan, row["plan"], row.get("format", 1))
            yield renamed(plan, self.names) if self.names else plan

    def progress(self, run: int) -> int:
        """How many of its matches the run knew to be stored, so that a loss can be told."""
        return int(self._one("progress", "SELECT matches FROM progress WHERE run = ?", run))

    def host_notes(self, run: int) -> list[tuple[str, str]]:
        """What trouble the machines had in this run, each with when it was written."""
        if format_of(self._connection, self.folder) == 1:
            return []
        return self._rows("SELECT written, text FROM host_notes WHERE run = ?", run)

    def played(self) -> set[str]:
        return {name for (name,) in self._rows("SELECT name FROM matches")}

    def outcomes(self, match: str) -> Outcomes:
        return self._decode(self._of_match("outcomes", match), Outcomes)

    def tallies(self, match: str) -> list[SeatTally] | None:
        """None if another release counted them, and they must be counted again from the games."""
        row = self._match(match)
        if row.get("tally_version", 1) != TALLY_VERSION:
            return None
        return self._decode(row["tallies"], list[SeatTally])

    def seating(self, match: str) -> SeatedMatch | None:
        """None in a format 1 file, where only the plans tell."""
        if "seats" not in (row := self._match(match)):
            return None
        with explained(self.folder):
            return msgspec.convert(row | {"seats": json.loads(row["seats"])}, SeatedMatch)

    def usage(self, match: str) -> list[Usage]:
        return self._decode(self._of_match("usage", match), list[Usage])

    def seals(self, match: str) -> bytes:
        return bytes(self._of_match("seals", match))

    def public_hash(self, match: str) -> str:
        return self._match(match).get("public_hash") or public_hash(self.games(match))

    def fits_checksum(self, match: str) -> bool:
        """True also for a row that has none."""
        row = self._match(match)
        columns = takewhile(lambda column: column != "checksum", row)
        return row.get("checksum") in (None, checksum(row[column] for column in columns))

    def packed_games(self, match: str) -> bytes:
        query = "SELECT packed FROM games WHERE match = ?"
        return bytes(self._one(f"games of match {match}", query, match))

    def games(self, match: str, numbers: Iterable[int] | None = None) -> list[GameRecord]:
        """With `numbers`, only those are decoded, which is most of the work."""
        with explained(self.folder):
            encoded = split_games(self.packed_games(match))
            wanted = encoded if numbers is None else (encoded[number] for number in numbers)
            return list(map(decode_game, wanted))

    def logs(self, match: str) -> dict[int, str]:
        """By seat; only for those that wrote one. One that has been emptied is `LOG_GONE`."""
        rows = self._rows("SELECT seat, text FROM logs WHERE match = ?", match)
        return {seat: text or LOG_GONE for seat, text in rows}

    def _of_match(self, column: str, match: str) -> Any:
        return self._one(f"match {match}", f"SELECT {column} FROM matches WHERE name = ?", match)

    def _match(self, match: str) -> dict[str, Any]:
        return self._row(f"match {match}", "SELECT * FROM matches WHERE name = ?", match)

    def _one(self, what: str, query: str, *values: object) -> Any:
        (value,) = self._row(what, query, *values).values()
        return value

    def _row(self, what: str, query: str, *values: object) -> dict[str, Any]:
        """By column. A file of an earlier format is read as it is, and lacks the later ones."""
        with explained(self.folder):
            cursor = self._connection.execute(query, values)
            for row in cursor.fetchall():
                return {column[0]: row[index] for index, column in enumerate(cursor.description)}
        raise DamageError(f"{self.folder} has lost the {what}.")

    def _rows(self, query: str, *values: object) -> list[Any]:
        with explained(self.folder):
            return self._connection.execute(query, values).fetchall()

    def _decode(self, blob: bytes, kind: type[T]) -> T:
        with explained(self.folder):
            return msgspec.msgpack.decode(blob, type=kind)
