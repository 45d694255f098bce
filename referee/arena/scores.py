"""What the pages show of play. All can be made again but what tells of earlier versions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from time import time
from typing import Literal

import msgspec
from msgspec import Struct

from referee.arena.database import Database
from referee.valepaska.game.rules import Rules

Only = Literal["", "losses", "faults", "logs"]  # which of an entrant's matches

_FINEST_SECONDS = 2  # between two points of a rating's history


class Rated(Struct, frozen=True):
    """A bot on the leaderboard."""

    version: int | None  # None for a house bot
    rank: int
    rating: float
    low: float
    high: float
    games: int
    faults: int
    provisional: bool


class BoardSummary(Struct, frozen=True):
    """The leaderboard in brief."""

    final: bool = False
    complete: bool = False
    matches: int = 0
    planned_matches: int = 0
    bots: dict[str, Rated] = {}
    left_out: dict[str, str] = {}  # each one's whole reason, which is for its author alone


class PlayStatus(Struct, frozen=True):
    """What the director is doing."""

    workers: int = 0
    tables: list[list[str]] = []  # of the ladder's matches in play
    waiting: str = ""  # why the field cannot play, in a sentence for everyone


class Point(Struct, frozen=True):
    time: float
    version: int
    rating: float
    low: float
    high: float
    games: int


class Seat(Struct, frozen=True):
    """One entrant's part in a match."""

    match: str
    seat: int
    entrant: str
    version: int
    score: float
    faults: int
    logged: bool


class Table(Struct, frozen=True):
    """A match, with all that a replay needs once it is in no plan any more."""

    match: str
    final: bool
    finished: str | None
    games: int
    bots: list[str]
    rules: Rules
    practice: bool = False


class Scoreboard(Database):
    file_name = "scores.sqlite"
    synchronous = "NORMAL"
    updaters = (
        """
        CREATE TABLE published (name TEXT PRIMARY KEY, content BLOB NOT NULL);
        CREATE TABLE points (
            entrant TEXT, time REAL, version INTEGER, rating REAL, low REAL, high REAL,
            games INTEGER
        );
        CREATE INDEX points_by_entrant ON points (entrant);
        CREATE TABLE matches (name TEXT PRIMARY KEY, json BLOB NOT NULL);
        CREATE TABLE seats (
            match TEXT, seat INTEGER, entrant TEXT, version INTEGER, score REAL, faults INTEGER,
            logged INTEGER, UNIQUE (match, entrant)
        );
        CREATE INDEX seats_by_entrant ON seats (entrant)
        """,
    )

    def publish(self, contents: Mapping[str, object]) -> None:
        """All at once. What is not bytes already is kept as JSON."""
        with self.writing():
            for name, content in contents.items():
                encoded = content if isinstance(content, bytes) else msgspec.json.encode(content)
                self.run("REPLACE INTO published VALUES (?, ?)", name, encoded)

    def published(self, name: str) -> bytes | None:
        content: bytes | None = self.value("SELECT content FROM published WHERE name = ?", name)
        return content

    def standing(self) -> BoardSummary:
        return msgspec.json.decode(self.published("standing") or b"{}", type=BoardSummary)

    def activity(self) -> PlayStatus:
        return msgspec.json.decode(self.published("activity") or b"{}", type=PlayStatus)

    def pages(self) -> list[tuple[str, str]]:
        """The name and key of each bot whose public page has been made."""
        return msgspec.json.decode(self.published("pages") or b"[]", type=list[tuple[str, str]])

    # Ratings over time

    def points(self, entrant: str) -> list[Point]:
        return self.records(Point, "SELECT * FROM points WHERE entrant = ? ORDER BY rowid", entrant)

    def add_points(self, standing: BoardSummary) -> None:
        """A version's points grow sparser as it ages, so a month's history stays small."""
        now = time()
        with self.writing():
            for name, bot in standing.bots.items():
                if bot.version and bot.games:
                    point = Point(now, bot.version, bot.rating, bot.low, bot.high, bot.games)
                    self._add_point(name, point)

    def _add_point(self, entrant: str, point: Point) -> None:
        query = "SELECT rowid, * FROM points WHERE entrant = ? ORDER BY rowid DESC LIMIT 2"
        recent = [row for row in self.run(query, entrant) if row["version"] == point.version]
        if recent and (recent[0]["games"], recent[0]["rating"]) == (point.games, point.rating):
            return
        if len(recent) == 2:
            query = "SELECT min(time) FROM points WHERE entrant = ? AND version = ?"
            age = point.time - self.value(query, entrant, point.version)
            if recent[0]["time"] - recent[1]["time"] < max(_FINEST_SECONDS, age / 10):
                self.run("DELETE FROM points WHERE rowid = ?", recent[0]["rowid"])
        values = msgspec.structs.astuple(point)
        self.run("INSERT INTO points VALUES (?, ?, ?, ?, ?, ?, ?)", entrant, *values)

    # Who played where

    def listed(self) -> set[str]:
        return {name for (name,) in self.run("SELECT name FROM matches")}

    def add_matches(self, matches: Iterable[tuple[Table, Sequence[Seat]]]) -> None:
        with self.writing():
            for table, seats in matches:
                encoded = msgspec.json.encode(table)
                self.run("INSERT OR IGNORE INTO matches VALUES (?, ?)", table.match, encoded)
                for values in map(msgspec.structs.astuple, seats):
                    self.run("INSERT OR IGNORE INTO seats VALUES (?, ?, ?, ?, ?, ?, ?)", *values)

    def tables(self) -> Iterator[Table]:
        rows = self.run("SELECT json FROM matches")
        return (msgspec.json.decode(found, type=Table) for (found,) in rows)

    def table(self, match: str) -> Table | None:
        found = self.value("SELECT json FROM matches WHERE name = ?", match)
        return msgspec.json.decode(found, type=Table) if found else None

    def seat(self, entrant: str, match: str) -> Seat | None:
        query = "SELECT * FROM seats WHERE match = ? AND entrant = ?"
        return next(iter(self.records(Seat, query, match, entrant)), None)

    def seats(
        self,
        entrant: str,
        *,
        only: Only = "",
        versions: Sequence[int] = (),
        skip: int = 0,
        limit: int,
    ) -> list[Seat]:
        """Newest first."""
        wanted = {"faults": "faults", "logs": "logged", "losses": "score < 0.5", "": "1"}[only]
        if versions:
            wanted += f" AND version IN ({', '.join(f'{version:d}' for version in versions)})"
        query = f"SELECT * FROM seats WHERE entrant = ? AND {wanted} ORDER BY rowid DESC"
        return self.records(Seat, f"{query} LIMIT ? OFFSET ?", entrant, limit, skip)
