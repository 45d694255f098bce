import hashlib
import os
import random
import struct
import subprocess
import sys
import tracemalloc
import unicodedata
import zipfile

import pytest

from referee.bots.entries.source import digest_of, read_source, unpack
from referee.bots.entries.unpacking import listing
from referee.errors import SubmissionError
from tests.support.submissions import Link, write_folder, write_zip

BOT = {
    "bot.py": "print('hi')\n",
    "lib/pöytä kirja.txt": "cards\n",
    "run.sh": "#!/bin/sh\necho ok\n",
}


@pytest.fixture(params=["folder", "zip"])
def send(request, tmp_path):
    if request.param == "zip":
        return lambda files: read_source(write_zip(tmp_path / "Äijä bot.zip", files))
    return lambda files: read_source(write_folder(tmp_path / "Äijä bot", files))


@pytest.fixture
def clean(tmp_path):
    return read_source(write_folder(tmp_path / "clean", BOT))


def under(folder, files):
    return {folder + name: content for name, content in files.items()}


def test_the_digest_is_a_fixed_format(send):
    expected = hashlib.sha256(b"a\x00644\x001\x00xb.sh\x00755\x002\x00ls").hexdigest()
    assert send({"b.sh": "ls", "a": "x"}).digest == expected


@pytest.mark.parametrize(
    "files",
    [
        BOT,
        under("ann/", BOT),
        under("final/ann v2/", BOT) | {"README.md": "", "report.pdf": "", ".github/ci.yml": ""},
        under("ann/", BOT) | {"__MACOSX/ann/._bot.py": "x", "ann/.DS_Store": "x"},
        BOT | {".git/HEAD": "", ".venv/x": "", "lib/__pycache__/a.pyc": "", "venv/bin/a": ""},
        BOT | {"env/pyvenv.cfg": "", "env/bin/python": Link("/usr/bin/python3")},
        BOT | {".venv": Link("../elsewhere"), "gone": Link("target/release/bot")},
        {name.replace("/", "\\"): content for name, content in under("ann/", BOT).items()},
        {unicodedata.normalize("NFD", name): content for name, content in BOT.items()},
        BOT | {"run.sh": "\ufeff#!/bin/sh\r\necho ok\r\n"},
    ],
)
def test_the_same_bot_however_it_is_sent(send, clean, files):
    source = send(files)
    assert list(source.files) == sorted(BOT)
    assert (source.digest, source.archive) == (clean.digest, clean.archive)


def test_a_zip_alone_in_a_folder_is_opened(tmp_path, clean):
    write_zip(tmp_path / "upload" / "Bot.ZIP", under("ann/", BOT))
    assert read_source(tmp_path / "upload") == clean


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_zip_names_without_the_utf8_flag(tmp_path, encoding):
    name = "pöytä.py".encode(encoding)
    path = write_zip(tmp_path / "a.zip", {"x" * len(name): ""})
    path.write_bytes(path.read_bytes().replace(b"x" * len(name), name))
    assert list(read_source(path).files) == ["pöytä.py"]


def test_dependencies_and_data_are_untouched(send):
    files = {"bot.js": "a\r\n", "node_modules/m/target/x.js": "", "target": "", "x": "#!/a\r\n\0"}
    assert {name: file.content.decode() for name, file in send(files).files.items()} == files


def test_content_decides_the_run_bit(tmp_path):
    files = {"elf": b"\x7fELF", "script": "#! /bin/sh", "bot.rs": "#![allow(unused)]", "a.txt": ""}
    folder = write_folder(tmp_path / "bot", files)
    (folder / "a.txt").chmod(0o777)
    runnable = [name for name, file in read_source(folder).files.items() if file.runnable]
    assert runnable == ["elf", "script"]


def test_a_folder_that_the_commands_use_is_no_wrapper(tmp_path):
    folder = write_folder(tmp_path / "ann", {"src/bot.py": ""})
    assert list(read_source(folder, commands="python3 src/bot.py").files) == ["src/bot.py"]


