"""Tells the truth when it can, and challenges often: the less likely a claim, the more often."""

import json
import random
import sys

# The chance of a challenge, by the claimed cards plus those of that rank in our own hand.
DOUBT = {1: 0.1, 2: 0.25, 3: 0.5, 4: 0.75}


def choose_play(request):
    hand = request["hand"]
    for claim in request["claims"]:
        cards = [card for card in hand if card[0] == claim]
        if cards:
            return {"action": "play", "claim": claim, "cards": cards[: request["max_cards"]]}
    if "pass" in request["actions"]:
        return {"action": "pass"}
    claim = random.choice(request["claims"])
    return {"action": "play", "claim": claim, "cards": [random.choice(hand)]}


def choose_challenge(request):
    play = request["last_play"]
    held = sum(card[0] == play["claim"] for card in request["hand"])
    doubt = DOUBT.get(held + play["count"], 1.0)
    last_cards = request["hand_sizes"][play["seat"]] == 0 and request["stock_size"] == 0
    return {"action": "challenge" if last_cards or random.random() < doubt else "accept"}


def main():
    for line in sys.stdin:
        request = json.loads(line)
        if request["type"] == "bye":
            break
        for event in request.get("events", []):
            if event["type"] == "game_start":
                random.seed(event["seed"])

        reply = {"id": request["id"]}
        if request["type"] == "play":
            reply.update(choose_play(request))
        elif request["type"] == "challenge":
            reply.update(choose_challenge(request))
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
