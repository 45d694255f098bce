"""Which part of an upload plays, and that what stored results name is still found."""

import pytest

from referee.bots.bot import Program
from referee.bots.entries.entry import Entry
from referee.bots.entries.played import Played
from referee.bots.entries.reading import read_upload
from referee.bots.entries.source import digest_of, source_of, unpack
from referee.bots.entries.unpacking import listing
from referee.bots.entries.unpacking.listing import Stored
from referee.bots.entries.unpacking.uploads import Contents
from referee.bots.languages.known import LANGUAGES
from referee.errors import SubmissionError
from tests.support.submissions import Link, packed, write_folder, write_zip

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
    expected = ["# ässä\n".encode()] if is_mended else [sent]
    assert ([source.files[name].content for source in sources], warnings) == (expected, ())


def test_a_declared_encoding_is_left_alone(read):
    sent = "# coding: cp1252\n# ässä".encode("cp1252")
    assert read({"bot.py": sent})[0][0].files["bot.py"].content == sent


def test_npm_tools_that_were_zipped_as_copies_become_links_again(read, tmp_path):
    files = {"node_modules/.bin/a": "tool", "node_modules/a/a.js": "tool", "bot.js": ""}
    (mended,), _ = read(files | {"node_modules/a/LICENSE": "same"})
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


def stored(files, run="python3 bot.py", **more):
    """A program as formats 1 and 2 have it, with its files exactly as given."""
    listed = {tuple(n.split("/")): Stored(len(c), c.__bytes__) for n, c in files.items()}
    source = source_of(Contents(listed, {}))
    program = Program(source.digest, "python", run=tuple(run.split()), **more)
    return Played([program], {source.digest: source.archive}.get)


def offered(folder, files, played, **keys):
    entry = Entry.model_validate({"path": "ann", **keys})
    return read_upload(write_folder(folder, files), entry, id, LANGUAGES, played).programs


PERL = {"bot.pl": b"<STDIN>", "plot.py": b"1"}
PACKAGE = {"bot.py": b"from . import a # __main__", "a.py": b""}


@pytest.mark.parametrize(
    ("files", "played"),
    [
        (PERL, stored(PERL, "python3 plot.py")),
        ({"a.py": b"1", "b.py": b"2"}, stored({"a.py": b"1", "b.py": b"2"}, "python3 a.py")),
        ({"bot.py": b"# \xe4"}, stored({"bot.py": b"# \xe4"})),
        ({"bot.py": Link("a/b.py"), "a/b.py": b"1"}, stored({"bot.py": b"1", "a/b.py": b"1"})),
        ({"pöytä.py": b"1"}, stored({"p_yt_.py": b"1"}, "python3 p_yt_.py")),
        ({f"ann/{name}": code for name, code in PACKAGE.items()}, stored(PACKAGE)),
        ({"bot.py": b"1", "target/a.txt": b"2"}, stored({"bot.py": b"1"})),
    ],
)
def test_an_unchanged_entry_is_offered_the_program_that_older_rules_stored(tmp_path, files, played):
    again = offered(tmp_path, files, played)[-1]
    assert again.identity == played.programs[0].identity
    assert offered(tmp_path, {}, Played([again], None))[-1] == again  # and in the run after that


@pytest.mark.parametrize(
    ("files", "played", "keys"),
    [
        (PERL | {"plot.py": b"2"}, stored(PERL, "python3 plot.py"), {}),
        ({"bot.py": b"1", "a.py": b"2"}, stored({"bot.py": b"2", "a.py": b"1"}), {}),
        (PERL, stored(PERL, "python3 plot.py"), {"run": "perl bot.pl"}),
        (PERL, stored(PERL, "python3 plot.py"), {"language": "perl"}),
        ({"bot.py": b""}, stored({"bot.py": b""}, build="make"), {"build": ""}),
        ({"bot.py": b""}, stored({"bot.py": b""}, "python3 bot.py --depth 3"), {}),
    ],
)
def test_a_change_of_files_or_overrides_is_read_anew(tmp_path, files, played, keys):
    assert len(offered(tmp_path, files, played, **keys)) == 1


def test_an_override_that_is_taken_away_is_a_change(tmp_path):
    played = Played(offered(tmp_path, PERL, None, run="python3 plot.py"), None)
    assert [program.main for program in offered(tmp_path, PERL, played)] == ["bot.pl"]


@pytest.mark.parametrize(
    ("files", "names"),
    [
        ({"Bot.JAVA": "", "Notes.TXT": ""}, ["Bot.java", "Notes.TXT"]),
        ({"BOT.PY": "", "bot.yaml": "run: python3 BOT.PY"}, ["BOT.PY", "bot.yaml"]),
        ({"bot.py": "", "target/a.py": ""}, ["bot.py", "target/a.py"]),
        ({"pom.xml": "", "Bot.java": "", "target/a.jar": ""}, ["Bot.java", "pom.xml"]),
    ],
)
def test_endings_count_in_any_case_and_target_goes_only_as_a_tools_output(
    read, tmp_path, files, names
):
    for upload in (files, write_zip(tmp_path / "a.zip", files)):
        assert list(read(upload)[0][0].files) == names


@pytest.mark.parametrize("limit", [{"MAX_BYTES": 1000}, {"MAX_FILES": 3}])
def test_an_entry_over_a_limit_is_told_its_largest_folder(read, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(listing, *next(iter(limit.items())))
    files = {"ann/bot.py": "1"} | {f"ann/data/logs/{n}": "x" * 400 for n in range(4)}
    for upload in (files, write_zip(tmp_path / "a.zip", files)):
        with pytest.raises(SubmissionError, match="Its largest folder is 'ann/data/logs', with"):
            read(upload)


@pytest.mark.parametrize("build", ["unzip code.zip", "unzip *.z*"])
def test_an_archive_that_the_build_opens(read, build):
    sources, _ = read({"code.zip": bot(""), "README.md": ""}, build=build, run="python3 bot.py")
    assert list(sources[-1].files) == ["README.md", "code.zip"]
