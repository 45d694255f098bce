"""A seat's decision, and what can be wrong with one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Literal

from referee.valepaska.game.cards import Card, Rank
from referee.valepaska.game.structs import Struct


class Move(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """`claim` and `cards` belong to the action `play` alone."""

    seat: int
    action: str
    claim: Rank | None = None
    cards: tuple[Card, ...] = ()

    @property
    def is_lie(self) -> bool:
        return is_lie(self.claim, self.cards)


Mistake = Literal["action", "claim", "no_card", "not_in_hand", "twice", "count"]


class IllegalMoveError(ValueError):
    """The rules do not allow this move now. The game is as it was."""

    def __init__(self, message: str, mistake: Mistake = "action", sent: str = "") -> None:
        super().__init__(message)
        self.mistake = mistake
        self.sent = sent  # the claim or the card that is at fault


def is_lie(claim: Rank | None, cards: Iterable[Card]) -> bool:
    for card in cards:  # noqa: SIM110 - `any` is several times slower, and every play comes here
        if card[0] != claim:
            return True
    return False


def every_move(
    seat: int,
    actions: tuple[str, ...],
    hand: tuple[Card, ...],
    claims: tuple[Rank, ...],
    max_cards: int,
) -> Iterator[Move]:
    """The moves without cards, and then the plays from the smallest up."""
    yield from (Move(seat, action) for action in actions if action != "play")
    for count in range(1, max_cards + 1):
        for cards in combinations(hand, count):
            for claim in claims:
                yield Move(seat, "play", claim, cards)
