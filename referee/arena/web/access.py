"""Who is asking. A program sends its token as a bearer, and a browser keeps it in a cookie.

With a cookie, a request that changes anything must also have the page's form key in a header.
Another site can neither read that key nor set a header.
"""

import hmac
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import HTMLResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from referee.arena.people import Person
from referee.arena.refusal import Refused
from referee.arena.web.site import Site, TheSite

Role = Literal["entrant", "organiser"]

_FORM_KEY = "X-Form-Key"
_COOKIE_SECONDS = 180 * 24 * 3600
_UNKNOWN = "This token is not known here. It may have been replaced: ask the organiser for another."

_Bearer = Annotated[
    HTTPAuthorizationCredentials | None,
    Depends(HTTPBearer(auto_error=False, description="The token from your invitation.")),
]

router = APIRouter(include_in_schema=False)


def _cookie(site: Site, role: Role) -> str:
    """Arenas on one host share their cookies, whatever the port."""
    return f"{role}-{site.final_seed_hash[:8]}"


def form_key(request: Request, site: Site, role: Role) -> str:
    token = request.cookies.get(_cookie(site, role), "")
    return hmac.digest(token.encode(errors="replace"), b"form", "sha256").hex()


def _token(request: Request, site: Site, bearer: _Bearer, role: Role) -> str:
    if bearer:
        return bearer.credentials
    if not (token := request.cookies.get(_cookie(site, role))):
        if role == "organiser":
            raise Refused(401, "Open the organiser's link. `referee invite --organiser` makes one.")
        raise Refused(401, "This needs your token, which is in the link of your invitation.")
    if request.method != "GET":
        sent = request.headers.get(_FORM_KEY, "").encode()
        if not hmac.compare_digest(sent, form_key(request, site, role).encode()):
            raise Refused(403, "That did not come from your page. Load it again, and try anew.")
    return token


async def _entrant(request: Request, site: TheSite, bearer: _Bearer) -> Person:
    token = _token(request, site, bearer, "entrant")
    if person := site.people.with_token(token):
        return person
    if site.people.is_organiser(token):
        raise Refused(403, "This is for entrants, and that is the organiser's token.")
    raise Refused(401, _UNKNOWN)


async def only_organiser(request: Request, site: TheSite, bearer: _Bearer) -> None:
    if not site.people.is_organiser(token := _token(request, site, bearer, "organiser")):
        if site.people.with_token(token):
            raise Refused(403, "This is for the organiser.")
        raise Refused(401, _UNKNOWN)


TheEntrant = Annotated[Person, Depends(_entrant)]


@router.get("/enter")
def entrance(site: TheSite) -> HTMLResponse:
    return site.page("enter.html", problem="")


@router.post("/enter")
def enter(request: Request, response: Response, site: TheSite, bearer: _Bearer) -> dict[str, str]:
    token = bearer.credentials if bearer else ""
    role: Role = "organiser" if site.people.is_organiser(token) else "entrant"
    if role == "entrant" and not site.people.with_token(token):
        raise Refused(401, _UNKNOWN)
    response.set_cookie(
        _cookie(site, role),
        token,
        max_age=_COOKIE_SECONDS,
        httponly=True,
        samesite="strict",
        secure=request.headers.get("origin", str(request.url)).startswith("https:"),
    )
    return {"next": "/me" if role == "entrant" else "/organiser"}


@router.post("/me/leave", dependencies=[Depends(_entrant)])
def leave(response: Response, site: TheSite) -> dict[str, str]:
    response.delete_cookie(_cookie(site, "entrant"))
    return {"next": "/"}


@router.post("/organiser/leave", dependencies=[Depends(only_organiser)])
def leave_as_organiser(response: Response, site: TheSite) -> dict[str, str]:
    response.delete_cookie(_cookie(site, "organiser"))
    return {"next": "/"}
