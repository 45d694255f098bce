import os
import time

until = time.monotonic() + 60
while time.monotonic() < until:
    os.write(1, b"\n" * 65536)
