"""Every kind of archive: the same bot, the same refusals, and no harm from damage."""

import gzip
import lzma
import os
import random
import resource
import struct
import tarfile
import zlib

import py7zr
import pytest

from referee.bots.entries.source import read_source, unpack
from referee.bots.entries.unpacking import listing, unpacker
from referee.errors import HostError, SubmissionError
from referee.text import one_line
from tests.support.submissions import (
    Link,
    packed,
    write_7z,
    write_archive,
    write_folder,
    zip_with_unicode_path,
)

BOT = {"bot.py": "print('hi')\n" * 20, "lib/pöytä.txt": "cards", "empty": "", "to": Link("lib")}
SENT = {f"ann/{name}": content for name, content in BOT.items()} | {"ann/.git/HEAD": "x"}
KINDS = ["a.zip", "a.tar", "a.tar.gz", "a.tar.bz2", "a.tar.xz", "a.7z"]


@pytest.fixture
def clean(tmp_path):
    return read_source(write_folder(tmp_path / "clean", BOT))


@pytest.fixture
def in_process(monkeypatch):
    """The same readers, without the cost of a process for each archive."""

    def members(title, data):
        return [
            listing.Member(name, mode, len(content), lambda content=content: content)
            for name, mode, content in unpacker.read(title, data)
        ]

    monkeypatch.setattr(unpacker, "members", members)


def read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    return read_source(tmp_path / name)


def tar_of(*infos):
    return b"".join(info.tobuf() for info in infos) + bytes(1024)


def entry(name, **fields):
    info = tarfile.TarInfo(name)
    for key, value in fields.items():
        setattr(info, key, value)
    return info


@pytest.mark.parametrize("name", KINDS)
def test_the_same_bot_in_every_kind(tmp_path, clean, name):
    source = read_source(write_archive(tmp_path / name, SENT))
    assert (source.digest, source.archive) == (clean.digest, clean.archive)


@pytest.mark.parametrize(
    ("kind", "name"),
    [("a.tgz", "a.zip"), ("a.7z", "a"), ("a.zip", "a.rar"), ("a.tar.gz", "a.tar (1).GZ")],
)
def test_the_content_tells_the_kind(tmp_path, clean, in_process, kind, name):
    assert read(tmp_path, name, packed(kind, SENT)) == clean


def test_an_archive_in_an_archive_beside_a_report(tmp_path, clean, in_process):
    inner = {"work/bot.7z": packed("a.7z", SENT), "docs/report.pdf": "", "shot.PNG": ""}
    assert read(tmp_path, "a.tgz", packed("a.tgz", inner)) == clean


def test_archives_inside_each_other_without_end(tmp_path):
    content = packed("a.zip", BOT)
    for _ in range(8):
        content = packed("a.zip", {"a.zip": content})
    with pytest.raises(SubmissionError, match="more than 6 archives"):
        read(tmp_path, "a.zip", content)


def test_the_unicode_path_field(tmp_path):
    path = zip_with_unicode_path(tmp_path / "a.zip", "p_yt_.py", "pöytä.py", "")
    assert list(read_source(path).files) == ["pöytä.py"]
    renamed = path.read_bytes().replace(b"p_yt_", b"table")
    assert list(read(tmp_path, "b.zip", renamed).files) == ["table.py"]
    with pytest.raises(SubmissionError, match="points outside"):
        read_source(zip_with_unicode_path(path, "a.py", "../a.py", ""))


@pytest.mark.parametrize("name", ["a.tar.gz", "a.7z"])
@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"../x": "1"}, "points outside"),
        ({"/x": "1"}, "points outside"),
        ({"C:\\x": "1"}, "points outside"),
        ({"x": Link("/etc/passwd")}, "points outside"),
        ({"x": Link("to/../..")}, "points outside"),
        ({"to/x": "1"}, "both a file and a folder"),
        ({"x": Link("x")}, "makes a loop"),
        ({"a/" * 40 + "b": ""}, "levels deep"),
        ({"big": "x" * 2000}, "more than 1,000 bytes"),
        (dict.fromkeys("abcdefg", ""), "more than 10 files"),
        ({f".git/{n}": "" for n in range(20)}, "more than 20 entries"),
    ],
)
def test_the_same_guards_as_for_a_zip(tmp_path, monkeypatch, in_process, name, files, reason):
    for limit, value in {"MAX_BYTES": 1000, "MAX_FILES": 10, "MAX_ENTRIES": 20}.items():
        monkeypatch.setattr(listing, limit, value)
    with pytest.raises(SubmissionError, match=reason):
        read_source(write_archive(tmp_path / name, BOT | files))


