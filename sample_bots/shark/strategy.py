"""Chooses the move after which we expect to beat the most rivals."""

import math
from functools import lru_cache

from cards import PILE
from race import Race

# In turns:
BLOCK = 4.5  # what the next seat loses if its one card cannot follow our claim
AGAIN = 0.7  # what we gain by playing again
LEAD = 0.3  # what we gain by playing on an empty pile

WHIM = 0.001  # breaks near ties by lot, so that our play has no fixed pattern
PATIENCE = 50  # plays without progress, after which the whim grows until the deadlock breaks


def choose_play(request, table):
    """Never draws or picks up: a lie that is caught costs the same pile, and some are not."""
    race = Race(table, request["hand"])
    turn = Turn(table, race, request["max_cards"])
    if "pass" in request["actions"]:
        turn.best, turn.choice = race.value(race.our_turns()), {"action": "pass"}
    for claim in request["claims"]:
        turn.try_claim(claim)
    return turn.choice


class Turn:
    """Finds our best play. There are dozens, so what several of them share is worked out once."""

    def __init__(self, table, race, most):
        self.table, self.race = table, race
        self.best, self.choice = -math.inf, None
        self.whim = WHIM * (1 + max(0, table.idle - PATIENCE))
        worst, counts = race.worst_first(), sorted({*range(1, min(most, 4) + 1), most})
        self.worst = [(worst[:count], race.our_turns(worst[:count])) for count in counts]
        self.pile = table.cards.sizes[PILE]
        self.if_caught = race.value(race.our_turns(gained=self.pile))
        self.plain_value = lru_cache(maxsize=None)(race.value)

    def try_claim(self, claim):
        """With our worst cards, and the true ones, in each number worth trying."""
        table, race = self.table, self.race
        true_cards = [card for card in race.hand if card[0] == claim]
        holdings, block = table.holdings(race.rivals, claim), blocked(table, race, claim)
        for worst, after_worst in self.worst:
            count = len(worst)
            truth, options = true_cards[:count], [(worst, after_worst)]
            if len(truth) == count:
                options.append((truth, race.our_turns(truth)))
            for cards, ours in options:
                stands = self._if_it_stands(claim, count, ours, block)
                whim = self.whim * table.random.random()
                if cards != truth and max(stands, self.if_caught) + whim < self.best:
                    continue  # however the others answer
                challengers = table.challengers(table.me, count, holdings)
                challenged = sum(challengers.values())
                value = (1 - challenged) * stands
                if cards == truth:
                    for seat, chance in challengers.items():
                        theirs = race.their_turns(seat, gained=self.pile + count)
                        value += chance * race.value(ours, {seat: theirs})
                else:
                    value += challenged * self.if_caught
                if value + whim > self.best:
                    self.best = value + whim
                    self.choice = {"action": "play", "claim": claim, "cards": cards}

    def _if_it_stands(self, claim, count, ours, block):
        if self.table.plays_again(claim, count):
            return self.plain_value(ours - AGAIN)
        return self.race.value(ours, block) if block else self.plain_value(ours)


def blocked(table, race, claim):
    """The next seat's turns, if it is down to one card and this claim may force it to lie."""
    seat = next(iter(race.rivals))
    if table.cards.sizes[seat] > 1:
        return {}
    return {seat: race.rivals[seat] + BLOCK * table.cards.lacking(seat, table.claims_after(claim))}


def choose_challenge(request, table):
    play, pile = request["last_play"], request["pile_size"]
    seat, count, race = play["seat"], play["count"], Race(table, request["hand"])
    asked = table.seats_after(seat)
    ours, theirs = race.our_turns(), race.their_turns(seat, gained=-count)

    stands = race.value(ours, {seat: theirs})
    mistaken = race.value(race.our_turns(gained=pile), {seat: theirs})
    lead = LEAD if asked[0] == table.me else 0
    exposed = race.value(ours - lead, {seat: race.their_turns(seat, gained=pile - count)})

    # A lie that a later seat will expose anyway is not worth our risk.
    holdings = table.holdings(asked[asked.index(table.me) + 1 :], play["claim"])
    later = table.challengers(seat, count, holdings)
    lie = table.lie_chance()
    gain = lie * (1 - sum(later.values())) * (exposed - stands)
    loss = (1 - lie) * (stands - mistaken)
    return {"action": "challenge" if gain > loss else "accept"}
