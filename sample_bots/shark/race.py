"""The game as a race to go out: how many turns each seat still needs, and who is likely to win.

Last cards get challenged, so a hand has to end on a true play. The plan is to keep the best rank
for that, and to shed all else first. The numbers come from trial matches, and none is delicate.
"""

import math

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


def shed(size):
    """The turns that we need to be rid of so many cards."""
    return STRAYS + size / OUR_PACE if size > 0 else 0


class Race:
    """As it stands at one decision."""

    def __init__(self, table, hand):
        self.hand = hand
        self.sizes = table.cards.sizes
        self.stock = self.sizes[STOCK]
        self.luck = LUCK + STOCK_LUCK * self.stock
        self.groups = {}  # how many we hold of each rank
        for card in hand:
            self.groups[card[0]] = self.groups.get(card[0], 0) + 1
        self.wait = {rank: MISFIT * (1 - table.fit[rank].value) for rank in self.groups}
        self.rivals = {seat: self.their_turns(seat) for seat in table.seats_after(table.me)}

    def their_turns(self, seat, gained=0):
        size = self._burden(self.sizes[seat] + gained)
        return THEIR_FINISH + size / THEIR_PACE if size else OUT

    def our_turns(self, played=(), gained=0):
        held = len(self.hand) - len(played) + gained
        size = self._burden(held)
        if not size:
            return OUT
        groups = self.groups.copy()
        for card in played:
            groups[card[0]] -= 1
        plans = [shed(size - count) + self.wait[rank] for rank, count in groups.items() if count]
        plan = min(plans) if plans else shed(size) + MISFIT
        drawn = min(self.stock, 5 - held) if held < 5 else 0
        return 1 + plan + RANK * (len(plans) + gained / 2) + NEW_CARD * drawn

    def worst_first(self):
        """The hand, with the cards that are best to finish on last."""
        worth = {rank: count / OUR_PACE - self.wait[rank] for rank, count in self.groups.items()}
        return sorted(self.hand, key=lambda card: worth[card[0]])

    def value(self, ours, changes=None):
        """How many rivals we expect to beat. `changes` has new numbers of turns, by seat."""
        if ours == OUT:
            return len(self.rivals)
        beaten = 0.0
        for theirs in ({**self.rivals, **changes} if changes else self.rivals).values():
            if theirs != OUT:
                luck = self.luck + TURN_LUCK * (ours + theirs)
                beaten += 1 / (1 + math.exp((ours - theirs) / luck))
        return beaten

    def _burden(self, size):
        """While the stock lasts, hands refill to five, and there is time to shed the rest."""
        return 5 + max(0, size - 5) / (1 + SLACK * self.stock) if self.stock else size