def test_what_only_a_tar_can_hold(tmp_path, in_process):
    file = entry("./a", size=1).tobuf() + b"1".ljust(512, b"\0")
    second_name = tar_of(entry("./b", type=tarfile.LNKTYPE, linkname="./a"))
    assert read(tmp_path, "a.tar", file + second_name).files["b"].content == b"1"
    for rest, reason in [
        (tar_of(entry("b", type=tarfile.LNKTYPE, linkname="/etc/passwd")), "points outside"),
        (tar_of(entry("b", type=tarfile.CHRTYPE)), "pipe, socket or device"),
        (b"", "incomplete"),
        (b"?" * 512 + second_name, "damaged"),
    ]:
        with pytest.raises(SubmissionError, match=reason):
            read(tmp_path, "a.tar", file + rest)


@pytest.mark.parametrize(
    ("name", "content", "cure"),
    [
        ("bot.rar", b"Rar!\x1a\x07\x01\x00", "'bot.rar' is a RAR archive.*send a .zip"),
        ("bot.zip", b"Rar!\x1a\x07\x00", "is a RAR archive"),
        ("bot.tar.zst", b"", "Zstandard"),
        ("bot.py.gz", gzip.compress(b"print()"), "not a tar. Send"),
    ],
)
def test_what_is_not_opened_is_told_the_cure(tmp_path, name, content, cure):
    with pytest.raises(SubmissionError, match=cure):
        read(tmp_path, name, content)


@pytest.mark.parametrize("hidden_names", [False, True])
def test_an_encrypted_7z(tmp_path, in_process, hidden_names):
    path = write_7z(tmp_path / "a.7z", BOT, password="x", header_encryption=hidden_names)
    with pytest.raises(SubmissionError, match="without a password"):
        read_source(path)


def test_a_broken_installation_is_not_the_senders_fault(tmp_path, monkeypatch):
    content = packed("a.7z", BOT)
    write_folder(tmp_path, {"site/py7zr.py": "raise ImportError('no py7zr')"})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    with pytest.raises(HostError, match="no py7zr"):
        read(tmp_path, "a.7z", content)


def seven_zip(streams, header):
    start = struct.pack("<QQI", len(streams), len(header), zlib.crc32(header))
    return (
        b"7z\xbc\xaf\x27\x1c\0\4" + struct.pack("<I", zlib.crc32(start)) + start + streams + header
    )


def zeros(megabytes):
    return gzip.compress(bytes(2**20)) * megabytes


BOMBS = {
    "a huge file": lambda: gzip.compress(entry("a", size=2**32).tobuf()) + zeros(8),
    "huge clutter": lambda: gzip.compress(entry(".git/a", size=2**32).tobuf()) + zeros(8),
    "a huge header": lambda: (
        gzip.compress(entry("a", type=tarfile.XHDTYPE, size=2**32).tobuf()) + zeros(4096)
    ),
    "headers without end": lambda: lzma.compress(entry("a", type=tarfile.XHDTYPE).tobuf() * 5000),
    "a trillion names": lambda: seven_zip(b"", b"\1\5\xff" + struct.pack("<Q", 2**40) + b"\0\0"),
}


@pytest.mark.parametrize(
    "bomb", [pytest.param(b, marks=pytest.mark.slow) if "trill" in b else b for b in BOMBS]
)
def test_a_bomb_costs_the_referee_no_memory(tmp_path, bomb):
    content = BOMBS[bomb]()
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    with pytest.raises(SubmissionError, match=r"limit|too much|damaged"):
        read(tmp_path, "bomb", content)
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before < 50_000  # kB
    assert os.listdir(tmp_path) == ["bomb"]


