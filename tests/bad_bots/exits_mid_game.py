import sys

from plain import run

run(lambda request: request["id"] == 5 and sys.exit("giving up"))
