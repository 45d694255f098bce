import time

from plain import run


def spin(request):
    until = time.monotonic() + 60
    while request["id"] == 3 and time.monotonic() < until:
        pass


run(spin)
