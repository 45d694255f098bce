"""Double-forks a sleeper, then keeps its match going. Its argument marks the processes."""

import os
import time
from contextlib import suppress

from plain import run

if not os.fork():
    os.closerange(0, 3)
    with suppress(OSError):
        os.setsid()
    if not os.fork():
        time.sleep(60)
    os._exit(0)
os.wait()
run(lambda request: time.sleep(0.05))
