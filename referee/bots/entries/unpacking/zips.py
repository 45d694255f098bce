"""Zips from any tool and any sender. No header is believed beyond what can be checked."""

import io
import stat
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import BinaryIO

from referee.bots.entries.unpacking import listing
from referee.bots.entries.unpacking.listing import Member
from referee.errors import SubmissionError
from referee.failures import Code

_ENCRYPTED = 0x1
_UTF8_NAME = 0x800
_UNICODE_PATH = 0x7075
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    OverflowError,
    RuntimeError,
    ValueError,
)


def members(data: bytes) -> list[Member]:
    # Counted in the raw bytes, since zipfile would first build an object for each of millions.
    listing.check_entries(data.count(b"PK\x01\x02"))
    return members_in(io.BytesIO(data))


def members_in(stream: BinaryIO) -> list[Member]:
    """They read from `stream` when asked."""
    size = stream.seek(0, io.SEEK_END)
    with _reporting_damage():
        archive = zipfile.ZipFile(stream)
    if sum(info.compress_size for info in archive.infolist()) > size:
        raise SubmissionError(Code.DAMAGED_ARCHIVE, kind="zip", problem="its entries overlap")
    found = []
    for info in archive.infolist():
        # Back to bytes, since many tools write UTF-8 without setting the flag that says so.
        raw = info.orig_filename.encode("utf-8" if info.flag_bits & _UTF8_NAME else "cp437")
        name = listing.decode_name(_unicode_path(raw, info.extra))
        mode = info.external_attr >> 16
        if not name.endswith("/") and not stat.S_ISDIR(mode):
            # What was zipped from a pipe has a pipe's mode, and is a file all the same.
            mode = mode if stat.S_ISLNK(mode) else stat.S_IMODE(mode)
            found.append(Member(name, mode, info.file_size, partial(_read, archive, info)))
    return found


def _unicode_path(raw: bytes, extra: bytes) -> bytes:
    """The name from Info-ZIP's extra field, unless the entry was renamed after that was written."""
    start, at = struct.pack("<BI", 1, zlib.crc32(raw)), 0
    while at + 4 <= len(extra):
        tag, size = struct.unpack_from("<HH", extra, at)
        at += 4 + size
        if tag == _UNICODE_PATH and (field := extra[at - size : at]).startswith(start):
            return field.removeprefix(start) or raw
    return raw


def _read(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    if info.flag_bits & _ENCRYPTED:
        raise SubmissionError(Code.ENCRYPTED, kind="zip")
    # zipfile cannot bound what the other methods inflate to.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise SubmissionError(Code.UNUSUAL_COMPRESSION, kind="zip")
    # An entry that is longer than its header says is cut there, and fails its checksum.
    with _reporting_damage(), archive.open(info) as stream:
        return stream.read(info.file_size + 1)


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise listing.damaged("zip", error) from None
