"""Counting what each seat chose when it concerned each other seat. Teams are told from this.

A seat has a row of counters for each other seat. The row holds tables of its answers to that seat's
plays, and of its own turns with that seat next. A table's last axis is the choice. Its other axes
are what honest bots go by, so that like can be compared with like.

This runs after every game, beside bots that answer in microseconds. Hence one flat loop.
"""

import struct
import zlib
from collections.abc import Sequence
from itertools import pairwise
from math import prod
from typing import NamedTuple

from msgspec import Struct

from referee.match.game_record import GameRecord
from referee.valepaska.game.cards import DECK, RANKS, Rank
from referee.valepaska.game.events import (
    Challenge,
    Draw,
    Event,
    Forfeit,
    Out,
    PickUp,
    Play,
    SetAside,
)
from referee.valepaska.game.rules import CLEARING_RANKS, Rules, claim_table
from referee.valepaska.game.state import Game


class Table(NamedTuple):
    start: int
    shape: tuple[int, ...]

    @property
    def stop(self) -> int:
        return self.start + prod(self.shape)


ACCEPTED, CHALLENGED = range(2)
# How often a seat has been shown to lie so far in the match: all that a learner has to go by.
RECORDS = 5
# By: a lie?, the stock is used up?, three cards left or fewer?, on a pile?, 1, 2 or more cards, and
# the player's record.
ORDINARY = Table(0, (2, 2, 2, 2, 3, RECORDS, 2))
LAST_CARDS = Table(ORDINARY.stop, (2, 2))  # by: a lie?
PROVEN = Table(LAST_CARDS.stop, (2,))  # lies that the asked seat's own hand shows

# A turn's stage is: with a stock, without, or without and the next seat down to two cards.
LOWEST, HIGHER, CLEARS, TWOS, PICKED_UP = range(5)
# By: the stage; an empty pile, a ten or an ace, a number or a court card to follow; and no legal
# card, a hand of up to five or a larger one. On twos there is no choice.
CLAIMS = Table(PROVEN.stop, (3, 4, 3, 5))
# A lie is needless if the hand held a legal card, and a heap if it had three cards or more.
ALL_TRUE, KEPT_SOME, NEEDLESS, NEEDLESS_HEAP, FORCED, FORCED_HEAP = range(6)
# By: the stage, on a pile?, and a hand of up to 2, 5, 10 or more.
HONESTY = Table(CLAIMS.stop, (3, 2, 4, 6))
WENT_OUT, STAYED_IN = range(2)
# Turns in which a true play would have been its last. By: the last stage?, more than one card?
ENDINGS = Table(HONESTY.stop, (2, 2, 2))
UNCAUGHT, CAUGHT = range(2)
LIES = Table(ENDINGS.stop, (2,))
ROW = LIES.stop

_RULES = Rules(court_from="9")  # what may be claimed under these may be under any
_OF_RANK = {rank: frozenset(card for card in DECK if card[0] == rank) for rank in RANKS}
_MAY_FOLLOW = {
    standing: frozenset(card for card in DECK if card[0] in claims)
    for standing, claims in claim_table(_RULES.court_from).items()
}


def _claim_columns(standing: Rank | None) -> dict[Rank | None, int]:
    """Where each claim counts, and a pick-up under None."""
    lowest = claim_table(_RULES.court_from)[standing][0]
    kind = 0 if not standing else 1 if standing in CLEARING_RANKS else 2 + (standing in "JQK")
    choices: dict[Rank | None, int] = dict.fromkeys(RANKS, HIGHER)
    choices |= {lowest: LOWEST, "T": CLEARS, "A": CLEARS, "2": TWOS, None: PICKED_UP}
    return {claim: CLAIMS.start + 15 * kind + choice for claim, choice in choices.items()}


_CLAIM_COLUMNS = {standing: _claim_columns(standing) for standing in _MAY_FOLLOW}
_HONESTY_COLUMNS = [HONESTY.start + 6 * ((n > 2) + (n > 5) + (n > 10)) for n in range(53)]
_pack_row = struct.Struct(f"<{ROW}I").pack


class Choices(Struct, frozen=True, array_like=True, eq=False):
    """One seat's rows, in the order of the other seats. Most counters are 0."""

    packed: bytes = b""

    def unpacked(self) -> bytes:
        """Four bytes a counter, the lowest first."""
        return zlib.decompress(self.packed)

    def __eq__(self, other: object) -> bool:
        """Another machine's zlib may pack the same counts otherwise."""
        try:
            return isinstance(other, Choices) and (
                self.packed == other.packed or self.unpacked() == other.unpacked()
            )
        except zlib.error:
            return False


