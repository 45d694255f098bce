"""Tar and 7z archives, read into memory by a process of their own.

Their libraries believe headers, so a few bytes can cost any amount of memory or time. The
process has a limit on both, and cannot write to a file.
"""

import io
import stat
import subprocess
import sys
from collections.abc import Callable
from functools import partial

import msgspec

from referee import text
from referee.bots.entries.unpacking import listing
from referee.bots.entries.unpacking.listing import Member
from referee.errors import HostError, SubmissionError
from referee.failures import Code, Failure
from referee.sandbox.base import OUT_OF_CPU
from referee.sandbox.limits import MB
from referee.sandbox.systems import system
from referee.spawn import own_module

MAX_INFLATED = 1024 * MB  # also counts what is left out
MAX_WHOLE = 300 * MB  # of an archive from which nothing is left out
_MEMORY = 1536 * MB
_CPU_SECONDS = 30
_CRASHES = (6, 7, 8, 10, 11)  # SIGABRT, SIGBUS of Linux, SIGFPE, SIGBUS of macOS, SIGSEGV

Unpacked = list[tuple[str, int, bytes]]  # name, mode and content
Choose = Callable[[list[Member]], list[Member]]


def members(title: str, data: bytes, whole: bool = False) -> list[Member]:
    """Those that a submission keeps, or all of them if `whole`."""
    request = msgspec.msgpack.encode((title, data, whole, _CPU_SECONDS))
    try:
        done = subprocess.run(own_module(__name__), input=request, capture_output=True)
    except OSError as error:
        raise HostError(f"Cannot start a process to open an archive: {error}") from error
    if (status := system.shell_status(done.returncode)) == OUT_OF_CPU:
        raise SubmissionError(Code.TOO_COSTLY)
    if status - 128 in _CRASHES:
        raise SubmissionError(Code.DAMAGED_ARCHIVE, kind=title, problem="its reader crashed")
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise HostError(f"Cannot open a {title}: {cause or f'exit status {done.returncode}'}")
    reply: Unpacked | Failure = msgspec.msgpack.decode(done.stdout, type=Unpacked | Failure)
    if isinstance(reply, Failure):
        raise SubmissionError(reply)
    return [Member(name, mode, len(data), partial(bytes, data)) for name, mode, data in reply]


def main() -> None:
    title, data, whole, seconds = msgspec.msgpack.decode(sys.stdin.buffer.read())
    sys.dont_write_bytecode = True
    system.limit_this_process(_MEMORY, seconds)
    reply: Unpacked | Failure
    try:
        reply = read(title, data, whole)
    except SubmissionError as error:
        reply = error.failure
    sys.stdout.buffer.write(msgspec.msgpack.encode(reply))


def read(title: str, data: bytes, whole: bool = False) -> Unpacked:
    """The work of that process."""
    try:
        return _READERS[title](data, _all if whole else _kept)
    except (SubmissionError, ImportError):
        raise
    except MemoryError:
        raise SubmissionError(Code.TOO_COSTLY) from None
    except Exception as error:  # damage surfaces as nearly any type
        raise listing.damaged(title, error) from None


def _kept(found: list[Member]) -> list[Member]:
    kept = listing.without_clutter(found)
    listing.check_sizes({parts: member.size for parts, member in kept})
    listing.check_totals(len(kept), sum(member.size for _, member in kept))  # names may repeat
    return [member for _, member in kept]


def _all(found: list[Member]) -> list[Member]:
    _check_size(sum(member.size for member in found), MAX_WHOLE)
    return found


def _check_size(size: int, most: int = MAX_INFLATED) -> None:
    if size > most:
        raise SubmissionError(Code.UNPACKS_TOO_LARGE, limit=text.size(most))


def _read_tar(data: bytes, choose: Choose) -> Unpacked:
    import tarfile

    try:
        archive = tarfile.open(fileobj=io.BytesIO(data), encoding="utf-8")  # noqa: SIM115
    except tarfile.ReadError:
        raise SubmissionError(Code.NOT_A_TAR) from None

    def content(info: tarfile.TarInfo) -> bytes:
        stream = archive.extractfile(info)
        return stream.read() if stream else b""

    found: list[Member] = []
    files: dict[str, tarfile.TarInfo] = {}
    for number, info in enumerate(archive, 1):
        listing.check_entries(number)
        _check_size(info.offset_data + info.size)
        if info.size < 0 or archive.offset <= info.offset:  # tarfile would go round in circles
            raise ValueError("a size is negative")
        name = listing.decode_name(info.name.encode(errors="surrogateescape"))
        if info.islnk():  # a second name of an earlier entry
            if info.linkname not in files:
                raise SubmissionError(Code.LINK_OUTSIDE, file=listing.show((name,)))
            info = files[info.linkname]
        files[info.name] = info
        if info.issym():
            target = info.linkname.encode(errors="surrogateescape")
            found.append(Member(name, stat.S_IFLNK, len(target), partial(bytes, target)))
        elif info.isreg():
            found.append(Member(name, stat.S_IFREG, info.size, partial(content, info)))
        elif not info.isdir():
            found.append(Member(name, stat.S_IFIFO, 0, bytes))
    # tarfile takes a broken header for the end, and stops short of the stream's checksum.
    stream, end = archive.fileobj, archive.offset
    assert stream is not None
    unpacked = [(member.name, member.mode, member.read()) for member in choose(found)]
    stream.seek(end)
    if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise ValueError("its end is missing")
    while stream.read(MB):
        _check_size(stream.tell())
    return unpacked


def _read_7z(data: bytes, choose: Choose) -> Unpacked:
    import py7zr
    from py7zr.io import Py7zBytesIO, WriterFactory

    written: list[Py7zBytesIO] = []

    class InMemory(WriterFactory):
        def create(self, filename: str) -> Py7zBytesIO:
            written.append(Py7zBytesIO(filename, MAX_INFLATED))
            return written[-1]

    try:
        archive = py7zr.SevenZipFile(io.BytesIO(data))
        listing.check_entries(len(archive.files))
        _check_size(sum(file.uncompressed for file in archive.files))
        found, spelled = [], {}
        for file in archive.files:
            name = listing.decode_name(file.filename.encode(errors="replace"))
            mode = stat.S_IFLNK if file.is_symlink else stat.S_IFREG
            if not file.is_directory:
                found.append(Member(name, mode, file.uncompressed, bytes))
                spelled[name] = file.filename
        chosen = choose(found)
        filled = [member for member in chosen if member.size]
        if len(spelled) < len(found):
            raise ValueError("two files have one name")
        archive.extract(targets=[spelled[member.name] for member in filled], factory=InMemory())
    except py7zr.PasswordRequired:
        raise SubmissionError(Code.ENCRYPTED, kind="7z") from None
    except py7zr.UnsupportedCompressionMethodError:
        raise SubmissionError(Code.UNUSUAL_COMPRESSION, kind="7z") from None
    contents = {member.name: file.read() for member, file in zip(filled, written, strict=True)}
    if any(len(contents[member.name]) != member.size for member in filled):
        raise ValueError("a file has the wrong size")
    return [(member.name, member.mode, contents.get(member.name, b"")) for member in chosen]


_READERS = {"tar": _read_tar, "7z": _read_7z}
