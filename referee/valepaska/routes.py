"""How the cards that a seat has seen can have got to where it saw them.

A game is a row of steps, each of which moves some cards from one place to another. Between two
sightings a card needs a route through the hidden steps, and routes compete: a step moves only so
many cards, and leaves only so many behind. Once every route fits, the other cards may fill the
room that is left in any way at all.

Each route is the likeliest one at the present prices. A step that is overbooked gets dearer, and
its routes are found again, until none is.
"""

from __future__ import annotations

from math import log
from typing import TYPE_CHECKING

from referee.valepaska.game.cards import Card

# Places besides the seats. TOP is the last play, and PILE is what lies under it.
STOCK, TOP, PILE, ASIDE = -4, -3, -2, -1

if TYPE_CHECKING:
    from referee.valepaska.messages import Message

    # From, to, how many, how many stay behind, the cards if they were seen, and a play's event.
    Step = tuple[int, int, int, int, list[Card] | None, Message | None]
    Leg = tuple[Card, int, int]  # a card, and the steps of two sightings; the first may be -1
    Choice = tuple[int, bool]  # a step, and whether a card goes with it or stays behind
else:
    Step = tuple

_CROWDING = 4.0  # the price of a choice that is full
_PATIENCE = 200  # searches for each leg, after which the steps are taken to be impossible


class Routes:
    def __init__(self) -> None:
        self.last_seen: dict[Card, int] = {}  # at which step
        self.booked: dict[Choice, list[Leg]] = {}
        self._routes: dict[Leg, list[Choice]] = {}
        self._surcharge: dict[Choice, float] = {}
        self._done = 0  # steps

    def extend(self, steps: list[Step]) -> None:
        """Take in the steps that have been added. Raises ValueError if no game can have them."""
        waiting: list[Leg] = []
        last_seen = self.last_seen.copy()
        for index in range(self._done, len(steps)):
            for card in steps[index][4] or ():
                waiting.append((card, last_seen.get(card, -1), index))
                last_seen[card] = index
        for _ in range(_PATIENCE * (len(self._routes) + len(waiting)) + 1):
            if not waiting:
                self.last_seen, self._done = last_seen, len(steps)
                return
            leg = waiting.pop(0)
            self._routes[leg] = self._cheapest(leg, steps)
            for choice in self._routes[leg]:
                self.booked.setdefault(choice, []).append(leg)
            for choice in self._routes[leg]:
                if len(self.booked[choice]) > _room(steps, choice):
                    self._surcharge[choice] = self._surcharge.get(choice, 0) + 1
                    waiting.append(self._cancel(self.booked[choice][0]))
        raise ValueError("no game fits these events")

    def _cancel(self, leg: Leg) -> Leg:
        for choice in self._routes.pop(leg):
            self.booked[choice].remove(leg)
        return leg

    def _cheapest(self, leg: Leg, steps: list[Step]) -> list[Choice]:
        card, first, last = leg
        start = STOCK if first < 0 else steps[first][1]
        best: dict[int, tuple[float, list[Choice]]] = {start: (0.0, [])}  # by place
        for index in range(first + 1, last):
            source, target, count, left, seen, _ = steps[index]
            if source not in best:
                continue
            price, route = best.pop(source)
            for place, room in (source, left), (target, 0 if seen else count):
                if room:
                    choice = index, place == target
                    cost = price + log((count + left) / room) + self._crowding(steps, choice)
                    if place not in best or cost < best[place][0]:
                        best[place] = cost, [*route, choice]
        if steps[last][0] not in best:
            raise ValueError(f"no game fits these events: {card} cannot be where it was seen")
        return best[steps[last][0]][1]

    def _crowding(self, steps: list[Step], choice: Choice) -> float:
        surcharge = self._surcharge.get(choice, 0.0)
        is_full = len(self.booked.get(choice, ())) >= _room(steps, choice)
        return surcharge + is_full * (_CROWDING + surcharge)


def _room(steps: list[Step], choice: Choice) -> int:
    index, goes = choice
    return steps[index][2] if goes else steps[index][3]
