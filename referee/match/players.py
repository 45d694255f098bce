"""Whoever sits in a seat."""

from random import Random

from referee.match.game_record import Fault
from referee.valepaska.game.autopilot import autopilot
from referee.valepaska.game.events import GameStart
from referee.valepaska.game.moves import IllegalMoveError, Move
from referee.valepaska.game.state import Game


class ForfeitError(Exception):
    """A player gives up this game. The table fills in the fault's `move`."""

    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class Player:
    """The autopilot, and the base of all other players. Any method may raise ForfeitError."""

    ticks = 0  # the time charged for the last decision
    note: str | None = None  # that came with the last decision

    def begin(self, game: Game, seat: int) -> None:
        """A game has been dealt."""

    def decide(self, game: Game) -> Move:
        return autopilot(game)

    def refused(self, error: IllegalMoveError) -> None:
        """Its last move was illegal. If this returns, the player is asked again."""
        raise error


class SparringPartner(Player):
    """An opponent for trials, which sooner or later makes every kind of move."""

    def begin(self, game: Game, seat: int) -> None:
        start = game.seen[seat][-1]
        assert isinstance(start, GameStart)
        self._chance = Random(start.seed).random

    def decide(self, game: Game) -> Move:
        seat, others = game.seat, game.actions[1:]
        if others and self._chance() < 0.15:
            return Move(seat, others[int(self._chance() * len(others))])
        if game.phase == "answer":
            return Move(seat, "accept")
        for claim in game.claims:
            if cards := [card for card in game.hands[seat] if card[0] == claim]:
                return Move(seat, "play", claim, tuple(cards[: game.max_cards]))
        return autopilot(game)
