"""Which part of an upload plays, and that what stored results name is still found."""

import pytest

from referee.bots.entries.entry import Entry
from referee.bots.entries.reading import read_upload
from referee.bots.entries.source import digest_of, unpack
from referee.bots.languages.known import LANGUAGES
from referee.errors import SubmissionError
from tests.support.submissions import Link, packed, write_folder, write_zip, zip_with_unicode_path

RAR = b"Rar!\x1a\x07\x00"


def bot(mark):
    return packed("a.zip", {"bot.py": f"# {mark}"})


@pytest.fixture
def read(tmp_path):
    """The sources in the order of the programs, and the warnings."""

    def read(upload, **keys):
        path = write_folder(tmp_path / "ann", upload) if isinstance(upload, dict) else upload
        kept = {}
        entry = Entry.model_validate({"path": "ann", **keys})
        found = read_upload(path, entry, lambda s: kept.update({s.digest: s}), LANGUAGES)
        assert list(kept) == list(dict.fromkeys(program.source for program in found.programs))
        assert all(digest_of(source.archive) == digest for digest, source in kept.items())
        return list(kept.values()), found.warnings

    return read


@pytest.mark.parametrize(
    ("name", "encoding", "is_mended"),
    [
        ("bot.py", "utf-16", True),
        ("bot.c", "utf-16", True),
        ("bot.py", "cp1252", True),
        ("Bot.java", "cp1252", True),
        ("Bot.java", "utf-8-sig", True),
        ("bot.php", "utf-8-sig", True),
        ("bot.py", "utf-8-sig", False),
        ("bot.c", "cp1252", False),
    ],
)
def test_code_is_made_utf8_only_where_its_tools_insist(read, name, encoding, is_mended):
    sent = "# ässä\r\n".encode(encoding)
    sources, warnings = read({name: sent})
    expected = ["# ässä\n".encode(), sent] if is_mended else [sent]
    assert ([source.files[name].content for source in sources], warnings) == (expected, ())


def test_a_declared_encoding_is_left_alone(read):
    assert len(read({"bot.py": "# coding: cp1252\n# ässä".encode("cp1252")})[0]) == 1


def test_npm_tools_that_were_zipped_as_copies_become_links_again(read, tmp_path):
    files = {"node_modules/.bin/a": "tool", "node_modules/a/a.js": "tool", "bot.js": ""}
    (mended, _as_sent), _ = read(files | {"node_modules/a/LICENSE": "same"})
    unpack(mended.archive, tmp_path / "out")
    assert str((tmp_path / "out/node_modules/.bin/a").readlink()) == "../a/a.js"


@pytest.mark.parametrize(
    ("files", "named"),
    [
        ({"bot.zip": bot("yes"), "report.pdf": "", "notes.txt": "", "img/a.png": ""}, []),
        ({"bot.zip": bot("no"), "bot_v2.zip": bot("yes")}, ["bot_v2.zip", "bot.zip"]),
        ({"v9.zip": bot("no"), "v10.zip": bot("yes")}, ["v10.zip", "v9.zip"]),
        ({"bot_old2.zip": bot("no"), "ann.zip": bot("yes")}, ["ann.zip", "bot_old2.zip"]),
        ({"bot.zip": bot("yes"), "bot2.zip": "PK"}, ["bot.zip", "bot2.zip"]),
        ({"bot.zip": bot("yes"), "bot (1).zip": bot("yes")}, []),
        ({"bot.zip": bot("yes"), "logs.zip": packed("a.zip", {"1.log": ""})}, []),
        ({"bot.zip": bot("yes"), "data.bin": ""}, ["bot.zip", "data.bin"]),
        ({"bot.py": "# yes", "bot.zip": bot("no")}, ["bot.py", "bot.zip"]),
        ({"bot.py": "# yes", "final.rar": RAR}, ["bot.py", "final.rar"]),
        ({"bot.py": "# yes", "data.zip": packed("a.zip", {"table.bin": ""})}, []),
    ],
)
def test_no_bot_is_passed_over_in_silence(read, files, named):
    (source,), warnings = read(files)
    assert source.files["bot.py"].content == b"# yes"
    assert [warning.split("'")[1::2] for warning in warnings] == ([named] if named else [])


def test_when_nothing_plays_each_archive_has_its_reason(read):
    with pytest.raises(SubmissionError, match=r"'b.zip': the zip is damaged.* 'a.rar' is a RAR"):
        read({"a.rar": RAR, "b.zip": "PK"})


def test_a_given_command_does_not_hide_the_cure(read):
    with pytest.raises(SubmissionError, match="RAR"):
        read({"bot.rar": RAR, "report.pdf": ""}, run="python3 bot.py")


def test_a_class_given_as_one_bot(read):
    with pytest.raises(SubmissionError, match="write `download:`"):
        read({f"A_{id}_assignsubmission_file/a.pdf": "" for id in (1, 2)})


# The digests below were printed by the first release.


@pytest.mark.parametrize(
    ("files", "digest"),
    [
        (
            {
                "ann/bot.py": "print(1)\n",
                "ann/lib/pöytä.txt": "x",
                "ann/run.sh": "#!/bin/sh\r\n",
                "report.pdf": "",
            },
            "81fdcaadef2cef78",
        ),
        (
            {"bot.py": "print(1)\n", "weights.tar.gz": "not read", "more.zip": "PK"},
            "100dcabfe4167600",
        ),
    ],
)
def test_an_ordinary_bot_keeps_its_digest(read, tmp_path, files, digest):
    for upload in (files, write_zip(tmp_path / "a.zip", files)):
        (source,), _ = read(upload)
        assert source.digest.startswith(digest)


def test_a_bot_with_links_falls_back_to_copies(read):
    files = {"bot.py": Link("src/real.py"), "src/real.py": "print(1)\n", "lib": Link("src")}
    (_, plain), _ = read(files)
    assert plain.digest.startswith("44b73afcebaf11fc")


def test_a_zip_falls_back_to_its_plain_names(read, tmp_path):
    path = zip_with_unicode_path(tmp_path / "a.zip", "p_yt_.py", "pöytä.py", "print(1)\n")
    (source, plain), _ = read(path)
    assert list(source.files) == ["pöytä.py"]
    assert plain.digest.startswith("f5bb75bc6a4574e1")


def test_a_kept_folder_falls_back_to_being_dropped(read, monkeypatch):
    monkeypatch.setattr(
        "referee.bots.entries.unpacking.uploads.belongs_to_project", lambda *_: True
    )
    (source, plain), _ = read({"app/bot.py": "print(1)\n"}, run="python3 bot.py")
    assert list(source.files) == ["app/bot.py"]
    assert plain.digest.startswith("7f72bae7d2305ec6")


@pytest.mark.parametrize("build", ["unzip code.zip", "unzip *.z*"])
def test_an_archive_that_the_build_opens(read, build):
    sources, _ = read({"code.zip": bot(""), "README.md": ""}, build=build, run="python3 bot.py")
    assert list(sources[-1].files) == ["README.md", "code.zip"]
