"""Slips an extra card in with many of its plays, and opens whether it has the rank or not."""

import json
import random
import sys

BLUFF_RATE = 0.5


def choose_play(request):
    hand, claims = request["hand"], request["claims"]
    held = [claim for claim in claims if any(card[0] == claim for card in hand)]
    claim = held[0] if held else random.choice(claims)
    cards = [card for card in hand if card[0] == claim]
    others = [card for card in hand if card[0] != claim]
    # Last cards are nearly always challenged, so keep one back to finish with the truth.
    room_to_bluff = len(others) > 1 and len(cards) < 3
    if not cards or (room_to_bluff and random.random() < BLUFF_RATE):
        cards.append(random.choice(others))
    return {"action": "play", "claim": claim, "cards": cards[: request["max_cards"]]}


def choose_challenge(request):
    play = request["last_play"]
    held = sum(card[0] == play["claim"] for card in request["hand"])
    certain_lie = held + play["count"] > 4
    last_cards = request["hand_sizes"][play["seat"]] == 0 and request["stock_size"] == 0
    return {"action": "challenge" if certain_lie or last_cards else "accept"}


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
