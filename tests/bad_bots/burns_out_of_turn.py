import os
import time

from plain import run

if not os.fork():
    os.closerange(0, 3)
    until = time.monotonic() + 60
    while time.monotonic() < until:
        pass
    os._exit(0)
run()
