import json
import re
import subprocess

import numpy as np
import pytest

from referee.authoring.table_scores import interval
from tests.support.cli import COMMAND, exported, referee, start_referee, write_config

REPLY = "print(json.dumps(reply), flush=True)"
PARSE = "request = json.loads(line)"
OTHERS = "sample:honest", "sample:honest"


@pytest.fixture(scope="module")
def chatty(variant):
    log = "print('I', reply.get('action'), '\\x1b[2J', end='', file=sys.stderr, flush=True)"
    return variant({REPLY: f"{log}; reply['note'] = 'hm'; {REPLY}"})


@pytest.mark.slow
def test_a_seed_gives_the_same_story_and_the_page_has_every_game(chatty, tmp_path):
    page = tmp_path / "games.html"
    first = referee("match", chatty, *OTHERS, "--games", 2, "--html", page)
    (seed,) = re.findall(r"--seed (\w+)", first.stderr)
    assert referee("match", chatty, *OTHERS, "--games", 2, "--seed", seed).stdout == first.stdout
    assert len(re.findall("The game (is over|has stalled)", first.stdout)) == 2
    assert "seat 2  honest#2" in first.stdout
    assert "mine notes: hm" in first.stdout
    assert sum(map(float, re.findall(r"score (\S+)", first.stdout))) == pytest.approx(1.5, abs=0.01)
    assert "I play" not in first.stdout + first.stderr
    assert len(re.findall(r'provide\("games/', page.read_text())) == 2
    assert "I play" in page.read_text()


def test_each_line_of_log_comes_just_before_its_move(chatty):
    command = [*COMMAND, "match", chatty, *OTHERS, "--log", "--seed", "1"]
    told = subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)
    after_log = re.findall(r"(?m)^\[mine\] I play \\x1b\[2J\n(.*)", told)
    assert after_log == re.findall(r"(?m)^.* mine claims .*", told) != []


@pytest.mark.slow
def test_the_log_comes_while_the_bot_still_thinks(variant, tmp_path):
    stuck = variant({PARSE: "print('stuck', file=sys.stderr); sys.stdin.read()"})
    (tmp_path / "slow.yaml").write_text("limits: {startup: 1h}")
    with start_referee("match", stuck, *OTHERS, "--log", "--config", tmp_path / "slow.yaml") as run:
        assert "[mine] stuck\n" in run.stderr
        run.terminate()
    assert run.returncode == 130


def test_a_fault_is_told_in_its_place_and_rules_reach_the_bots(variant):
    only_so = "assert request['id'] or request['rules']['after_challenge'] == 'player'"
    bot = variant({PARSE: f"{PARSE}; {only_so}; assert request['id'] < 3, 'enough'"})
    told = referee("match", bot, *OTHERS, "--rules", "Contest", "--seed", 1).stdout
    before, fault, after = re.split(r"(?s)( +! .*AssertionError: enough\n)", told)
    assert '"id":3' in fault
    assert "mine forfeits" in after.splitlines()[0]
    assert "forfeits" not in before
    assert after.endswith("mine      score 0.000  1 fault\n")


@pytest.mark.parametrize(
    ("more", "complaint"),
    [
        ((), "3 to 5 bots, not 2"),
        (("sample:c", "--rules", "contst"), "Did you mean 'contest'?"),
        (("sample:c", "--html", "bot.py"), "bot.py exists, and is not a page"),
        (("sample:c", "--html", "no/game.html"), "no folder"),
    ],
)
def test_mistakes_are_refused_before_any_game(more, complaint, tmp_path):
    (tmp_path / "bot.py").write_text("mine")
    done = referee("match", *OTHERS, *more, status=2, cwd=tmp_path)
    assert complaint in done.stderr
    assert (done.stdout, (tmp_path / "bot.py").read_text()) == ("", "mine")


def test_rotated_games_are_kept_and_scored(tmp_path):
    command = "match", "sample:counter", *OTHERS, "--games", 11, "--rotate", "--seed", 1
    found = json.loads(referee(*command, "--out", tmp_path, "--format", "json").stdout)
    games = exported(tmp_path)
    assert (found["games"], found["seatings"], len(games)) == (12, 2, 12)
    assert {game["bots"][1] for game in games} == {"honest", "honest#2"}
    for bot in found["bots"]:
        places = [game["places"][game["bots"].index(bot["name"])] for game in games]
        assert bot["low"] < bot["score"] == pytest.approx((3 - np.mean(places)) / 2)
    referee("verify", tmp_path)

    again = referee(*command, "--out", tmp_path, "--quiet")
    assert "already had 2 matches" in again.stderr and "--bot counter" in again.stderr
    first, *scores = again.stdout.splitlines()
    assert first == "After 12 games in 2 seatings:"
    assert ["95% interval" in line for line in scores] == [True] * 3


@pytest.mark.slow
def test_a_kept_match_is_told_as_it_was_played_and_is_no_tournament(tmp_path):
    command = "match", "sample:counter", *OTHERS, "--games", 2, "--seed", 1
    told, out = referee(*command).stdout, tmp_path / "out"
    assert [referee(*command, "--out", out).stdout for _ in range(2)] == [told] * 2
    last = exported(out)[-1]["game"]
    assert last.endswith("-1") and "as recorded" in referee("rerun", out, last, "--seat", 0).stdout
    referee("review", out, "--bot", "counter")
    config = write_config(tmp_path, ["honest", "counter", "random"])
    assert "holds a match" in referee("tournament", config, "--out", out, status=2).stderr
    assert "holds a match" in referee("bundle", out, tmp_path / "b.zip", status=2).stderr


@pytest.mark.parametrize(
    ("games", "chance", "streak"), [(12, 0.9, 1), (100, 0.5, 1), (500, 0.5, 10)]
)
def test_the_interval_holds_the_true_score_even_if_luck_comes_in_streaks(games, chance, streak):
    wins = np.random.default_rng(0).random((400, games // streak)) < chance
    ends = [interval(np.repeat(row, streak).astype(float)) for row in wins]
    assert np.mean([low <= chance <= high for low, high in ends]) > 0.93
    assert np.mean([high - low for low, high in ends]) < 3 / (games / streak) ** 0.5
