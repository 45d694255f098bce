"""Sixty games computed by a separate model of the rules."""

import gzip
import json
from pathlib import Path

import msgspec
import pytest

from referee.valepaska.game.moves import Move
from referee.valepaska.game.rules import Rules
from referee.valepaska.game.state import Game

LINES = gzip.decompress(Path(__file__).with_name("reference-games.jsonl.gz").read_bytes())
GAMES = [json.loads(line) for line in LINES.splitlines()]


def test_all_sixty_are_here():
    assert len(GAMES) == 60


@pytest.mark.parametrize("record", GAMES, ids=lambda record: record["game"])
def test_engine_reproduces(record):
    rules = msgspec.convert(record["rules"], Rules)
    game = Game(rules, len(record["bots"]), record["dealer"], record["deck"])
    for move in record["moves"]:
        game.apply(Move(**move | {"cards": tuple(move.get("cards", ()))}))
    assert (game.places, game.stalled) == (record["places"], record["stalled"])