def test_unpacked_files_run_whatever_the_umask(tmp_path, send):
    source = send(BOT | {"run.sh": "#!/bin/sh\r\necho ok\r\n"})
    out = tmp_path / "out"
    umask = os.umask(0o077)
    try:
        unpack(source.archive, out)
    finally:
        os.umask(umask)
    modes = {path.name: path.stat().st_mode & 0o777 for path in [out, *out.rglob("*")]}
    assert modes == dict.fromkeys(["out", "lib", "run.sh"], 0o755) | dict.fromkeys(
        ["bot.py", "pöytä kirja.txt"], 0o644
    )
    assert subprocess.check_output([out / "run.sh"]) == b"ok\n"
    assert read_source(out).digest == digest_of(source.archive) == source.digest


def test_links_inside_stay_links(send, tmp_path):
    files = {"a/x": "1", "b": Link("a"), "c/y": Link("../b/x"), "up": Link("../ann/a")}
    source = send(under("ann/", files | {"notes": Link("../README.md")}) | {"README.md": "2"})
    contents = {name: file.content for name, file in source.files.items()}
    assert contents == {"a/x": b"1", "b/x": b"1", "c/y": b"1", "up/x": b"1", "notes": b"2"}
    unpack(source.archive, out := tmp_path / "out")
    links = {p.name: os.readlink(p) for p in out.rglob("*") if p.is_symlink()}
    assert links == {"b": "a", "y": "../a/x", "up": "a"}
    assert (out / "notes").read_text() == "2"
    assert read_source(out).digest == digest_of(source.archive) == source.digest


def test_a_shipped_tool_finds_its_own_files(send, tmp_path):
    files = {
        "bot.js": "",
        "node_modules/.bin/tool": Link("../tool/bin/tool"),
        "node_modules/tool/bin/tool": '#!/bin/sh\ncat "$(dirname "$(realpath "$0")")/../data"',
        "node_modules/tool/data": "found",
    }
    unpack(send(files).archive, tmp_path / "out")
    assert subprocess.check_output([tmp_path / "out/node_modules/.bin/tool"]) == b"found"


def test_packages_that_link_to_each_other(send, tmp_path):
    files = {"bot.js": "", "node_modules/a": Link(".pnpm/a")}
    for one, other in ("ab", "ba"):
        files[f"node_modules/.pnpm/{one}/index.js"] = one
        files[f"node_modules/.pnpm/{one}/node_modules/{other}"] = Link(f"../../{other}")
    unpack(send(files).archive, tmp_path / "out")
    far = tmp_path / "out/node_modules/a/node_modules/b/node_modules/a/index.js"
    assert far.read_text() == "a"


@pytest.mark.parametrize(
    "files",
    [
        {"x": Link("../secret")},
        {"x": Link("/etc")},
        {"a/b/up": Link("../.."), "x": Link("a/b/up/..")},
        {"a": Link("b"), "a/x": "", "b/y": ""},
    ],
)
def test_a_stored_archive_cannot_link_outside(tmp_path, files):
    archive = write_zip(tmp_path / "a.zip", BOT | files).read_bytes()
    with pytest.raises(ValueError, match="damaged"):
        unpack(archive, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_an_absolute_link_inside_a_folder(tmp_path):
    folder = write_folder(tmp_path / "ann", {"a": "1", "b": Link(tmp_path / "ann" / "a")})
    assert read_source(folder).files["b"].content == b"1"


LINK_BOMB = {f"d{n}/{side}": Link(f"../d{n + 1}") for n in range(25) for side in "ab"}


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({}, "holds no files"),
        ({".git/HEAD": ""}, "holds no files"),
        (BOT | {"x": Link("../secret")}, "'x' points outside"),
        (BOT | {"x": Link("/no/such/secret")}, "'x' points outside"),
        (BOT | {"a/up": Link("../lib"), "a/a": Link("up/../../secret")}, "points outside"),
        (BOT | {"x": Link("y"), "y": Link("x")}, "makes a loop"),
        (BOT | {"lib/again": Link("..")}, "makes a loop"),
        (LINK_BOMB, "too many folders or links"),
        ({"ä": "", "a\u0308": ""}, "two files named 'ä'"),
        ({"a": "", "a\\b": ""}, "both a file and a folder"),
        ({"ann/C:/x": "", "ann/y": ""}, "points outside"),
        ({"a/" * 40 + "b": ""}, "levels deep"),
    ],
)
def test_refusals(send, files, reason):
    with pytest.raises(SubmissionError, match=reason):
        send(files)


