"""One file with which anyone can audit a run. docs/audit.md has its format."""

import hashlib
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import msgspec
from msgspec import Struct

from referee.errors import RefereeError, UsageError
from referee.match.public_game import public_line
from referee.results.earlier import format_1_digest, has_format_1_digest
from referee.results.plan import AUTHORS_KINDS
from referee.results.public_plan import PublicPlan, as_plan
from referee.results.results import Results
from referee.results.store.database import FILE_NAME
from referee.sandbox.limits import MB
from referee.text import count, size

VERSION = 2  # one without amendments is still written as 1
BUNDLE = "audit.zip"  # its name in a report
MAX_BYTES = 1024 * MB
MAX_UNPACKED = 16 * 1024 * MB
MAX_PART = 192 * MB  # a part is held in memory

_COVER, _PLAN = "bundle.json", "plan.json"
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)


class _Versioned(Struct, frozen=True):
    referee_bundle: int


class Cover(_Versioned, frozen=True, omit_defaults=True):
    seed: str
    digest: str  # so that damage shows also without the published one
    format_1_seals: dict[str, bytes] | None = None  # by match
    appeal_seeds: tuple[str, ...] = ()


def _part_of(match: str) -> str:
    return f"games/{match}.jsonl"


def find_bundle(folder: Path) -> Path | None:
    """The one that a published report offers. Raises UsageError if the folder is one, unpacked."""
    if os.path.exists(folder / FILE_NAME):
        return None
    if os.path.exists(folder / _COVER):
        raise UsageError(f"{folder} is a bundle that has been unpacked. Give the zip file itself.")
    return folder / BUNDLE if os.path.isfile(folder / BUNDLE) else None


def write_bundle(results: Results, path: Path, advance: Callable[[], None] = lambda: None) -> str:
    """Returns the digest of its plan. `advance` is called after each played match."""
    if results.plan.kind in AUTHORS_KINDS:
        raise UsageError(
            f"{results.store.folder} holds a {results.plan.kind}. A bundle is for a tournament."
        )
    if not results.plan.matches:
        raise UsageError(f"Run {results.run} has no matches yet, so there is nothing to audit.")
    if exposed := results.course.exposed_by(results.stored_plan):
        raise UsageError(
            f"A bundle cannot hide the real names of {count(len(exposed), 'entrant')}: their games "
            "were stored before they had aliases, and the deals follow from the names. Nothing was "
            "written. To publish the names, set `public_names: real` and run the tournament again, "
            "which plays nothing. Or play it anew into another folder."
        )
    if results.plan.appeals and not results.complete:
        raise UsageError("An appeal is unfinished, and a bundle would give away its deals.")
    _check_replaceable(path)
    plan, store = results.public_plan, results.store
    digest, seals = hashlib.sha256(plan).hexdigest(), None
    if has_format_1_digest(results.plan):
        seals = {match.name: store.seals(match.name) for match in results.played}
    version, own_seeds = (
        VERSION if results.digest_at_close() else 1,
        [a.seed for a in results.plan.appeals],
    )
    cover = Cover(version, results.plan.conditions.seed, digest, seals, tuple(own_seeds))
    try:
        with TemporaryDirectory(prefix=".bundle-", dir=path.parent) as scratch:
            draft = Path(scratch, "bundle")
            with zipfile.ZipFile(draft, "w") as archive:

                def add(name: str, content: bytes) -> None:
                    # A bare ZipInfo has a fixed date, so the same results give the same file.
                    archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)

                add(_COVER, msgspec.json.encode(cover))
                add(_PLAN, plan)
                for match in results.played:
                    add(_part_of(match.name), b"".join(map(public_line, store.games(match.name))))
                    advance()
                _check_sizes(archive, draft.stat().st_size, path)
            draft.replace(path)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from error
    return digest


def _check_replaceable(path: Path) -> None:
    if not os.path.lexists(path):
        return
    if path.is_file() and zipfile.is_zipfile(path):
        with _opening(path), zipfile.ZipFile(path) as archive:
            if _COVER in archive.namelist():
                return
    raise UsageError(f"{path} exists and is not a bundle. Name another file, such as audit.zip.")


def _check_sizes(archive: zipfile.ZipFile | None, packed: int, path: Path) -> None:
    parts = [part.file_size for part in archive.infolist()] if archive else []
    for what, found, limit in (
        ("it is", packed, MAX_BYTES),
        ("it unpacks to", sum(parts), MAX_UNPACKED),
        ("one of its parts unpacks to", max(parts, default=0), MAX_PART),
    ):
        if found > limit:
            raise RefereeError(
                f"{path} is too large for a bundle: {what} {size(found)}, "
                f"and the limit is {size(limit)}."
            )


@contextmanager
def _opening(path: Path) -> Iterator[None]:
    try:
        yield
    except (*_ZIP_ERRORS, OSError, KeyError, ValueError, msgspec.DecodeError) as error:
        cause = str(error.args[-1] if error.args else "it ends too soon")
        raise RefereeError(
            f"{path} is damaged, or is not a file that `referee bundle` wrote ({cause[:200]})."
        ) from error


class Bundle:
    """Opening it refuses a damaged or oversized file. What it says is not yet checked."""

    def __init__(self, path: Path) -> None:
        if path.name == FILE_NAME:
            raise UsageError(f"Give the results folder, {path.parent}, rather than its database.")
        self._path = path
        _check_sizes(None, path.stat().st_size, path)
        with _opening(path):
            self._archive = zipfile.ZipFile(path)
            _check_sizes(self._archive, 0, path)
            cover = self._read(_COVER)
            if msgspec.json.decode(cover, type=_Versioned).referee_bundle > VERSION:
                raise RefereeError(f"{path} is from a newer referee. Upgrade referee to audit it.")
            self.cover = msgspec.json.decode(cover, type=Cover)
            plan = self._read(_PLAN)
            self.digest = hashlib.sha256(plan).hexdigest()
            self.public = msgspec.json.decode(plan, type=PublicPlan)
            self.plan = as_plan(self.public, self.cover.seed, self.cover.appeal_seeds)
            self._parts = set(self._archive.namelist())
            for match in self.public.all_matches:  # so that damage shows before the slow part
                self.games(match.name)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._archive.close()

    @property
    def format_1_digest(self) -> str | None:
        seals = self.cover.format_1_seals
        played = {match.name for match in self.public.matches if match.hash}
        return format_1_digest(self.plan, seals) if seals and seals.keys() == played else None

    def games(self, match: str) -> bytes | None:
        with _opening(self._path):
            return self._read(_part_of(match)) if _part_of(match) in self._parts else None

    def _read(self, name: str) -> bytes:
        part = self._archive.getinfo(name)
        # Other methods unpack without bound, whatever size the part declares.
        if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"{name} is compressed in another way")
        with self._archive.open(part) as stream:
            return stream.read(part.file_size + 1)
