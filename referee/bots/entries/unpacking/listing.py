"""What a submission holds, listed without trusting it and before any of it is read."""

import os
import re
import stat
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from referee import text
from referee.errors import SubmissionError
from referee.failures import Code, Failure
from referee.sandbox.limits import MB
from referee.sandbox.systems import system

MAX_BYTES = 100 * MB
MAX_FILES = 10_000
MAX_ENTRIES = 100_000  # of an archive; also counts those that are left out
MAX_DEPTH = 32
MAX_PATH_BYTES = 1_000
_MAX_NAME_BYTES = 255

_CLUTTER = re.compile(
    r"\.git|\.hg|\.svn|\.venv|\.tox|\.idea|\.vs|\.vscode|\.gradle|\.ipynb_checkpoints"
    r"|\.(mypy|pytest|ruff)_cache|__pycache__|__MACOSX|\.DS_Store|Thumbs\.db|desktop\.ini"
    r"|\._.*|\.#.*|.*:Zone\.Identifier"
)
_VENV_MARK = "pyvenv.cfg"
_FILL_TARGET = ("Cargo.toml", "pom.xml", "build.sbt", "project.clj")  # their tools' output

Parts = tuple[str, ...]


@dataclass(frozen=True)
class Stored:
    size: int
    read: Callable[[], bytes]  # never returns more than `size` bytes


@dataclass(frozen=True)
class Link:
    target: str  # from the link's own folder


Listing = dict[Parts, Stored | Link]


@dataclass(frozen=True)
class Member:
    """An entry of an archive of any kind, other than a folder. Its name is not checked yet."""

    name: str
    mode: int
    size: int
    read: Callable[[], bytes]  # a link's content is its target


def show(parts: Parts) -> str:
    return f"'{text.one_line(text.shorten('/'.join(parts), 120))}'"


def damaged(title: str, error: Exception) -> SubmissionError:
    cause = text.one_line(text.shorten(str(error), 120)) or "it ends too soon"
    return SubmissionError(Code.DAMAGED_ARCHIVE, kind=title, problem=cause)


def check_totals(files: int, size: int, cause: Failure | None = None) -> None:
    if files > MAX_FILES:
        raise SubmissionError(
            Failure.of(Code.TOO_MANY_FILES, limit=f"{MAX_FILES:,}").because(cause)
        )
    if size > MAX_BYTES:
        raise SubmissionError(Failure.of(Code.TOO_LARGE, limit=text.size(MAX_BYTES)).because(cause))


def check_sizes(sizes: Mapping[Parts, int]) -> None:
    """As `check_totals`, and the message names the folder that takes the most."""
    count, total = len(sizes), sum(sizes.values())
    if count <= MAX_FILES and total <= MAX_BYTES:
        return
    shares: Counter[Parts] = Counter()
    for parts, size in sizes.items():
        for depth in range(1, len(parts)):
            shares[parts[:depth]] += 1 if count > MAX_FILES else size
    # The deepest that has most of it, since a folder around everything tells nothing.
    half = (count if count > MAX_FILES else total) / 2
    largest = max(
        shares, key=lambda parts: (len(parts) * (shares[parts] > half), shares[parts]), default=()
    )
    share = f"{shares[largest]:,} files" if count > MAX_FILES else text.size(shares[largest])
    cause = Failure.of(Code.LARGEST_FOLDER, folder=show(largest), amount=share)
    check_totals(count, total, cause if shares[largest] > half / 5 else None)


def check_entries(count: int) -> None:
    if count > MAX_ENTRIES:
        raise SubmissionError(Code.TOO_MANY_MEMBERS, limit=f"{MAX_ENTRIES:,}")


def check_path(parts: Parts) -> None:
    lengths = [len(part.encode()) for part in parts]
    if len(parts) > MAX_DEPTH:
        raise SubmissionError(Code.TOO_DEEP, file=show(parts), limit=MAX_DEPTH)
    if sum(lengths) + len(parts) > MAX_PATH_BYTES or max(lengths, default=0) > _MAX_NAME_BYTES:
        raise SubmissionError(Code.PATH_TOO_LONG, file=show(parts))


def decode_name(raw: bytes) -> str:
    """A stored name in NFC, with `/` between its parts."""
    try:
        name = raw.decode()
    except UnicodeDecodeError:
        name = raw.decode("cp437")  # the zip format's own character set
    return unicodedata.normalize("NFC", name).replace("\\", "/")


