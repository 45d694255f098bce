"""Opening the database safely: its format, its lock, and what its failures mean."""

import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import msgspec

from referee.errors import RefereeError, UsageError
from referee.results.store.formats import APPLICATION_ID, FORMAT_VERSION, update_format
from referee.sandbox.systems import system

FILE_NAME = "results.sqlite"

# Some network and virtual machines' shared folders cannot map a file, as a write-ahead log needs.
_NO_SHARED_MEMORY = ("SQLITE_IOERR_SHMOPEN", "SQLITE_IOERR_SHMMAP", "SQLITE_IOERR_SHMLOCK")


class DamageError(RefereeError):
    """Something stored cannot be read."""


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    """Turns the failures of storage into errors that name a cause and a cure."""
    try:
        yield
    except (msgspec.DecodeError, zlib.error, LookupError, ValueError, TypeError) as error:
        raise damaged(folder, error) from error
    except OSError as error:
        raise RefereeError(f"Cannot keep results in {folder}: {error.strerror}.") from error
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorname", "")
        if code in (*_NO_SHARED_MEMORY, "SQLITE_IOERR_LOCK", "SQLITE_PROTOCOL"):
            raise RefereeError(
                f"Cannot use {folder}: its file system lacks the locks or shared memory that "
                f"SQLite needs ({code}), as some shared folders do. Use a local disk."
            ) from error
        if code.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            raise RefereeError(
                f"Cannot use {folder}: the disk is full or failing ({error}). "
                "Finished matches are safe. Make room, and run the same command again."
            ) from error
        if code.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")):
            raise RefereeError(
                f"Cannot use {folder}: it is read-only, or not yours ({error}). "
                "Change its permissions, or choose another folder."
            ) from error
        if code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            raise RefereeError(f"Another program has locked {folder / FILE_NAME}.") from error
        raise damaged(folder, error) from error


def damaged(folder: Path, cause: object) -> DamageError:
    return DamageError(
        f"{folder / FILE_NAME} is damaged ({cause}). It was left as it is. "
        "Restore a copy, or start anew in another folder."
    )


def connect_to_read(folder: Path) -> sqlite3.Connection:
    folder = folder.absolute()
    path = folder / FILE_NAME
    with explained(folder):
        if not path.is_file():
            raise no_results(folder)
        # Without the right to write, a database is readable only if taken as never changing.
        frozen = not os.access(folder, os.W_OK) and not Path(f"{path}-wal").exists()
        mode = "immutable=1" if frozen else "mode=rw"
        connection = sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True, timeout=30)
        if not format_of(connection, folder):
            raise no_results(folder)
        connection.execute("PRAGMA query_only = ON")
    return connection


def no_results(folder: Path) -> UsageError:
    return UsageError(
        f"There are no results in {folder}. Give the folder that `referee tournament` wrote to, "
        "by default results/NAME for the config NAME.yaml."
    )


def lock_for_run(folder: Path) -> ExitStack:
    """Holds the folder for one run, until it is closed or the process dies."""
    lock = ExitStack()
    with explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.enter_context(system.lock(folder, wait=False))
        except BlockingIOError:
            raise RefereeError(
                f"Another run is already using {folder}. Wait for it, or choose another folder "
                "with --out."
            ) from None
    return lock


def connect_to_write(folder: Path) -> sqlite3.Connection:
    path = folder / FILE_NAME
    with explained(folder):
        # It holds the secret seed and everyone's source, so other users may not read it.
        os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
        connection = sqlite3.connect(path, timeout=30)
        version = format_of(connection, folder)
        if (verdict := connection.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise damaged(folder, verdict.splitlines()[-1])
        update_format(connection, version)
        try:
            # Readers do not block the run. A power cut can cost the last matches, but not the file.
            connection.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; SELECT * FROM secret"
            )
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname not in _NO_SHARED_MEMORY:
                raise
            connection.close()
            connection = sqlite3.connect(path, timeout=30)
            # The way back to a plain journal needs no shared memory while the file is ours alone.
            connection.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = DELETE;"
                "PRAGMA locking_mode = NORMAL; SELECT * FROM secret"
            )
    return connection


def close_written(connection: sqlite3.Connection) -> None:
    """Leave one self-contained file, unless someone is reading it just now."""
    with suppress(sqlite3.Error):
        connection.execute("PRAGMA busy_timeout = 0")
        connection.execute("PRAGMA journal_mode = DELETE")
    connection.close()


def format_of(connection: sqlite3.Connection, folder: Path) -> int:
    """0 for an empty database. Raises for one that this release cannot read."""
    application, version, tables = connection.execute(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if not tables:
        return 0
    if application != APPLICATION_ID:
        raise damaged(folder, "it is some other program's database")
    if version > FORMAT_VERSION:
        raise RefereeError(
            f"{folder} was written by a newer referee: its format is {version}, and this release "
            f"reads up to {FORMAT_VERSION}. Upgrade referee to open it."
        )
    return int(version)
