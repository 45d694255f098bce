"""Serving HTTP so that clients who stall cannot keep others out.

uvicorn waits for a request's head without end, and accepts until it has no files left. Here a head
has a time limit, and one connection too many ends the one that has been silent for longest.
"""

import asyncio
import logging
import socket
from functools import cache
from time import monotonic

import h11
import uvicorn
from starlette.types import ASGIApp, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

from referee.arena.web.bodies import UPLOADING, with_bounded_bodies
from referee.sandbox.systems.posix import allow_open_files

_HEAD_SECONDS = 10
_MOST_CONNECTIONS = 2000
_FILES_EACH = 3  # its socket, a file that is sent or received, and a share of the databases
_ACCEPTED_AT_ONCE = 16  # they are counted only afterwards
_REPEAT_SECONDS = 60


@cache
def _most_connections() -> int:
    return allow_open_files(_MOST_CONNECTIONS * _FILES_EACH) // _FILES_EACH


class _Connection(H11Protocol):
    _head_timer: asyncio.TimerHandle

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._heard = monotonic()
        self._head_timer = self.loop.call_later(_HEAD_SECONDS, self._end_if_headless)
        if len(self.connections) > _most_connections():
            ours = (each for each in self.connections if isinstance(each, _Connection))
            self.connections.remove(idlest := min(ours, key=_Connection._worth))
            idlest.transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self._head_timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._heard = monotonic()
        super().data_received(data)

    def on_response_complete(self) -> None:
        self._head_timer.cancel()
        self._head_timer = self.loop.call_later(_HEAD_SECONDS, self._end_if_headless)
        super().on_response_complete()

    def send_400_response(self, msg: str) -> None:
        if self.conn.our_state in (h11.IDLE, h11.SEND_RESPONSE):
            super().send_400_response(msg)
        self.transport.close()
        if self.cycle:
            self.cycle.disconnected = True  # or its route would answer too

    def _end_if_headless(self) -> None:
        if self.conn.their_state is h11.IDLE:
            self.transport.close()

    def _worth(self) -> tuple[bool, float]:
        """Whoever is uploading or waits for us goes last."""
        if not self.cycle or self.cycle.response_complete or self.flow.write_paused:
            return False, self._heard
        return not self.cycle.more_body or bool(self.scope.get(UPLOADING)), self._heard


class _Listener(socket.socket):
    def listen(self, backlog: int = 0, /) -> None:
        """It listens already. asyncio would cut its queue to the number accepted at once."""


class _Seldom(logging.Filter):
    """Each line of code may write to the log once a minute, whatever clients do."""

    def __init__(self) -> None:
        self._quiet_until: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if monotonic() < self._quiet_until.get(place := (record.pathname, record.lineno), 0):
            return False
        self._quiet_until[place] = monotonic() + _REPEAT_SECONDS
        return True


def serve_http(app: ASGIApp, listener: int) -> None:
    """On the descriptor of a socket that listens, until the process is ended."""
    (log := logging.StreamHandler()).addFilter(_Seldom())
    logging.basicConfig(format="warning: %(message)s", handlers=[log])
    bounded, turns = with_bounded_bodies(app), asyncio.Semaphore(_most_connections())

    async def in_turn(scope: Scope, receive: Receive, send: Send) -> None:
        async with turns:  # a request, and a file that it has open, can outlast its connection
            await bounded(scope, receive, send)

    config = uvicorn.Config(
        in_turn,
        http=_Connection,
        loop="asyncio",
        backlog=_ACCEPTED_AT_ONCE,
        access_log=False,
        log_config=None,
        log_level="error",
        server_header=False,
        lifespan="off",
        ws="none",
    )
    uvicorn.Server(config).run([_Listener(fileno=listener)])
