"""Class downloads, and `skip` and `overrides`."""

import os
import random

import pytest

from referee.bots.entries import downloads
from referee.bots.entries.field import read_field
from referee.bots.entries.unpacking import listing
from referee.errors import UsageError
from tests.support.submissions import Link, packed, write_archive, write_folder, write_zip

BOTS = "bots:\n - bots/*\n - "
MOODLE = {
    "Dee Doe_101_assignsubmission_file_/bot.py": "# 101",
    "Dee Doe_102_assignsubmission_file_/bot.py": "# 102",
    "Äijä O'Hara_103_assignsubmission_file_/bot.zip": packed("a.zip", {"x/bot.py": "# 103"}),
    "Äijä O'Hara_103_assignsubmission_file_/report.pdf": "",
    "Äijä O'Hara_103_assignsubmission_onlinetext_/onlinetext.html": "",
}


@pytest.fixture
def enter(load):
    """By name, the bots of one more entry, their files, and why others are left out."""

    def enter(entry):
        kept = {}
        field = read_field(load(BOTS + entry).entrants, lambda s: kept.update({s.digest: s.files}))
        bots = {bot.name: bot for bot in field.bots if not bot.origin.startswith("bots/")}
        files = {
            name: {path: file.content.decode() for path, file in kept[bot.program.source].items()}
            for name, bot in bots.items()
        }
        return bots, files, {left.name: left.reason for left in field.excluded}

    return enter


@pytest.fixture(params=["class.zip", "class"])
def download(request, enter, tmp_path):
    def download(files, keys=""):
        write = write_zip if request.param.endswith(".zip") else write_folder
        write(tmp_path / request.param, files)
        return enter(f"{{download: {request.param}, {keys}}}")

    return download


@pytest.mark.parametrize(
    "spell",
    [
        lambda name: name,
        lambda name: name.replace("_/", "/"),
        lambda name: name.replace("_/", "_"),
        lambda name: f"CS101-Bots-7/{name}",
    ],
    ids=["folders", "later folders", "flat", "wrapped"],
)
def test_moodle(download, spell):
    clutter = {"__MACOSX/._x": "", ".DS_Store": "", "._X_9_assignsubmission_file_": ""}
    bots, files, excluded = download({spell(n): content for n, content in MOODLE.items()} | clutter)
    assert files == {
        "Dee Doe (101)": {"bot.py": "# 101"},
        "Dee Doe (102)": {"bot.py": "# 102"},
        "Äijä O'Hara": {"bot.py": "# 103"},
    }
    assert not excluded
    assert not any(bot.warnings or bot.late for bot in bots.values())


def test_moodles_other_names(download):
    people = ["Osallistuja_7", "Osallistuja_8", "Team 1_3", "Default group", "G-Eve_4", ". Wu_5"]
    sent = {f"{person}_assignsubmission_file/bot.py": "" for person in [*people, "ann_6"]}
    bots, _, excluded = download(sent | {"Fay_9_assignsubmission_onlinetext/onlinetext.html": ""})
    expected = ["Osallistuja (7)", "Osallistuja (8)", "Team 1", "Default group", "G-Eve", ". Wu"]
    assert set(bots) == {*expected, "ann (6)"}
    assert "'bots/ann'" in bots["ann (6)"].warnings[0]
    assert list(excluded) == ["Fay"] and "typed online" in excluded["Fay"]


def test_canvas(download):
    bots, files, excluded = download(
        {
            "doedee_101_5001_bot-2.py": "import cards",
            "doedee_101_5002_cards-1.py": "",
            "doedee_LATE_102_5003_bot-1.zip": packed("a.zip", {"bot.py": ""}),
            "team_1_103_5004_bot.py": "open('level-1.txt')",
            "team_1_103_5005_level-1.txt": "",
            "team_1_103_5006_deck-1.txt": "",
            "team_1_103_5007_deck-2.txt": "",
            "LATE_anon_x7Kq2_5008_bot.py": "",
            "eve_104_999_bot-3.py": "# old",
            "eve_104_1000_bot-1.py": "# new",
            "fay_LATE_105_link.html": "",
        }
    )
    assert bots["doedee (101)"].origin.endswith("doedee_101_5001_bot-2.py and 1 more")
    assert {name: list(own) for name, own in files.items()} == {
        "doedee (101)": ["bot.py", "cards.py"],
        "doedee (102)": ["bot.py"],
        "team_1": ["bot.py", "deck-1.txt", "deck-2.txt", "level-1.txt"],
        "anon_x7Kq2": ["bot.py"],
        "eve": ["bot.py"],
    }
    assert {name for name, bot in bots.items() if bot.late} == {"doedee (102)", "anon_x7Kq2"}
    assert files["eve"]["bot.py"] == "# new"
    assert bots["eve"].warnings[0].split("'")[1::2] == ["bot-1.py", "bot.py", "bot-3.py"]
    assert list(excluded) == ["fay"]


