"""Makes legal moves at random: the bot that any other should beat."""

import json
import random
import sys

CHALLENGE_RATE = 0.1


def choose_play(request):
    action = random.choice(request["actions"])
    if action != "play":
        return {"action": action}
    count = random.randint(1, min(request["max_cards"], 4))
    cards = random.sample(request["hand"], count)
    return {"action": "play", "claim": random.choice(request["claims"]), "cards": cards}


def choose_challenge(request):
    return {"action": "challenge" if random.random() < CHALLENGE_RATE else "accept"}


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
