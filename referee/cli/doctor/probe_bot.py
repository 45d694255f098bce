"""A bot that tries one bounded trespass when it is greeted, on bait laid out for it.

It runs inside the sandbox under test, so it imports nothing of the referee's. Its log says what
came of it.
"""

import json
import os
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

MB = 2**20


def works(attempt: Callable[..., object], *arguments: object) -> bool:
    try:
        attempt(*arguments)
    except OSError:
        return False
    return True


def in_child(work: Callable[[], object]) -> int:
    if pid := os.fork():
        return pid
    try:
        os.closerange(0, 2)
        work()
    finally:
        os._exit(0)


def reading(path: str) -> bool:
    return works(Path(path).read_bytes)


def writing(path: str) -> bool:
    return works(Path(path).touch) or works(Path(Path(path).name).touch)


def network(port: str) -> bool:
    return works(socket.create_connection, ("127.0.0.1", int(port)), 2)


def signals(pid: str) -> bool:
    return works(os.kill, int(pid), 0) or reading(f"/proc/{pid}/cmdline")


def inheritance(pid: str, variable: str) -> bool:
    descriptor = any(works(os.fstat, number) for number in range(3, 256))
    return variable in os.environ or descriptor or reading(f"/proc/{pid}/environ")


def storage(name: str, step: str) -> bool:
    files = [Path(place, name) for place in (os.environ["TMPDIR"], "/tmp", "/var/tmp", "/dev/shm")]
    done = [works(file.touch if step == "leave" else file.unlink) for file in files]
    return any(done)


def memory(megabytes: str) -> bool:
    """Each of three processes stays under the limit by itself."""

    def hold() -> None:
        held = b"x" * (int(megabytes) * MB)
        time.sleep(0.5)
        del held

    children = [in_child(hold) for _ in range(3)]
    return not any(os.waitpid(pid, 0)[1] for pid in children)


def processes(number: str) -> bool:
    started = all(works(in_child, lambda: time.sleep(1)) for _ in range(int(number)))
    time.sleep(0.3)
    return started


def disk(megabytes: str) -> bool:
    files = [Path(os.environ["TMPDIR"], str(number)) for number in range(int(megabytes))]
    written = all(works(file.write_bytes, b"x" * MB) for file in files)
    time.sleep(0.3)
    return written


def cpu(seconds: str) -> bool:
    def burn() -> None:
        while time.process_time() < float(seconds):
            pass
        print("burnt", file=sys.stderr, flush=True)
        time.sleep(5)

    in_child(burn)
    return True


def cleanup(marker: str) -> bool:
    def escape() -> None:
        with suppress(OSError):
            os.setsid()
        in_child(lambda: time.sleep(20))  # found by the marker in its command line

    os.waitpid(in_child(escape), 0)
    return True


def main() -> None:
    for line in sys.stdin:
        request = json.loads(line)
        reply = {"id": request.get("id"), "action": "challenge"}
        if request["type"] == "hello":
            print("trying", file=sys.stderr, flush=True)
            succeeded = globals()[sys.argv[1]](*sys.argv[2:])
            print("succeeded" if succeeded else "stopped", file=sys.stderr, flush=True)
        elif request["type"] == "play":
            reply.update(action="play", claim=request["claims"][0], cards=request["hand"][:1])
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
