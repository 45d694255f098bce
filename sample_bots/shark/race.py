"""The game as a race to go out: how many turns each seat still needs, and who is likely to win.

Last cards get challenged, so a hand has to end on a true play. The plan is to keep the best rank
for that, and to shed all else first. The numbers come from trial matches, and none is delicate.
"""

import math
from collections import Counter

from cards import STOCK

OUR_PACE = 2.3  # cards shed in a turn
THEIR_PACE = 1.4
THEIR_FINISH = 2.0  # turns that an opponent spends waiting to play its last cards
MISFIT = 3.5  # turns lost by ending on a rank that is never legal
STRAYS = 0.35  # turns lost by having anything to shed before the last play
RANK = 0.17  # turns lost for each different rank in hand
NEW_CARD = 0.12  # and for each card about to be drawn, which may well be of a new rank
SLACK = 0.025  # how much each card in the stock lightens a large hand
# The luck left in the race, in turns: a base, and more for each stock card and each turn to go.
LUCK, STOCK_LUCK, TURN_LUCK = 1.0, 0.09, 0.17

OUT = -math.inf  # the turns needed by a seat that has no cards


class Race:
    def __init__(self, table):
        self.sizes = table.cards.sizes
        self.stock = self.sizes[STOCK]
        self.wait = {rank: MISFIT * (1 - fit.value) for rank, fit in table.fit.items()}
        self.rivals = {seat: self.their_turns(seat) for seat in table.seats_after(table.me)}

    def their_turns(self, seat, gained=0):
        size = self._burden(self.sizes[seat] + gained)
        return THEIR_FINISH + size / THEIR_PACE if size else OUT

    def our_turns(self, hand, gained=0):
        size = self._burden(len(hand) + gained)
        if not size:
            return OUT
        groups = Counter(card[0] for card in hand)
        plans = [self._shed(size - count) + self.wait[rank] for rank, count in groups.items()]
        plan = min(plans, default=self._shed(size) + MISFIT)
        drawn = min(self.stock, max(0, 5 - len(hand) - gained))
        return 1 + plan + RANK * (len(groups) + gained / 2) + NEW_CARD * drawn

    def worst_first(self, hand):
        """The hand, with the cards that are best to finish on last."""
        groups = Counter(card[0] for card in hand)
        return sorted(hand, key=lambda card: groups[card[0]] / OUR_PACE - self.wait[card[0]])

    def value(self, ours, changes=None):
        """How many rivals we expect to beat. `changes` has new numbers of turns, by seat."""
        if ours == OUT:
            return len(self.rivals)
        beaten = 0.0
        for theirs in {**self.rivals, **(changes or {})}.values():
            if theirs != OUT:
                luck = LUCK + STOCK_LUCK * self.stock + TURN_LUCK * (ours + theirs)
                beaten += 1 / (1 + math.exp((ours - theirs) / luck))
        return beaten

    def _burden(self, size):
        """While the stock lasts, hands refill to five, and there is time to shed the rest."""
        return 5 + max(0, size - 5) / (1 + SLACK * self.stock) if self.stock else size

    def _shed(self, size):
        return STRAYS + size / OUR_PACE if size > 0 else 0
