"""Noticing a damaged results file before a run, and saving what is sound.

SQLite checks its own structure but not the values in it, so each match and source is also held
against its hashes. The sound rows of a damaged file are copied to a new one, and the run then
plays what is missing as it always does. The damaged file is kept beside it.
"""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import Any

from referee.bots.entries.source import digest_of
from referee.match.result import seal, split_games
from referee.results.store.database import FILE_NAME, DamageError, damaged, explained, format_of
from referee.results.store.reader import Store

_LONGEST_GAP = 10_000  # unreadable rows in a row, after which the rest of a table is given up
_OF_MATCH = {"matches": "name", "games": "match", "logs": "match"}  # the column that names it


def mend(folder: Path) -> str | None:
    """Returns what was done, if anything. Raises DamageError if the seed or a plan is lost."""
    path, new = folder / FILE_NAME, folder / f"{FILE_NAME}.new"
    with explained(folder):
        if not path.exists():
            return None
        with closing(sqlite3.connect(path, timeout=30)) as database:
            # Without this, SQLite reads nothing of a file that is shorter than its header says.
            database.execute("PRAGMA writable_schema = ON")
            if not format_of(database, folder) or _is_sound(Store(folder, database), database):
                return None
            try:
                saved = _copy_sound_rows(database, new)
            except BaseException:
                new.unlink(missing_ok=True)
                raise
        names = (folder / f"damaged-{number}.sqlite" for number in count(1))
        shutil.copy(path, kept := next(name for name in names if not name.exists()))
        with suppress(FileNotFoundError):  # it would be taken for the new file's
            os.replace(f"{path}-wal", f"{kept}-wal")
        os.replace(new, path)
    return (
        f"{FILE_NAME} was damaged, and is kept as {kept.name}. All that was sound is saved "
        f"(matches: {saved:,}). What was lost is played again."
    )


def _is_sound(store: Store, database: sqlite3.Connection) -> bool:
    (page,) = database.execute("PRAGMA page_size").fetchone()
    if (store.folder / FILE_NAME).stat().st_size % page:
        return False
    with suppress(DamageError), explained(store.folder):
        sources = database.execute("SELECT digest, archive FROM sources")
        return (
            all(_source_is_sound(*source) for source in sources)
            and database.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",)
            and all(_match_is_sound(store, match) for match in store.played())
        )
    return False


def _source_is_sound(digest: str, archive: bytes) -> bool:
    with suppress(ValueError, TypeError):
        return digest_of(archive) == digest
    return False


def _match_is_sound(store: Store, match: str) -> bool:
    with suppress(DamageError), explained(store.folder):
        for read in (store.outcomes, store.tallies, store.usage, store.seating):
            read(match)
        games = split_games(store.packed_games(match))
        return store.fits_checksum(match) and b"".join(map(seal, games)) == store.seals(match)
    return False


def _copy_sound_rows(old: sqlite3.Connection, path: Path) -> int:
    """Into a new file of the same format. Returns how many matches that has."""
    path.unlink(missing_ok=True)
    path.touch(0o600)
    with closing(sqlite3.connect(path)) as new:
        for pragma in ("application_id", "user_version"):
            new.execute(f"PRAGMA {pragma} = {old.execute(f'PRAGMA {pragma}').fetchone()[0]}")
        tables = old.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table'").fetchall()
        for table, definition in tables:
            new.execute(definition)
            for row in _readable_rows(old, table):
                if table != "sources" or _source_is_sound(*row):
                    new.execute(
                        f"INSERT OR IGNORE INTO {table} VALUES (?{', ?' * (len(row) - 1)})", row
                    )
        store = Store(path.parent, new)
        _check_vitals(Store(path.parent, old), store)
        lost = [[match] for match in store.played() if not _match_is_sound(store, match)]
        for table, column in _OF_MATCH.items():
            new.executemany(f"DELETE FROM {table} WHERE {column} = ?", lost)
        new.execute("INSERT OR IGNORE INTO progress SELECT number, 0 FROM runs")
        new.commit()
        return len(store.played())


def _check_vitals(old: Store, new: Store) -> None:
    """What no run can make again."""
    try:
        whole = len(list(new.plans())) == old.runs() and bytes.fromhex(new.secret_seed())
    except (DamageError, ValueError):
        whole = False
    if not whole:
        raise damaged(old.folder, "its seed or a plan is lost, which no run can make again")


def _readable_rows(database: sqlite3.Connection, table: str) -> Iterator[list[Any]]:
    query = f"SELECT rowid, * FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT 1"
    last = gap = 0
    while gap < _LONGEST_GAP:
        try:
            if not (found := database.execute(query, [last]).fetchone()):
                return
        except sqlite3.DatabaseError:
            last, gap = last + 1, gap + 1
        else:
            last, gap = max(found[0], last + 1), 0
            yield list(found[1:])
