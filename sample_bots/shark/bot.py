"""A bot worth beating: it counts cards, learns its opponents' habits and plans its endgame.

table.py follows the game, with cards.py for the cards and habits.py for the opponents.
strategy.py weighs each move by what it does to the race to go out, which race.py judges.
"""

import json
import sys

from strategy import choose_challenge, choose_play
from table import Table


def main():
    for line in sys.stdin:
        request = json.loads(line)
        if request["type"] == "bye":
            break
        reply = {"id": request["id"]}
        if request["type"] == "hello":
            table = Table(request)
        elif request["type"] == "play":
            table.update(request)
            reply.update(choose_play(request, table))
        elif request["type"] == "challenge":
            table.update(request)
            reply.update(choose_challenge(request, table))
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