@pytest.mark.parametrize("name", ["../x", "a/../../x", "/x", "..\\x", "C:\\x"])
def test_a_zip_entry_that_points_outside(tmp_path, name):
    path = write_zip(tmp_path / "a.zip", BOT | {name: ""})
    with pytest.raises(SubmissionError, match="points outside"):
        read_source(path)
    with pytest.raises(ValueError, match="points outside"):
        unpack(path.read_bytes(), tmp_path / "out")


def test_a_pipe_is_refused_without_being_opened(tmp_path):
    folder = write_folder(tmp_path / "ann", BOT)
    os.mkfifo(folder / "pipe")
    for path in (folder, folder / "pipe"):
        with pytest.raises(SubmissionError, match="pipe, socket or device"):
            read_source(path)


def test_an_unreadable_file_is_named(tmp_path):
    folder = write_folder(tmp_path / "ann", BOT)
    (folder / "bot.py").chmod(0)
    # Root reads anything, except from a user namespace that does not map the file's owner.
    script = (
        "import ctypes, os, pathlib, sys; from referee.bots.entries.source import read_source\n"
        "if os.getuid() == 0 and ctypes.CDLL(None).unshare(0x10000000): sys.exit(77)\n"
        "read_source(pathlib.Path(sys.argv[1]))"
    )
    done = subprocess.run([sys.executable, "-c", script, folder], capture_output=True, text=True)
    if done.returncode == 77:
        pytest.skip("root cannot be denied a file here")
    assert "SubmissionError: cannot read 'bot.py': Permission denied" in done.stderr


def test_limits(send, monkeypatch):
    monkeypatch.setattr(listing, "MAX_FILES", 3)
    monkeypatch.setattr(listing, "MAX_BYTES", 1000)
    assert len(send({"a": "x" * 600}).files) == 1
    with pytest.raises(SubmissionError, match="more than 1,000 bytes"):
        send({"a": "x" * 600, "copy": Link("a")})
    with pytest.raises(SubmissionError, match="more than 3 files"):
        send(dict.fromkeys("abcd", ""))


def test_too_many_zip_entries(tmp_path, monkeypatch):
    monkeypatch.setattr(listing, "MAX_ENTRIES", 2)
    with pytest.raises(SubmissionError, match="more than 2 entries"):
        read_source(write_zip(tmp_path / "a.zip", under(".git/", BOT)))


@pytest.mark.parametrize(
    ("offset", "value", "reason"),
    [
        (8, 1, "encrypted"),
        (8, zipfile.ZIP_BZIP2 << 16, "unusual compression"),
        (20, 2**30, "overlap"),
        (24, 2**31, "more than 100 MB"),
        (24, 10, "damaged"),
    ],
)
def test_headers_are_checked_before_anything_is_inflated(tmp_path, offset, value, reason):
    path = write_zip(tmp_path / "a.zip", {"bot.py": bytes(8 * 2**20)})
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + offset, value)
    path.write_bytes(data)
    tracemalloc.start()
    try:
        with pytest.raises(SubmissionError, match=reason):
            read_source(path)
        assert tracemalloc.get_traced_memory()[1] < 2**20
    finally:
        tracemalloc.stop()


def test_damage_anywhere_in_an_archive(tmp_path, clean):
    rng = random.Random(1)
    refused = 0
    for _ in range(300):
        data = bytearray(clean.archive)
        data[rng.randrange(len(data))] = rng.randrange(256)
        data = bytes(data[: rng.choice([len(data), rng.randrange(len(data))])])
        try:
            if digest_of(data) == clean.digest:
                (tmp_path / "a.zip").write_bytes(data)
                assert read_source(tmp_path / "a.zip") == clean
        except ValueError as error:
            refused += "damaged" in str(error)
    assert refused > 150
