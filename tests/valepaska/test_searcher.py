"""The sample `searcher`, in a sandbox."""

import json
import subprocess
import sys

import pytest

from referee.bots.sample_bots import sample_folders
from referee.match.recorded import transcript
from referee.valepaska import PRESETS, Rules
from tests.support.table import bot_from, builder, faults, play, spec

ODD_RULES = {
    "one-card": Rules(max_cards=1, may_draw=True, court_from="3", stall_limit=30),
    "two-cards": Rules(max_cards=2, four_of_a_kind=True, may_pick_up=True, stall_limit=30),
}


@pytest.fixture(scope="module")
def table():
    builds, names = builder(), ("searcher", "counter", "bluffer")
    return builds, *(bot_from(builds, sample_folders()[n], "python3", "bot.py") for n in names)


@pytest.mark.parametrize("rules", [*PRESETS, *ODD_RULES])
def test_it_plays_without_faults(table, rules):
    assert faults(play(*table, None, rules=(PRESETS | ODD_RULES)[rules])) == []


def test_its_search_is_repeatable_and_is_skipped_when_time_is_short(table):
    settings = {"games": 3, "rules": PRESETS["contest"]}
    games = play(*table, **settings).games()
    exchanges = list(transcript(spec(*table[1:], **settings), games, 0, 2))

    def moves(**changes):
        lines = "".join(json.dumps(json.loads(each.line) | changes) + "\n" for each in exchanges)
        command = [sys.executable, "-B", sample_folders()["searcher"] / "bot.py"]
        replies = map(
            json.loads, subprocess.check_output(command, input=lines, text=True).splitlines()
        )
        return [(r.get("action"), r.get("claim"), tuple(r.get("cards", ()))) for r in replies][1:]

    played = [(each.move.action, each.move.claim, each.move.cards) for each in exchanges[1:]]
    assert moves() == played != moves(time_ms=100)


@pytest.mark.slow
def test_it_beats_counter(table):
    games = play(*table, games=15, rules=PRESETS["contest"]).games()
    searcher, counter = (sum(game.places[seat] for game in games) / 15 for seat in (0, 1))
    assert searcher + 0.4 < counter
