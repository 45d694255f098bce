"""What happens in a game. An optional `cards` field is filled only for the seat that holds them."""

from __future__ import annotations

from typing import Union

from referee.valepaska.game.cards import Card, Rank
from referee.valepaska.game.structs import Struct


class _Event(Struct, tag_field="type", omit_defaults=True, gc=False):
    pass


class GameStart(_Event, tag="game_start"):
    game: int
    dealer: int
    hand: list[Card]
    seed: int


class Pass(_Event, tag="pass"):
    seat: int


class Play(_Event, tag="play"):
    seat: int
    claim: Rank
    count: int
    cards: list[Card] | None = None


class Challenge(_Event, tag="challenge"):
    seat: int
    target: int
    cards: list[Card]
    truthful: bool


class PickUp(_Event, tag="pick_up"):
    seat: int
    count: int
    cards: list[Card] | None = None


class SetAside(_Event, tag="set_aside"):
    count: int


class Draw(_Event, tag="draw"):
    seat: int
    count: int
    cards: list[Card] | None = None


class Out(_Event, tag="out"):
    seat: int


class Forfeit(_Event, tag="forfeit"):
    seat: int


class GameEnd(_Event, tag="game_end"):
    places: list[int]
    stalled: bool


Event = Union[  # noqa: UP007
    GameStart, Pass, Play, Challenge, PickUp, SetAside, Draw, Out, Forfeit, GameEnd
]
