import random
import re
from collections import Counter
from dataclasses import replace
from itertools import combinations, groupby, permutations

import pytest

from referee.errors import UsageError
from referee.results.plan import Format
from referee.tournament.pairings.order import order_of_play
from referee.tournament.pairings.round_robin import fillable_sizes, round_robin
from referee.tournament.pairings.seating import ORDERS, seatings


def field(bots):
    return [f"bot{bot:03}" for bot in range(bots)]


def plan(
    names, owners=None, sizes=(3, 4, 5), rounds=1, most=5000, key=b"key", played=(), base=None
):
    """`played` has names. Those matches that the field no longer allows are left out."""
    format = Format(sizes, 30, rounds, most, base)
    kept = [(at, tuple(map(names.index, bots))) for at, bots in played if set(bots) <= set(names)]
    planned = round_robin(names, owners or [None] * len(names), format, key, kept)
    return replace(planned, matches=list(order_of_play(len(names), planned.matches, key)))


def named(planned, names):
    return [(round, tuple(names[bot] for bot in seats)) for round, seats in planned.matches]


def spread(counts, keys):
    found = [counts[key] for key in keys]
    return max(found) - min(found)


def assert_balanced(planned, bots, but=None, within=ORDERS):
    for size in {len(seats) for _, seats in planned.matches}:
        loads = Counter(bot for _, seats in planned.matches if len(seats) == size for bot in seats)
        assert spread(loads, set(range(bots)) - {but}) <= within[size]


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


def test_a_sample_grows_into_the_complete_round_robin():
    names = field(7)
    sample = named(plan(names, rounds=2, most=100), names)
    assert plan(names, rounds=2, played=sample) == plan(names, rounds=2)


def test_a_sample_can_have_all_matches_but_one():
    assert len(set(plan(field(7), most=363).matches)) == 363


@pytest.mark.parametrize(("bots", "most"), [(9, 5000), (40, 600)])
def test_the_order_of_play_is_near_balance_wherever_it_stops(bots, most):
    matches = plan(field(bots), rounds=2, most=most).matches
    assert [round for round, _ in matches] == sorted(round for round, _ in matches)
    runs = [key for key, _ in groupby(matches, key=lambda match: (match[0], frozenset(match[1])))]
    assert len(runs) == len(set(runs))
    runs = [run for run in runs if run[0] == 1]
    totals, so_far = Counter(len(members) for _, members in runs), Counter()
    loads = {players: [0] * bots for players in ORDERS}
    for done, (_, members) in enumerate(runs, 1):
        so_far[len(members)] += 1
        for bot in members:
            loads[len(members)][bot] += 1
        for players, load in loads.items():
            assert max(load) - min(load) <= 4
            assert abs(so_far[players] - totals[players] * done / len(runs)) < 2


def test_a_sample_evens_out_who_follows_and_who_meets_whom():
    tables = [seats for _, seats in plan(field(20), most=380).matches]
    follows = Counter((seats[at - 1], seats[at]) for seats in tables for at in range(len(seats)))
    meets = Counter(pair for seats in tables for pair in permutations(seats, 2))
    # Tables drawn by lot would have spreads of about 11 and 20.
    assert spread(follows, permutations(range(20), 2)) <= 3
    assert spread(meets, permutations(range(20), 2)) <= 5
    assert len({frozenset(seats) for seats in tables}) > 350


def sizes_of(planned):
    return Counter(len(seats) for _, seats in planned.matches)


def test_table_sizes_have_the_parts_that_they_have_in_the_complete_round_robin():
    assert sizes_of(plan(field(9))) == {3: 168, 4: 756, 5: 504}
    assert sizes_of(plan(field(9), most=357)) == {3: 42, 4: 189, 5: 126}


def test_a_rare_size_seats_every_bot_once_and_a_late_entry_too():
    names, more = field(60), field(61)
    planned = plan(names, rounds=2, most=100)
    assert sorted(b for _, at in planned.matches if len(at) == 3 for b in at) == list(range(60))
    later = plan(more, rounds=2, most=100, played=named(planned, names))
    assert {len(seats) for _, seats in later.matches if 60 in seats} == {3, 4, 5}


