"""A game as one seat knows it."""

from __future__ import annotations

from copy import deepcopy
from typing import Literal

from referee.valepaska.game.cards import Card, Rank
from referee.valepaska.game.events import Draw, Event, PickUp, Play
from referee.valepaska.game.rules import Rules
from referee.valepaska.game.structs import Struct, replace

# In the phase `answer` the other seats are asked, one by one, to accept or challenge a play.
Phase = Literal["opening", "turn", "answer", "over"]


class LastPlay(Struct, frozen=True, gc=False):
    seat: int
    claim: Rank
    count: int


class View(Struct, frozen=True, kw_only=True):
    """It shares nothing changeable with the game. Only the deciding seat has `actions`, and only
    one that may play has `claims` and `max_cards`."""

    rules: Rules
    seat: int
    dealer: int
    phase: Phase
    deciding: int | None  # None once the game is over
    events: list[Event]  # since the deal
    hand: list[Card]
    hand_sizes: list[int]
    pile_size: int
    stock_size: int
    aside_size: int
    last_play: LastPlay | None
    out: list[int]
    places: list[int]
    actions: tuple[str, ...]
    claims: tuple[Rank, ...]
    max_cards: int


def as_seen_by(seat: int, event: Event) -> Event:
    """A copy of `event`, without the cards that are hidden from `seat`."""
    if isinstance(event, (Play, Draw, PickUp)):
        return replace(event, cards=list(event.cards or ()) if event.seat == seat else None)
    return deepcopy(event)
