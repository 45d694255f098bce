"""A submission's files in one normal form, however they were sent.

The digest names matches and the archive is kept with the results, so both are file formats.
"""

import codecs
import hashlib
import io
import os
import posixpath
import stat
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from referee.bots.entries.unpacking import links, listing, uploads, zips
from referee.bots.entries.unpacking.listing import Link, Listing, Parts, Stored
from referee.bots.languages.common.files import is_program, is_script
from referee.errors import SubmissionError
from referee.failures import Code
from referee.sandbox.systems import NAME, system


@dataclass(frozen=True)
class File:
    content: bytes = field(repr=False)
    runnable: bool = False
    is_link: bool = False  # only in an archive, where the content is then its target

    @property
    def mode(self) -> int:
        return stat.S_IFLNK | 0o777 if self.is_link else 0o755 if self.runnable else 0o644


@dataclass(frozen=True)
class Source:
    digest: str
    archive: bytes = field(repr=False, compare=False)  # a zip
    # By relative path, sorted. A link appears here as the files that it leads to.
    files: Mapping[str, File] = field(repr=False, compare=False)


def read_source(path: Path, *, commands: str = "") -> Source:
    """The likeliest reading of a folder, an archive or a single file. Raises SubmissionError.

    A wrapping folder is dropped unless `commands` name a path through it.
    """
    return source_of(next(uploads.candidates(path, commands)).contents)


def source_of(contents: uploads.Contents | SubmissionError) -> Source:
    if isinstance(contents, SubmissionError):
        raise contents
    files, stored = {}, {}
    with listing.reporting_unreadable():
        for parts, item in contents.files.items():
            name = "/".join(parts)
            files[name] = _normalise(parts, item.read())
            if not any(parts[: depth + 1] in contents.links for depth in range(len(parts))):
                stored[name] = files[name]
    for link, end in contents.links.items():
        # Straight to the end, so that no link depends on another.
        target = posixpath.relpath(posixpath.join("/", *end), posixpath.join("/", *link[:-1]))
        stored["/".join(link)] = File(target.encode(), is_link=True)
    archive = _pack(stored)
    _files_in(archive)  # what `unpack` would refuse must keep this bot out, and not stop a run
    return Source(_digest(stored), archive, dict(sorted(files.items())))


def unpack(archive: bytes, folder: Path) -> None:
    """Write an archive's files into `folder`. Raises ValueError if the archive is damaged.

    Raises SubmissionError for names that this system cannot have.
    """
    # Names are written as UTF-8 whatever the locale.
    files = {os.fsdecode(name.encode()): file for name, file in _open(archive).items()}
    for name in files:
        if any(map(system.is_forbidden, name.split("/"))):
            raise SubmissionError(Code.FORBIDDEN_NAME, system=NAME, file=listing.show((name,)))
    folder.mkdir(parents=True, exist_ok=True)
    for relative in sorted({parent for name in files for parent in Path(name).parents}):
        (folder / relative).mkdir(exist_ok=True)
        (folder / relative).chmod(0o755)
    # Links last, so that nothing is written through one where the disk ignores case.
    for name, file in sorted(files.items(), key=lambda item: item[1].is_link):
        if os.path.lexists(folder / name):
            raise SubmissionError(Code.CASE_CLASH, file=listing.show((name,)))
        if file.is_link:
            system.link(folder / name, os.fsdecode(file.content))
        else:
            (folder / name).write_bytes(file.content)
            (folder / name).chmod(file.mode)


def stored_contents(archive: bytes) -> uploads.Contents:
    """A stored archive's files, as those of an upload are listed."""
    listed: Listing = {
        tuple(name.split("/")): Link(os.fsdecode(file.content))
        if file.is_link
        else Stored(len(file.content), file.content.__bytes__)
        for name, file in _open(archive).items()
    }
    return uploads.Contents(links.reachable(listed, links.targets(listed)), {})


def digest_of(archive: bytes) -> str:
    """The digest of what `unpack` would write. Raises ValueError if the archive is damaged."""
    return _digest(_open(archive))


def _normalise(parts: Parts, content: bytes) -> File:
    # Run bits do not survive Windows, in either direction, so only the content decides.
    script = is_script(content) or parts[-1].endswith(".sh")
    if (script or parts[-1] == "Makefile") and b"\0" not in content:
        content = content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    return File(content, script or is_program(content))


def _digest(files: Mapping[str, File]) -> str:
    digest = hashlib.sha256()
    for name, file in sorted(files.items()):
        digest.update(f"{name}\0{file.mode:o}\0{len(file.content)}\0".encode())
        digest.update(file.content)
    return digest.hexdigest()


def _pack(files: Mapping[str, File]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, file in sorted(files.items()):
            info = zipfile.ZipInfo(name)  # dated 1980
            info.create_system = 3  # Unix, wherever it is made
            info.external_attr = (file.mode if file.is_link else stat.S_IFREG | file.mode) << 16
            archive.writestr(info, file.content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _open(archive: bytes) -> dict[str, File]:
    try:
        return _files_in(archive)
    except SubmissionError as error:
        raise ValueError(f"the stored source is damaged: {error}") from None


def _files_in(archive: bytes) -> dict[str, File]:
    """The files exactly as stored: what is left out of new submissions may change, but not this."""
    files: dict[str, File] = {}
    listed: Listing = {}
    members = zips.members(archive)
    listing.check_totals(0, sum(member.size for member in members))
    for member in members:
        listing.check_path(parts := listing.split_path(member.name))
        file = File(member.read(), bool(member.mode & stat.S_IXUSR), stat.S_ISLNK(member.mode))
        files["/".join(parts)] = file
        item = Link(os.fsdecode(file.content)) if file.is_link else Stored(0, bytes)
        listing.add(listed, parts, item)
    if not files or "" in files:
        raise SubmissionError(Code.NO_FILES)
    links.targets(listed)
    return files
