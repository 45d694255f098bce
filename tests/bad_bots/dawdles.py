"""Arguments: `sleep` or `work`, the seconds, and the ids of the requests (default: all)."""

import sys
import time

from plain import run

how, seconds, *ids = sys.argv[1:]


def dawdle(request):
    if request["id"] and (not ids or str(request["id"]) in ids):
        print(request["id"], request["time_ms"], file=sys.stderr, flush=True)
        if how == "sleep":
            time.sleep(float(seconds))
        until = time.process_time() + float(seconds)
        while how == "work" and time.process_time() < until:
            pass


run(dawdle)
