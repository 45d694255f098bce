"""The kinds of archive. Whatever the kind, its members pass the same limits and path guards."""

import re
from dataclasses import dataclass

from referee.bots.entries.unpacking import listing, unpacker, zips
from referee.bots.entries.unpacking.listing import Listing
from referee.errors import SubmissionError
from referee.failures import Code

START = 512  # this many bytes tell the kind


@dataclass(frozen=True)
class Kind:
    title: str
    endings: tuple[str, ...]
    mark: bytes  # a regular expression for how the file starts
    opens: bool = True


ZIP = Kind("zip", (".zip",), rb"PK\x03\x04")
KINDS = (
    ZIP,
    Kind(
        "tar",
        # A bare `.gz` too, since a browser saves a second copy as `bot.tar (1).gz`.
        (
            ".tar.gz",
            ".tar.bz2",
            ".tar.xz",
            ".tar",
            ".tgz",
            ".tbz2",
            ".tbz",
            ".txz",
            ".gz",
            ".bz2",
            ".xz",
        ),
        rb"\x1f\x8b|BZh[1-9]|\xfd7zXZ\x00|.{257}ustar[\x00 ]",
    ),
    Kind("7z", (".7z",), rb"7z\xbc\xaf\x27\x1c"),
    Kind("RAR", (".rar",), rb"Rar!\x1a\x07", opens=False),
    Kind("Zstandard", (".tar.zst", ".tzst", ".zst"), rb"\x28\xb5\x2f\xfd", opens=False),
    Kind("lzip", (".tar.lz", ".lz"), rb"LZIP\x01", opens=False),
    Kind("cabinet", (".cab",), rb"MSCF\x00", opens=False),
    Kind("WinZip", (".zipx",), rb"(?!)", opens=False),
    Kind("disk image", (".dmg", ".iso"), rb"(?!)", opens=False),
    Kind("split", (".7z.001", ".zip.001", ".z01"), rb"(?!)", opens=False),
)
ENDINGS = tuple(ending for kind in KINDS for ending in kind.endings)


class Unopenable(SubmissionError):
    """An archive of a kind that is never opened."""


def kind_by_name(name: str) -> Kind | None:
    return next((kind for kind in KINDS if name.lower().endswith(kind.endings)), None)


def kind_by_content(content: bytes) -> Kind | None:
    return next((kind for kind in KINDS if re.match(kind.mark, content, re.S)), None)


def kind_of(name: str, content: bytes) -> Kind:
    """The content goes first, since people rename an archive to get it past an upload form."""
    kind = kind_by_content(content) or kind_by_name(name) or ZIP
    if not kind.opens:
        raise Unopenable(Code.UNOPENABLE, file=listing.show((name,)), kind=kind.title)
    return kind


def list_archive(name: str, content: bytes) -> Listing:
    kind = kind_of(name, content)
    members = zips.members(content) if kind is ZIP else unpacker.members(kind.title, content)
    return listing.list_members(members)
