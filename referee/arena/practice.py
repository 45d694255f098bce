"""Unrated matches that entrants ask for. They are kept in the register, apart from all results."""

import secrets
from collections.abc import Sequence
from time import time
from typing import Literal

import msgspec
from msgspec import Struct

from referee.arena.listing import mean_scores
from referee.arena.refusal import DAY, Refused, check_daily_limit
from referee.arena.register import Register
from referee.arena.scores import Seat, Table
from referee.arena.uploads import Upload
from referee.match.game_record import GameRecord
from referee.match.result import MatchResult, unpack_games
from referee.results.store.writer import timestamp
from referee.valepaska.game.rules import Rules

Status = Literal["queued", "playing", "played"]

KEPT = 50  # of an entrant's, besides those of the last 24 hours


class Outcome(Struct, frozen=True):
    table: Table
    seat: Seat  # the entrant's, which is the first
    scores: Sequence[float]  # by seat


class Practice(Struct, frozen=True):
    id: str
    entrant: str
    upload: str  # its id
    against: bytes
    asked: float
    status: Status
    problem: str | None  # why it could not be played
    outcome: bytes | None

    @property
    def opponents(self) -> list[str]:
        return msgspec.json.decode(self.against, type=list[str])

    @property
    def played(self) -> Outcome | None:
        return msgspec.json.decode(self.outcome, type=Outcome) if self.outcome else None


class Practices:
    def __init__(self, register: Register) -> None:
        self._register = register

    def find(self, entrant: str, id: str) -> Practice | None:
        return next(iter(self._select("entrant = ? AND id = ?", entrant, id)), None)

    def of(self, entrant: str) -> list[Practice]:
        """Newest first."""
        return self._select("entrant = ? ORDER BY asked DESC", entrant)

    def waiting(self) -> list[Practice]:
        return self._select("status IN ('queued', 'playing') ORDER BY asked")

    def games(self, practice: Practice) -> list[GameRecord]:
        packed = self._register.value("SELECT games FROM practice WHERE id = ?", practice.id)
        return unpack_games(packed)

    def log(self, practice: Practice) -> str:
        return self._register.value("SELECT log FROM practice WHERE id = ?", practice.id) or ""

    def _select(self, where: str, *values: object) -> list[Practice]:
        query = f"SELECT {', '.join(Practice.__struct_fields__)} FROM practice WHERE {where}"
        return self._register.records(Practice, query, *values)

    # What entrants do

    def asked_lately(self, entrant: str) -> list[float]:
        """The times of those of the last 24 hours that count, oldest first."""
        lately = self._select("entrant = ? AND asked > ? ORDER BY asked", entrant, time() - DAY)
        return [practice.asked for practice in lately if not practice.problem]

    def check_may_ask(self, entrant: str, per_day: int) -> None:
        if not per_day:
            raise Refused(403, "This arena has no practice matches.")
        if self._register.value("SELECT disqualified FROM people WHERE name = ?", entrant):
            raise Refused(403, "The organiser has disqualified you.")
        check_daily_limit(self.asked_lately(entrant), per_day, "practice match")

    def add(self, upload: Upload, opponents: Sequence[str], per_day: int) -> Practice:
        """Raises Refused."""
        id, entrant = secrets.token_hex(8), upload.entrant
        with self._register.writing():
            self.check_may_ask(entrant, per_day)
            self._register.run(
                "INSERT INTO practice (id, entrant, upload, against, asked) VALUES (?, ?, ?, ?, ?)",
                *(id, entrant, upload.id, msgspec.json.encode(opponents), time()),
            )
            for old in self.of(entrant)[KEPT:]:
                if old.status == "played" and old.asked < time() - DAY:
                    self._register.run("DELETE FROM practice WHERE id = ?", old.id)
            return self._select("id = ?", id)[0]

    # Playing

    def requeue(self) -> None:
        """Those that were cut short."""
        self._register.run("UPDATE practice SET status = 'queued' WHERE status = 'playing'")

    def begin(self) -> Practice | None:
        """Entrants take turns."""
        due = """
            status = 'queued' ORDER BY (
                SELECT coalesce(max(asked), 0) FROM practice AS begun
                WHERE begun.entrant = practice.entrant AND begun.status != 'queued'
            ), asked LIMIT 1
        """
        for practice in self._select(due):
            self._register.run("UPDATE practice SET status = 'playing' WHERE id = ?", practice.id)
            return practice
        return None

    def end(self, practice: Practice, version: int, rules: Rules, result: MatchResult) -> None:
        id, bots, log = practice.id, [practice.entrant, *practice.opponents], result.logs[0]
        places = result.outcomes.places
        scores, faults = mean_scores(places, len(bots)), len(result.tallies[0].faults)
        outcome = Outcome(
            Table(id, False, timestamp(), len(places) // len(bots), bots, rules, practice=True),
            Seat(id, 0, practice.entrant, version, scores[0], faults, bool(log)),
            scores,
        )
        self._register.run(
            "UPDATE practice SET status = 'played', outcome = ?, log = ?, games = ? WHERE id = ?",
            *(msgspec.json.encode(outcome), log, result.packed, id),
        )

    def fail(self, practice: Practice, problem: str) -> None:
        update = "UPDATE practice SET status = 'played', problem = ? WHERE id = ?"
        self._register.run(update, problem, practice.id)
