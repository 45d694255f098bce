"""The leaderboard, listings, replays and exports of one small tournament with awkward names."""

import csv
import json
import re
import subprocess

import pytest

from tests.support.cli import COMMAND, exported, referee, run_tournament
from tests.support.submissions import write_folder
from tests.support.table import BAD_BOTS, bad_entry

FORMULA, MARKUP = "=1+1;@x|<b>", "[red]../a-rather-long-name[/red]"
CHATTY = """
import sys, plain
print("log of", sys.argv[1], "\\x1b[2J", file=sys.stderr)
for request in plain.requests():
    plain.send(plain.answer(request) | {"note": "note of " + sys.argv[1] + "\\x1b[2J\\n"})
"""


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outputs")
    plain = (BAD_BOTS / "plain.py").read_text()
    write_folder(folder / "chatty", {"bot.py": CHATTY, "plain.py": plain})
    bots = [
        {"name": FORMULA, "path": "chatty", "run": "python3 bot.py one"},
        {"name": MARKUP, "path": "chatty", "run": "python3 bot.py two"},
        bad_entry("crashes_in_games", 1, name="crasher"),
        "honest",
    ]
    run_tournament(folder, bots)
    return folder / "out"


def leaderboard(out, *flags):
    return referee("leaderboard", out, *flags).stdout


def test_the_json_agrees_with_the_games(out):
    board, games = json.loads(leaderboard(out, "--format", "json")), exported(out)
    assert board["games"] == len(games) == 48
    assert board["decisions"] == sum(len(game["moves"]) for game in games)
    for bot in board["bots"]:
        own = [(g, g["bots"].index(bot["name"])) for g in games if bot["name"] in g["bots"]]
        scores = [(len(g["bots"]) - g["places"][seat]) / (len(g["bots"]) - 1) for g, seat in own]
        assert bot["games"] == len(own)
        assert bot["score"] == pytest.approx(sum(scores) / len(own), abs=1e-4)
        assert bot["win_rate"] == pytest.approx(scores.count(1) / len(own), abs=1e-4)
        assert bot["loss_rate"] == pytest.approx(scores.count(0) / len(own), abs=1e-4)
        assert bot["faults"] == (12 if bot["name"] == "crasher" else 0)


def test_it_can_be_split_by_table_size(out):
    threes = json.loads(leaderboard(out, "--players", 3, "--format", "json"))
    assert (threes["matches"], threes["games"], threes["complete"]) == (8, 24, True)
    assert "only of 3 and 4" in referee("leaderboard", out, "--players", 5, status=2).stderr


def test_the_table_fits_80_columns_and_shows_names_as_text(out):
    table = leaderboard(out)
    assert max(map(len, table.splitlines())) <= 80
    assert "…" not in table and FORMULA in table and "[red]" in table
    assert "Paskahousu" in table and "too close to call" in table


def test_csv_has_sources_and_no_formula(out):
    text = leaderboard(out, "--format", "csv")
    sources = {row["name"]: row["source"] for row in csv.DictReader(text.splitlines())}
    assert sources["'=1+1;'@x|<b>"] == "chatty" and sources["honest"] == "sample:honest"


def test_markdown_keeps_its_columns(out):
    text = leaderboard(out, "--format", "markdown")
    rows = [line for line in text.splitlines() if line.startswith("|")]
    assert [len(re.findall(r"(?<!\\)\|", row)) for row in rows] == [10] * 6
    assert "<b>" not in text


def test_the_export_has_the_documented_shape_and_nothing_private(out):
    text = referee("export", out).stdout
    game = next(game for game in map(json.loads, text.splitlines()) if game["faults"])
    keys = "game match bots rules dealer deck moves faults places stalled"
    assert list(game) == keys.split() and len(game["rules"]) == 10
    assert list(game["faults"][0]) == ["seat", "kind", "move", "message"]
    shapes = {tuple(move) for move in game["moves"]}
    assert shapes == {("seat", "action"), ("seat", "action", "claim", "cards")}
    assert "note of" not in text and "log of" not in text
    assert all("ms" in move for move in exported(out, "--times")[0]["moves"])


def test_a_private_export_for_one_author_has_nobody_elses_secrets(out):
    text = referee("export", out, "--bot", FORMULA, "--private").stdout
    assert all(FORMULA in json.loads(line)["bots"] for line in text.splitlines())
    assert "note of one" in text and "log of one" in text
    assert "of two" not in text and '"request"' not in text
    assert '"request"' in referee("export", out, "--bot", "crasher", "--private").stdout
    assert "Did you mean 'honest'" in referee("export", out, "--bot", "honst", status=2).stderr


def test_games_lists_ids_and_faults_with_their_evidence(out):
    ids = [line.split()[0] for line in referee("games", out).stdout.splitlines()]
    assert ids == [game["game"] for game in exported(out)]
    faults = referee("games", out, "--faults").stdout
    assert faults.count("exited with status 3") == faults.count("request: {") == 12
    assert "game_start 0" in faults
    assert referee("games", out, "--faults", "--bot", "honest").stdout == ""


def test_a_replay_shows_all_or_what_one_seat_knew(out):
    game = next(game for game in exported(out) if len(game["bots"]) == 4 and game["faults"])
    whole = referee("replay", out, game["game"]).stdout
    assert "note of one\\x1b[2J\\n" in whole and "\x1b" not in whole
    assert "exited with status 3" in whole and "The game is over" in whole

    seat = game["bots"].index("honest")
    own = referee("replay", out, game["game"], "--seat", seat).stdout
    assert "note of" not in own and "exited with" not in own and "crasher forfeits" in own
    with_cards = [line for line in own.splitlines() if re.search(r"\b[2-9TJQKA][CDHS]\b", line)]
    assert all(re.match(r"[ \d]*(seat \d +)?honest|.* challenges ", line) for line in with_cards)
    assert len(with_cards) > 10


def test_a_wrong_game_or_seat_is_explained(out):
    game = exported(out)[0]["game"]
    assert game in referee("replay", out, f"{game[:8]}-0").stdout
    assert "referee games" in referee("replay", out, f"{game}9", status=2).stderr
    assert "has no seat 7" in referee("replay", out, game, "--seat", 7, status=2).stderr


def test_a_closed_pipe_is_no_error(out):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "export", out], **pipes) as export:
        export.stdout.readline()
        export.stdout.close()
        assert export.stderr.read() == b""
