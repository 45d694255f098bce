import os
import time

from plain import run

run(lambda request: request["id"] == 5 and (os.close(1), time.sleep(60)))
