"""Challenges every play of the next seat, which under `standard` then leads for ever."""

import json
import random
import sys

for line in sys.stdin:
    request = json.loads(line)
    if request["type"] == "bye":
        break
    reply = {"id": request["id"]}
    for event in request.get("events", []):
        if event["type"] == "game_start":
            random.seed(event["seed"])
    if request["type"] == "hello":
        friend = (request["seat"] + 1) % request["players"]
    elif request["type"] == "challenge":
        player = request["last_play"]["seat"]
        last_cards = not request["hand_sizes"][player] and not request["stock_size"]
        reply["action"] = "challenge" if player == friend or last_cards else "accept"
    else:
        hand, claims = request["hand"], request["claims"]
        held = [claim for claim in claims if any(card[0] == claim for card in hand)]
        claim = held[0] if held else random.choice(claims)
        cards = [card for card in hand if card[0] == claim] or [random.choice(hand)]
        reply.update(action="play", claim=claim, cards=cards[: request["max_cards"]])
    print(json.dumps(reply), flush=True)
