"""The database's tables, as one updater for each format. A new file goes through them all.

Blobs are MessagePack of the types in `referee.records`. The bulky ones have tables of their own,
so that a leaderboard reads little. An updater only adds, and never rewrites a game.
"""

import json
import zlib
from collections.abc import Iterable
from sqlite3 import Connection

from msgspec import msgpack

from referee.bots.bot import Bot
from referee.results.store.plans import unpack_plan

APPLICATION_ID = 0x56504B41  # "VPKA"


def seats_column(bots: Iterable[Bot]) -> str:
    return json.dumps([(bot.name, bot.program.source) for bot in bots], separators=(",", ":"))


def checksum(row: Iterable[object]) -> int:
    """Of the columns of a match's row that come before it."""
    return zlib.crc32(msgpack.encode(list(row)))


def _execute(database: Connection, script: str) -> None:
    for statement in script.split(";"):  # `executescript` would end the transaction
        database.execute(statement)


def _to_format_1(database: Connection) -> None:
    _execute(
        database,
        f"""
        PRAGMA application_id = {APPLICATION_ID};
        CREATE TABLE secret (seed TEXT NOT NULL);
        CREATE TABLE sources (digest TEXT PRIMARY KEY, archive BLOB NOT NULL);
        CREATE TABLE runs (number INTEGER PRIMARY KEY, plan BLOB NOT NULL);
        CREATE TABLE progress (run INTEGER PRIMARY KEY, matches INTEGER NOT NULL);
        CREATE TABLE matches (
            name TEXT PRIMARY KEY,
            outcomes BLOB NOT NULL,
            tallies BLOB NOT NULL,
            usage BLOB NOT NULL,
            seals BLOB NOT NULL
        );
        CREATE TABLE games (match TEXT PRIMARY KEY, packed BLOB NOT NULL);
        CREATE TABLE logs (
            match TEXT, seat INTEGER, bot TEXT NOT NULL, text TEXT NOT NULL,
            PRIMARY KEY (match, seat)
        )
        """,
    )


def _to_format_2(database: Connection) -> None:
    _execute(
        database,
        """
        ALTER TABLE runs ADD format INTEGER NOT NULL DEFAULT 1;
        ALTER TABLE matches ADD tally_version INTEGER NOT NULL DEFAULT 1;
        ALTER TABLE matches ADD round INTEGER;
        ALTER TABLE matches ADD seats TEXT;
        ALTER TABLE matches ADD finished TEXT;
        ALTER TABLE matches ADD public_hash TEXT;
        CREATE TABLE host_notes (run INTEGER NOT NULL, written TEXT NOT NULL, text TEXT NOT NULL)
        """,
    )
    for (packed,) in database.execute("SELECT plan FROM runs"):
        plan = unpack_plan(None, packed, 1)
        database.executemany(
            "UPDATE matches SET round = ?, seats = ? WHERE name = ? AND seats IS NULL",
            (
                (match.round, seats_column(plan.bots[seat] for seat in match.seats), match.name)
                for match in plan.matches
            ),
        )


def _to_format_3(database: Connection) -> None:
    """Its plans have fields that an earlier release would pass over in silence."""
    _execute(
        database,
        """
        ALTER TABLE matches ADD checksum INTEGER;
        CREATE TABLE course (packed BLOB NOT NULL)
        """,
    )


_UPDATERS = (_to_format_1, _to_format_2, _to_format_3)
FORMAT_VERSION = len(_UPDATERS)


def update_format(database: Connection, version: int) -> None:
    """From `version`, which is 0 for an empty file. One transaction, so a kill changes nothing."""
    if version < FORMAT_VERSION:
        with database:
            database.execute("BEGIN IMMEDIATE")
            for updater in _UPDATERS[version:]:
                updater(database)
            database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
