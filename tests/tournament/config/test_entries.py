import os
import subprocess
import sys

import pytest

from referee.bots.bot import Program
from referee.bots.entries.field import read_bot, read_field
from referee.bots.sample_bots import sample_folders
from referee.errors import SubmissionError, UsageError
from tests.support.submissions import Link, write_folder, write_zip

BOTS = "bots:\n - bots/*\n - "


def ignore(source):
    pass


@pytest.fixture
def enter(load, tmp_path):
    """The field with one more entry, less the three bots that are always there."""

    def enter(entry, files=()):
        write_folder(tmp_path, dict(files))
        field = read_field(load(BOTS + entry).entrants, ignore)
        return [bot for bot in field.bots if not bot.origin.startswith("bots/")], field.excluded

    return enter


def test_a_folder_of_submissions(load, tmp_path):
    write_zip(tmp_path / "bots/Dee v1.2.ZIP", {"dee/bot.py": "# ann"})
    write_folder(
        tmp_path / "bots",
        {
            "A\u0308ijä.c": "",
            "e\x1bve.py": "",
            "ann.pdf": "",
            "cut.zip": "PK",
            "empty/notes.txt": "",
            "sly/bot.yaml": "run: x\nname: ann",
            ".hidden.py": "# hidden",
            "__MACOSX/x": "",
        },
    )
    os.mkfifo(tmp_path / "bots/pipe")
    kept = []
    field = read_field(load(BOTS + "sample: honest").entrants, kept.append)

    assert [(bot.name, bot.origin) for bot in field.bots] == [
        ("Dee v1.2", "bots/Dee v1.2.ZIP"),
        ("ann", "bots/ann"),
        ("bo", "bots/bo"),
        ("cy", "bots/cy"),
        ("e\\x1bve", "bots/e\\x1bve.py"),
        ("honest", "sample:honest"),
        ("Äijä", "bots/Äijä.c"),
    ]
    reasons = {excluded.name: excluded.reason for excluded in field.excluded}
    assert list(reasons) == ["ann.pdf", "cut", "empty", "pipe", "sly"]
    assert "damaged" in reasons["cut"]
    assert "no main file" in reasons["empty"]
    assert reasons["sly"].startswith("bot.yaml:2: name: a submission cannot choose its name")
    assert sorted(source.digest for source in kept) == sorted(
        {b.program.source for b in field.bots}
    )
    assert len(field.paths) == 11
    assert {path.parent for path in field.paths} == {tmp_path / "bots"}


@pytest.mark.parametrize("name", ["no", "007", "1.10", "Äijä", "<b>[red]=a|b/c"])
def test_a_name_stays_text(enter, name):
    (bot,), _ = enter(f"sample: honest\n   name: {name}\n   owner: {name}")
    assert (bot.name, bot.owner) == (name, name)


@pytest.mark.parametrize(
    ("entry", "files", "expected"),
    [
        (".\\more\\dee.py", ["more/dee.py"], [("dee", "more/dee.py")]),
        ("more/Äijä/", ["more/A\u0308ija\u0308/bot.py"], [("Äijä", "more/Äijä")]),
        ("d[e].py", ["d[e].py", "de.py"], [("d[e]", "d[e].py")]),
        ("[A]/*", ["[A]/dee.py", "A/eve.py"], [("dee", "[A]/dee.py")]),
        ("c/*/bot.py", ["c/d.e/bot.py", "c/f/x.py"], [("d.e", "c/d.e/bot.py")]),
        ("c/*/*.py", ["c/a/x.py", "c/b/x.py"], [("a/x", "c/a/x.py"), ("b/x", "c/b/x.py")]),
        ("sample:random", [], [("random", "sample:random")]),
    ],
)
def test_names_and_origins(enter, entry, files, expected):
    bots, _ = enter(f"'{entry}'", dict.fromkeys(files, ""))
    assert [(bot.name, bot.origin) for bot in bots] == expected


def test_names_and_owners_from_file_names(enter):
    bots, excluded = enter(
        "{path: up/*, name_from: '_([a-z]+)', owner_from: '^[0-9]+'}",
        dict.fromkeys(["up/17_dee.py", "up/17_eve.py", "up/index.html"], ""),
    )
    assert [(bot.name, bot.owner) for bot in bots] == [("dee", "17"), ("eve", "17")]
    assert [stray.name for stray in excluded] == ["index.html"]


def test_a_sender_cannot_link_to_another_bot(enter):
    bots, (excluded,) = enter("c/*/bot.py", {"c/eve/bot.py": Link("../../bots/ann/bot.py")})
    assert (bots, excluded.name) == ([], "eve")
    assert "points outside" in excluded.reason


def test_the_entry_overrides_the_manifest_which_overrides_the_defaults(enter):
    files = {"dee/bot.c": "", "dee/bot.yaml": "build: make\r\nrun: .\\bot -v".encode("utf-16")}
    (bot,), _ = enter("dee", files)
    assert (bot.program.build, bot.program.run) == ("make", ("./bot", "-v"))
    (bot,), _ = enter("{path: dee, run: [./bot, 007, a b], image: 'gcc:13'}")
    assert bot.program.language == "c"
    assert bot.program.identity[1:] == ("make", ("./bot", "007", "a b"), "gcc:13", False)