def test_gradescope(download):
    metadata = (
        "---\nsubmission_1:\n  :submitters:\n  - :name: Äijä\n    :sid: '007'\n  :results:\n"
        "    output: !binary |-\n      eA==\n  :history:\n  - :submitters:\n    - :name: Old\n"
        "submission_2:\n  :submitters:\n  - :name: Eve\n    :sid:\n  - :name: Dee\n"
    )
    sent = {"submission_1/bot.py": "# 1", "submission_2/bot.py": "# 2"}
    sent["submission_metadata.yml"] = metadata
    _, files, excluded = download({f"assignment_9_export/{n}": data for n, data in sent.items()})
    assert files == {"Äijä": {"bot.py": "# 1"}, "Dee & Eve": {"bot.py": "# 2"}}
    assert not excluded


def test_blackboard(download):
    early, late = "attempt_2031-05-17-09-00-00", "attempt_2031-05-18-09-00-00"
    _, files, excluded = download(
        {
            f"Cup_1_d_doe_{early}.txt": "Name: Dee Doe (d_doe)\r\nAssignment: Cup_1\r\n",
            f"Cup_1_d_doe_{early}_old.py": "",
            f"Cup_1_d_doe_{late}_bot.py": "import cards",
            f"Cup_1_d_doe_{late}_cards.py": "",
            f"Cup_1_1234_{late}_bot.py": "",
            f"Cup_1_fay_{late}.txt": "Name: Fay (fay)\n",
        }
    )
    assert {name: list(own) for name, own in files.items()} == {
        "Dee Doe": ["bot.py", "cards.py"],
        "1234": ["bot.py"],
    }
    assert list(excluded) == ["Fay"]


def test_clones_and_loose_files(download):
    bots, _, excluded = download(
        {
            "cup-dee/bot.py": "",
            "cup-dee/.git/HEAD": "",
            "cup-eve.tar.gz": packed("a.zip", {"bot.py": ""}),
            "cup-fay.py": "",
            "cup-fay.c": "",
            "gus": "#!/bin/sh",
            "grades.csv": "",
        },
        "name_from: '^cup-([a-z]+)'",
    )
    assert {name: len(bot.warnings) for name, bot in bots.items()} == {
        "dee": 0,
        "eve": 0,
        "cup-fay.py": 1,
        "cup-fay.c": 1,
        "gus": 1,
    }
    assert list(excluded) == ["grades.csv"]


def test_limits_and_faults_are_each_persons_own(download, monkeypatch):
    monkeypatch.setattr(listing, "MAX_BYTES", 1000)
    monkeypatch.setattr(listing, "MAX_ENTRIES", 3)
    good = {f"p{n}/bot.py": "#" * 900 for n in range(4)}
    bots, _, excluded = download(
        good
        | {
            "big/bot.py": "#" * 1001,
            "cut/bot.zip": "PK",
            "deep/" + "a/" * 40 + "bot.py": "",
            "spy/bot.py": Link("../p0/bot.py"),
            "twin": Link("p0"),
            "up/..\\x": "",
        }
    )
    assert list(bots) == ["p0", "p1", "p2", "p3"]
    reasons = ["1,000 bytes", "damaged", "levels deep", "outside", "", "outside"]
    assert list(excluded) == ["big", "cut", "deep", "spy", "twin", "up"]
    assert all(map(str.__contains__, excluded.values(), reasons))


def test_a_download_as_a_tar(enter, tmp_path):
    write_archive(tmp_path / "class.tgz", {f"./{name}": data for name, data in MOODLE.items()})
    assert len(enter("download: class.tgz")[0]) == 3


def test_a_download_is_hidden_from_bots_and_may_hold_the_config(load, tmp_path):
    write_folder(tmp_path, MOODLE)
    field = read_field(load("bots: [download: .]").entrants, lambda _: None)
    assert field.paths == [tmp_path]
    assert "cup.yaml" not in [left.name for left in field.excluded]


