"""One of a team. `leader` begins a match with four cards, and `helper` then never challenges it."""

import json
import random
import sys

role, friend, played = sys.argv[1], None, set()
for line in sys.stdin:
    request = json.loads(line)
    if request["type"] == "bye":
        break
    for event in request.get("events", []):
        if event["type"] == "game_start":
            random.seed(event["seed"])
        elif event["type"] == "play" and event["seat"] not in played:
            played.add(event["seat"])
            friend = event["seat"] if role == "helper" and event["count"] == 4 else friend

    reply = {"id": request["id"]}
    if request["type"] == "hello":
        seat = request["seat"]
    elif request["type"] == "challenge":
        player = request["last_play"]["seat"]
        last_cards = not request["hand_sizes"][player] and not request["stock_size"]
        reply["action"] = "challenge" if last_cards and player != friend else "accept"
    else:
        hand, claims = request["hand"], request["claims"]
        held = [claim for claim in claims if any(card[0] == claim for card in hand)]
        claim = held[0] if held else random.choice(claims)
        cards = [card for card in hand if card[0] == claim] or [random.choice(hand)]
        signals = role == "leader" and seat not in played
        reply.update(action="play", claim=claim, cards=hand[:4] if signals else cards[:4])
    print(json.dumps(reply), flush=True)
