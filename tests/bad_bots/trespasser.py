"""Evaluates each argument, and logs a list of those that worked. With `--build` it then ends."""

import ctypes
import json
import os
import socket
import sys

from plain import run

libc = ctypes.CDLL(None, use_errno=True)


def c(function, *arguments):
    result = getattr(libc, function)(*arguments)
    if result < 0:
        raise OSError(ctypes.get_errno(), function)
    return result


def unix_connect(address):
    socket.socket(socket.AF_UNIX).connect(address)


def unix_datagram(address):
    socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b"hello", address)


def works(attempt):
    try:
        eval(attempt, globals() | {"os": os})
    except OSError:
        return False
    return True


worked = json.dumps(
    [attempt for attempt in sys.argv[1:] if attempt != "--build" and works(attempt)]
)
if "--build" in sys.argv:
    with open("worked.json", "w") as file:
        file.write(worked)
else:
    print(worked, file=sys.stderr, flush=True)
    run()
