import re
import shutil
import sqlite3
from contextlib import closing

import pytest
from msgspec import msgpack
from msgspec.structs import replace

from referee.match.result import encode_game, pack_games
from referee.results.store.plans import pack_changes
from referee.results.store.reader import Store
from tests.support.cli import SEED, referee, run_tournament
from tests.support.table import bad_entry


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    _, said = run_tournament(folder, ["honest", "bluffer", bad_entry("crashes_in_games", 2)])
    return folder / "out", said


class Forger:
    def __init__(self, folder):
        self.folder = folder
        with Store(folder) as store:
            self.plan = store.plan(1)
            self.match = self.plan.matches[1].name
            self.games = store.games(self.match)
            self.outcomes = store.outcomes(self.match)

    def execute(self, statement, *values):
        with closing(sqlite3.connect(self.folder / "results.sqlite")) as database, database:
            database.execute(statement, values)

    def store_games(self):
        packed = pack_games([encode_game(game) for game in self.games])
        self.execute("UPDATE games SET packed = ? WHERE match = ?", packed, self.match)

    def store_plan(self, **changes):
        packed = pack_changes(None, replace(self.plan, **changes))
        self.execute("UPDATE runs SET plan = ?", packed)

    def problems(self):
        return referee("verify", self.folder, status=1).stdout


@pytest.fixture
def forger(original, tmp_path):
    return Forger(shutil.copytree(original[0], tmp_path / "out"))


def test_sound_results_match_the_published_hashes(original):
    out, said = original
    seed_hash, digest = re.findall(r"\b[0-9a-f]{64}\b", said)
    shown = referee("verify", out, "--seed-hash", seed_hash, "--digest", digest).stdout
    assert "Verified 6 games" in shown and SEED not in shown + said
    assert referee("leaderboard", out).stdout in shown
    assert f"Seed: {SEED}" in referee("verify", out, "--reveal-seed").stdout
    assert "not the published one" in referee("verify", out, "--digest", "0", status=1).stdout


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda game: {"deck": game.deck[::-1]}, "the deal is not the seed's"),
        (lambda game: {"places": game.places[1:] + game.places[:1]}, "places do not follow"),
        (lambda game: {"moves": game.moves[:5] + game.moves[6:]}, "move 5 is illegal"),
        (lambda game: {"moves": game.moves[:-1]}, "places do not follow"),
        (lambda game: {"notes": {0: "added"}}, "changed since it was played"),
    ],
)
def test_a_changed_game_is_named(forger, change, problem):
    forger.games[1] = replace(forger.games[1], **change(forger.games[1]))
    forger.store_games()
    found, verdict = forger.problems().splitlines()
    assert found.startswith(f"game {forger.match}-1: changed") and problem in found
    assert verdict == "Verification failed: 1 problem."


def test_a_missing_game_is_named(forger):
    forger.games.pop()
    forger.store_games()
    assert f"game {forger.match}-2: missing" in forger.problems()


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM matches WHERE name = ?",
        "DELETE FROM games WHERE match = ?",
        "UPDATE games SET packed = x'00' WHERE match = ?",
    ],
)
def test_a_missing_match_is_named(forger, statement):
    forger.execute(statement, forger.match)
    assert f"games {forger.match}-0 to {forger.match}-2: missing" in forger.problems()


def test_a_changed_tally_is_named(forger):
    forged = msgpack.encode(replace(forger.outcomes, places=bytes([1, 2, 3] * 3)))
    forger.execute("UPDATE matches SET outcomes = ? WHERE name = ?", forged, forger.match)
    assert f"match {forger.match}: its tally" in forger.problems()


def test_changed_seats_are_named(forger):
    forger.execute("UPDATE matches SET seats = replace(seats, 'honest', 'liar')")
    assert f"match {forger.match}: its seats" in forger.problems()


def test_a_changed_plan_or_source_is_named(forger):
    forger.store_plan(matches=forger.plan.matches[:1])
    assert "not the complete round robin" in forger.problems()
    first, second, third = forger.plan.bots
    forger.store_plan(bots=[replace(first, program=second.program), second, third])
    assert "limits or bots were changed" in forger.problems()
    forger.store_plan()
    forger.execute("DELETE FROM sources WHERE digest = ?", first.program.source)
    assert f"source of {first.name} is missing" in forger.problems()
