"""Chooses the move after which we expect to beat the most rivals."""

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
    hand, race = request["hand"], Race(table)
    whim = WHIM * (1 + max(0, table.idle - PATIENCE))
    options = []
    if "pass" in request["actions"]:
        options.append((race.value(race.our_turns(hand)), {"action": "pass"}))
    for claim, cards in candidates(request, race):
        value = weigh_play(table, race, hand, claim, cards) + whim * table.random.random()
        options.append((value, {"action": "play", "claim": claim, "cards": cards}))
    return max(options, key=lambda option: option[0])[1]


def candidates(request, race):
    """Under each claim: our worst cards, and the true ones, in each number worth trying."""
    hand, most = request["hand"], request["max_cards"]
    worst = race.worst_first(hand)
    for claim in request["claims"]:
        true_cards = [card for card in hand if card[0] == claim]
        for count in sorted({*range(1, min(most, 4) + 1), most}):
            yield claim, worst[:count]
            if count <= len(true_cards):
                yield claim, true_cards[:count]


def weigh_play(table, race, hand, claim, cards):
    count, pile = len(cards), table.cards.sizes[PILE]
    ours = race.our_turns([card for card in hand if card not in cards])
    challengers = table.challengers(table.me, claim, count, race.rivals)
    challenged = sum(challengers.values())

    if table.plays_again(claim, count):
        value = (1 - challenged) * race.value(ours - AGAIN)
    else:
        value = (1 - challenged) * race.value(ours, blocked(table, race, claim))
    if any(card[0] != claim for card in cards):
        return value + challenged * race.value(race.our_turns(hand, gained=pile))
    for seat, chance in challengers.items():
        value += chance * race.value(ours, {seat: race.their_turns(seat, gained=pile + count)})
    return value


def blocked(table, race, claim):
    """The next seat's turns, if it is down to one card and this claim may force it to lie."""
    seat = table.seats_after(table.me)[0]
    if table.cards.sizes[seat] > 1:
        return {}
    return {seat: race.rivals[seat] + BLOCK * table.cards.lacking(seat, table.claims_after(claim))}


def choose_challenge(request, table):
    hand, play, pile = request["hand"], request["last_play"], request["pile_size"]
    seat, count, race = play["seat"], play["count"], Race(table)
    asked = table.seats_after(seat)
    ours, theirs = race.our_turns(hand), race.their_turns(seat, gained=-count)

    stands = race.value(ours, {seat: theirs})
    mistaken = race.value(race.our_turns(hand, gained=pile), {seat: theirs})
    lead = LEAD if asked[0] == table.me else 0
    exposed = race.value(ours - lead, {seat: race.their_turns(seat, gained=pile - count)})

    # A lie that a later seat will expose anyway is not worth our risk.
    later = table.challengers(seat, play["claim"], count, asked[asked.index(table.me) + 1 :])
    lie = table.lie_chance()
    gain = lie * (1 - sum(later.values())) * (exposed - stands)
    loss = (1 - lie) * (stands - mistaken)
    return {"action": "challenge" if gain > loss else "accept"}
