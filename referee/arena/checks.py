"""Giving every upload a verdict. Checks run beside the workers, so none waits for a match."""

import threading
from contextlib import closing, suppress
from dataclasses import replace
from multiprocessing.connection import Connection, Pipe
from time import monotonic
from typing import Self

from msgspec import structs

from referee.arena import checker
from referee.arena.children import ModuleProcess
from referee.arena.uploads import Upload, Uploads, Verdict
from referee.errors import RefereeError
from referee.sandbox.host import cores
from referee.text import duration
from referee.tournament.contest import Contest

_POLL_SECONDS = 0.2
_RETRY_SECONDS = 30
_TRIES = 3
_CHECKS_PER_PROCESS = 50
_HOST_FAILED = (
    "The arena's machine failed while checking it, which says nothing about your bot. "
    "Tell the organiser, and send it again: this upload does not count towards your limit."
)


class _Stopped(Exception):
    pass


class _Checker:
    """A process that is started when needed. While there is a queue, it serves several uploads."""

    def __init__(self, stopping: threading.Event) -> None:
        self._stopping = stopping
        self._running: tuple[ModuleProcess, Connection[object, Verdict]] | None = None
        self._checks = 0

    def check(self, request: checker.CheckRequest) -> Verdict | None:
        """None if the host failed."""
        limits = request.config.limits
        # Far beyond what the limits let a check take, even with several ways to build the bot.
        longest_ms = 3 * limits.build_ms + 30 * limits.bank_ms + 1000 * limits.decision_ms
        deadline = monotonic() + (patience := 600 + longest_ms / 1000)
        connection = self._connection()
        try:
            connection.send(request)
            while not connection.poll(_POLL_SECONDS):
                if self._stopping.is_set():
                    raise _Stopped
                if monotonic() > deadline:
                    self.close()
                    return Verdict([], f"The check was given up after {duration(patience)}.")
            return connection.recv()
        except (EOFError, OSError):
            self.close()
            return None

    def _connection(self) -> "Connection[object, Verdict]":
        if self._checks >= _CHECKS_PER_PROCESS:
            self.close()
        if not self._running:
            ours, theirs = Pipe()
            with theirs:
                self._running = (
                    ModuleProcess(checker.__name__, theirs.fileno(), [theirs.fileno()]),
                    ours,
                )
        self._checks += 1
        return self._running[1]

    def close(self) -> None:
        if self._running:
            child, connection = self._running
            child.end()
            connection.close()
        self._running, self._checks = None, 0


class Checks:
    """They go on for as long as this is entered. What is cut short is checked the next time."""

    def __init__(self, uploads: Uploads, contest: Contest) -> None:
        self._uploads = uploads
        self._contest = contest
        self._stopping = threading.Event()
        # More than one, so that a slow build holds up nobody else.
        at_once = max(2, min(cores() // 2, 4))
        self._threads = [threading.Thread(target=self._work) for _ in range(at_once)]

    def __enter__(self) -> Self:
        self._uploads.requeue()
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.join()

    def _work(self) -> None:
        upload = None
        with suppress(_Stopped), closing(_Checker(self._stopping)) as process:
            while not self._stopping.is_set():
                try:
                    if upload := upload or self._uploads.begin_check():
                        self._uploads.end_check(upload, self._verdict(upload, process))
                        upload = None
                    else:
                        process.close()
                        self._stopping.wait(_POLL_SECONDS)
                except (RefereeError, OSError) as error:  # as when the disk is full
                    self._contest.display.warn(f"Checking is held up: {error}")
                    self._stopping.wait(_RETRY_SECONDS)

    def _verdict(self, upload: Upload, process: _Checker) -> Verdict:
        contest = self._contest
        request = checker.CheckRequest(
            replace(contest.config, seed=None, entrants=(self._uploads.as_entrant(upload.id),)),
            contest.host,
            structs.replace(contest.conditions, seed=""),
        )
        for _ in range(_TRIES):
            if verdict := process.check(request):
                return verdict
        return Verdict([], _HOST_FAILED, counts=False)
