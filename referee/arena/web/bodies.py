"""How long a request's body is waited for, and what becomes of one that its route leaves unread.

A connection that is closed on unread bytes is reset, and the answer is lost with it: a proxy then
says 502. So the rest of a refused body is read and thrown away before the answer, within bounds.
Past them the answer goes first, and the sender gets a moment to read it.
"""

import asyncio
from time import monotonic

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from referee.sandbox.limits import MB

UPLOADING = "referee.uploading"  # in a request's scope: whether a route is taking its upload

_UPLOAD_PATH = "/api/submissions"  # which bounds the size itself
_UPLOAD_SECONDS = 60
_OTHER_SECONDS = 10
_OTHER_BYTES = 64 * 1024
_SLOWEST = 1000  # bytes a second
_DISCARD_BYTES = 128 * MB  # over the largest `upload_size`
_DISCARD_SECONDS = 60
_PAUSE_SECONDS = 2


class _Exchange:
    def __init__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._scope, self._receive, self._send = scope, receive, send
        self._headers = Headers(scope=scope)
        self._length = int(self._headers.get("content-length", 0))
        self._is_upload = scope["path"] == _UPLOAD_PATH
        self._patience = _UPLOAD_SECONDS if self._is_upload else _OTHER_SECONDS
        self._due = monotonic() + self._patience
        self._received = 0
        self._stalled = False
        self.unread = self._length > 0 or "transfer-encoding" in self._headers

    async def receive(self) -> Message:
        """To its route, a body that is late or too large is one whose sender has gone."""
        if self._scope["method"] in ("GET", "HEAD"):
            await asyncio.Future()  # no page reads a body: this is one that listens for the end
        if not self.unread:
            return await self._receive()
        self._scope[UPLOADING] = self._is_upload
        message = await self._next(self._due)
        earned = len(message.get("body", b"")) / _SLOWEST
        self._due = min(self._due + earned, monotonic() + self._patience)
        too_large = self._received > _OTHER_BYTES and not self._is_upload
        return {"type": "http.disconnect"} if too_large else message

    async def send(self, message: Message) -> None:
        self._scope[UPLOADING] = False
        if message["type"] == "http.response.start":
            # A proxy passes `Expect` on, but does not wait for our word.
            holds_back = "expect" in self._headers and "x-forwarded-for" not in self._headers
            if self._length <= _DISCARD_BYTES and (self._received or not holds_back):
                await self._discard(_DISCARD_SECONDS)
            if self.unread:
                message["headers"] = [*message["headers"], (b"connection", b"close")]
        elif self.unread and not message.get("more_body"):
            await self._send({**message, "more_body": True})
            await self._discard(_PAUSE_SECONDS)
            message = {"type": "http.response.body"}
        await self._send(message)

    async def _discard(self, seconds: float) -> None:
        end, most = monotonic() + seconds, self._received + _DISCARD_BYTES
        while self.unread and not self._stalled and self._received < most and monotonic() < end:
            await self._next(monotonic() + _PAUSE_SECONDS)

    async def _next(self, due: float) -> Message:
        try:
            message = await asyncio.wait_for(self._receive(), due - monotonic())
        except TimeoutError:
            message = {"type": "http.disconnect"}
        if message["type"] == "http.disconnect":
            self._stalled = True
        else:
            self._received += len(message["body"])
            self.unread = message["more_body"]
        return message


def with_bounded_bodies(app: ASGIApp) -> ASGIApp:
    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        if (exchange := _Exchange(scope, receive, send)).unread:
            receive, send = exchange.receive, exchange.send
        await app(scope, receive, send)

    return wrapped
