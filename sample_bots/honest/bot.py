"""A Valepaska bot that lies only when it must, and challenges only certain lies and last cards.

The referee writes one JSON request per line to standard input, and the bot answers each with one
line on standard output. Make it your own by changing `choose_play` and `choose_challenge`.

A card is a rank and a suit, such as "TH" for the ten of hearts, so `card[0]` is its rank.
Standard output is for replies alone. To debug, use print(..., file=sys.stderr).
"""

import json
import random
import sys


def choose_play(request):
    """It is our turn: put down some cards, and claim one of the ranks in `claims` for them."""
    hand = request["hand"]
    for claim in request["claims"]:  # from low to high, with "2" last
        cards = [card for card in hand if card[0] == claim]
        if cards:
            return {"action": "play", "claim": claim, "cards": cards[: request["max_cards"]]}
    if "pass" in request["actions"]:  # only while the game is being opened
        return {"action": "pass"}
    # No card fits, so lie. Varying the lie keeps a game from going round in circles.
    claim = random.choice(request["claims"])
    return {"action": "play", "claim": claim, "cards": [random.choice(hand)]}


def choose_challenge(request):
    """Someone else has played. After a challenge, whoever was wrong takes the whole pile."""
    play = request["last_play"]
    held = sum(card[0] == play["claim"] for card in request["hand"])
    certain_lie = held + play["count"] > 4  # the deck has four cards of each rank
    last_cards = request["hand_sizes"][play["seat"]] == 0 and request["stock_size"] == 0
    return {"action": "challenge" if certain_lie or last_cards else "accept"}


def main(requests):
    for line in requests:
        request = json.loads(line)
        if request["type"] == "bye":
            break
        # `events` is all that happened since the last request: the place to count cards.
        for event in request.get("events", []):
            if event["type"] == "game_start":
                random.seed(event["seed"])  # so that a game can be played again exactly

        reply = {"id": request["id"]}  # "hello" needs no more than this
        if request["type"] == "play":
            reply.update(choose_play(request))
        elif request["type"] == "challenge":
            reply.update(choose_challenge(request))
        print(json.dumps(reply), flush=True)  # without the flush, the reply is never sent


if __name__ == "__main__":
    # Given a file of requests, it leaves standard input free for a debugger.
    with open(sys.argv[1]) if len(sys.argv) == 2 else sys.stdin as requests:
        main(requests)