def split_path(name: str) -> Parts:
    """A decoded name as parts, which are safe to join to a folder."""
    parts = tuple(part for part in name.split("/") if part not in ("", "."))
    if ".." in parts or (parts and re.match("([A-Za-z]:)?/", name)):
        raise SubmissionError(Code.PATH_OUTSIDE, file=show((name,)))
    if "\0" in name:
        raise SubmissionError(Code.IMPOSSIBLE_NAME, file=show(parts))
    return parts


@contextmanager
def reporting_unreadable() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        name = show((Path(os.fsdecode(error.filename)).name,)) if error.filename else "it"
        raise SubmissionError(Code.UNREADABLE, file=name, problem=error.strerror) from None


def list_path(path: Path) -> Listing:
    """What a folder holds, or the one file."""
    status = path.stat()
    if stat.S_ISDIR(status.st_mode):
        return _list_folder(path)
    if not stat.S_ISREG(status.st_mode):
        raise SubmissionError(Code.SPECIAL_FILE, file="it")
    parts = split_path(decode_name(os.fsencode(path.name))) or ("bot",)
    return {parts: _on_disk(path.resolve(), status.st_size)}


def list_members(members: Iterable[Member]) -> Listing:
    listing: Listing = {}
    for parts, member in without_clutter(members):
        if stat.S_ISLNK(member.mode):
            if member.size > MAX_PATH_BYTES:
                raise SubmissionError(Code.LINK_TOO_LONG, file=show(parts))
            add(listing, parts, Link(os.fsdecode(member.read())))
        elif stat.S_ISFIFO(member.mode):
            raise SubmissionError(Code.SPECIAL_FILE, file=show(parts))
        else:
            add(listing, parts, Stored(member.size, member.read))
    return listing


def without_clutter(members: Iterable[Member]) -> list[tuple[Parts, Member]]:
    named = [(parts, member) for member in members if (parts := split_path(member.name))]
    for parts, _ in named:
        check_path(parts)
    made = {parts[:-1] for parts, _ in named if parts[-1] == _VENV_MARK}
    projects = (parts for parts, _ in named if parts[-1] in _FILL_TARGET)
    made |= {(*parts[:-1], "target") for parts in projects if "node_modules" not in parts}
    return [
        (parts, member)
        for parts, member in named
        if not _is_clutter(parts, is_file=not stat.S_ISLNK(member.mode))
        and not any(
            parts[:depth] in made for depth in range(1, len(parts) + stat.S_ISLNK(member.mode))
        )
    ]


def _list_folder(root: Path) -> Listing:
    root = root.resolve()
    listing: Listing = {}
    folders = [root]
    folder_count = 0
    while folders:
        for path in folders.pop().iterdir():
            parts = split_path(decode_name(os.fsencode(path.relative_to(root))))
            status = path.lstat()
            is_file = stat.S_ISREG(status.st_mode)
            is_venv = stat.S_ISDIR(status.st_mode) and os.path.lexists(path / _VENV_MARK)
            is_output = (
                parts[-1:] == ("target",)
                and not (is_file or "node_modules" in parts)
                and any(os.path.lexists(path.with_name(name)) for name in _FILL_TARGET)
            )
            if not parts or is_venv or is_output or _is_clutter(parts, is_file):
                continue
            check_path(parts)
            if stat.S_ISDIR(status.st_mode):
                folders.append(path)
                folder_count += 1
                check_totals(folder_count, 0)
            elif stat.S_ISLNK(status.st_mode):
                target = os.readlink(path)
                if os.path.isabs(target):
                    target = os.path.relpath(os.path.realpath(target), path.parent)
                add(listing, parts, Link(target))
            elif is_file:
                add(listing, parts, _on_disk(path, status.st_size))
            else:
                raise SubmissionError(Code.SPECIAL_FILE, file=show(parts))
    return listing


def _on_disk(path: Path, size: int) -> Stored:
    def read() -> bytes:
        # The flags matter only if the file was swapped for a link or a pipe after listing.
        with open(os.open(path, system.PLAIN_READING), "rb") as stream:
            return stream.read(size) or b""

    return Stored(size, read)


def _is_clutter(parts: Parts, is_file: bool) -> bool:
    if any(_CLUTTER.fullmatch(part) for part in parts):
        return True
    folders = parts[:-1] if is_file else parts
    return "node_modules" not in parts and "venv" in folders


def add(listing: Listing, parts: Parts, item: Stored | Link) -> None:
    if parts in listing:
        raise SubmissionError(Code.NAMED_TWICE, file=show(parts))
    listing[parts] = item
    if len(listing) > MAX_FILES:
        check_sizes(dict.fromkeys(listing, 0))
