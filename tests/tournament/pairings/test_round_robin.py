import random
import re
from collections import Counter
from dataclasses import replace
from itertools import combinations, groupby

import pytest

from referee.errors import UsageError
from referee.results.plan import Format
from referee.tournament.pairings.order import order_of_play
from referee.tournament.pairings.round_robin import Balance, balance, fillable_sizes, round_robin

ORDERS = {3: 2, 4: 6, 5: 4}


def field(bots):
    return [f"bot{bot:03}" for bot in range(bots)]


def plan(names, owners=None, sizes=(3, 4, 5), rounds=1, most=5000, key=b"key", played=()):
    owners = owners or [None] * len(names)
    planned = round_robin(names, owners, Format(sizes, 30, rounds, most), key, played)
    return replace(planned, matches=list(order_of_play(names, planned.matches, key)))


def named(planned, names):
    return [(round, tuple(names[bot] for bot in seats)) for round, seats in planned.matches]


def sets_of(matches):
    return {(round, frozenset(seats)) for round, seats in matches}


def balances(planned, bots, owners=None):
    return balance(bots, owners or [None] * bots, [seats for _, seats in planned.matches])


def assert_balanced(planned, bots, owners=None):
    for size in balances(planned, bots, owners):
        assert size.most_matches - size.fewest_matches <= ORDERS[size.players]
    times = Counter((round, frozenset(seats)) for round, seats in planned.matches)
    assert all(matches == ORDERS[len(members)] for (_, members), matches in times.items())


@pytest.mark.parametrize(("bots", "matches"), [(6, 154), (11, 4158)])
def test_a_round_robin_plays_every_set(bots, matches):
    planned = plan(field(bots), most=matches)
    assert (len(set(planned.matches)), planned.sampled) == (matches, ())
    assert_balanced(planned, bots)


@pytest.mark.parametrize("players", [3, 4, 5])
def test_each_bot_has_each_other_at_each_distance_equally_often(players):
    planned = plan(field(players), sizes=(players,), rounds=7)
    for _, matches in groupby(planned.matches, key=lambda match: match[0]):
        distances = Counter(
            (seats[seat], seats[(seat + distance) % players], distance)
            for _, seats in matches
            for seat in range(players)
            for distance in range(1, players)
        )
        assert len(distances) == players * (players - 1) ** 2
        assert len(set(distances.values())) == 1


def test_six_rounds_play_all_the_orders_of_five():
    matches = plan(field(5), sizes=(5,), rounds=6).matches
    assert len({seats[seats.index(0) :] + seats[: seats.index(0)] for _, seats in matches}) == 24


def test_no_bot_keeps_to_one_seat():
    matches = plan(field(9), sizes=(4,)).matches
    seats = Counter(seats.index(0) for _, seats in matches if 0 in seats)
    assert len(seats) == 4
    assert max(seats.values()) < 1.25 * min(seats.values())


def test_a_late_entry_leaves_the_other_matches_of_a_round_robin_alone():
    names = field(7)
    fewer = names[:2] + names[3:]
    others = {match for match in named(plan(names, rounds=2), names) if names[2] not in match[1]}
    assert others == set(named(plan(fewer, rounds=2), fewer))


def test_a_round_robin_ignores_what_was_played():
    names = field(6)
    assert plan(names, played=sets_of(named(plan(names), names)[100:])) == plan(names)


@pytest.mark.parametrize(("bots", "most"), [(9, 5000), (40, 1000)])
def test_the_order_of_play_is_near_balance_wherever_it_stops(bots, most):
    matches = plan(field(bots), rounds=2, most=most).matches
    assert [round for round, _ in matches] == sorted(round for round, _ in matches)
    runs = [key for key, _ in groupby(matches, key=lambda match: (match[0], frozenset(match[1])))]
    assert len(runs) == len(set(runs))
    totals, so_far = Counter(len(members) for _, members in runs), Counter()
    loads = {players: [0] * bots for players in ORDERS}
    for done, (_, members) in enumerate(runs, 1):
        so_far[len(members)] += 1
        for bot in members:
            loads[len(members)][bot] += 1
        for players, load in loads.items():
            assert max(load) - min(load) <= 4
            assert abs(so_far[players] - totals[players] * done / len(runs)) < 2


def test_a_large_field_is_sampled_evenly_and_a_late_entry_keeps_nearly_all_of_it():
    names = field(200)
    planned = plan(names)
    assert planned.sampled == (3, 4, 5)
    assert balances(planned, 200) == [
        Balance(3, 1668, 24, 26, 0, 2),
        Balance(4, 1668, 30, 36, 0, 6),
        Balance(5, 1664, 40, 44, 0, 4),
    ]
    played = sets_of(named(planned, names))
    more = sorted([*names, "bot050-late"])
    topped_up = plan(more, played=played)
    assert_balanced(topped_up, 201)
    new = sets_of(named(topped_up, more)) - played
    assert all("bot050-late" in members for _, members in new)


def test_a_withdrawal_keeps_nearly_all_of_the_others_sets():
    names = field(60)
    played = sets_of(named(plan(names, most=600), names))
    topped_up = plan(names[1:], most=600, played=played)
    assert_balanced(topped_up, 59)
    usable = {(round, members) for round, members in played if names[0] not in members}
    assert len(usable & sets_of(named(topped_up, names[1:]))) >= 0.95 * len(usable)


def test_a_smaller_sample_is_taken_from_the_played_sets():
    names = field(9)
    played = sets_of(named(plan(names, most=400), names))
    smaller = plan(names, most=120, played=played)
    assert_balanced(smaller, 9)
    assert sets_of(named(smaller, names)) <= played


