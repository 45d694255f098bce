"""Players in this process. Each is told what a bot in its seat would be."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from msgspec.json import Decoder

from referee.match.bot_player import hello_line
from referee.match.clock import Clock
from referee.match.game_record import Fault
from referee.match.players import ForfeitError, Player
from referee.match.protocol.messages import encode, next_request, request_line
from referee.match.protocol.replies import move_of, parse_reply
from referee.match.spec import MatchSpec
from referee.training.common import Observation
from referee.valepaska.game.events import Event
from referee.valepaska.game.moves import IllegalMoveError, Move
from referee.valepaska.game.state import Game
from referee.valepaska.messages import Message
from referee.valepaska.observer import Observer

# It is given `hello`, and returns the function that answers that match's requests.
Strategy = Callable[[Message], Callable[[Message], Mapping[str, Any]]]

_decode: Callable[[bytes], Message] = Decoder().decode
UINT8, INT8 = np.dtype(np.uint8), np.dtype(np.int8)


class _Told(Player):
    def __init__(self, spec: MatchSpec, seat: int) -> None:
        self.seat = seat
        self._hello = _decode(hello_line(spec, seat))
        self._id = 0
        self._time_ms = Clock(spec.limits).time_ms
        self._untold: list[Event] = []

    def begin(self, game: Game, seat: int) -> None:
        game.seen[seat][:0] = self._untold
        self._untold = game.seen[seat]


class Trusted(_Told):
    """The caller's own code. It is not timed, and its mistakes are raised."""

    def __init__(self, spec: MatchSpec, seat: int, strategy: Strategy) -> None:
        super().__init__(spec, seat)
        self._strategy = strategy
        self._input: list[bytes] = []
        self._answer: Callable[[Message], Mapping[str, Any]] | None = strategy(self._hello)

    def __getstate__(self) -> dict[str, Any]:
        """A function's memory cannot be copied, so a copy tells a new one the same requests."""
        return vars(self) | {"_answer": None}

    def decide(self, game: Game) -> Move:
        if self._answer is None:
            self._answer = self._strategy(self._hello)
            for line in self._input:
                self._answer(_decode(line))
        self._id += 1
        self._input.append(line := request_line(game, self._id, self._time_ms))
        reply = self._answer(_decode(line))
        return move_of(parse_reply(encode({"id": self._id, **reply}), self._id), self.seat)


class AwaitingAction(Exception):
    """Stops the table until the agent has chosen."""


class Agent(_Told):
    """A seat whose actions come from outside."""

    def __init__(self, spec: MatchSpec, seat: int) -> None:
        super().__init__(spec, seat)
        self.observer = Observer(self._hello)
        self.action: int | None = None  # for `decide`

    def ask(self, game: Game) -> None:
        self._id += 1
        request = next_request(game, self._id, self._time_ms)
        self.observer.take_in(request)
        request.events.clear()

    def observation(self) -> Observation:
        return np.frombuffer(bytearray(self.observer.observation), UINT8)

    def action_mask(self) -> np.ndarray[Any, np.dtype[np.int8]]:
        return np.frombuffer(bytearray(self.observer.action_mask), INT8)

    def decide(self, game: Game) -> Move:
        action, self.action = self.action, None
        if action is None:
            self.ask(game)
            raise AwaitingAction
        return self.observer.move(action)

    def refused(self, error: IllegalMoveError) -> None:
        raise ForfeitError(Fault(self.seat, "illegal_move", 0, str(error)))
