"""Who takes part, what they have sent, and what the organiser has ordered.

What has been written here outlasts a kill and a power cut.
"""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from referee.arena.database import Database
from referee.results.plan import hash_of_seed
from referee.results.store.writer import new_seed


class Settings(Struct, frozen=True):
    final_seed: str
    url: str = "http://127.0.0.1:8000"  # for links
    house: tuple[str, ...] = ()  # the house bots' names
    organiser: str | None = None  # the hash of the organiser's token
    closes: datetime | None = None  # by the config
    closed: datetime | None = None  # once it has happened
    paused: bool = False
    ladder_run: int | None = None  # its number in the results
    final_field: dict[str, str] | None = None  # each entrant's upload, once the final is played

    @property
    def final_seed_hash(self) -> str:
        return hash_of_seed(self.final_seed)

    @property
    def open(self) -> bool:
        return not self.closed and (self.closes is None or datetime.now(UTC) < self.closes)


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
    )

    def __init__(self, results: Path) -> None:
        super().__init__(results)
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

    def close_uploads(self) -> None:
        settings, now = self.settings(), datetime.now(UTC)
        if not settings.closed:
            self.change(closed=min(now, settings.closes or now))