class ChoiceCounter:
    """For one match."""

    def __init__(self, players: int) -> None:
        seats = range(players)
        self._rows = [[[] if other == seat else [0] * ROW for other in seats] for seat in seats]
        self._after = [[(seat + step) % players for step in seats[1:]] for seat in seats]
        self._shown, self._lies, self._records = ([0] * players for _ in range(3))

    def by_seat(self) -> list[Choices]:
        unpacked = (b"".join(_pack_row(*row) for row in rows if row) for rows in self._rows)
        return [Choices(zlib.compress(counts, 1)) for counts in unpacked]

    def add(self, record: GameRecord, history: Sequence[Event]) -> None:
        """As far as the game's first forfeit, since the autopilot chooses nothing."""
        rows, asked, records = self._rows, self._after, self._records
        start = Game(_RULES, len(rows), record.dealer, record.deck)
        hands, stock = [set(hand) for hand in start.hands], len(start.stock)
        pile, obliged, opened = 0, False, False
        standing: Rank | None = None
        for event, then in pairwise(history):
            if type(event) is Play:
                if type(then) is Challenge:
                    challenger = then.seat
                elif type(then) is Forfeit:
                    return
                else:
                    challenger = -1
                seat, claim, size, cards = event.seat, event.claim, event.count, event.cards or ()
                hand, others, true_cards = hands[seat], asked[seat], _OF_RANK[claim]
                lie, held = not true_cards.issuperset(cards), len(hand)

                # The turn. In the opening there is no choice of claim.
                row = rows[seat][others[0]]
                able = not lie or not hand.isdisjoint(_MAY_FOLLOW[standing])
                stage = 0 if stock else 1 if len(hands[others[0]]) > 2 else 2
                if stage and able and held <= 4 and hand <= _OF_RANK[min(hand)[0]]:
                    stayed = lie or size < held
                    row[ENDINGS.start + 4 * (stage - 1) + 2 * (held > 1) + stayed] += 1
                hand.difference_update(cards)
                if lie:
                    row[LIES.start + (challenger >= 0)] += 1
                    choice = (NEEDLESS if able else FORCED) + (size > 2)
                else:
                    choice = ALL_TRUE if hand.isdisjoint(true_cards) else KEPT_SOME
                if opened:
                    row[_HONESTY_COLUMNS[held] + 48 * stage + (24 if pile else 0) + choice] += 1
                    if standing != "2":
                        spot = 60 * stage + (0 if not able else 5 if held <= 5 else 10)
                        row[_CLAIM_COLUMNS[standing][claim] + spot] += 1

                # The answers.
                if size == held and not stock:
                    column, lie = LAST_CARDS.start + 2 * lie, False  # never `PROVEN`
                else:
                    column = (240 if lie else 0) + (0 if stock else 120) + (30 if pile else 0)
                    column += (60 if held - size <= 3 else 0) + 2 * records[seat]
                    column += 0 if size == 1 else 10 if size == 2 else 20
                for other in others:
                    # The size is tested first only because a set operation is slow.
                    proven = lie and (
                        true_cards <= hands[other]
                        if size == 1
                        else len(true_cards & hands[other]) + size > 4
                    )
                    if other == challenger:
                        rows[other][seat][(PROVEN.start if proven else column) + CHALLENGED] += 1
                        break
                    rows[other][seat][PROVEN.start if proven else column] += 1

                # Where tens and aces clear the whole pile, those on an empty one must be taken.
                obliged = challenger >= 0 or (not pile and claim in CLEARING_RANKS)
                pile += size
                standing, opened = claim, True
            elif type(event) is Draw:
                hands[event.seat].update(event.cards or ())
                stock -= event.count
            elif type(event) is Challenge:
                self._show(event.target, event.truthful)
            elif type(event) is PickUp:
                if not obliged and standing != "2":
                    following = asked[event.seat][0]
                    stage = 0 if stock else 1 if len(hands[following]) > 2 else 2
                    rows[event.seat][following][_CLAIM_COLUMNS[standing][None] + 60 * stage] += 1
                hands[event.seat].update(event.cards or ())
                pile, standing = 0, None
            elif type(event) is SetAside:
                pile -= event.count
                standing = standing if pile else None
            elif type(event) is Out:
                asked = [[other for other in others if other != event.seat] for others in asked]
            elif type(event) is Forfeit:
                return

    def _show(self, seat: int, truthful: bool) -> None:
        """A record is the share of lies in sixths, as if four true plays had been shown first."""
        self._shown[seat] += 1
        self._lies[seat] += not truthful
        self._records[seat] = min(RECORDS - 1, 6 * self._lies[seat] // (self._shown[seat] + 4))
