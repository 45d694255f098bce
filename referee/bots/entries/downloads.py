"""A class download, split into what each person sent. No person's files are judged here."""

import io
import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import BinaryIO, cast

from referee import text
from referee.bots.entries import paths
from referee.bots.entries.platforms import Label, read_label, restore_names
from referee.bots.entries.receipts import read_receipts
from referee.bots.entries.unpacking import archives, listing, unpacker, zips
from referee.bots.entries.unpacking.listing import Listing, Member, Stored
from referee.bots.entries.unpacking.uploads import is_paperwork
from referee.errors import SubmissionError
from referee.failures import Code
from referee.sandbox.limits import MB

MAX_BYTES = 20 * 1024 * MB
MAX_INDEX_BYTES = 64 * MB  # the zip's table of contents, which is held in memory

_SIGNS_OF_ONE_BOT = {"bot", "main", "src", ".git"}


@dataclass(frozen=True)
class Item:
    """A file or a folder at the top of a download."""

    name: str
    is_folder: bool
    list: Callable[[], Listing]
    children: Callable[[], Sequence["Item"]] = tuple


@dataclass(frozen=True)
class Sender:
    items: tuple[Item, ...]
    labels: tuple[Label, ...] = ()  # one for each item, if a platform named them

    @property
    def late(self) -> bool:
        return any(label.late for label in self.labels)

    def files(self, endings: tuple[str, ...]) -> tuple[Listing, list[str]]:
        """With warnings. `endings` are those of source files. Raises SubmissionError."""
        with listing.reporting_unreadable():
            if not self.labels:
                return self.items[0].list(), []
            listed: Listing = {}
            versions: dict[Label, Stored] = {}
            for item, label in zip(self.items, self.labels, strict=True):
                if label.file is None:
                    continue
                listing.check_path(place := listing.split_path(label.file))
                for parts, found in item.list().items():
                    if item.is_folder:
                        listing.add(listed, (*place, *parts), found)
                    elif label.version is not None and isinstance(found, Stored):
                        versions[label] = found
                    else:
                        listing.add(listed, place or ("bot",), found)
            listing.check_totals(len(versions), sum(item.size for item in versions.values()))
            restored, warnings = restore_names(versions, (*endings, "bot.yaml"))
        for parts, found in restored.items():
            listing.add(listed, parts, found)
        return listed, warnings


def list_people(path: Path, config: Path) -> list[Sender]:
    """Raises SubmissionError if the download as a whole cannot be read."""
    with listing.reporting_unreadable():
        items = _unwrap(_on_disk(path, config) if path.is_dir() else _in_archive(_members(path)))
        by_name = {item.name: item for item in items}
        told = read_receipts(by_name, lambda name: _content(by_name[name]))
    people, labelled = [], defaultdict(list)
    for item in items:
        if label := told.get(item.name, read_label(item.name)):
            labelled[label.person, label.id].append((item, label))
        elif item.name not in told and not paths.is_never_matched(item.name):
            people.append(Sender((item,)))
    for sent in labelled.values():
        sent.sort(key=lambda pair: pair[1].file is None)
        people.append(Sender(tuple(item for item, _ in sent), tuple(label for _, label in sent)))
    if not people:
        raise SubmissionError(Code.NO_SUBMISSIONS)
    if len(people) > paths.MAX_MATCHES:
        raise SubmissionError(Code.TOO_MANY, limit=f"{paths.MAX_MATCHES:,}", things="submissions")
    return people


def _content(item: Item) -> bytes:
    files = [file for file in item.list().values() if isinstance(file, Stored)]
    listing.check_totals(len(files), sum(file.size for file in files))
    return b"".join(file.read() for file in files)


def is_from_a_platform(path: Path, config: Path) -> bool:
    try:
        return sum(bool(person.labels) for person in list_people(path, config)) > 1
    except SubmissionError:
        return False


def _unwrap(items: Sequence[Item]) -> Sequence[Item]:
    """A download that was unpacked, or packed again, often has one folder around it."""
    for _ in range(listing.MAX_DEPTH):
        shown = [item for item in items if read_label(item.name) or not _is_aside(item)]
        if len(shown) != 1 or not shown[0].is_folder or read_label(shown[0].name):
            break
        inner = shown[0].children()
        if any(Path(item.name).stem.lower() in _SIGNS_OF_ONE_BOT for item in inner):
            break
        items = inner
    return items


def _is_aside(item: Item) -> bool:
    return paths.is_never_matched(item.name) or (not item.is_folder and is_paperwork((item.name,)))


def _on_disk(folder: Path, config: Path) -> list[Item]:
    return [
        Item(
            listing.decode_name(os.fsencode(path.name)),
            os.path.isdir(path) and not os.path.islink(path),
            partial(_list_unless_link, path),
            partial(_on_disk, path, config),
        )
        for path in sorted(folder.iterdir())
        if not config.resolve().is_relative_to(os.path.realpath(path))
    ]


def _list_unless_link(path: Path) -> Listing:
    if path.is_symlink():
        raise SubmissionError(Code.IS_A_LINK)
    return listing.list_path(path)


def _in_archive(members: Sequence[Member]) -> list[Item]:
    folders, files = defaultdict(list), defaultdict(list)
    for member in members:
        top, _, rest = member.name.removeprefix("./").lstrip("/").partition("/")
        if rest:
            folders[top].append(replace(member, name=rest))
        else:
            files[top].append(replace(member, name=top))
    return [
        Item(name, group is folders, partial(listing.list_members, own), partial(_in_archive, own))
        for group in (folders, files)
        for name, own in sorted(group.items())
    ]


def _members(path: Path) -> list[Member]:
    if not path.is_file():
        raise SubmissionError(Code.SPECIAL_FILE, file="it")
    stream = _ZipFile(path)
    kind = archives.kind_of(path.name, stream.read(archives.START))
    most = MAX_BYTES if kind is archives.ZIP else listing.MAX_BYTES
    if path.stat().st_size > most:
        raise SubmissionError(Code.DOWNLOAD_TOO_LARGE, limit=text.size(most), kind=kind.title)
    if kind is not archives.ZIP:
        return unpacker.members(kind.title, path.read_bytes(), whole=True)
    members = zips.members_in(cast(BinaryIO, stream))
    stream.is_listed = True
    return members


class _ZipFile(io.FileIO):
    """Open for as long as a member may be read, so that only one person's files are in memory."""

    is_listed = False

    def read(self, size: int | None = -1, /) -> bytes:
        # zipfile takes the table of contents in one read.
        if not self.is_listed and (size or 0) > MAX_INDEX_BYTES:
            raise SubmissionError(Code.INDEX_TOO_LARGE, limit=text.size(MAX_INDEX_BYTES))
        return super().read(size)

    def __del__(self) -> None:
        self.close()
