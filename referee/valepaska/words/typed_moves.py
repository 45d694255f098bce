"""From what a person types to a move. Whether it is legal is for the game to say."""

import re

from referee.text import shorten
from referee.valepaska.game.cards import RANKS, Card
from referee.valepaska.game.moves import Move
from referee.valepaska.game.state import Game

SUIT_SIGNS = dict(zip("CDHS", "♣♦♥♠", strict=True))

_WORDS = {
    "accept": ("", "a", "accept", "n", "no"),
    "challenge": ("c", "challenge", "y", "yes"),
    "pass": ("p", "pass"),
    "draw": ("d", "draw"),
    "pick_up": ("pick up", "pick_up", "pickup", "pick", "take"),
}
_SIGNS_TO_SUITS = str.maketrans({sign: suit for suit, sign in SUIT_SIGNS.items()})
# `as` is also the ace of spades, but not just before a final rank.
_CLAIM = re.compile(rf"(.+?)(?: AS | ?= ?)([{RANKS}])")
_CARD = re.compile(rf"[{RANKS}][CDHS]?")


class TypoError(ValueError):
    """The message tells the person what to type instead."""


def read_move(typed: str, game: Game) -> Move:
    text = " ".join(typed.replace(",", " ").lower().split())
    meant = next((action for action, words in _WORDS.items() if text in words), None)
    if meant in game.actions:
        return Move(game.seat, meant)
    if game.phase == "answer":
        raise TypoError("Type y to challenge, or n or just Enter to accept.")
    if meant in ("pass", "draw", "pick_up"):
        raise TypoError(f"You cannot {meant.replace('_', ' ')} now. Play some cards: you may lie.")

    text = text.removeprefix("play ").upper().replace("10", "T").translate(_SIGNS_TO_SUITS)
    claimed = _CLAIM.fullmatch(text)
    written = claimed[1] if claimed else text
    if not written or _CARD.sub("", written).strip():
        raise TypoError(
            f"Cannot read '{shorten(typed.strip(), 40)}'. Type cards such as `7 7`, "
            "or `7 k as 7` to lie, or `help`."
        )
    cards = _find_cards(_CARD.findall(written), game.hands[game.seat])
    if not claimed and len({card[0] for card in cards}) > 1:
        raise TypoError(f"Say what you claim them to be, as in `{written} as {game.claims[0]}`.")
    claim = claimed[2] if claimed else cards[0][0]
    if claim not in game.claims:
        raise TypoError(
            f"You may claim only {' '.join(game.claims)}. "
            f"To lie, type `{written} as {game.claims[0]}`."
        )
    return Move(game.seat, "play", claim, cards)


def _find_cards(names: list[str], hand: list[Card]) -> tuple[Card, ...]:
    """A name without a suit takes any card of its rank that is not asked for by name."""
    left, cards = hand.copy(), []
    for name in sorted(names, key=len, reverse=True):
        card = next((card for card in left if card.startswith(name)), None)
        if card is None:
            held = any(card.startswith(name) for card in hand)
            raise TypoError(f"You hold no {'other ' if held else ''}{name}.")
        left.remove(card)
        cards.append(card)
    return tuple(cards)
