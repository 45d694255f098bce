"""Reading results, also while a run is adding to them."""

import sqlite3
import zlib
from pathlib import Path
from typing import Any, Self, TypeVar

import msgspec

from referee.errors import UsageError
from referee.records.match import unpack_games
from referee.records.plan import Plan
from referee.records.results import GameRecord, Usage
from referee.records.tally import Outcomes, SeatTally
from referee.store.database import DamageError, connect_to_read, explained, no_results
from referee.text import count

T = TypeVar("T")


class Store:
    """Matches are found by name. Asking for something that is not stored raises DamageError."""

    def __init__(self, folder: Path, connection: sqlite3.Connection | None = None) -> None:
        self.folder = folder
        self._connection = connection or connect_to_read(folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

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
        packed = self._one(f"plan of run {run}", "SELECT plan FROM runs WHERE number = ?", run)
        try:
            return self._decode(zlib.decompress(packed), Plan)
        except zlib.error as error:
            raise DamageError(f"The plan of run {run} in {self.folder} is damaged.") from error

    def progress(self, run: int) -> int:
        """How many of its matches the run knew to be stored, so that a loss can be told."""
        return int(self._one("progress", "SELECT matches FROM progress WHERE run = ?", run))

    def played(self) -> set[str]:
        return {name for (name,) in self._rows("SELECT name FROM matches")}

    def outcomes(self, match: str) -> Outcomes:
        return self._decode(self._of_match("outcomes", match), Outcomes)

    def tallies(self, match: str) -> list[SeatTally]:
        return self._decode(self._of_match("tallies", match), list[SeatTally])

    def usage(self, match: str) -> list[Usage]:
        return self._decode(self._of_match("usage", match), list[Usage])

    def seals(self, match: str) -> bytes:
        return bytes(self._of_match("seals", match))

    def packed_games(self, match: str) -> bytes:
        query = "SELECT packed FROM games WHERE match = ?"
        return bytes(self._one(f"games of match {match}", query, match))

    def games(self, match: str) -> list[GameRecord]:
        with explained(self.folder):
            return unpack_games(self.packed_games(match))

    def logs(self, match: str) -> dict[int, str]:
        """By seat; only for those that wrote one."""
        return dict(self._rows("SELECT seat, text FROM logs WHERE match = ?", match))

    def _of_match(self, column: str, match: str) -> Any:
        return self._one(f"match {match}", f"SELECT {column} FROM matches WHERE name = ?", match)

    def _one(self, what: str, query: str, *values: object) -> Any:
        if rows := self._rows(query, *values):
            return rows[0][0]
        raise DamageError(f"{self.folder} has lost the {what}.")

    def _rows(self, query: str, *values: object) -> list[Any]:
        with explained(self.folder):
            return self._connection.execute(query, values).fetchall()

    def _decode(self, blob: bytes, kind: type[T]) -> T:
        with explained(self.folder):
            return msgspec.msgpack.decode(blob, type=kind)