def test_an_image_alone(enter):
    (bot,), _ = enter("image: team/dee:latest")
    assert (bot.name, bot.origin) == ("dee", "image:team/dee:latest")
    assert bot.program == Program(image="team/dee:latest")


@pytest.mark.parametrize(
    ("manifest", "reason"),
    [
        ("limits: {memory: 8GB}", "cannot choose"),
        ("image: evil", "cannot choose"),
        ("biuld: make", "Did you mean 'build'?"),
        ("run:python3 bot.py", "space after the colon"),
        ("run: cd src && ./bot", "no shell reads this command"),
        ("run: ./bot 'a", "No closing quotation"),
        ("run: []", "an empty one"),
        ('run: "a\\0"', "NUL"),
        ("#" * 20_000, "larger than 16 kB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_manifest_keeps_only_itself_out(enter, manifest, reason):
    _, (excluded,) = enter("dee", {"dee/bot.py": "", "dee/bot.yaml": manifest})
    assert excluded.reason.startswith("bot.yaml:1: ")
    assert reason in excluded.reason


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("bots/anne", "'bots/anne' does not exist. Did you mean 'bots/ann'?"),
        ("bots/*.zip", "'bots/*.zip' matches nothing"),
        ("up/**", "one `*` for each level"),
        ("honest", "write `sample: honest`"),
        ("sample: honset", "Did you mean 'honest'?"),
        ("{sample: honest, name: bo}", "'bots/bo' (line 2) and 'sample:honest' are both named"),
        ("up/*", "'up/dee.c' and 'up/dee.py' are both named 'dee'. Remove or rename"),
        ("{path: up/*, name: x}", "takes `name_from`"),
        ("{path: up/*, name_from: '(.*)py'}", "'up/dee.c'. Rename or remove that file"),
        ("{path: up/*, name_from: '('}", "not a Python regular expression"),
        ("{path: up/*, name_from: '[[:alpha:]]+'}", "not a Python regular expression"),
        ("{path: slow/*, name_from: '(a+)+$'}", "takes too long"),
        ('{sample: honest, name: "a\\nb"}', "control character"),
        ("{sample: honest, path: up}", "not both"),
        ("{path: up/dee.py, language: pyhton}", "Did you mean 'python'?"),
        ("{path: up/*.c, overrides: {dee: {language: rast}}}", "Did you mean 'rust'?"),
        ("name: dee", "expected a `path`, a `sample` or an `image`"),
        ("", "not nothing"),
        ("{image: dee, build: make}", "`build` needs a `path`"),
        (".", "holds the config itself"),
    ],
)
def test_a_wrong_entry(mistakes, tmp_path, monkeypatch, entry, message):
    monkeypatch.setattr("referee.bots.entries.names._REGEX_SECONDS", 0.05)
    write_folder(tmp_path, dict.fromkeys(["up/dee.py", "up/dee.c", f"slow/{'a' * 60}.py"], ""))
    (mistake,) = mistakes(BOTS + entry)
    assert mistake.startswith("cup.yaml:3: bots")
    assert message in mistake


@pytest.mark.parametrize(("content", "found"), [("", "none"), ("bots: [bots/ann, '*']", "2")])
def test_too_few_bots(mistakes, content, found):
    (mistake,) = mistakes(content)
    assert f"cup.yaml:1: bots: expected at least 3 bots, but found {found}" in mistake


def test_non_ascii_paths_in_an_ascii_locale(load, tmp_path):
    write_folder(tmp_path, {"Äijä/pöytä.py": ""})
    load(BOTS + "Äijä")
    script = (
        "from pathlib import Path; from referee.bots.entries.source import unpack\n"
        "from referee.tournament.config import settings; from referee.bots.entries import field\n"
        "config = settings.load_config(Path('cup.yaml'))\n"
        "field.read_field(config.entrants, lambda source: unpack(source.archive, Path('out')))"
    )
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run([sys.executable, "-c", script], env=os.environ | locale, check=True)
    assert (tmp_path / "out/pöytä.py").exists()


@pytest.mark.parametrize("name", sample_folders())
def test_every_sample_is_read(name):
    bot = read_bot(f"sample:{name}", ignore)
    assert (bot.name, bot.origin) == (name, f"sample:{name}")
    assert bot.program.language and bot.program.run


def test_a_bot_on_the_command_line(tmp_path, monkeypatch):
    monkeypatch.chdir(write_folder(tmp_path / "ann", {"bot.py": "", "notes.txt": ""}))
    kept = []
    bot = read_bot(".", kept.append)
    assert (bot.name, bot.origin, bot.program.source) == ("ann", ".", kept[0].digest)
    with pytest.raises(SubmissionError, match=r"notes\.txt: no main file"):
        read_bot("notes.txt", ignore)
    for argument, hint in [
        ("bot.p", "bot.py"),
        ("honest", "sample:honest"),
        ("sample:x", "honest"),
    ]:
        with pytest.raises(UsageError, match=hint):
            read_bot(argument, ignore)
