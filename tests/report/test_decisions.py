"""`export --decisions` gives the requests that the bots really got."""

import gzip
import json
import zlib
from random import Random

import pytest

from referee.valepaska import Knowledge, Move
from tests.support.cli import ROOT, exported, run_tournament
from tests.support.submissions import write_folder
from tests.support.table import BAD_BOTS

# Its notes are checksums of its requests, and it crashes in the middle of a match's second game.
WITNESS = """
import json, sys, zlib, plain
for request in plain.requests():
    for event in request.get("events", []):
        game = event["game"] if event["type"] == "game_start" else game
    if request["type"] == "play" and game == 1 and request["stock_size"] < 30:
        sys.exit(3)
    plain.send(plain.answer(request) | {"note": str(zlib.crc32(json.dumps(request).encode()))})
"""


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("decisions")
    plain = (BAD_BOTS / "plain.py").read_text()
    write_folder(folder / "witness", {"bot.py": WITNESS, "plain.py": plain})
    run_tournament(folder, [folder / "witness", "honest", "counter"], rules="contest")
    return folder / "out"


def assert_are_the_bots_own_moves(decisions, games):
    expected = [
        (game["game"], game["bots"][move["seat"]], move, game["places"][move["seat"]])
        for game in games
        for index, move in enumerate(game["moves"])
        if not any(f["seat"] == move["seat"] and f["move"] <= index for f in game["faults"])
    ]
    assert [(d["game"], d["bot"], d["move"], d["place"]) for d in decisions] == expected


def test_a_bot_gets_its_own_requests_as_they_were_sent_also_after_a_crash(out):
    decisions = exported(out, "--decisions", "--bot", "witness", "--private", "--times")
    for decision in decisions:
        sent = zlib.crc32(json.dumps(decision["request"]).encode())
        assert decision["move"]["note"] == str(sent) and "ms" in decision["move"]
    forfeits = {(decision["game"][-1], decision["forfeited"]) for decision in decisions}
    assert forfeits == {("0", False), ("1", True), ("2", False)}


def test_they_are_the_moves_of_the_games_and_enough_to_search_from(out):
    decisions = exported(out, "--decisions")
    assert_are_the_bots_own_moves(decisions, exported(out))
    seats, chance = {}, Random(0)
    for number, decision in enumerate(decisions):
        knowledge = seats.setdefault((decision["match"], decision["seat"]), Knowledge(decision))
        knowledge.update(decision["request"])
        if number % 20 == 0:
            assert knowledge.sample(chance).is_legal(Move(**decision["move"]))


def test_results_of_format_1_have_them_too(tmp_path):
    stored = ROOT / "tests/results/formats/1/results.sqlite.gz"
    (tmp_path / "results.sqlite").write_bytes(gzip.decompress(stored.read_bytes()))
    assert_are_the_bots_own_moves(exported(tmp_path, "--decisions"), exported(tmp_path))
