"""docs/contest.md, followed block by block with a small class."""

import csv
import json
import re
import shlex

import pytest

from referee.tournament.config.settings import load_config
from referee.tournament.first_files import copy_sample
from referee.valepaska.game.rules import PRESETS
from tests.support.cli import ROOT, referee

BROKEN = "raise SystemExit('not finished')\n"


def hand_in(folder, section):
    uploads = folder / "uploads"
    if section == 2:
        for name, sample in {"ann": "honest", "bo": "random", "cy": "bluffer"}.items():
            copy_sample(sample, uploads / name)
        (uploads / "dee.py").write_text(BROKEN)
    if section == 3:
        (uploads / "bo" / "bot.py").write_text(BROKEN)
        copy_sample("sceptic", uploads / "eve")


def follow(block, folder):
    for line in block.splitlines():
        command, _, target = line.partition(" > ")
        program, *arguments = shlex.split(command)
        assert program == "referee"
        done = referee(*arguments, cwd=folder)
        if target:
            (folder / target).write_text(done.stdout)
        yield done.stdout + done.stderr


@pytest.mark.slow
def test_a_season_needs_no_script(tmp_path):
    page = (ROOT / "docs" / "contest.md").read_text(encoding="utf-8")
    config, said = tmp_path / "cup.yaml", {}
    config.write_text("games_per_match: 3\ntable_sizes: 3\n")
    for number, section in enumerate(page.split("\n## ")):
        hand_in(tmp_path, number)
        for kind, block in re.findall(r"(?ms)^```(\w*)\n(.*?)^```", section):
            if kind == "yaml":
                config.write_text(config.read_text() + block)
            else:
                said[number] = list(follow(block, tmp_path))

    terms = load_config(tmp_path / "handout" / "contest.yaml", need_bots=False)
    assert terms.rules == PRESETS["contest"]
    assert "bo plays on with its version of run 1" in said[3][0]
    assert "Resuming: 8 matches already played, 12 to play" in said[3][0]
    assert re.search(r"eve .* new", said[3][2]) and "since run 1" in said[3][2]
    assert "winter-cup: final" in said[4][0] and "winter-cup: round robin" in said[4][0]
    assert "not finished" in (tmp_path / "feedback/week-2/bo/build.txt").read_text()
    assert "not finished" in (tmp_path / "feedback/final/dee/build.txt").read_text()
    assert {path.parent.name for path in tmp_path.glob("site/*/index.html")} == {
        "week-1",
        "week-2",
        "final",
    }

    with (tmp_path / "grades.csv").open() as lines:
        grades = {row["name"]: row for row in csv.DictReader(lines)}
    assert sorted(grades) == ["ann", "bo", "counter", "cy", "dee", "eve"]
    assert [bool(row["final_rank"]) for row in grades.values()] == [True] * 4 + [False] * 2
    assert (grades["counter"]["rating"], grades["bo"]["kept_from_run"]) == ("1500.0", "1")
    assert grades["dee"]["reason"].startswith("did not qualify")

    digest = re.search(r"Results digest: (\w+)", said[4][0])[1]
    (bundle,) = (tmp_path / "site" / "final").rglob("*.zip")
    assert "winter-cup: final" in referee("verify", bundle, "--digest", digest).stdout
    games = [json.loads(line) for line in (tmp_path / "ann.jsonl").read_text().splitlines()]
    assert games and all("ann" in game["bots"] for game in games)
