"""Each kind of help, in real games of the benchmark's bots."""

from functools import cache
from itertools import combinations

import pytest

from benchmarks.teams.fields import play_table, play_tournament
from benchmarks.teams.helpers import Team
from benchmarks.teams.honest import Style
from referee.match.choices import ChoiceCounter
from referee.tournament.fairplay.teams.choice_table import ChoiceTables
from referee.tournament.fairplay.teams.suspects import handovers, suspects
from referee.valepaska.game.rules import PRESETS

# The last two are a learner, and the liar that it learns to challenge.
STYLES = [Style(name, name) for name in ("honest", "counter", "honest", "counter")]
STYLES += [Style("honest", "frequency", 0.2), Style("dumper", "honest")]
TABLES = [seats for a, b, c in combinations(range(6), 3) for seats in ((a, b, c), (a, c, b))]


@cache
def choices(seats, preset, team):
    match = play_table(str(seats), seats, 13, STYLES, PRESETS[preset], team)
    return seats, match.choices


def found(preset, team=None):
    matches = [choices(at, preset, team if team and team.marks(at) else None) for at in TABLES]
    pairs = suspects(ChoiceTables(matches), PRESETS[preset], len(STYLES))
    return {
        pair: {(favouritism.chooser, favouritism.sign.name) for favouritism in evidence}
        for pair, evidence in pairs.items()
    }


@pytest.mark.parametrize("preset", PRESETS)
def test_a_learner_that_goes_for_a_liar_is_no_team(preset):
    assert found(preset) == {}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seed", "sharks", "preset"),
    [
        pytest.param("unseen 19", 0, "contest", id="a sceptic shows a learner the others' lies"),
        pytest.param("unseen 44", 0, "finnish", id="the only worse heaper hardly plays true"),
        pytest.param("more 35", 0, "finnish", id="most of a learner's neighbours are liars"),
        pytest.param("unseen 29", 1, "finnish", id="the plain counts point the other way"),
    ],
)
def test_an_honest_field_that_looks_like_a_team_is_not_flagged(seed, sharks, preset):
    matches = play_tournament(seed, 6, sharks, preset, ()).matches
    tables = ChoiceTables((match.seats, match.choices) for match in matches)
    assert suspects(tables, PRESETS[preset], 6) == {}
    assert list(handovers(tables, PRESETS[preset])) == []


@pytest.mark.parametrize(
    ("preset", "kind", "variant", "mutual", "share"),
    [
        ("standard", "sparing", False, True, 1),
        ("contest", "sparing", True, False, 0.5),
        ("standard", "handing the lead", True, False, 0.5),
        ("contest", "handing the lead", True, False, 1),
        ("finnish", "handing the lead", False, False, 1),
        ("finnish", "feeding piles", False, False, 0.5),
        ("contest", "feeding piles", False, False, 1),
        ("standard", "ganging up", False, False, 1),
        ("contest", "ganging up", True, True, 1),
        ("finnish", "ganging up", True, True, 1),
        ("contest", "standing aside", False, False, 1),
    ],
)
def test_a_team_is_found_with_its_helpers_and_nobody_else(preset, kind, variant, mutual, share):
    pairs = found(preset, Team(kind, variant, 0, 1, 2, mutual, share, "games"))
    assert (
        list(pairs) == [(0, 1)] and (0, kind.replace("standing aside", "giving way")) in pairs[0, 1]
    )
    assert {helper for helper, _ in pairs[0, 1]} == ({0, 1} if mutual else {0})


def test_a_helper_with_two_friends_is_named_with_each():
    teams = [Team("sparing", False, 0, friend, 3, False, 1, "games") for friend in (1, 2)]
    helped = {at: next((team for team in teams if team.marks(at)), None) for at in TABLES}
    matches = [choices(at, "contest", helped[at]) for at in TABLES if set(at) != {0, 1, 2}]
    assert set(suspects(ChoiceTables(matches), PRESETS["contest"], len(STYLES))) == {(0, 1), (0, 2)}


def test_a_bot_that_never_chose_anything_is_no_suspect():
    forfeited = ChoiceCounter(3).by_seat()
    matches = [(at, forfeited) for at in TABLES]
    assert suspects(ChoiceTables(matches), PRESETS["finnish"], len(STYLES)) == {}


def test_an_empty_field_has_no_suspects():
    assert suspects(ChoiceTables([]), PRESETS["standard"], 0) == {}
