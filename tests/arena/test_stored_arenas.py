"""Arenas and bundles that a release has stored open in every later one. Never regenerate them."""

import json
import tarfile

import pytest

from referee.arena.register import Register
from referee.errors import RefereeError
from tests.results.store.test_formats import FORMATS, holds
from tests.support.arena import Arena
from tests.support.cli import referee

KEPT = FORMATS / "2-arena"
DIGEST = "1c6bf17bcaafc0bb376549272f4bf6414cc7d121f7282ac2f7e6b0286669cff5"


def test_a_stored_bundle_verifies():
    assert "Verified 24 games" in referee("verify", KEPT / "bundle.zip", "--digest", DIGEST).stdout


@pytest.mark.slow
@pytest.mark.parametrize("phase", ["ladder", "over"])
def test_a_stored_arena_is_served_whole_with_nothing_played_again(phase, tmp_path):
    with tarfile.open(KEPT / f"{phase}.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    shown = json.loads((KEPT / f"{phase}.json").read_text(encoding="utf-8"))
    games = referee("games", tmp_path / "out").stdout
    arena = Arena(tmp_path, [], "--workers", 1)
    config = json.loads((KEPT / "cup.yaml").read_text(encoding="utf-8"))
    config["rules"] = {"preset": "contest", "after_challenge_two_left": None}  # the upgrade step
    arena.config.write_text(json.dumps(config), encoding="utf-8")
    with arena:
        board = arena.settled("Äijä", "bob", "honest", "sceptic")
        assert holds(board | {"excluded": []}, shown["leaderboard"])  # the rejected have rows now
        assert holds(arena.status(), shown["status"])
        for name, submissions in shown["submissions"].items():
            token = shown["tokens"][name]
            assert holds(arena.get("/api/submissions", token).json(), submissions)
            assert arena.get("/me", token).is_success
        assert arena.get("/organiser", shown["tokens"]["organiser"]).is_success
    assert referee("games", arena.out).stdout == games
    referee("verify", arena.out)


def test_an_arenas_file_goes_through_the_updaters_that_it_lacks(tmp_path):
    class Later(Register):
        updaters = (*Register.updaters, "ALTER TABLE people ADD motto TEXT")

    seed = Register(tmp_path).settings().final_seed
    for _ in range(2):
        assert Later(tmp_path).run("SELECT motto FROM people") == []
    assert Later(tmp_path).settings().final_seed == seed
    with pytest.raises(RefereeError, match="newer referee"):
        Register(tmp_path)
