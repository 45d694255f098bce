import csv
import json
from collections import Counter, defaultdict
from copy import deepcopy
from functools import cache

import pytest

from referee.valepaska.game.moves import Move
from referee.valepaska.game.rules import Rules
from referee.valepaska.game.state import Game
from tests.support.cli import exported, referee
from tests.support.odd_cup import HOSTILE, odd_cup


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return odd_cup(tmp_path_factory)


@pytest.fixture(scope="module")
def games(results):
    return exported(results, "--times")


@cache
def board(results, *flags):
    return json.loads(referee("leaderboard", results, "--format", "json", *flags).stdout)


def recount(games, name):
    """One bot's figures, move by move from the exported games."""
    counts, times, faults = Counter(), [], defaultdict(list)
    scores = {"by_bot_before": defaultdict(list), "by_bot_after": defaultdict(list)}
    for record in (game for game in games if name in game["bots"]):
        bots, places = record["bots"], record["places"]
        seat, until = bots.index(name), len(record["moves"])
        for fault in record["faults"]:
            if fault["seat"] == seat:
                until = fault["move"]
                faults[fault["kind"]].append({"game": record["game"], "move": until})
        game = Game(Rules(**record["rules"]), len(bots), record["dealer"], record["deck"])
        for made in record["moves"][:until]:
            move = Move(made["seat"], made["action"], made.get("claim"), made.get("cards", ()))
            if move.action == "play":
                play = move
            own, challenge = move.seat == seat, move.action == "challenge"
            times += [made["ms"]] * own
            counts["plays"] += own and move.action == "play"
            counts["lies"] += own and move.is_lie
            counts["chances_to_challenge"] += own and move.action in ("accept", "challenge")
            counts["challenges"] += own and challenge
            counts["right"] += own and challenge and play.is_lie
            counts["caught"] += challenge and play.seat == seat and play.is_lie
            if challenge and seat == (play.seat if play.is_lie else move.seat):
                counts["picked_up"] += len(game.pile)
            game.apply(move)
        beaten = sum(p > places[seat] for p in places) + (places.count(places[seat]) - 1) / 2
        scores["by_bot_before"][bots[seat - 1]].append(beaten / (len(bots) - 1))
        scores["by_bot_after"][bots[(seat + 1) % len(bots)]].append(beaten / (len(bots) - 1))
    return counts, times, faults, scores


@pytest.mark.parametrize("players", [None, 3])
def test_the_figures_are_those_of_the_games(results, games, players):
    flags = ["--players", players] if players else []
    games = [game for game in games if players in (None, len(game["bots"]))]
    for bot in board(results, "--details", *flags)["bots"]:
        details = bot["details"]
        counts, times, faults, scores = recount(games, bot["name"])
        assert {key: details[key] for key in counts} == counts
        assert details["lie_rate"] == round(counts["lies"] / counts["plays"], 4)
        assert details["picked_up_per_game"] == round(counts["picked_up"] / bot["games"], 4)
        assert details["mean_decision_ms"] == pytest.approx(sum(times) / len(times), abs=1e-4)
        assert details["worst_decision_ms"] == max(times)
        assert sum(part["decisions"] for part in details["decision_times"]) == len(times)
        assert details["peak_memory_mb"] > 1
        assert details["faults_by_kind"] == {
            kind: {"count": len(found), **found[0]} for kind, found in faults.items()
        }
        assert list(details["places"]) == (["3"] if players else ["3", "4"])
        assert sum(map(sum, details["places"].values())) == pytest.approx(bot["games"], abs=0.05)
        for side, by_name in scores.items():
            assert {other["name"]: other["score"] for other in details[side]} == pytest.approx(
                {name: sum(got) / len(got) for name, got in by_name.items()}, abs=1e-4
            )


def test_details_only_add_to_the_plain_json(results):
    detailed = deepcopy(board(results, "--details"))
    for bot in detailed["bots"]:
        del bot["details"]
    assert detailed == board(results)


def test_the_other_formats_have_the_same_figures(results):
    def printed(format):
        return referee("leaderboard", results, "--details", "--format", format).stdout

    details = {bot["name"]: bot["details"] for bot in board(results, "--details")["bots"]}
    flaky = details["flaky"]
    rows = {row["name"]: row for row in csv.DictReader(printed("csv").splitlines())}
    assert float(rows[HOSTILE]["lie_rate"]) == details[HOSTILE]["lie_rate"]
    assert int(rows["flaky"]["faults_crash"]) == flaky["faults_by_kind"]["crash"]["count"]

    table, markdown = printed("table"), printed("markdown")
    for text in (table, markdown):
        assert f"{flaky['lie_rate']:.1%}" in text
        assert flaky["faults_by_kind"]["illegal_move"]["game"] in text
    assert max(map(len, table.splitlines())) <= 80
    assert "<img" not in markdown


def test_released_columns_keep_their_places(results):
    plain = (
        "rank,name,rating,low,high,games,score,win_rate,loss_rate,faults,close_to_next,"
        "source,owner,"
    )
    details = (
        "lie_rate,caught_rate,challenge_rate,right_rate,picked_up_per_game,mean_decision_ms,"
        "worst_decision_ms,worst_startup_ms,cpu_ms,peak_memory_mb,faults_timeout,faults_crash,"
        "faults_bad_message,faults_illegal_move,faults_resource,faults_retired,"
    )
    for flags in ((), ("--since", 1, "--with-excluded")):
        command = ("leaderboard", results, "--format", "csv", *flags)
        assert referee(*command).stdout.startswith(plain)
        assert referee(*command, "--details").stdout.startswith(plain + details)
