"""The web process: its routes, what it answers to a failure, and the headers of every answer."""

import logging
import os
from math import ceil
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from referee import __version__
from referee.arena.children import read_argument
from referee.arena.refusal import Refused
from referee.arena.web import access, api, entrant, organiser, practice, public
from referee.arena.web.connections import serve_http
from referee.arena.web.settings import SiteSettings
from referee.arena.web.site import Site
from referee.errors import RefereeError
from referee.report.site.html import STATIC
from referee.text import printable

_NICENESS = 3  # on a core that it shares, a bot gets two thirds
_HEADERS = {
    b"content-security-policy": b"default-src 'self'; img-src data:; frame-ancestors 'none'; "
    b"base-uri 'none'; form-action 'self'",
    b"referrer-policy": b"no-referrer",
    b"x-content-type-options": b"nosniff",
    b"cross-origin-resource-policy": b"same-origin",
}


def make_app(site: Site) -> FastAPI:
    # FastAPI's own pages for the API load their scripts from elsewhere.
    app = FastAPI(title=site.name, version=__version__, docs_url=None, redoc_url=None)
    app.state.site = site
    for module in (api, practice, public, access, entrant, organiser):
        app.include_router(module.router)
    app.mount("/arena", StaticFiles(directory=Path(__file__).with_name("static")))
    for folder in ("css", "js"):
        app.mount(f"/{folder}", StaticFiles(directory=STATIC / folder))
    refusals = (Refused, HTTPException, RequestValidationError, ClientDisconnect)
    for kind in (*refusals, RefereeError, OSError):
        app.add_exception_handler(kind, _answer_failure)
    return app


def _as_refusal(error: Exception) -> Refused:
    if isinstance(error, Refused):
        return error
    if isinstance(error, HTTPException):
        detail = "There is no such page" if error.status_code == 404 else error.detail.rstrip(".")
        return Refused(error.status_code, f"{detail}.")
    if isinstance(error, RequestValidationError):
        return Refused(400, "Something in that address is missing or wrong.")
    if isinstance(error, ClientDisconnect):
        return Refused(400, "The request did not arrive whole, or is too large.")
    logging.warning("A request failed: %s", printable(str(error)))
    return Refused(503, "The arena cannot use its disk just now. Tell the organiser.")


async def _answer_failure(request: Request, error: Exception) -> Response:
    site: Site = request.app.state.site
    refused = _as_refusal(error)
    response: Response
    if request.method != "GET" or request.url.path.startswith("/api/") or refused.status == 503:
        response = JSONResponse({"detail": str(refused)}, refused.status)
    else:
        template = "enter.html" if refused.status == 401 else "refused.html"
        response = site.page(template, refused.status, problem=str(refused))
    if refused.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    if refused.retry_after:
        response.headers["Retry-After"] = str(ceil(refused.retry_after))
    return response


def _with_headers(app: ASGIApp) -> ASGIApp:
    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = dict(message["headers"])
                usual = _HEADERS | {
                    b"cache-control": b"no-cache" if b"etag" in own else b"no-store"
                }
                added = (header for header in usual.items() if header[0] not in own)
                message["headers"] = [*message["headers"], *added]
            await send(message)

        await app(scope, receive, sending)

    return wrapped


def main() -> None:
    settings: SiteSettings = read_argument()
    (site := Site(settings)).uploads.sweep()
    app = _with_headers(make_app(site))
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # the sender is told
    os.nice(_NICENESS)
    serve_http(app, settings.listener)
