"""What entrants have sent. A file is kept as it came, and nothing here looks inside it."""

import os
import re
import secrets
import shutil
from contextlib import suppress
from pathlib import Path
from time import time
from typing import BinaryIO, Literal

import msgspec
from msgspec import Struct

from referee.arena.deadlines import Deadlines
from referee.arena.refusal import DAY, Refused, check_daily_limit
from referee.arena.register import Register
from referee.bots.bot import Excluded
from referee.bots.entries.entrant import Entrant
from referee.bots.entries.entry import Entry
from referee.failures import Code, Failure
from referee.text import one_line, size

Status = Literal["queued", "checking", "accepted", "rejected"]
Line = tuple[str, str, str]  # of a checklist: the mark, the title and the detail

_MAX_NAME_BYTES = 200
_ORIGIN = "upload:"
_ROOM = 100  # for an entrant's files, in uploads of the largest size


class Upload(Struct, frozen=True):
    id: str
    entrant: str
    version: int  # from 1, for each entrant
    file_name: str
    sent: float
    status: Status
    reason: str | None
    checklist: bytes | None
    source: str | None  # the digest of its files, once it has been accepted
    wanted: bool  # whether it is to play if it passes; not if another has been chosen since
    recheck: bool  # it passed under earlier terms, and has not passed under these

    @property
    def lines(self) -> list[Line]:
        return msgspec.json.decode(self.checklist or b"[]", type=list[Line])


