"""Keeping a bot's signals within its own processes, where Landlock cannot: before Linux 6.12.

A filter sees whom a call aims at, but not whose process that is, and runtimes need to signal their
own threads. So the filter lets the first process signal itself, and holds up every other such call
until a thread of the referee has looked up the target. A bot cannot leave its process group, so
its own processes are just those of that group.
"""

import errno
import fcntl
import os
import select
import socket
import struct
import threading
from contextlib import suppress

from referee.sandbox import seccomp

_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_QUESTION = struct.Struct("=Q24xQ40x")  # its number, and the call's first argument
_ANSWER = struct.Struct("=QqiI")
_GO_AHEAD = 1


def install_filter(program: bytes, to_referee: socket.socket) -> None:
    """Runs in the child, between fork and exec. `program` has `seccomp.OWN_SIGNALS`."""
    program = program.replace(struct.pack("I", seccomp.FIRST_PID), struct.pack("I", os.getpid()))
    try:
        questions = seccomp.install_with_listener(program)
    except OSError as error:
        # A container around us listens already, and only one may. The held-up calls then fail.
        if error.errno != errno.EBUSY:
            raise
        seccomp.install(program)
    else:
        socket.send_fds(to_referee, [b"."], [questions])


def supervise(group: int, from_child: socket.socket) -> None:
    """Answer for the process group in the background, until the last of it has gone."""
    from_child.setblocking(False)
    with suppress(BlockingIOError):
        (questions,) = socket.recv_fds(from_child, 1, 1)[1]
        threading.Thread(target=_answer, args=[questions, group], daemon=True).start()


def _answer(questions: int, group: int) -> None:
    poller = select.poll()
    poller.register(questions, select.POLLIN)
    while not poller.poll()[0][1] & select.POLLHUP:
        with suppress(OSError):  # the caller has died, or was interrupted
            question = bytearray(_QUESTION.size)
            fcntl.ioctl(questions, _RECEIVE, question)
            number, argument = _QUESTION.unpack(question)
            target = (argument + 2**31) % 2**32 - 2**31  # the kernel reads a C int
            error = _refusal(target, group)
            fcntl.ioctl(
                questions, _SEND, _ANSWER.pack(number, 0, -error, 0 if error else _GO_AHEAD)
            )
    os.close(questions)


def _refusal(target: int, group: int) -> int:
    """The call's error, or 0. As for `kill`, a target below 1 is a group."""
    try:
        own = os.getpgid(target) == group if target > 0 else target in (0, -group)
    except OSError:
        return errno.ESRCH
    return 0 if own else errno.EPERM