def test_resuming_a_sample_does_not_change_it():
    names = field(30)
    planned = plan(names, rounds=2, most=150)
    for stop in (1, 70, 200, 300):
        assert (
            plan(names, rounds=2, most=150, played=sets_of(named(planned, names)[:stop])) == planned
        )


def test_a_size_with_few_sets_passes_on_its_surplus():
    planned = plan(field(9), most=800)
    assert planned.sampled == (4, 5)
    assert [size.matches for size in balances(planned, 9)] == [168, 318, 312]


def test_later_rounds_even_out_the_meetings():
    [size] = balances(plan(field(25), sizes=(3,), rounds=4, most=70), 25)
    assert (size.fewest_meetings, size.most_meetings) == (2, 4)


def test_the_key_alone_decides_a_sample():
    matches = plan(field(12), most=24).matches
    assert [seats for _, seats in matches[::6]] == [
        (1, 3, 9),
        (0, 2, 10),
        (0, 10, 2, 7),
        (4, 6, 7, 8, 3),
    ]
    assert plan(field(12), most=24, key=b"other").matches != matches


@pytest.mark.parametrize("seed", range(12))
def test_any_sample_is_balanced_and_keeps_owners_apart(seed):
    rng = random.Random(seed)
    bots = rng.randint(15, 30)
    owners = [rng.choice([None, f"owner{bot // 3}"]) for bot in range(bots)]
    names = field(bots)
    played = {(0, frozenset(rng.sample(names, rng.randint(3, 5)))) for _ in range(seed * 10)}
    most = rng.randint(60, 200)
    planned = plan(names, owners, rounds=rng.randint(1, 2), most=most, played=played)
    assert_balanced(planned, bots, owners)
    assert most - 2 < sum(round == 0 for round, _ in planned.matches) <= most
    for _, seats in planned.matches:
        assert all(owners[a] is None or owners[a] != owners[b] for a, b in combinations(seats, 2))


def test_balance_holds_when_every_owner_is_needed_at_every_table():
    owners = [f"owner{bot % 5}" for bot in range(15)]
    assert_balanced(plan(field(15), owners, most=477), 15, owners)


def test_owners_come_before_balance():
    owners = ["ann"] * 196 + [None] * 4
    planned = plan(field(200), owners, sizes=(5,))
    assert planned.sampled == ()
    assert balances(planned, 200, owners) == [Balance(5, 784, 4, 784, 4, 784)]


def test_fillable_sizes():
    assert fillable_sizes([None] * 6) == (3, 4, 5)
    assert fillable_sizes(["ann", "ann", "bo", None, None]) == (3, 4)
    assert fillable_sizes(["ann", "ann", "bo"]) == ()


@pytest.mark.parametrize(
    ("owners", "sizes", "message"),
    [
        ([None] * 4, (3, 5), "needs 5 bots, and the field has 4.*take 5 out of table_sizes"),
        ([None] * 2, (), r"needs 3 bots, and the field has 2\. Add bots\.$"),
        (["ann", "ann", "bo", "bo"], (3,), "3 different owners.*have 2 owners"),
    ],
)
def test_a_table_that_cannot_be_filled_is_refused(owners, sizes, message):
    with pytest.raises(UsageError, match=message):
        plan(field(len(owners)), owners, sizes)


@pytest.mark.parametrize(("sizes", "most"), [((3, 4, 5), 1), ((3, 4, 5), 30), ((3,), 20)])
def test_too_few_matches_are_refused_with_a_number_that_will_do(sizes, most):
    with pytest.raises(UsageError, match=f"max_matches: {most} is too few") as refusal:
        plan(field(30), sizes=sizes, most=most)
    enough = int(re.search(r"Raise it to (\d+)", str(refusal.value))[1])
    assert enough <= 50
    matches = plan(field(30), sizes=sizes, most=enough).matches
    reached = {0}
    for _, seats in matches * 30:
        if reached & set(seats):
            reached |= set(seats)
    assert len(reached) == 30


def with_baseline(names, most, owners=None, rounds=1, played=()):
    format = Format((3, 4, 5), 30, rounds, most, "bot007")
    planned = round_robin(names, owners or [None] * len(names), format, b"key", played)
    for round in range(rounds):
        tables = [seats for of, seats in planned.matches if of == round and 7 in seats]
        met = {bot for seats in tables for bot in seats}
        assert all(owners and owners[bot] == owners[7] for bot in set(range(len(names))) - met)
    return planned


@pytest.mark.parametrize(("bots", "most", "rounds"), [(12, 100, 1), (30, 150, 3), (60, 400, 1)])
def test_in_a_sample_every_bot_meets_the_baseline_and_the_others_play_alike(bots, most, rounds):
    planned = with_baseline(field(bots), most, rounds=rounds)
    found = balance(bots, [None] * bots, [seats for _, seats in planned.matches], baseline=7)
    assert [size.even for size in found] == [True] * 3


def test_a_late_entry_meets_the_baseline_and_most_sets_are_kept():
    before = sets_of(named(with_baseline(field(40), 300), field(40)))
    after = sets_of(named(with_baseline(field(41), 300, played=before), field(41)))
    assert len(before & after) > 0.85 * len(before)


def test_a_sample_too_small_to_meet_the_baseline_names_one_that_will_do():
    owners = [f"team{bot // 4}" for bot in range(40)]
    with pytest.raises(UsageError, match="a match with the baseline") as caught:
        with_baseline(field(40), 20, owners)
    with_baseline(field(40), int(re.search(r"Raise it to (\d+)", str(caught.value))[1]), owners)
