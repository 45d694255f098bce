"""Making up the hidden cards of a game, and playing it again by the real rules."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from random import Random

from referee.valepaska.game.cards import DECK, Card, Rank
from referee.valepaska.game.moves import Move
from referee.valepaska.game.rules import HAND_SIZE, Rules
from referee.valepaska.game.state import Game
from referee.valepaska.messages import Message
from referee.valepaska.routes import STOCK, TOP, Routes, Step


def fill_in(
    steps: list[Step], routes: Routes, random: Random, honesty: Callable[[Message], float]
) -> list[list[Card]]:
    """The cards of each step, and last those that are still in the stock."""
    blanks = _Blanks([card for card in DECK if card not in routes.last_seen], random)
    # By place, the cards that are not seen again, and so may go anywhere.
    free: dict[int, list[Card]] = defaultdict(list, {STOCK: blanks.all()})
    filled = []
    for index, (source, target, count, _, seen, play) in enumerate(steps):
        if seen:
            free[target] += [card for card in seen if routes.last_seen[card] == index]
            filled.append(seen)
            continue
        routed = [leg[0] for leg in routes.booked.get((index, True), ())]
        held, wanted = free[source], count - len(routed)
        if play and random.random() < honesty(play):
            chosen = blanks.take_true(held, play["claim"], wanted)
        else:
            chosen = []
        if not chosen and wanted == len(held):
            chosen, free[source] = held, []
        while len(chosen) < wanted:
            chosen.append(held.pop(int(random.random() * len(held))))
        free[target] += chosen
        filled.append(routed + chosen)
    filled.append(random.sample(free[STOCK], len(free[STOCK])))
    names = blanks.name_the_rest()
    return [[names.get(card, card) for card in cards] for cards in filled]


class _Blanks:
    """Stand-ins for the cards that were never seen. They are named late, to suit a true claim."""

    def __init__(self, unseen: list[Card], random: Random) -> None:
        random.shuffle(unseen)
        self._random = random
        self._unseen = unseen
        self._count = len(unseen)
        self._names: dict[Card, Card] = {}

    def all(self) -> list[Card]:
        return [f"?{number}" for number in range(self._count)]

    def take_true(self, held: list[Card], claim: Rank, count: int) -> list[Card]:
        """Removes that many cards of the rank from `held`, or none if it cannot have them."""
        names = self._names
        true = [card for card in held if names.get(card, card)[0] == claim][:count]
        spare = [card for card in self._unseen if card[0] == claim][: count - len(true)]
        nameless = [card for card in held if card[0] == "?" and card not in names]
        if len(true) + min(len(spare), len(nameless)) < count:
            return []
        for card in spare:
            true.append(blank := nameless.pop(int(self._random.random() * len(nameless))))
            names[blank] = card
            self._unseen.remove(card)
        for card in true:
            held.remove(card)
        return true

    def name_the_rest(self) -> dict[Card, Card]:
        self._random.shuffle(self._unseen)
        for blank in self.all():
            if blank not in self._names:
                self._names[blank] = self._unseen.pop()
        return self._names


def rebuild(
    rules: Rules,
    players: int,
    events: list[Message],
    steps: list[Step],
    cards: list[list[Card]],
    asked: int | None,
) -> Game:
    """The game of these events with the `cards` of each step, up to the seat that is `asked`."""
    dealer = events[0]["dealer"]
    hands = [cards[(dealer + 1 + turn) % players] for turn in range(players)]
    deck = [hand[number] for number in range(HAND_SIZE) for hand in hands]
    plays = []
    for index in range(players, len(steps)):
        if steps[index][0] == STOCK:
            deck += cards[index]
        elif steps[index][1] == TOP:
            plays.append(tuple(cards[index]))
    game = Game(rules, players, dealer, deck + cards[-1])

    played, accepts = iter(plays), [Move(seat, "accept") for seat in range(players)]
    # A move makes its own event and those that follow from it, but an accept may make none.
    while (done := len(game.history) + 1) < len(events):
        event, seat = events[done], game.seat
        kind = event["type"]
        if kind == "forfeit":
            game.forfeit(event["seat"])
        elif game.phase == "answer" and not (kind == "challenge" and event["seat"] == seat):
            game.apply(accepts[seat])
        elif kind == "play":
            game.apply(Move(seat, "play", event["claim"], next(played)))
        else:
            game.apply(Move(seat, kind))
    while game.phase == "answer" and game.seat != asked:
        game.apply(accepts[game.seat])
    return game
