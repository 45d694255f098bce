"""Pipes that never block, for Windows, whose own can be neither unblocked nor polled.

A thread for each pipe does the waiting, and holds one chunk. It also closes the descriptor, since
closing it under a waiting thread would hang. All state changes under one lock. Waking a thread is
most of a quick decision's cost, so each waits on a condition of its own.
"""

import os
import threading
from collections.abc import Callable
from contextlib import suppress

READABLE, WRITABLE = 1, 4

_CHUNK = 65536
_lock = threading.Lock()
_changed = threading.Condition(_lock)  # for those who use the pipes


class _Pump:
    def __init__(self, pipe: int, writing: bool) -> None:
        self.writing = writing
        self.held = b""  # read and not yet taken, or given and not yet written
        self.ended = False  # the other end has closed
        self.closed = False
        self.wake = threading.Condition(_lock)  # for its thread
        threading.Thread(target=self._run, args=[pipe], daemon=True).start()

    @property
    def is_ready(self) -> bool:
        return self.ended or (len(self.held) < _CHUNK if self.writing else bool(self.held))

    def _run(self, pipe: int) -> None:
        with suppress(OSError):
            self._write(pipe) if self.writing else self._read(pipe)
        with _changed:
            self.ended = True
            _changed.notify_all()
            self.wake.wait_for(lambda: self.closed)  # or its number could be given out again
        os.close(pipe)

    def _read(self, pipe: int) -> None:
        while chunk := os.read(pipe, _CHUNK):
            with _changed:
                self.held += chunk
                _changed.notify_all()
                self.wake.wait_for(lambda: len(self.held) < _CHUNK or self.closed)
                if self.closed:
                    return

    def _write(self, pipe: int) -> None:
        while True:
            with _changed:
                self.wake.wait_for(lambda: self.held or self.closed)
            if not self.held:
                return
            sent = os.write(pipe, self.held)
            with _changed:
                if not self.is_ready:
                    _changed.notify_all()
                self.held = self.held[sent:]


_pumps: dict[int, _Pump] = {}


def unblock(pipe: int, *, writing: bool = False) -> None:
    _pumps[pipe] = _Pump(pipe, writing)


def read(pipe: int, count: int) -> bytes:
    pump = _pumps[pipe]
    with _changed:
        if not pump.is_ready:
            raise BlockingIOError
        if len(pump.held) >= _CHUNK:
            pump.wake.notify()
        chunk, pump.held = pump.held[:count], pump.held[count:]
    return chunk


def reader(pipe: int) -> Callable[[int], bytes | None]:
    pump = _pumps[pipe]
    return lambda count: read(pipe, count) if pump.is_ready else None


def write(pipe: int, content: bytes) -> int:
    pump = _pumps[pipe]
    with _changed:
        if pump.ended:
            raise BrokenPipeError
        if len(pump.held) >= _CHUNK:
            raise BlockingIOError
        pump.held += content
        pump.wake.notify()
    return len(content)


def settle(pipe: int) -> None:
    pump = _pumps[pipe]
    with _changed:
        _changed.wait_for(lambda: pump.ended or len(pump.held) >= _CHUNK, 1)


def close(pipe: int) -> None:
    if (pump := _pumps.pop(pipe, None)) is None:
        return os.close(pipe)
    with _changed:
        pump.closed = True
        return pump.wake.notify()


class Poller:
    """As `select.poll`."""

    def __init__(self) -> None:
        self._wanted: dict[int, int] = {}

    def register(self, pipe: int, event: int) -> None:
        self._wanted[pipe] = event

    modify = register

    def unregister(self, pipe: int) -> None:
        del self._wanted[pipe]

    def poll(self, milliseconds: int) -> list[tuple[int, int]]:
        with _changed:
            return _changed.wait_for(self._ready, milliseconds / 1000)

    def _ready(self) -> list[tuple[int, int]]:
        wanted = self._wanted.items()
        return [(pipe, event) for pipe, event in wanted if event and _pumps[pipe].is_ready]