def test_a_sample_in_equal_parts_is_only_topped_up_and_a_new_size_gets_its_part():
    names, more = field(30), field(31)
    parts = [named(plan(names, sizes=(size,), most=80), names) for size in (3, 4, 5)]
    later = plan(more, most=240, played=[match for part in parts for match in part])
    assert 20 <= len(later.matches) - 240 <= 32
    assert sizes_of(plan(names, sizes=(4, 5), most=80, played=parts[1])) == {4: 80, 5: 62}


def test_a_lower_max_matches_drops_nothing():
    names = field(9)
    played = named(plan(names, most=400), names)
    assert sorted(named(plan(names, most=120, played=played), names)) == sorted(played)


def test_the_key_alone_decides_a_sample():
    """Stored finals are verified by drawing them again."""
    matches = plan(field(12), most=24).matches
    assert [seats for _, seats in matches[::6]] == [
        (6, 4, 3, 1, 0),
        (6, 10, 2, 1),
        (8, 1, 4, 10),
        (11, 4, 1, 2),
    ]
    assert plan(field(12), most=24, key=b"other").matches != matches


@pytest.mark.parametrize("seed", range(12))
def test_a_season_of_late_entries_and_withdrawals(seed):
    rng = random.Random(seed)
    everyone = field(34)
    owner = {name: rng.choice([None, f"owner{at // 3}"]) for at, name in enumerate(everyone)}
    names, played = sorted(rng.sample(everyone, rng.randint(15, 28))), []
    rounds, most, base = rng.randint(1, 2), rng.randint(60, 150), rng.choice([None, names[3]])
    for week in range(3):
        owners = [owner[name] for name in names]
        planned = plan(names, owners, rounds=rounds, most=most, played=played, base=base)
        matches = named(planned, names)
        assert len(set(matches)) == len(matches) >= rounds * most
        assert len(matches) <= rounds * most * (1.5 if week else 1)
        assert {match for match in played if set(match[1]) <= set(names)} <= set(matches)
        within = dict.fromkeys(ORDERS, rounds * most // 25 + 2) if week else ORDERS
        assert_balanced(planned, len(names), base and names.index(base), within)
        for round, seats in planned.matches:
            assert seats in seatings(sorted(seats), names, round)
            assert all(not owners[a] or owners[a] != owners[b] for a, b in combinations(seats, 2))
        for round in range(rounds if base else 0):
            met = {bot for at, bots in matches if at == round and base in bots for bot in bots}
            assert all(owner[bot] and owner[bot] == owner[base] for bot in set(names) - met)

        played = matches[: rng.choice([len(matches), len(matches) // 2])]
        gone = rng.sample([name for name in names if name != base], rng.randint(0, 2))
        late = rng.sample([name for name in everyone if name not in names], rng.randint(0, 2))
        names = sorted({*names, *late} - {*gone})


def test_a_late_entry_plays_every_new_match_and_meets_everyone():
    names = field(30)
    played = named(plan(names, most=240), names)
    more = sorted([*names, "bot010-late"])
    news = set(named(plan(more, most=240, played=played), more)) - set(played)
    assert all("bot010-late" in bots for _, bots in news)
    assert 37 <= len(news) <= 43
    assert {bot for _, bots in news for bot in bots} == set(more)


def test_balance_holds_when_every_owner_is_needed_at_every_table():
    assert_balanced(plan(field(15), [f"owner{bot % 5}" for bot in range(15)], most=477), 15)


def test_owners_come_before_balance_and_add_no_matches():
    names, owners = field(40), ["ann"] * 36 + [None] * 4
    planned = plan(names, owners, most=300)
    assert len(planned.matches) == 300
    assert all(sum(bot < 36 for bot in seats) <= 1 for _, seats in planned.matches)
    assert plan(names, owners, most=300, played=named(planned, names)) == planned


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


@pytest.mark.parametrize(("sizes", "most"), [((3, 4, 5), 1), ((3, 4, 5), 9), ((3,), 14)])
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


def test_a_sample_too_small_to_meet_the_baseline_names_one_that_will_do():
    owners = [f"team{bot // 4}" for bot in range(40)]
    with pytest.raises(UsageError, match="a match with the baseline") as caught:
        plan(field(40), owners, most=10, base="bot007")
    enough = int(re.search(r"Raise it to (\d+)", str(caught.value))[1])
    assert len(plan(field(40), owners, most=enough, base="bot007").matches) == enough
