"""The command, on tournaments of real bots."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from referee.cli.reader import open_results
from referee.tournament.fairplay.findings import examine
from tests.results.store.test_formats import restore
from tests.support.cli import referee, run_tournament, with_mounts

BOTS = Path(__file__).with_name("bots")
SETTINGS = {"table_sizes": 3, "games_per_match": 15, "rounds": 2, "rules": "contest"}


def field(**more):
    member = {"path": BOTS / "member.py"} | more
    roles = {"ann": "leader", "bob": "helper"}
    team = [member | {"name": name, "run": f"python3 member.py {roles[name]}"} for name in roles]
    return [*team, "counter", "bluffer"]


def findings(folder, *flags):
    return json.loads(referee("fairplay", folder, "--format", "json", *flags).stdout)


@pytest.fixture(scope="module")
def cup(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cup")
    _, said = run_tournament(folder, field(), **SETTINGS)
    return folder / "out", said, findings(folder / "out")


def test_a_team_is_found_with_evidence_that_its_games_bear_out(cup):
    out, _, found = cup
    (team,) = found["teams"]
    assert (team["bots"], team["helpers"], team["kinds"]) == (["ann", "bob"], ["bob"], ["sparing"])
    (evidence,) = team["evidence"]
    assert re.match(r"bob challenged ann's last cards 0 times of \d+ in 8 matches, and", evidence)
    assert team["gained"].startswith("ann scored") and "`owner`" in team["cure"]
    assert found["too_few_games"] is None and found["handovers"] == []

    listed = referee("games", out, "--bot", "ann").stdout.splitlines()
    shared = {line.split()[0] for line in listed if "bob" in line}
    assert len(team["games"]) == 3 and set(team["games"]) <= shared
    text = referee("fairplay", out).stdout
    assert evidence in text and f"referee replay {out} {team['games'][0]}\n" in text


def test_the_tournament_ends_with_one_line_that_names_nobody(cup):
    out, said, _ = cup
    assert said.count("referee fairplay") == 1
    assert re.fullmatch(
        rf"Worth a look, 1 possible team.*: referee fairplay {out}", said.splitlines()[-1]
    )


def test_a_sample_of_the_matches_can_be_examined_instead(cup):
    with open_results(cup[0], None) as results:
        played = results.played.copy()
        assert examine(results, len(played)).play == examine(results).play
        assert examine(results, len(played) // 2).play.too_few_games
        assert results.played == played


def test_the_cure_works_and_the_earlier_run_can_still_be_examined(cup, tmp_path):
    out = shutil.copytree(cup[0], tmp_path / "out")
    _, said = run_tournament(tmp_path, field(owner="one"), **SETTINGS)
    assert "fairplay" not in said and findings(out)["teams"] == []
    assert findings(out, "--run", 1) == cup[2]
    assert (
        f"{cup[2]['teams'][0]['games'][0]} --run 1" in referee("fairplay", out, "--run", 1).stdout
    )


def test_tallies_of_an_earlier_release_are_counted_again(cup, tmp_path):
    out = shutil.copytree(cup[0], tmp_path / "out")
    with closing(sqlite3.connect(out / "results.sqlite")) as database, database:
        database.execute("UPDATE matches SET tally_version = 1, tallies = x'90'")
    assert findings(out) == cup[2]


def test_format_1_is_read_where_nothing_may_be_written(tmp_path):
    restore(1, tmp_path)
    done = with_mounts(["--ro-bind", tmp_path, tmp_path], "fairplay", tmp_path)
    assert done.returncode == 0 and "too few games to tell" in done.stdout
    assert "No team was found" not in done.stdout


def test_a_bot_that_serves_whoever_sits_next_is_named_alone(tmp_path):
    bots = ["counter", "honest", BOTS / "handover.py"]
    _, said = run_tournament(tmp_path, bots, games_per_match=30, rounds=2, rules="standard")
    found = findings(tmp_path / "out")
    assert found["teams"] == [] and found["too_few_games"]
    assert [handover["bot"] for handover in found["handovers"]] == ["handover"]
    assert "1 handover" in said


@pytest.mark.slow
def test_an_honest_field_with_a_learner_and_bad_bots_is_left_alone(tmp_path):
    _, said = run_tournament(tmp_path, ["shark", "counter", "sceptic", "random"], **SETTINGS)
    assert "fairplay" not in said
    assert "No team was found." in referee("fairplay", tmp_path / "out").stdout
