"""Adding to the results. Each addition is one transaction, so a kill loses nothing finished."""

import secrets
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from sqlite3 import Connection

from msgspec.msgpack import encode

from referee.bots.bot import Bot
from referee.match.result import TALLY_VERSION, MatchResult
from referee.match.tally import SeatTally
from referee.results.people import Course
from referee.results.plan import Plan
from referee.results.store.database import close_written, connect_to_write, explained, lock_for_run
from referee.results.store.formats import FORMAT_VERSION, checksum, seats_column
from referee.results.store.mending import mend
from referee.results.store.plans import pack_changes
from referee.results.store.reader import Store

# Bytes of one bot's logs. Beyond them its oldest are emptied. A fault keeps its own piece.
LOGS_PER_BOT = 1_000_000


def new_seed() -> str:
    return secrets.token_hex(16)


def timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class WritableStore(Store):
    """Holds the folder against other runs until it is closed.

    Given someone to `warn`, it first checks all that is stored, and mends a damaged file.
    """

    def __init__(self, folder: Path, warn: Callable[[str], None] | None = None) -> None:
        self._lock = lock_for_run(folder)
        try:
            mended = mend(folder) if warn else None
            super().__init__(folder, connect_to_write(folder))
        except BaseException:
            self._lock.close()
            raise
        with self._transaction() as database:
            database.execute(
                "INSERT INTO secret SELECT ? WHERE NOT EXISTS (SELECT * FROM secret)", [new_seed()]
            )
        self._logs: defaultdict[str, deque[tuple[int, int]]] = defaultdict(deque)  # rows, lengths
        self._logged: Counter[str] = Counter()
        if warn and mended:
            warn(mended)
            self.add_host_note(self.runs(), mended)

    def close(self) -> None:
        close_written(self._connection)
        self._lock.close()

    def draw_seed(self) -> None:
        """Each run's plan keeps the one that it was played on."""
        with self._transaction() as database:
            database.execute("UPDATE secret SET seed = ?", [new_seed()])

    def add_source(self, digest: str, archive: bytes) -> None:
        with self._transaction() as database:
            database.execute("INSERT OR IGNORE INTO sources VALUES (?, ?)", (digest, archive))

    def save_course(self, course: Course) -> None:
        with self._transaction() as database:
            database.execute("REPLACE INTO course (rowid, packed) VALUES (1, ?)", [encode(course)])

    def add_plan(self, plan: Plan) -> int:
        """Returns the new run's number."""
        packed = pack_changes(self.plan(runs) if (runs := self.runs()) else None, plan)
        with self._transaction() as database:
            query = "INSERT INTO runs (plan, format) VALUES (?, ?)"
            run = database.execute(query, (packed, FORMAT_VERSION)).lastrowid
            assert run is not None
            self._count_played(run, plan)
        return run

    def amend_plan(self, plan: Plan) -> None:
        """In place of the latest run's, as when its final has been drawn."""
        run = self.runs()
        packed = pack_changes(self.plan(run - 1) if run > 1 else None, plan)
        with self._transaction() as database:
            query = "UPDATE runs SET plan = ?, format = ? WHERE number = ?"
            database.execute(query, (packed, FORMAT_VERSION, run))
            self._count_played(run, plan)

    def resume(self, run: int, plan: Plan) -> None:
        with self._transaction():
            self._count_played(run, plan)

    def add_match(self, run: int, round: int, bots: Sequence[Bot], result: MatchResult) -> None:
        figures = (encode(result.outcomes), encode(result.tallies), encode(result.usage))
        seating = (round, seats_column(bots), timestamp())
        row = (result.name, *figures, result.seals, TALLY_VERSION, *seating, result.public_hash)
        with self._transaction() as database:
            database.execute(
                "INSERT INTO matches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (*row, checksum(row)),
            )
            database.execute("REPLACE INTO games VALUES (?, ?)", (result.name, result.packed))
            database.execute("UPDATE progress SET matches = matches + 1 WHERE run = ?", [run])
            for seat, (bot, log) in enumerate(zip(bots, result.logs, strict=True)):
                if log:
                    self._add_log(result.name, seat, bot.name, log)

    def _add_log(self, match: str, seat: int, bot: str, log: str) -> None:
        execute = self._connection.execute
        added = execute("REPLACE INTO logs VALUES (?, ?, ?, ?)", (match, seat, bot, log)).lastrowid
        assert added is not None
        self._count_log(bot, added, len(log.encode()))
        while self._logged[bot] > LOGS_PER_BOT:
            oldest, length = self._logs[bot].popleft()
            self._logged[bot] -= length
            execute("UPDATE logs SET text = '' WHERE rowid = ? AND bot = ?", (oldest, bot))

    def _count_log(self, bot: str, row: int, length: int) -> None:
        self._logs[bot].append((row, length))
        self._logged[bot] += length

    def add_host_note(self, run: int, text: str) -> None:
        with self._transaction() as database:
            database.execute("INSERT INTO host_notes VALUES (?, ?, ?)", (run, timestamp(), text))

    def stale_tallies(self) -> set[str]:
        query = "SELECT name FROM matches WHERE tally_version != ?"
        return {name for (name,) in self._rows(query, TALLY_VERSION)}

    def replace_tallies(self, match: str, tallies: Sequence[SeatTally]) -> None:
        query = "UPDATE matches SET tallies = ?, tally_version = ?, checksum = NULL WHERE name = ?"
        with self._transaction() as database:
            database.execute(query, (encode(tallies), TALLY_VERSION, match))

    def _count_played(self, run: int, plan: Plan) -> None:
        """A run's logs push out none of another's, but on a ladder all versions share the room."""
        played = self.played() & {match.name for match in plan.matches}
        self._connection.execute("REPLACE INTO progress VALUES (?, ?)", (run, len(played)))
        self._logs.clear()
        self._logged.clear()
        # As a blob, since the length of a text ends at its first NUL.
        query = "SELECT match, bot, rowid, length(CAST(text AS BLOB)) FROM logs ORDER BY rowid"
        for match, bot, row, length in self._rows(query):
            if length and (match in played or plan.kind == "ladder"):
                self._count_log(bot, row, length)

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        with explained(self.folder), self._connection:
            yield self._connection
