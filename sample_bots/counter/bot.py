"""Follows cards through `events`, to catch more lies and to tell safer ones."""

import json
import random
import sys


class Memory:
    """Where the cards that we have seen in this game must be."""

    def __init__(self):
        self.top = set()  # our own cards, if the last play was ours
        self.pile = set()  # known to be in the pile, `top` included
        self.aside = set()  # known to be out of the game
        self.taken = {}  # by seat: known to be in that hand

    def observe(self, event):
        kind = event["type"]
        if kind == "play":
            self.top = set(event.get("cards", []))
            self.pile |= self.top
            self.taken.pop(event["seat"], None)  # any of those may just have been played
        elif kind == "challenge":
            self.pile.update(event["cards"])
        elif kind == "pick_up":
            if "cards" not in event:  # our own cards come with every request
                self.taken.setdefault(event["seat"], set()).update(self.pile)
            self.pile = set()
        elif kind == "set_aside":
            self.aside |= self.pile - self.top
            self.pile &= self.top

    def gone(self, rank):
        """How many cards of this rank are in nobody's hand."""
        return sum(card[0] == rank for card in self.pile | self.aside)

    def elsewhere(self, rank):
        """How many cards of this rank the last player cannot have had, besides ours."""
        taken = sum(card[0] == rank for cards in self.taken.values() for card in cards)
        return self.gone(rank) + taken


def choose_play(request, memory):
    hand, claims, most = request["hand"], request["claims"], request["max_cards"]
    # A two may follow anything, so twos are saved to finish on.
    spare = [card for card in hand if card[0] != "2"] or hand
    for claim in claims:
        cards = [card for card in spare if card[0] == claim]
        if cards:
            return {"action": "play", "claim": claim, "cards": cards[:most]}
    if "pass" in request["actions"]:
        return {"action": "pass"}
    # With two sevens gone, no hand can hold enough sevens to disprove a claim of two more.
    claim = max(random.sample(claims, len(claims)), key=memory.gone)
    count = max(1, min(memory.gone(claim), len(spare) - 1, most))
    return {"action": "play", "claim": claim, "cards": random.sample(spare, count)}


def choose_challenge(request, memory):
    play = request["last_play"]
    held = sum(card[0] == play["claim"] for card in request["hand"])
    certain_lie = held + memory.elsewhere(play["claim"]) + play["count"] > 4
    last_cards = request["hand_sizes"][play["seat"]] == 0 and request["stock_size"] == 0
    return {"action": "challenge" if certain_lie or last_cards else "accept"}


def main():
    memory = Memory()
    for line in sys.stdin:
        request = json.loads(line)
        if request["type"] == "bye":
            break
        for event in request.get("events", []):
            if event["type"] == "game_start":
                random.seed(event["seed"])
                memory = Memory()
            memory.observe(event)

        reply = {"id": request["id"]}
        if request["type"] == "play":
            reply.update(choose_play(request, memory))
        elif request["type"] == "challenge":
            reply.update(choose_challenge(request, memory))
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
