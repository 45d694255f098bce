"""What a match's name and its deals depend on, and what they do not."""

import pytest
from msgspec import defstruct
from msgspec.structs import replace

from referee.bots.bot import Bot, Program
from referee.bots.dependencies.packages import Package
from referee.results.naming import MatchNamer, deal_key
from referee.results.plan import Conditions
from referee.sandbox.limits import Limits
from referee.valepaska.game.rules import Rules

CONDITIONS = Conditions("seed", Rules(), Limits(), "bubblewrap")
PROGRAM = Program("digest", "python", None, ("python3", "bot.py"))

# Each field of these records must stand here with another value, or among the exempt.
HASHED = {
    Rules: {
        "court_from": "7",
        "max_cards": 4,
        "clearing": "whole_pile",
        "four_of_a_kind": True,
        "honest_player_leads": True,
        "may_draw": True,
        "may_pick_up": True,
        "stall_limit": 1,
        "after_challenge": "player",
        "after_challenge_two_left": "player",
    },
    Limits: dict.fromkeys(
        ("startup_ms", "decision_ms", "bank_ms", "memory", "processes", "disk"), 1
    ),
    Program: {"source": "b", "build": "make", "run": ("./bot",), "image": "i", "dockerfile": True},
    Conditions: {
        "seed": "other",
        "rules": Rules(may_draw=True),
        "limits": Limits(bank_ms=1),
        "sandbox": "landlock",
        "rules_version": 2,
        "format_1_build_ms": 1,
        "shared_deals": True,
    },
}
EXEMPT = {
    Limits: {"build_ms": 1},
    Program: {
        "language": "c",
        "main": "a.py",
        "packages": (Package("python", "numpy", "2"),),
        "tools": ("cc",),
        "native": True,
        "read_from": "digest",
    },
}


def seats(program=PROGRAM, name="ann"):
    return [Bot(name, program), Bot("bo", PROGRAM), Bot("cy", PROGRAM)]


def name(conditions=CONDITIONS, program=PROGRAM):
    return MatchNamer(conditions, {}).name(30, 0, seats(program))


def name_with(record, **change):
    if record is Program:
        return name(program=replace(PROGRAM, **change))
    if record is not Conditions:
        change = {record.__name__.lower(): record(**change)}
    return name(replace(CONDITIONS, **change))


@pytest.mark.parametrize("record", HASHED)
def test_every_field_is_hashed_or_exempt(record):
    hashed, exempt = HASHED[record], EXEMPT.get(record, {})
    assert set(record.__struct_fields__) == {*hashed, *exempt}
    for field, value in (hashed | exempt).items():
        assert (name_with(record, **{field: value}) == name()) == (field in exempt), field


def test_a_new_rule_changes_a_name_only_away_from_its_default():
    later = defstruct("Later", [("jokers", int, 0)], bases=(Rules,))
    assert name(replace(CONDITIONS, rules=later())) == name()
    assert name(replace(CONDITIONS, rules=later(jokers=2))) != name()


def test_deals_follow_from_the_seed_the_round_and_the_seats_alone():
    key = deal_key(CONDITIONS, 30, 0, seats())
    other_terms = Conditions("seed", Rules(may_draw=True), Limits(bank_ms=2001), "landlock")
    assert deal_key(other_terms, 60, 0, seats(replace(PROGRAM, run=("pypy",)))) == key
    others = [
        deal_key(replace(CONDITIONS, seed="other"), 30, 0, seats()),
        deal_key(CONDITIONS, 30, 1, seats()),
        deal_key(CONDITIONS, 30, 0, seats()[::-1]),
        deal_key(CONDITIONS, 30, 0, seats(name="anna")),
        deal_key(CONDITIONS, 30, 0, seats(replace(PROGRAM, source="resubmitted"))),
    ]
    assert len({key, *others}) == 6
