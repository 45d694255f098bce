"""Where in an upload the bot may be: below wrapping folders, and inside archives."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import count
from pathlib import Path

from referee.bots.entries.unpacking import archives, links, listing
from referee.bots.entries.unpacking.layouts import belongs_to_project
from referee.bots.entries.unpacking.listing import Listing, Parts, Stored
from referee.errors import SubmissionError
from referee.failures import Code

MAX_ARCHIVES = 6  # opened for one upload

_DOCUMENT = re.compile(r"(readme|licen[cs]e)(\.txt)?|.*\.(md|pdf|docx?|odt|rtf)", re.I)
_ATTACHMENT = re.compile(
    r"(?!cmakelists)[^.]*\.txt"
    r"|.*\.(pptx?|xlsx?|od[sp]|pages|tex|csv|html?|log|png|jpe?g|gif|svg|heic|mp4|mov)",
    re.I,
)

Upload = Path | Listing


@dataclass(frozen=True)
class Contents:
    files: Mapping[Parts, Stored]  # under each path that reaches them
    links: Mapping[Parts, Parts]  # each with where it ends up


@dataclass(frozen=True)
class Candidate:
    """Files that may be the bot, or the reason why they cannot be listed."""

    archive: Parts  # the archives around them, as far as there was a choice
    contents: Contents | SubmissionError


def candidates(upload: Upload, commands: str) -> Iterator[Candidate]:
    """At least one, and the likeliest first."""
    opened = count(1)

    def inside(listed: Listing, around: Parts) -> Iterator[Candidate]:
        contents = _unwrap(listed, commands)
        packed = _archives(contents.files)
        loose = not packed or _is_more_than(packed, contents.files, commands)
        if loose:
            yield Candidate(around, contents)
            packed = [parts for parts in packed if len(parts) == 1 and not _is_data(parts[0])]
        for parts in packed:
            place = (*around, *parts) if loose or len(packed) > 1 else around
            try:
                if next(opened) > MAX_ARCHIVES:
                    raise SubmissionError(Code.TOO_MANY, limit=MAX_ARCHIVES, things="archives")
                with listing.reporting_unreadable():
                    content = contents.files[parts].read()
                yield from inside(archives.list_archive(parts[-1], content), place)
            except SubmissionError as error:
                yield Candidate(place, error)

    try:
        with listing.reporting_unreadable():
            yield from inside(listing.list_path(upload) if isinstance(upload, Path) else upload, ())
    except SubmissionError as error:
        yield Candidate((), error)


def is_paperwork(parts: Parts) -> bool:
    """A report, a picture or a hidden file, which cannot be the bot."""
    return parts[0].startswith(".") or any(
        pattern.fullmatch(parts[-1]) for pattern in (_DOCUMENT, _ATTACHMENT)
    )


def _unwrap(listed: Listing, commands: str) -> Contents:
    """Descend for as long as there is one folder, with nothing but documents beside it."""
    targets = links.targets(listed)
    files = links.reachable(listed, targets)
    if not files:
        raise SubmissionError(Code.NO_FILES)
    listing.check_sizes({parts: item.size for parts, item in files.items()})
    existing = {parts[: depth + 1] for parts in files for depth in range(len(parts))}
    targets = {link: end for link, end in targets.items() if end in existing}
    while len(tops := {parts[0] for parts in files if not _is_aside(parts)}) == 1:
        top = tops.pop()
        if (top,) in files or belongs_to_project(top, files):
            break
        if re.search(rf"(?<![\w.-]){re.escape(top)}/", commands):
            break
        files = {parts[1:]: item for parts, item in files.items() if parts[0] == top}
        # A link to something that is dropped here stays as a copy.
        targets = {link[1:]: end[1:] for link, end in targets.items() if link[0] == end[0] == top}
    return Contents(files, targets)


def _is_aside(parts: Parts) -> bool:
    return parts[0].startswith(".") or (len(parts) == 1 and bool(_DOCUMENT.fullmatch(parts[0])))


def _archives(files: Mapping[Parts, Stored]) -> list[Parts]:
    """Those named like a bot first, and among equals what looks like the latest version."""
    if len(files) == 1:
        ((parts, item),) = files.items()
        return [parts] if archives.kind_by_name(parts[-1]) or _unnamed_kind(parts[-1], item) else []

    def rank(parts: Parts) -> tuple[bool, bool, list[int], Parts]:
        name = parts[-1].lower()
        stale = re.search("old|backup|starter|template", name)
        return not stale, "bot" in name, [int(n) for n in re.findall(r"\d+", _stem(name))], parts

    found = [p for p in files if archives.kind_by_name(p[-1]) and not p[0].startswith(".")]
    return sorted(found, key=rank, reverse=True)


def _stem(name: str) -> str:
    return next((name.removesuffix(end) for end in archives.ENDINGS if name.endswith(end)), name)


def _unnamed_kind(name: str, item: Stored) -> archives.Kind | None:
    return None if Path(name).suffix else archives.kind_by_content(item.read())


def _is_more_than(packed: list[Parts], files: Mapping[Parts, Stored], commands: str) -> bool:
    """Whether the files could be a bot with these archives left shut."""
    if len(files) == 1 and packed[0][-1].lower().endswith(".zip"):
        return False
    words = [word for word in re.findall(r"[\w.*-]+", commands) if "." in word]
    is_named = any(fnmatchcase(parts[-1], word) for parts in packed for word in words)
    return is_named or not all(map(is_paperwork, files.keys() - packed))


def _is_data(name: str) -> bool:
    return name.lower().endswith((".gz", ".bz2", ".xz", ".zst")) and ".tar" not in name.lower()
