"""The referee's own rules, for bots that search or learn. docs/search.md describes these names.

Bots get a copy of this package, so it keeps to Python 3.8 and its standard library.
"""

from __future__ import annotations

from random import Random

from referee.valepaska.game.cards import DECK
from referee.valepaska.game.moves import IllegalMoveError, Move
from referee.valepaska.game.rules import PRESETS, TABLE_SIZES, Rules, legal_claims
from referee.valepaska.game.state import Game
from referee.valepaska.game.view import View
from referee.valepaska.knowledge import Knowledge
from referee.valepaska.messages import Message, reply, rules_from

__all__ = [
    "PRESETS",
    "Game",
    "IllegalMoveError",
    "Knowledge",
    "Move",
    "Rules",
    "View",
    "deal",
    "legal_claims",
    "reply",
]


def deal(
    players: int = 4,
    rules: str | Message | Rules = "contest",
    seed: int | str | None = None,
    dealer: int | None = None,
) -> Game:
    """A shuffled game at its first decision. `rules` may be a preset's name, or house rules."""
    if players not in TABLE_SIZES:
        raise ValueError(f"a table has 3 to 5 players, not {players!r}")
    if dealer is not None and dealer not in range(players):
        raise ValueError(f"the dealer is a seat from 0 to {players - 1}, not {dealer!r}")
    random = Random(seed)
    deck = random.sample(DECK, len(DECK))
    dealer = random.randrange(players) if dealer is None else dealer
    return Game(rules_from(rules), players, dealer, deck)
