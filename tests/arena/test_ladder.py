"""The ladder's plan, its order of play and the queue of checks, without any bot."""

from collections import Counter

import pytest
from msgspec.structs import replace

from referee.arena import plans, scores
from referee.arena.scores import BoardSummary, Rated, Scoreboard
from referee.arena.turns import Turns
from referee.arena.uploads import Verdict
from referee.bots.bot import Bot, Program
from referee.tournament.admission import Admitted
from tests.support.arena import register_with, send_to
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


def test_a_new_version_goes_first_at_the_plans_sizes_and_soon_follows_everyone(plan):
    taken = {match.name for match in plan.matches if match.round == 0}
    turns = Turns(plans.with_versions(plan, field(c="2")), taken, {"c": 1})
    first = [turns.take() for _ in range(27)]
    assert all(2 in match.seats for match in first)
    assert Counter(len(match.seats) for match in first) == {3: 3, 4: 14, 5: 10}  # of 42, 210, 140
    assert len({match.seats[match.seats.index(2) - 1] for match in first[:7]}) == 7


def test_of_two_new_versions_the_newer_goes_first(plan):
    assert 7 in Turns(plan, (), {"a": 1, "h": 2}).take().seats


def test_the_workers_time_is_shared_and_not_their_matches(plan):
    turns = Turns(plan, (), {}, lambda bot: 20 if bot.name == "a" else 0.1)
    played = Counter(bot for _ in range(200) for bot in turns.take().seats)
    assert all(abs(played[bot] - 20 * played[0]) <= 30 for bot in range(1, 8)) and played[0] > 3
    assert len(list(iter(turns.take, None))) == len(plan.matches) - 200  # and none is left out


def test_a_bot_of_unknown_pace_holds_one_worker(plan):
    taken = {match.name for match in plan.matches if match.round == 0}
    new = plans.with_versions(plan, field(c="2"))
    turns = Turns(new, taken, {"c": 1}, lambda bot: None if bot.name == "c" else 0)
    assert 2 in turns.take().seats
    assert not any(2 in turns.take({"c"}).seats for _ in range(10))


def test_an_urgent_match_is_among_quick_bots_or_there_is_none(plan):
    turns = Turns(plan, (), {}, lambda bot: 0 if bot.name in "abc" else 100)
    assert turns.take_short([3], 60) is None
    assert {
        frozenset(match.seats) for match in iter(lambda: turns.take_short([3, 0], 60), None)
    } == {frozenset({0, 1, 2})}


def checked(uploads, reason=None, **verdict):
    """The number of the version that was next in the queue."""
    uploads.end_check(upload := uploads.begin_check(), Verdict([], reason, **verdict))
    return upload.version


def playing(uploads):
    return uploads.find(uploads.field()["ann"]).version


def test_the_entrants_last_choice_holds(tmp_path):
    _, uploads = register_with(tmp_path, "ann")
    first, *_ = (send_to(uploads, "ann") for _ in range(3))
    checked(uploads)
    in_check = uploads.begin_check()
    uploads.choose(first)
    uploads.end_check(in_check, Verdict([]))
    assert (checked(uploads), playing(uploads)) == (3, 1)
    send_to(uploads, "ann")
    assert (checked(uploads), playing(uploads)) == (4, 4)


def test_under_new_terms_the_latest_version_that_passes_plays(tmp_path):
    _, uploads = register_with(tmp_path, "ann")
    sent = [send_to(uploads, "ann") for _ in range(4)]
    for reason in (None, None, "broken", None):
        checked(uploads, reason)
    uploads.recheck()
    assert [checked(uploads, "too slow"), checked(uploads), playing(uploads)] == [4, 2, 2]
    assert not uploads.waiting()

    uploads.choose(sent[0])  # which has not been checked under these terms
    assert [playing(uploads), checked(uploads, "too slow"), playing(uploads)] == [2, 1, 2]

    uploads.recheck()  # as when the organiser takes the change back
    assert [checked(uploads, "the host failed", counts=False), playing(uploads)] == [4, 4]


def test_a_flood_of_uploads_holds_up_nobody_else(tmp_path):
    _, uploads = register_with(tmp_path, "ann", "bob")
    for name in ("ann", "ann", "ann", "bob"):
        send_to(uploads, name)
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