class Verdict(Struct, frozen=True):
    lines: list[Line]
    reason: str | None = None  # None if it is accepted
    counts: bool = True  # towards the day's uploads; not if the host failed
    source: str | None = None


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

    def accepted(self) -> list[Upload]:
        return self._select("status = 'accepted'")

    def note_source(self, upload: Upload, source: str | None) -> None:
        self._register.run("UPDATE uploads SET source = ? WHERE id = ?", source, upload.id)

    def field(self) -> dict[str, str]:
        """The id of the upload that plays, by entrant."""
        query = """
            SELECT name, playing FROM people
            WHERE playing IS NOT NULL AND NOT disqualified AND NOT removed
        """
        return {row["name"]: row["playing"] for row in self._register.run(query)}

    def absent(self) -> list[Excluded]:
        """Everyone who is not in the `field`, with the reason."""
        query = """
            SELECT name, disqualified, (
                SELECT reason FROM uploads WHERE entrant = name AND status = 'rejected'
                ORDER BY version DESC
            ) FROM people WHERE (playing IS NULL OR disqualified) AND NOT removed ORDER BY name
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

    def sent_lately(self, entrant: str) -> list[float]:
        """The times of those of the last 24 hours that count, oldest first."""
        query = "SELECT sent FROM uploads WHERE entrant = ? AND counts AND sent > ? ORDER BY sent"
        return [sent for (sent,) in self._register.run(query, entrant, time() - DAY)]

    def check_may_send(self, entrant: str, per_day: int, began: float | None = None) -> None:
        self._check_may_change(entrant, began)
        check_daily_limit(self.sent_lately(entrant), per_day, "upload")

    def check_room(self, entrant: str, needed: int, upload_size: int) -> None:
        for upload in self.of(entrant):
            with suppress(FileNotFoundError):
                needed += self.path(upload).stat().st_size
        if needed > (room := _ROOM * upload_size):
            raise Refused(
                413,
                f"Your uploads may take {size(room)} in all, and this one would pass that. "
                "Send a smaller file, or ask the organiser to raise `upload_size`.",
            )

    def sweep(self) -> None:
        """Removes files that a kill left before they were registered. None may be arriving."""
        known = {id for (id,) in self._register.run("SELECT id FROM uploads")}
        for folder in self._folder.glob("[0-9a-f]" * 16):
            if folder.name not in known:
                shutil.rmtree(folder, ignore_errors=True)

    def add(
        self,
        entrant: str,
        file_name: str,
        content: BinaryIO,
        per_day: int,
        began: float | None = None,
    ) -> Upload:
        """It is on the disk when this returns. Raises Refused."""
        id, name = secrets.token_hex(8), _plain_name(file_name)
        try:
            _write_durably(self._folder / id / name, content)
            with self._register.writing():
                self.check_may_send(entrant, per_day, began)  # again, as sending it took time
                self._register.run(
                    "INSERT INTO uploads (id, entrant, version, file_name, sent)"
                    " SELECT ?, ?, count(*) + 1, ?, ? FROM uploads WHERE entrant = ?",
                    *(id, entrant, name, time(), entrant),
                )
                return self._select("id = ?", id)[0]
        except BaseException:
            shutil.rmtree(self._folder / id, ignore_errors=True)
            raise

    def choose(self, upload: Upload) -> None:
        """It plays, whatever comes of the checks that are under way."""
        with self._register.writing():
            self._check_may_change(upload.entrant)
            (upload,) = self._select("id = ?", upload.id)
            if upload.status == "rejected" or not (upload.status == "accepted" or upload.recheck):
                raise Refused(409, f"Version {upload.version} has not been accepted.")
            update = "UPDATE uploads SET wanted = (id = ?) WHERE entrant = ?"
            self._register.run(update, upload.id, upload.entrant)
            if not upload.recheck:
                self._play(upload)
            elif upload.status == "accepted":
                self._register.run("UPDATE uploads SET status = 'queued' WHERE id = ?", upload.id)

    def _check_may_change(self, entrant: str, began: float | None = None) -> None:
        if self._register.value("SELECT disqualified FROM people WHERE name = ?", entrant):
            raise Refused(403, "The organiser has disqualified you.")
        if not Deadlines(self._register).is_open(entrant, began):
            raise Refused(403, "The arena has closed, and takes no more uploads or changes.")

    def _play(self, upload: Upload) -> None:
        update = "UPDATE people SET playing = ?, wished = NULL WHERE name = ?"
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
        run = self._register.run
        with self._register.writing():
            (upload,) = self._select("id = ?", upload.id)  # another may have been chosen meanwhile
            if upload.recheck and not verdict.counts:  # the host's failure takes nothing away
                verdict = Verdict(upload.lines)
            passed = not verdict.reason
            run(
                "UPDATE uploads SET status = ?, reason = ?, checklist = ?, counts = ?,"
                " source = coalesce(?, source), recheck = recheck AND ? WHERE id = ?",
                *("accepted" if passed else "rejected", verdict.reason),
                *(msgspec.json.encode(verdict.lines), verdict.counts, verdict.source),
                *(not passed, upload.id),
            )
            if passed and upload.wanted:
                self._play(upload)
            elif not passed:
                self._fall_back_from(upload)

    # After a change of terms. `wished` keeps the entrant's own choice while another stands in.

    def recheck(self) -> None:
        """The versions that play are checked again now, and the others when they are chosen."""
        with self._register.writing():
            self._register.run(
                "UPDATE uploads SET recheck = 1, status = 'accepted', reason = NULL"
                " WHERE status = 'accepted' OR (recheck AND status = 'rejected')"
            )
            self._register.run(
                "UPDATE people SET playing = coalesce(wished, playing), wished = NULL"
            )
            self._queue_unchecked()

    def _fall_back_from(self, failed: Upload) -> None:
        self._register.run(
            """
            UPDATE people SET wished = coalesce(wished, playing), playing = (
                SELECT id FROM uploads WHERE entrant = name AND status = 'accepted'
                ORDER BY version > ?, version DESC
            ) WHERE playing = ?
            """,
            *(failed.version, failed.id),
        )
        self._queue_unchecked()

    def _queue_unchecked(self) -> None:
        self._register.run(
            "UPDATE uploads SET status = 'queued', wanted = 0"
            " WHERE id IN (SELECT playing FROM people) AND recheck AND status = 'accepted'"
        )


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
