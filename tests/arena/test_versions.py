"""An entrant's versions on one scale, and their matches."""

import re

import numpy as np
import pytest

from referee.arena.versions import rate_versions
from referee.match.tally import Outcomes
from referee.results.stats.plackett_luce import ELO
from referee.results.store.reader import Store
from tests.support.arena import BLUFFER, CRASHING, HONEST, Arena
from tests.support.cli import wait_until


def era(chance, strengths, matches):
    """Tables of three by lot, in which the games go as the model has it."""
    for _ in range(matches):
        seats = [list(strengths)[at] for at in chance.choice(len(strengths), 3, replace=False)]
        weak = chance.gumbel(size=(30, 3)) - np.array([strengths[seat] for seat in seats]) / ELO
        places = (weak.argsort(axis=1).argsort(axis=1) + 1).astype(np.uint8)
        yield seats, Outcomes(places.tobytes(), bytes(90), 0, 0)


def test_versions_are_compared_through_a_field_that_improves():
    chance, matches = np.random.default_rng(0), []
    field = {("house", "1"): 0, ("ann", "1"): 200, **{(name, "1"): 0 for name in "bcd"}}
    changes = [("b", 400), ("c", 400), ("ann", 0), ("d", 400), ("ann", 500), ("ann", 200)]
    for number, (name, strength) in enumerate(changes, 2):
        matches += era(chance, field, 60)
        field = {version: s for version, s in field.items() if version[0] != name}
        field[name, str(number)] = strength
    matches += era(chance, field, 60)

    rated = rate_versions(matches, dict(list(field)), "places", None)
    ann = [rated["ann", version] for version in "1467"]
    assert [each.vs_playing for each in ann] == ["undecided", "worse", "better", "undecided"]
    mean = sum(field.values()) / len(field)
    for each, strength in zip(ann, (200, 0, 500, 200), strict=True):
        assert each.rating == pytest.approx(1500 + strength - mean, abs=50)
        assert each.low < each.rating < each.high
    assert rate_versions(matches, dict(list(field)), "places", "house")["house", "1"].rating == 1500


def listed(arena, token, query=""):
    return set(re.findall(r'/me/matches/(\w+)"', arena.get(f"/me/matches?{query}", token).text))


@pytest.mark.slow
def test_an_entrant_can_tell_which_version_is_better(tmp_path):
    house = ["honest", "sceptic"]
    with Arena(tmp_path, house, games_per_match=30, rounds=4) as arena:
        (ann,) = arena.invite("ann")

        def versions():
            return arena.get("/api/submissions", ann).json()[::-1]

        for number, source in enumerate((CRASHING, BLUFFER, BLUFFER)):
            assert arena.upload(ann, source)["status"] == "accepted"
            wait_until(lambda at=number: versions()[at]["games"] == 240)
        board = arena.settled("ann", *house)
        (row,) = (bot for bot in board["bots"] if bot["name"] == "ann")
        wait_until(lambda: versions()[2]["rating"] == row["rating"])
        wait_until(lambda: versions()[0]["vs_playing"] == "worse")
        crashing, same, playing = versions()
        assert (same["vs_playing"], playing["vs_playing"]) == ("undecided", None)
        assert same["rating"] == playing["rating"] > crashing["high"]
        assert (crashing["faults"], playing["faults"]) == (8 * 22, 0)
        assert board == arena.printed_board() and board["matches"] == 8  # the old one moves nothing
        assert ">worse<" in arena.get(f"/me/versions/{crashing['id']}", ann).text

        wait_until(lambda: len(listed(arena, ann)) == 16)
        first, second, third = (listed(arena, ann, f"version={number}") for number in (1, 2, 3))
        assert len(first) == len(second) == 8 and second == third and not first & second
        assert first == listed(arena, ann, "only=faults") <= listed(arena, ann, "only=losses")

        arena.post(f"/api/submissions/{crashing['id']}/play", ann)
        wait_until(lambda: versions()[1]["vs_playing"] == "better")


@pytest.mark.slow
def test_no_match_is_missing_from_the_list_after_changes_of_version(tmp_path):
    with Arena(tmp_path, ["honest", "sceptic"], "--workers", 1, rounds=1000) as arena:
        (ann,), (organiser,) = arena.invite("ann"), arena.invite("--organiser")
        for number in range(3):
            id = arena.upload(ann, f"{HONEST}# {number}")["id"]
            wait_until(lambda id=id: arena.get(f"/api/submissions/{id}", ann).json()["games"])
        arena.post("/organiser/pause", organiser)

        def all_are_listed():
            pages = (listed(arena, ann, f"page={page}") for page in range(1, 8))
            with Store(arena.out) as store:
                return set().union(*pages) == store.played()

        assert wait_until(all_are_listed, 30)
