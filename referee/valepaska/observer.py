"""One seat's messages as numbers, for a network in training and in a contest alike.

It is given the protocol's messages and nothing else, so it cannot know what is hidden. A row has
a byte for each rank. Training reads millions of requests, so rows are kept up to date by each event
and an observation only joins them.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from referee.valepaska.encoding import (
    ACTIONS,
    FEATURES,
    HABITS,
    MOST_CARDS,
    RANK_OF,
    RIVAL,
    RIVAL_SLOTS,
    Hand,
    Offer,
    pack_table,
)
from referee.valepaska.game.cards import DECK
from referee.valepaska.game.events import Challenge, Draw, GameStart, Out, PickUp, Play, SetAside
from referee.valepaska.game.moves import IllegalMoveError, Move
from referee.valepaska.game.rules import CLAIM_ORDER, HAND_SIZE
from referee.valepaska.messages import Message, parsed, reply

__all__ = ["ACTIONS", "FEATURES", "Observer"]

_RANKS = len(CLAIM_ORDER)
_NO_CLAIM = _RANKS
_NOTHING = bytes(_RANKS)
_ONE_HOT = [bytes(rank == hot for rank in range(_RANKS)) for hot in range(_RANKS + 1)]
_NOBODY = bytearray(len(RIVAL))
_NO_ACTIONS = bytes(len(ACTIONS))
_ANSWERS = Offer(("accept", "challenge"), (), 0).mask(_NOTHING, 0)
_offer = lru_cache(maxsize=None)(Offer)

# Places in a seat's block, which begins with its two rows.
_SIZE = RIVAL.index("hand_size")
_LIES, _TRUTHS, _RIGHT, _WRONG, _LARGE = map(RIVAL.index, HABITS)
# A habit gains 8 points each time, up to 255, and loses a quarter with each new game.
_NOTED = bytes(min(255, points + 8) for points in range(256))
_FADED = bytes(points * 3 // 4 for points in range(256))


def _give_up(block: bytearray, cards: Sequence[str], ranks: list[int]) -> None:
    """A seat has played these cards or bare ranks, which are added to `ranks`."""
    for card in cards:
        rank = RANK_OF[card]
        ranks.append(rank)
        if block[rank]:
            block[rank] -= 1
        elif block[_RANKS + rank]:
            block[_RANKS + rank] -= 1
    if len(cards) > 2:
        block[_LARGE] = _NOTED[block[_LARGE]]


class Observer:
    """Make one from `hello`, and have it `read` every later message of the match."""

    def __init__(self, hello: Message) -> None:
        self.observation = bytes(len(FEATURES))  # a number for each of FEATURES
        self.action_mask = _NO_ACTIONS  # 1 for each of ACTIONS that is legal
        self._seat: int = hello["seat"]
        self._seats = [bytearray(_NOBODY) for _ in range(hello["players"])]
        self._cardless_moves = {
            number: Move(self._seat, action.kind)
            for number, action in enumerate(ACTIONS)
            if not action.cards
        }
        self._request: Message = {}
        self._hand = Hand([])
        self._open: Play | None = None  # a play that may yet be challenged, and has no slots
        self._in_game: list[int] = []  # clockwise from this seat
        self._idle = 0  # plays since the game came any nearer to its end
        self._new_game()

    def read(self, request: Message) -> None:
        """Take in its events, and set `observation` and `action_mask`."""
        self._request = request
        if "hand" in request:
            self.take_in(parsed(request))
        else:
            self._follow(parsed(request).events)
            self.action_mask = _NO_ACTIONS

    def move(self, action: int) -> Move:
        """What one of ACTIONS means now. Raises IllegalMoveError if the mask forbids it."""
        if action in self._cardless_moves and self.action_mask[action]:
            return self._cardless_moves[action]
        if not 0 <= action < len(ACTIONS):
            raise IllegalMoveError(f"the actions are 0 to {len(ACTIONS) - 1}, not {action}")
        chosen = ACTIONS[action]
        if not self.action_mask[action]:
            raise IllegalMoveError(f"the action mask forbids {action}, which is {chosen}")
        return Move(self._seat, "play", chosen.claim, tuple(self._hand.play(chosen)))

    def reply(self, action: int) -> Message:
        """The answer to the last request, ready for `json.dumps`."""
        return reply(self._request, self.move(action))

    def take_in(self, request: Any) -> None:
        """`read`, for a request that has attributes. Training hands it over unencoded."""
        self._follow(request.events)
        hand, last = self._hand, request.last_play
        if request.hand != hand.cards:
            hand = self._hand = Hand(request.hand)
        held, rivals, stock = hand.held, self._rivals, self._stock
        count, player = 0, _NOBODY
        if last:
            count, seat = last.count, last.seat
            if seat != self._seat:
                player = self._seats[seat]

        answering = "challenge" in request.actions
        if answering:
            self.action_mask, claims, opening = _ANSWERS, _NOTHING, False
            top, beneath = RANK_OF[last.claim], self._top
            disproved = held[top] + self._pile[top] + self._aside[top] + count > 4
            run = count + self._run if top == beneath else count
        else:
            if self._open:
                self._let_stand(self._open)
            actions, most = tuple(request.actions), request.max_cards
            most = most if most < MOST_CARDS else MOST_CARDS
            offer = _offer(actions, tuple(request.claims), most)
            self.action_mask, claims = hand.mask(offer), offer.claims
            top, beneath, run = self._top, _NO_CLAIM, self._run
            opening, disproved = "pass" in actions, False

        table = pack_table(
            not answering,
            answering,
            opening,
            answering and not (stock or player[_SIZE]),
            disproved,
            answering and rivals.index(seat),
            run,
            len(hand.cards),
            hand.ranks,
            request.pile_size,
            stock,
            len(rivals),
            count,
            self._idle if self._idle < 255 else 255,
        )
        first, second, third, fourth = self._rival_blocks
        self.observation = b"".join(
            (
                held,
                claims,
                _ONE_HOT[top],
                _ONE_HOT[beneath],
                self._pile,
                self._aside,
                table,
                player,
                first,
                second,
                third,
                fourth,
            )
        )

    # Following the events. `_pile`, `_aside` and a seat's block each start with a row of cards that
    # were seen and a row of cards that were only claimed. A card's *slot* is its place in those.

    def _follow(self, events: list[Any]) -> None:
        seats = self._seats
        for event in events:
            kind = type(event)
            if kind is Play:
                if self._open:
                    self._let_stand(self._open)
                self._open = event
                self._idle += 1
                seats[event.seat][_SIZE] -= event.count
            elif kind is Challenge:
                self._show(event)
            elif kind is PickUp:
                self._pick_up(event)
            elif kind is Draw:
                if self._open:
                    self._let_stand(self._open)
                seats[event.seat][_SIZE] += event.count
                self._stock -= event.count
                self._idle = 0
            elif kind is SetAside:
                self._set_aside(event.count)
            elif kind is Out:
                self._in_game.remove(event.seat)
                self._line_up()
            elif kind is GameStart:
                self._new_game()

    def _new_game(self) -> None:
        players = len(self._seats)
        for block in self._seats:
            block[:] = bytes(_SIZE) + bytes([HAND_SIZE]) + block[_LIES:].translate(_FADED)
        self._stock = len(DECK) - HAND_SIZE * players
        self._pile, self._aside = bytearray(2 * _RANKS), bytearray(2 * _RANKS)
        self._slots: list[int] = []  # of the pile's cards, from the bottom
        self._top, self._run = _NO_CLAIM, 0  # the standing claim, and how many cards in a row
        self._open = None
        self._in_game = [(self._seat + step) % players for step in range(players)]
        self._line_up()

    def _line_up(self) -> None:
        self._rivals = [seat for seat in self._in_game if seat != self._seat]
        blocks = [self._seats[seat] for seat in self._rivals]
        self._rival_blocks = blocks + [_NOBODY] * (RIVAL_SLOTS - len(blocks))
        self._idle = 0

    def _let_stand(self, play: Play) -> None:
        top, count = RANK_OF[play.claim], play.count
        if play.cards:
            slots = list(map(RANK_OF.__getitem__, play.cards))
        else:
            slots = [_RANKS + top] * count
            _give_up(self._seats[play.seat], play.claim * count, [])
        for slot in slots:
            self._pile[slot] += 1
        self._slots += slots
        self._run = count + (self._run if top == self._top else 0)
        self._top, self._open = top, None

    def _show(self, challenge: Challenge) -> None:
        """`_pile` is left behind, since a `pick_up` always follows."""
        player = self._seats[challenge.target]
        _give_up(player, challenge.cards, self._slots)
        self._open = None
        if player[_SIZE] or self._stock:  # everyone doubts last cards, so those tell nothing
            challenger = self._seats[challenge.seat]
            shown, doubt = (_TRUTHS, _WRONG) if challenge.truthful else (_LIES, _RIGHT)
            player[shown] = _NOTED[player[shown]]
            challenger[doubt] = _NOTED[challenger[doubt]]

    def _pick_up(self, event: PickUp) -> None:
        if self._open:
            self._let_stand(self._open)
        block = self._seats[event.seat]
        block[_SIZE] += event.count
        if not event.cards:  # this seat's own rows are never shown
            for slot in self._slots:
                if block[slot] < 4:
                    block[slot] += 1
        self._slots = []
        if self._run:
            self._pile = bytearray(2 * _RANKS)
            self._top, self._run = _NO_CLAIM, 0

    def _set_aside(self, count: int) -> None:
        if self._open:
            self._let_stand(self._open)
        for slot in self._slots[:count]:
            self._pile[slot] -= 1
            self._aside[slot] += 1
        del self._slots[:count]
        self._run = min(self._run, len(self._slots))
        if not self._slots:
            self._top = _NO_CLAIM
        self._idle = 0
