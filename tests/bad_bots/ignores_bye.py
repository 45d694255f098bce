import signal
import time

from plain import run

signal.signal(signal.SIGTERM, signal.SIG_IGN)
run()
time.sleep(600)
