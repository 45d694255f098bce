"""What one seat knows, from the messages that it has had."""

from __future__ import annotations

from collections.abc import Callable
from random import Random

from referee.valepaska.game.cards import DECK, Card
from referee.valepaska.game.rules import HAND_SIZE, Rules
from referee.valepaska.game.state import Game
from referee.valepaska.game.view import View
from referee.valepaska.hidden_cards import fill_in, rebuild
from referee.valepaska.messages import Message, events_of, rules_of
from referee.valepaska.routes import ASIDE, PILE, STOCK, TOP, Routes, Step


class Knowledge:
    """Make it from `hello`, and `update` it with every later request."""

    def __init__(self, hello: Message) -> None:
        self.seat: int = hello["seat"]
        self.players: int = hello["players"]
        self.rules: Rules = rules_of(hello)
        self.events: list[Message] = []  # of this game, from its `game_start` on
        self._asked: int | None = None  # the seat that is to accept or challenge
        self._clear_table()

    @classmethod
    def from_view(cls, view: View) -> Knowledge:
        """The same, for a seat of a game in this process."""
        knowledge = cls({"seat": view.seat, "players": len(view.hand_sizes), "rules": {}})
        knowledge.rules = view.rules
        knowledge.update({"events": events_of(view)})
        knowledge._asked = view.deciding if view.phase == "answer" else None
        return knowledge

    def update(self, request: Message) -> None:
        """Raises ValueError if an earlier request was left out."""
        for event in request.get("events", ()):
            self._observe(event)
        self._asked = self.seat if request.get("type") == "challenge" else None
        if "hand_sizes" in request and request["hand_sizes"] != self._sizes[: self.players]:
            raise ValueError("events are missing or repeated: `update` takes each request once")

    @property
    def hand(self) -> set[Card]:
        return self.known_in_hand(self.seat)

    def known_in_hand(self, seat: int) -> set[Card]:
        """The cards that were seen to go there, and cannot have been played since."""
        return self._known[seat].copy()

    def known_in_pile(self) -> set[Card]:
        return self._known[PILE] | self._known[TOP]

    def known_aside(self) -> set[Card]:
        return self._known[ASIDE].copy()

    def sample(
        self, random: Random | None = None, honesty: float | Callable[[Message], float] = 0.0
    ) -> Game:
        """A game, at the present decision, in which the seat would have seen just what it has.

        `honesty` is the chance that a hidden play is given true cards, if its player can have had
        them; or a function from the play's event to that chance. Other plays get random cards.
        """
        if not self.events:
            raise ValueError("no game has started: `update` takes each request first")
        self._routes.extend(self._steps)
        chance = honesty if callable(honesty) else lambda _: honesty
        cards = fill_in(self._steps, self._routes, random or Random(), chance)
        return rebuild(self.rules, self.players, self.events, self._steps, cards, self._asked)

    def _clear_table(self) -> None:
        places = range(self.players + 4)  # the seats, and from the end those that have names
        self._sizes = [0 for _ in places]
        self._sizes[STOCK] = len(DECK)
        self._known: list[set[Card]] = [set() for _ in places]
        self._steps: list[Step] = []
        self._routes = Routes()

    def _observe(self, event: Message) -> None:
        kind, sizes = event["type"], self._sizes
        if kind == "play":
            self._cover()
            self._move(event["seat"], TOP, event["count"], event.get("cards"), event)
        elif kind == "draw":
            self._move(STOCK, event["seat"], event["count"], event.get("cards"))
        elif kind == "challenge":
            self._move(TOP, PILE, sizes[TOP], event["cards"])
        elif kind == "pick_up":
            self._cover()
            self._move(PILE, event["seat"], event["count"], event.get("cards"))
        elif kind == "set_aside":
            if event["count"] > sizes[PILE]:
                self._cover()
            self._move(PILE, ASIDE, event["count"], None)
        elif kind == "game_start":
            self.events = []
            self._clear_table()
            for seat in range(self.players):
                self._move(STOCK, seat, HAND_SIZE, event["hand"] if seat == self.seat else None)
        elif kind not in ("pass", "out", "forfeit", "game_end"):
            return  # the protocol may gain others
        self.events.append(event)

    def _cover(self) -> None:
        """The top play becomes a part of the pile like any other."""
        if self._sizes[TOP]:
            self._move(TOP, PILE, self._sizes[TOP], None)

    def _move(
        self,
        source: int,
        target: int,
        count: int,
        cards: list[Card] | None,
        play: Message | None = None,
    ) -> None:
        sizes, known = self._sizes, self._known
        sizes[source] -= count
        sizes[target] += count
        self._steps.append((source, target, count, sizes[source], cards, play))
        if cards:
            known[source].difference_update(cards)
            known[target].update(cards)
        elif known[source]:
            if not sizes[source]:
                known[target] |= known[source]
            known[source].clear()