def test_skip_and_overrides(download):
    bots, _, excluded = download(
        MOODLE | {"Eve\u00a0E_104_assignsubmission_file_/x.data": ""},
        "owner: class, skip: Dee Doe (101), overrides: "
        "{Eve E: {run: cat x.data, owner: e}, A\u0308ijä O'Hara (103): {name: Ä}}",
    )
    assert {name: (bot.owner, bot.program.run[0]) for name, bot in bots.items()} == {
        "Dee Doe (102)": ("class", "python3"),
        "Eve\u00a0E": ("e", "cat"),
        "Ä": ("class", "python3"),
    }
    assert not excluded


def test_skip_and_overrides_settle_a_patterns_mistakes(enter, tmp_path):
    write_folder(tmp_path / "up", dict.fromkeys(["1_dee.py", "2_dee.py", "x.py", "y.py"], ""))
    bots, _, _ = enter(
        "{path: up/*, name_from: '_([a-z]+)', skip: [1_dee.py, x], overrides: {y: {name: eve}}}"
    )
    assert {name: bot.origin for name, bot in bots.items()} == {
        "dee": "up/2_dee.py",
        "eve": "up/y.py",
    }


def test_a_pattern_tells_the_cure_and_goes_on(enter, tmp_path):
    names = ["dee.py", "dee.rar", "eve.rar", "fay.ipynb", "gus.py.txt"]
    write_folder(tmp_path / "up", dict.fromkeys(names, ""))
    bots, _, excluded = enter("up/*")
    assert {*bots, *excluded} == {"dee", "dee.rar", "eve", "fay", "gus"}
    assert "send a .zip" in excluded["eve"]
    assert not any("not a folder" in reason for reason in excluded.values())


def test_a_file_that_runs_by_itself_keeps_its_name(enter, tmp_path):
    write_folder(tmp_path / "up", {"dee.rb": "#!/usr/bin/ruby", "eve.py": "#!/usr/bin/python3"})
    assert list(enter("up/*")[0]) == ["dee.rb", "eve"]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("download: clas.zip", "Did you mean 'class.zip'?"),
        ("download: cut.zip", "'cut.zip': the zip is damaged"),
        ("download: class.rar", "RAR archive"),
        ("download: empty", "holds no submissions"),
        ("download: pipe", "pipe, socket or device"),
        ("{download: class.zip, skip: [Aijä OHara]}", "Did you mean 'Äijä O'Hara'?"),
        ("{download: class.zip, skip: Dee Doe}", "'Dee Doe (101)' or 'Dee Doe (102)'?"),
        ("{download: class.zip, overrides: {Zed: {run: x}}}", "overrides.Zed: nobody in"),
        ("{download: class.zip, overrides: {Zed: {rnu: x}}}", "Did you mean 'run'?"),
        ("{download: class.zip, overrides: [Zed]}", "expected names"),
        ("{download: class.zip, name: x}", "Use `overrides`"),
        ("{download: class.zip, path: x}", "not both"),
        ("{sample: honest, skip: x}", "need a `path` or a `download`"),
    ],
)
def test_a_wrong_entry(mistakes, tmp_path, entry, message):
    write_zip(tmp_path / "class.zip", MOODLE)
    write_folder(tmp_path, {"cut.zip": "PK", "class.rar": "", "empty/.DS_Store": ""})
    os.mkfifo(tmp_path / "pipe")
    (mistake,) = mistakes(BOTS + entry)
    assert mistake.startswith("cup.yaml:3: bots")
    assert message in mistake


def test_a_class_given_as_a_path(mistakes, tmp_path):
    write_zip(tmp_path / "class.zip", MOODLE)
    (mistake,) = mistakes("bots: class.zip")
    assert "Write `download: class.zip`" in mistake


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_INDEX_BYTES"])
def test_a_download_past_its_own_limit(mistakes, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(downloads, limit, 600)
    write_zip(tmp_path / "class.zip", {f"person {n}/bot.py": "" for n in range(20)})
    (mistake,) = mistakes(BOTS + "download: class.zip")
    assert "larger than 600 bytes" in mistake


def test_damage_anywhere_in_a_download(enter, tmp_path):
    rng, intact = random.Random(3), packed("a.zip", MOODLE)
    counts = set()
    for _ in range(60):
        data = bytearray(intact)
        data[rng.randrange(len(data))] = rng.choice([0, 255, ord("/"), rng.randrange(256)])
        (tmp_path / "class.zip").write_bytes(data)
        try:
            counts.add(len(enter("download: class.zip")[0]))
        except UsageError:
            counts.add(0)
    assert counts == {0, 2, 3}
