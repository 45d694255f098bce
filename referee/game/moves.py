"""A seat's decision, and what can be wrong with one."""

from msgspec import Struct

from referee.game.cards import Card, Rank


class Move(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """`claim` and `cards` belong to the action `play` alone."""

    seat: int
    action: str
    claim: Rank | None = None
    cards: tuple[Card, ...] = ()

    @property
    def is_lie(self) -> bool:
        return any(card[0] != self.claim for card in self.cards)


class IllegalMoveError(ValueError):
    """The rules do not allow this move now. The game is as it was."""
