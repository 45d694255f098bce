"""Legal, deterministic play, for the other bots here to depart from."""

import json
import sys


def answer(request):
    reply = {"id": request["id"]}
    if request["type"] == "challenge":
        reply["action"] = "accept"
    elif request["type"] == "play":
        reply.update(action="play", claim=request["claims"][0], cards=request["hand"][:1])
    return reply


def requests():
    for line in sys.stdin:
        request = json.loads(line)
        if request["type"] == "bye":
            return
        yield request


def send(reply):
    print(json.dumps(reply), flush=True)


def run(before=lambda request: None):
    for request in requests():
        before(request)
        send(answer(request))


def run_changing_plays(change):
    for request in requests():
        reply = answer(request)
        send(reply | change(request) if request["type"] == "play" else reply)


if __name__ == "__main__":
    run()
