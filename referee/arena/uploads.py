"""What entrants have sent. A file is kept as it came, and nothing here looks inside it."""

import os
import re
import secrets
import shutil
from pathlib import Path
from time import time
from typing import BinaryIO, Literal

import msgspec
from msgspec import Struct

from referee.arena.register import Register
from referee.bots.bot import Excluded
from referee.bots.entries.entrant import Entrant
from referee.bots.entries.entry import Entry
from referee.failures import Code, Failure
from referee.text import count, duration, one_line

Status = Literal["queued", "checking", "accepted", "rejected"]
Line = tuple[str, str, str]  # of a checklist: the mark, the title and the detail

_DAY = 24 * 3600
_MAX_NAME_BYTES = 200
_ORIGIN = "upload:"


class Refused(Exception):
    """The arena does not do what was asked. The message is for whoever asked."""

    def __init__(self, status: int, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.status = status  # of HTTP
        self.retry_after = retry_after


class Upload(Struct, frozen=True):
    id: str
    entrant: str
    version: int  # from 1, for each entrant
    file_name: str
    sent: float
    status: Status
    reason: str | None
    checklist: bytes | None

    @property
    def lines(self) -> list[Line]:
        return msgspec.json.decode(self.checklist or b"[]", type=list[Line])


class Verdict(Struct, frozen=True):
    lines: list[Line]
    reason: str | None = None  # None if it is accepted
    counts: bool = True  # towards the day's uploads; not if the host failed


def version_of(origin: str) -> int | None:
    """From a bot's origin. None for a house bot."""
    found = re.fullmatch(rf"{_ORIGIN}(\d+)", origin)
    return int(found[1]) if found else None


class Uploads:
    def __init__(self, register: Register) -> None:
        self._register = register
        self._folder = register.folder / "uploads"

    def find(self, id: str) -> Upload | None:
        return next(iter(self._select("id = ?", id)), None)

    def of(self, entrant: str) -> list[Upload]:
        """Newest first."""
        return self._select("entrant = ? ORDER BY version DESC", entrant)

    def latest(self) -> list[Upload]:
        """Each entrant's."""
        return self._select("rowid IN (SELECT max(rowid) FROM uploads GROUP BY entrant)")

    def waiting(self) -> list[Upload]:
        """For a verdict, oldest first."""
        return self._select("status IN ('queued', 'checking') ORDER BY rowid")

    def field(self) -> dict[str, str]:
        """The id of the upload that plays, by entrant."""
        query = "SELECT name, playing FROM people WHERE playing IS NOT NULL AND NOT disqualified"
        return {row["name"]: row["playing"] for row in self._register.run(query)}

    def absent(self) -> list[Excluded]:
        """Everyone who is not in the `field`, with the reason."""
        query = """
            SELECT name, disqualified, (
                SELECT reason FROM uploads WHERE entrant = name AND status = 'rejected'
                ORDER BY version DESC
            ) FROM people WHERE playing IS NULL OR disqualified ORDER BY name
        """

        def why(disqualified: bool, rejection: str | None) -> Failure:
            if rejection and not disqualified:
                return Failure.stored(rejection, Code.REJECTED)
            return Failure.of(Code.DISQUALIFIED if disqualified else Code.SENT_NOTHING)

        return [Excluded(name, why(*state)) for name, *state in self._register.run(query)]

    def as_entrant(self, id: str) -> Entrant:
        """As a config would name it."""
        (upload,) = self._select("id = ?", id)
        origin = f"{_ORIGIN}{upload.version}"
        return Entrant(upload.entrant, origin, Entry.model_construct(), self.path(upload))

    def path(self, upload: Upload) -> Path:
        return self._folder / upload.id / upload.file_name

    def _select(self, where: str, *values: object) -> list[Upload]:
        return self._register.records(Upload, f"SELECT * FROM uploads WHERE {where}", *values)

    # What entrants do

    def sent_today(self, entrant: str) -> list[float]:
        """The times of those that count, oldest first."""
        query = "SELECT sent FROM uploads WHERE entrant = ? AND counts AND sent > ? ORDER BY sent"
        return [sent for (sent,) in self._register.run(query, entrant, time() - _DAY)]

    def check_may_send(self, entrant: str, per_day: int) -> None:
        self._check_may_change(entrant)
        if len(sent := self.sent_today(entrant)) >= per_day:
            wait = max(1, sent[-per_day] + _DAY - time())
            limit = f"The limit is {count(per_day, 'upload')} in 24 hours."
            raise Refused(429, f"{limit} You can send the next in {duration(wait)}.", wait)

    def add(self, entrant: str, file_name: str, content: BinaryIO, per_day: int) -> Upload:
        """It is on the disk when this returns. Raises Refused."""
        id, name = secrets.token_hex(8), _plain_name(file_name)
        try:
            _write_durably(self._folder / id / name, content)
            with self._register.writing():
                self.check_may_send(entrant, per_day)  # again, as sending it took time
                self._register.run(
                    "INSERT INTO uploads (id, entrant, version, file_name, sent)"
                    " SELECT ?, ?, count(*) + 1, ?, ? FROM uploads WHERE entrant = ?",
                    *(id, entrant, name, time(), entrant),
                )
                return self._select("id = ?", id)[0]
        except BaseException:
            shutil.rmtree(self._folder / id, ignore_errors=True)
            raise

    def go_back_to(self, upload: Upload) -> None:
        with self._register.writing():
            self._check_may_change(upload.entrant)
            if upload.status != "accepted":
                raise Refused(409, f"Version {upload.version} has not been accepted.")
            self._play(upload)

    def _check_may_change(self, entrant: str) -> None:
        if not self._register.settings().open:
            raise Refused(403, "The arena has closed, and takes no more uploads or changes.")
        if self._register.value("SELECT disqualified FROM people WHERE name = ?", entrant):
            raise Refused(403, "The organiser has disqualified you.")

    def _play(self, upload: Upload) -> None:
        update = "UPDATE people SET playing = ? WHERE name = ?"
        self._register.run(update, upload.id, upload.entrant)

    # Checking

    def requeue(self) -> None:
        """Those whose check was cut short."""
        self._register.run("UPDATE uploads SET status = 'queued' WHERE status = 'checking'")

    def begin_check(self) -> Upload | None:
        """Entrants take turns, and each one's uploads are checked singly and in order."""
        due = """
            status = 'queued'
            AND entrant NOT IN (SELECT entrant FROM uploads WHERE status = 'checking')
            ORDER BY (
                SELECT coalesce(max(rowid), 0) FROM uploads AS done
                WHERE done.entrant = uploads.entrant AND done.status != 'queued'
            ), rowid LIMIT 1
        """
        if not self._select(due):  # without the lock, as this is asked often
            return None
        with self._register.writing():
            for upload in self._select(due):
                self._register.run("UPDATE uploads SET status = 'checking' WHERE id = ?", upload.id)
                return upload
        return None

    def end_check(self, upload: Upload, verdict: Verdict) -> None:
        status = "rejected" if verdict.reason else "accepted"
        with self._register.writing():
            self._register.run(
                "UPDATE uploads SET status = ?, reason = ?, checklist = ?, counts = ? WHERE id = ?",
                *(status, verdict.reason, msgspec.json.encode(verdict.lines), verdict.counts),
                upload.id,
            )
            if not verdict.reason:
                self._play(upload)


def _plain_name(sent: str) -> str:
    """It is kept, since the ending tells the language, and Java needs the rest."""
    name = re.split(r"[/\\]", sent)[-1].strip().lstrip(".")
    if one_line(name) != name or len(name.encode()) > _MAX_NAME_BYTES:
        raise Refused(400, "The file's name is too long, or has a control character. Rename it.")
    return name or "bot"


def _write_durably(path: Path, content: BinaryIO) -> None:
    path.parent.mkdir(parents=True)
    with path.open("xb") as file:
        shutil.copyfileobj(content, file)
    for each in (path, *path.parents[:3]):
        descriptor = os.open(each, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
