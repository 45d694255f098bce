"""Cards are two letters, rank then suit, exactly as bots see them."""

from __future__ import annotations

from collections.abc import Iterable

Card = str
Rank = str

RANKS = "23456789TJQKA"
SUITS = "CDHS"
DECK: tuple[Card, ...] = tuple(rank + suit for rank in RANKS for suit in SUITS)

card_order = {card: index for index, card in enumerate(DECK)}.__getitem__


def sort_cards(cards: Iterable[Card]) -> list[Card]:
    return sorted(cards, key=card_order)
