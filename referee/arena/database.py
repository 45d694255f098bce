"""The arena's own SQLite files, in the folder `arena` beside the results."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import msgspec

from referee.errors import RefereeError

T = TypeVar("T")

FOLDER = "arena"


class Database:
    """Any thread may use it. Readers never wait for a writer."""

    file_name: ClassVar[str]
    # The statements that lead to each version of the file, from 1. A new file goes through them
    # all, and one that has been released never changes.
    updaters: ClassVar[tuple[str, ...]]
    synchronous: ClassVar[str]

    def __init__(self, results: Path) -> None:
        self.folder = results.absolute() / FOLDER
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._threads = threading.local()
        with self.writing():
            version = self.value("PRAGMA user_version")
            if version > len(self.updaters):
                raise RefereeError(f"{results} was written by a newer referee. Upgrade to open it.")
            for number, updater in enumerate(self.updaters[version:], version + 1):
                for statement in (*updater.split(";"), f"PRAGMA user_version = {number}"):
                    self.run(statement)

    @classmethod
    def exists(cls, results: Path) -> bool:
        return (results / FOLDER / cls.file_name).exists()

    def run(self, statement: str, *values: object) -> list[sqlite3.Row]:
        try:
            return self._connection().execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise RefereeError(f"Cannot use {self.folder / self.file_name}: {error}.") from error

    def value(self, query: str, *values: object) -> Any:
        """The first one found, or None."""
        return next((row[0] for row in self.run(query, *values)), None)

    def records(self, kind: type[T], query: str, *values: object) -> list[T]:
        return [msgspec.convert(dict(row), kind, strict=False) for row in self.run(query, *values)]

    @contextmanager
    def writing(self) -> Iterator[None]:
        """One transaction, in which what has been read stays true. It may be part of another."""
        if hasattr(self._threads, "connection") and self._connection().in_transaction:
            yield
            return
        self.run("BEGIN IMMEDIATE")
        try:
            yield
            self.run("COMMIT")
        finally:
            self._connection().rollback()

    def _connection(self) -> sqlite3.Connection:
        connection: sqlite3.Connection | None = getattr(self._threads, "connection", None)
        if connection is None:
            path = self.folder / self.file_name
            connection = sqlite3.connect(path, timeout=30, isolation_level=None)
            connection.row_factory = sqlite3.Row
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute(f"PRAGMA synchronous = {self.synchronous}")
            self._threads.connection = connection
        return connection
