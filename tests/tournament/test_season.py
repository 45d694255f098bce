"""docs/contest.md, followed block by block with a Moodle class and with a Canvas class."""

import csv
import json
import re
import shlex
import shutil
import zipfile

import pytest

from tests.support.classes import canvas, gradebook, moodle, worksheet
from tests.support.cli import ROOT, referee
from tests.support.submissions import write_zip

CLASS = ["Ann Aalto", "Bo Berg", "Cy Castro", "Dee Dahl", "Eve Eng", "Fay Falk"]
# What each sends, by the page's section. None does not start, and Fay never sends anything.
SENT = {
    2: {"Ann Aalto": "honest", "Bo Berg": "random", "Cy Castro": "bluffer", "Dee Dahl": None},
    3: {"Bo Berg": None, "Eve Eng": "sceptic"},
    7: {"Dee Dahl": "sceptic"},
}


def source(sample):
    broken = "raise SystemExit('not finished')\n"
    return (ROOT / "sample_bots" / sample / "bot.py").read_text() if sample else broken


def hand_in(folder, platform, week, sent):
    """Moodle numbers people anew in each assignment. Eve is late."""
    download, week = f"weeks/{week}.zip", min(week, 2)  # an appeal comes to the last assignment
    start = 100 * week if platform == "moodle" else 100
    everyone = dict(enumerate(CLASS, start + 1))
    senders, late = {id: name for id, name in everyone.items() if name in sent}, [start + 5]

    def bot(name):
        return source(sent[name])

    if platform == "moodle":
        files, roster = moodle(senders, bot), worksheet(everyone, late)
    else:
        files, roster = canvas(senders, bot, late, 1000 * week), gradebook(everyone)
    (folder / "weeks").mkdir(exist_ok=True)
    write_zip(folder / download, files)
    (folder / "class.csv").write_text(roster)


def follow(block, folder, names):
    for line in block.splitlines():
        command, _, target = line.partition(" > ")
        program, *arguments = (names.get(word, word) for word in shlex.split(command))
        assert program == "referee"
        slow = arguments[0] in ("feedback", "grades")
        done = referee(*arguments, *["--no-review"] * slow, cwd=folder)
        if target:
            (folder / target).write_text(done.stdout)
        yield done.stdout + done.stderr


def contents(folder):
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                yield from map(archive.read, archive.namelist())
        elif path.name[0] != ".":
            yield path.read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("platform", ["moodle", "canvas"])
def test_a_season_needs_no_script(tmp_path, platform):
    page = (ROOT / "docs" / "contest.md").read_text(encoding="utf-8")
    names = {n: n if platform == "moodle" else ", ".join(n.split()[::-1]) for n in CLASS}
    ann, bo, cy, dee, eve, fay = names.values()
    config, said = tmp_path / "cup.yaml", {}
    config.write_text("games_per_match: 3\ntable_sizes: 3\nlimits: {decision: 5s}\n")
    for number, section in enumerate(page.split("\n## ")):
        if number == 7:
            shutil.copy(tmp_path / "grades/grades.csv", tmp_path / "closed.csv")
        if number in SENT:
            hand_in(tmp_path, platform, number - 1, SENT[number])
        for kind, block in re.findall(r"(?ms)^```(\w*)\n(.*?)^```", section):
            if kind == "yaml":
                config.write_text(config.read_text() + block)
            else:
                said.setdefault(number, []).extend(
                    follow(block, tmp_path, names | {"ann": ann, "dee": dee})
                )

    assert f"{bo} plays on with its version of run 1" in said[3][0]
    assert "Resuming: 8 matches already played, 12 to play" in said[3][0]
    assert "winter-cup: final" in said[4][0] and "winter-cup: round robin" in said[4][0]
    assert "not finished" in (tmp_path / "feedback/week-2" / bo / "build.txt").read_text()
    assert "nothing was sent" in (tmp_path / "feedback/week-2" / fay / "build.txt").read_text()

    surnames = re.compile(b"aalto|berg|castro|dahl|falk", re.IGNORECASE)
    assert not any(map(surnames.search, contents(tmp_path / "site")))
    own = contents(tmp_path / "feedback/week-2" / ann)
    assert {name for content in own for name in surnames.findall(content)} == {b"Aalto"}

    came, filled, amended = (
        list(csv.reader((tmp_path / path).read_text().splitlines()))
        for path in ("class.csv", "closed.csv", "grades/grades.csv")
    )
    assert [row[:4] + row[5:] for row in came] == [row[:4] + row[5:] for row in filled]
    points = dict(zip(names.values(), (row[4] for row in filled[-6:]), strict=True))
    assert (points[dee], points[fay]) == ("0", "")
    (moved,) = (new for old, new in zip(filled, amended, strict=True) if old != new)
    assert dee in moved and int(moved[4]) >= 60
    assert all(50 <= int(points[name]) <= 100 for name in (ann, bo, cy, eve))
    assert re.search(rf"{eve} +{points[eve]} = .* - 10 \(late\)", said[5][0])
    with zipfile.ZipFile(tmp_path / "grades/feedback.zip") as feedback:
        assert len(feedback.namelist()) == 6
        assert (
            feedback.namelist()[1]
            == {
                "moodle": "Bo Berg_202_assignsubmission_file_feedback.zip",
                "canvas": "bergbo_102_2102_feedback.zip",
            }[platform]
        )

    digest = re.search(r"Results digest: (\w+)", said[6][0])[1]
    (bundle,) = (tmp_path / "site" / "final").rglob("*.zip")
    assert "winter-cup: final" in referee("verify", bundle, "--digest", digest).stdout
    games = [json.loads(line) for line in (tmp_path / "ann.jsonl").read_text().splitlines()]
    assert games and not surnames.search(str([game["bots"] for game in games]).encode())