def test_a_slow_archive_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(unpacker, "_CPU_SECONDS", 1)
    # Each link to `a` makes tarfile inflate all that is before it again.
    size = 200 * 2**20
    start = gzip.compress(entry(".git/a", size=size).tobuf()) + zeros(200)
    file = entry("a", size=1).tobuf() + bytes(512)
    names = (entry(f"{n}", type=tarfile.LNKTYPE, linkname="a") for n in range(2000))
    with pytest.raises(SubmissionError, match="too much time"):
        read(tmp_path, "a.tgz", start + gzip.compress(file + tar_of(*names)))


def damage(rng, data):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 8])):
        at = rng.randrange(len(data))
        data[at : at + rng.choice([1, 1, 1, 4])] = rng.choice(
            [rng.randbytes(1), rng.randbytes(1), b"\xff" * 4, b"../", b"/"]
        )
    return bytes(data[: rng.choice([None, None, None, rng.randrange(1, len(data) + 1)])])


def outcome(tmp_path, name, content):
    """The source, or None if it is refused. What is unpacked stays in its folder."""
    try:
        source = read(tmp_path, name, content)
    except SubmissionError as error:
        assert one_line(str(error)) == str(error)
        return None
    out = tmp_path / "out" / source.digest
    if not out.exists():
        unpack(source.archive, out)
    assert all(path.resolve().is_relative_to(out) for path in out.rglob("*"))
    assert set(os.listdir(tmp_path)) <= {name, "out", "clean"}
    assert all(len(folder) == 64 for folder in os.listdir(out.parent))
    return source


@pytest.mark.parametrize("name", KINDS)
def test_damage_anywhere(tmp_path, monkeypatch, clean, in_process, name):
    monkeypatch.chdir(tmp_path)
    rng, intact = random.Random(name), packed(name, SENT)
    if name == "a.tar":
        intact = intact.rstrip(b"\0") + bytes(1536)
    found = [outcome(tmp_path, name, damage(rng, intact)) for _ in range(150)]
    assert found.count(None) > 50
    if name not in ("a.tar", "a.zip"):  # where every byte is under a checksum
        assert set(found) <= {None, clean}


def test_tar_headers_that_lie(tmp_path, monkeypatch, in_process):
    monkeypatch.chdir(tmp_path)
    rng = random.Random(2)
    words = ["a", "b", "c", "a", "b", "..", ".", "", "ä", "\udcff", "x" * 120]
    types = [tarfile.REGTYPE] * 6 + [tarfile.SYMTYPE] * 6 + [bytes([t]) for t in b"1356SLKxgZ"]

    def path():
        return "/".join(rng.choices(words, k=rng.randint(1, 3)))

    def lie():
        size = rng.choice([0] * 12 + [1, 512, 2**33, -512])
        info = entry(path(), type=rng.choice(types), linkname=path(), size=size)
        return info.tobuf(tarfile.GNU_FORMAT)

    found = [
        outcome(tmp_path, "a.tar", b"".join(lie() for _ in range(3)) + bytes(2048))
        for _ in range(400)
    ]
    assert 20 < found.count(None) < 380


@pytest.mark.slow
@pytest.mark.parametrize("method", [py7zr.FILTER_LZMA2, py7zr.FILTER_PPMD, py7zr.FILTER_DEFLATE])
def test_7z_headers_that_lie(tmp_path, monkeypatch, method):
    """With their checksums mended, so that the damage gets through to the library."""
    monkeypatch.chdir(tmp_path)
    intact = write_7z(tmp_path / "a.7z", SENT, True, filters=[{"id": method}]).read_bytes()
    end = 32 + struct.unpack_from("<Q", intact, 12)[0]
    rng = random.Random(method)
    contents = [seven_zip(intact[32:end], damage(rng, intact[end:])) for _ in range(10)]
    contents += [seven_zip(damage(rng, intact[32:end]), intact[end:]) for _ in range(3)]
    assert outcome(tmp_path, "a.7z", seven_zip(intact[32:end], intact[end:]))
    assert [outcome(tmp_path, "a.7z", content) for content in contents].count(None) > 6
