"""Who takes part, what they have sent, and what the organiser has ordered.

What has been written here outlasts a kill and a power cut.
"""

from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from referee.arena.database import Database
from referee.errors import UsageError
from referee.results.plan import hash_of_seed
from referee.results.store.writer import new_seed


class ChangeOfTerms(Struct, frozen=True):
    when: datetime
    what: list[str]  # in words for everyone


class Settings(Struct, frozen=True):
    final_seed: str
    url: str = "http://127.0.0.1:8000"  # for links
    house: tuple[str, ...] = ()  # the house bots' names
    organiser: str | None = None  # the hash of the organiser's token
    closes: datetime | None = None  # by the config
    closed: datetime | None = None  # once it has happened
    paused: bool = False
    ladder_run: int | None = None  # its number in the results, or the number that it will have
    final_field: dict[str, str] | None = None  # each entrant's upload, once the final is played
    undone: bool = False  # whether a close has ever been taken back
    hides_final: bool = False  # by the config
    revealed: bool = False  # by the organiser
    shown: bool = False  # a game of the final, on the site
    change: ChangeOfTerms | None = None  # the latest

    @property
    def final_seed_hash(self) -> str:
        return hash_of_seed(self.final_seed)

    @property
    def deadline(self) -> datetime | None:
        """For all who have not been given longer."""
        return self.closed or self.closes

    @property
    def hidden(self) -> bool:
        return self.hides_final and not self.revealed


def files_disagree(results: Path, how: str) -> UsageError:
    return UsageError(
        f"The files in {results} disagree: {how}. Restore the whole folder from one backup, or "
        "begin a new contest in another folder with --out."
    )


class Register(Database):
    file_name = "register.sqlite"
    synchronous = "FULL"
    updaters = (
        """
        CREATE TABLE settings (json BLOB NOT NULL);
        CREATE TABLE people (
            name TEXT PRIMARY KEY,
            token_hash TEXT UNIQUE,
            disqualified INTEGER NOT NULL DEFAULT 0,
            playing TEXT
        );
        CREATE TABLE uploads (
            id TEXT PRIMARY KEY,
            entrant TEXT NOT NULL,
            version INTEGER NOT NULL,
            file_name TEXT NOT NULL,
            sent REAL NOT NULL,
            status TEXT NOT NULL DEFAULT 'queued',
            reason TEXT,
            checklist BLOB,
            counts INTEGER NOT NULL DEFAULT 1,
            UNIQUE (entrant, version)
        );
        CREATE INDEX uploads_by_status ON uploads (status)
        """,
        """
        ALTER TABLE people ADD invited INTEGER NOT NULL DEFAULT 1;
        CREATE TABLE course (json BLOB NOT NULL)
        """,
        """
        ALTER TABLE people ADD until REAL;
        ALTER TABLE people ADD removed INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE people ADD wished TEXT;
        ALTER TABLE uploads ADD source TEXT;
        ALTER TABLE uploads ADD wanted INTEGER NOT NULL DEFAULT 1;
        ALTER TABLE uploads ADD recheck INTEGER NOT NULL DEFAULT 0;
        CREATE TABLE arriving (began REAL NOT NULL);
        CREATE TABLE practice (
            id TEXT PRIMARY KEY,
            entrant TEXT NOT NULL,
            upload TEXT NOT NULL,
            against BLOB NOT NULL,
            asked REAL NOT NULL,
            status TEXT NOT NULL DEFAULT 'queued',
            problem TEXT,
            outcome BLOB,
            log TEXT,
            games BLOB
        );
        CREATE INDEX practice_by_status ON practice (status);
        CREATE INDEX practice_by_entrant ON practice (entrant, asked)
        """,
    )

    def __init__(self, results: Path) -> None:
        super().__init__(results)
        used = any((self.folder / name).exists() for name in ("scores.sqlite", "uploads"))
        if used and not self.value("SELECT count(*) FROM settings"):
            raise files_disagree(results, f"{self.file_name} is empty, but the arena has been used")
        self.run(
            "INSERT INTO settings SELECT ? WHERE NOT EXISTS (SELECT * FROM settings)",
            msgspec.json.encode(Settings(final_seed=new_seed())),
        )

    def settings(self) -> Settings:
        return msgspec.json.decode(self.value("SELECT json FROM settings"), type=Settings)

    def change(self, **changes: Any) -> None:
        with self.writing():
            changed = replace(self.settings(), **changes)
            self.run("UPDATE settings SET json = ?", msgspec.json.encode(changed))
