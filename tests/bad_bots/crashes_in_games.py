"""Crashes in the games whose numbers are its arguments, and logs how each process began."""

import sys

from plain import run


def crash(request):
    if request["id"] == 1:
        first = request["events"][0]
        print(first["type"], first["game"], file=sys.stderr, flush=True)
    for event in request.get("events", []):
        if event["type"] == "game_start" and str(event["game"]) in sys.argv[1:]:
            sys.exit(3)


run(crash)
