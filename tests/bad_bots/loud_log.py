import sys

from plain import run


def shout(request):
    if request["id"] == 1:
        sys.stderr.write("first words" + "x" * 10_000_000 + "last words")
        sys.stderr.flush()


run(shout)
