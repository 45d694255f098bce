"""The ladder's plan, its order of play and the queue of checks, without any bot."""

import io
from collections import Counter

import pytest
from msgspec.structs import replace

from referee.arena import plans, scores
from referee.arena.people import People
from referee.arena.register import Register
from referee.arena.scores import BoardSummary, Rated, Scoreboard
from referee.arena.turns import Turns
from referee.arena.uploads import Uploads, Verdict
from referee.bots.bot import Bot, Program
from referee.tournament.admission import Admitted
from tests.support.contest import plan_for


def field(**versions):
    bots = [Bot(name, Program(run=(name, versions.get(name, "1")))) for name in "abcdefgh"]
    return Admitted(bots, [])


def planned(admitted):
    return plan_for(admitted, rounds=2)


@pytest.fixture(scope="module")
def plan():
    return planned(field())


def test_a_new_version_gets_the_matches_that_a_whole_plan_would_give_it(plan):
    amended = plans.with_versions(plan, field(c="2"))
    assert amended.matches == planned(field(c="2")).matches != plan.matches
    assert plans.with_versions(amended, field()) == plan


def test_every_match_is_played_once_and_the_bots_keep_level(plan):
    played, order = Counter(), list(iter(Turns(plan, (), {}).take, None))
    assert Counter(order) == Counter(plan.matches)
    for match in order:
        played.update(match.seats)
        assert max(played.values()) - min(played[bot] for bot in range(8)) <= 18


def test_a_new_version_goes_first_at_every_size_and_soon_follows_everyone(plan):
    taken = {match.name for match in plan.matches if match.round == 0}
    turns = Turns(plans.with_versions(plan, field(c="2")), taken, {"c": 1})
    first = [turns.take() for _ in range(2 + 6 + 4)]
    assert all(2 in match.seats for match in first)
    assert Counter(len(match.seats) for match in first) == {3: 4, 4: 4, 5: 4}
    assert len({match.seats[match.seats.index(2) - 1] for match in first[:7]}) == 7


def test_of_two_new_versions_the_newer_goes_first(plan):
    assert 7 in Turns(plan, (), {"a": 1, "h": 2}).take().seats


def test_a_flood_of_uploads_holds_up_nobody_else(tmp_path):
    People(register := Register(tmp_path)).invite(["ann", "bob"])
    uploads = Uploads(register)
    for name in ("ann", "ann", "ann", "bob"):
        uploads.add(name, "bot.py", io.BytesIO(b"x"), per_day=3)
    order = []
    while upload := uploads.begin_check():
        uploads.end_check(upload, Verdict([], "no" if upload.version == 3 else None))
        order.append((upload.entrant, upload.version))
    assert order == [("ann", 1), ("bob", 1), ("ann", 2), ("ann", 3)]
    assert uploads.find(uploads.field()["ann"]).version == 2


def test_a_long_history_of_ratings_stays_small_and_keeps_its_ends(tmp_path, monkeypatch):
    history, bot = Scoreboard(tmp_path), Rated(1, 1, 1500, 1400, 1600, 0, 0, False)
    for minute in range(1, 1001):
        monkeypatch.setattr(scores, "time", lambda minute=minute: 60.0 * minute)
        history.add_points(BoardSummary(bots={"ann": replace(bot, games=minute)}))
    games = [point.games for point in history.points("ann")]
    assert (games[0], games[-1]) == (1, 1000) and 20 < len(games) < 80
