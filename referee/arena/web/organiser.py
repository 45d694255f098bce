"""The organiser's page, and the orders given on it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import msgspec
from fastapi import APIRouter, Depends, Request
from fastapi.responses import HTMLResponse

from referee.arena import enrolment
from referee.arena.people import Person
from referee.arena.refusal import Refused
from referee.arena.web.access import form_key, only_organiser
from referee.arena.web.site import TheSite
from referee.errors import UsageError
from referee.parsing.times import read_time
from referee.parsing.values import read_name

router = APIRouter(
    prefix="/organiser", include_in_schema=False, dependencies=[Depends(only_organiser)]
)


def _named(name: str, site: TheSite) -> Person:
    try:
        return site.people.find(name)
    except UsageError as error:
        raise Refused(404, str(error)) from None


TheNamed = Annotated[Person, Depends(_named)]


@contextmanager
def _refusing() -> Iterator[None]:
    """What the command line would refuse, in its words."""
    try:
        yield
    except UsageError as error:
        raise Refused(409, str(error)) from None
    except ValueError as error:
        raise Refused(400, f"That cannot be read: {error}") from None


def _game_in(line: str) -> str | None:
    """Where `referee fairplay` gives the command for a replay, the page has a link."""
    found = re.fullmatch(r" +referee replay .* ([0-9a-f]+-\d+)", line)
    return found[1] if found else None


@router.get("")
def overview(request: Request, site: TheSite) -> HTMLResponse:
    people = site.people.all()
    findings = msgspec.json.decode(site.scores.published("fairplay") or b"[]")
    return site.page(
        "organiser.html",
        form_key=form_key(request, site, "organiser"),
        names=site.people.course().names(public=False),
        practice=site.practices.waiting(),
        activity=site.scores.activity(),
        standing=site.scores.standing(),
        queue=site.uploads.waiting(),
        people=people,
        latest={upload.entrant: upload for upload in site.uploads.latest()},
        playing={person.name: site.uploads.find(person.playing or "") for person in people},
        findings=[(line, _game_in(line)) for line in findings],
    )


@router.post("/pause")
def pause(site: TheSite) -> None:
    site.register.change(paused=True)


@router.post("/resume")
def resume(site: TheSite) -> None:
    site.register.change(paused=False)


@router.post("/close")
def close(site: TheSite, extensions: bool = False) -> None:
    site.deadlines.close()
    if extensions:
        site.deadlines.end_extensions()


@router.post("/undo-close")
def undo_close(site: TheSite) -> None:
    with _refusing():
        site.deadlines.undo_close()


@router.post("/reveal")
def reveal(site: TheSite) -> None:
    if site.deadlines.is_open():
        raise Refused(409, "Uploads are still open, so there is no final to show.")
    site.register.change(revealed=True)


@router.get("/entrant")
def entrant(request: Request, site: TheSite, person: TheNamed) -> HTMLResponse:
    return site.page(
        "entrant.html",
        form_key=form_key(request, site, "organiser"),
        person=person,
        real=site.people.course().names(public=False)[person.name],
        public=site.names()[person.name],
        standing=site.scores.standing(),
        uploads=site.uploads.of(person.name),
        playing=site.uploads.find(person.playing or ""),
    )


@router.post("/disqualify")
def disqualify(site: TheSite, person: TheNamed, undo: bool = False) -> None:
    site.people.disqualify(person.name, not undo)


@router.post("/extend")
def extend(site: TheSite, person: TheNamed, until: str) -> None:
    with _refusing():
        site.deadlines.extend(person.name, read_time(until))


@router.post("/rename")
def rename(site: TheSite, person: TheNamed, to: str) -> dict[str, str]:
    with _refusing():
        enrolment.rename(site.register, person.name, read_name(" ".join(to.split())))
    return {"next": "/organiser"}


@router.post("/remove")
def remove(site: TheSite, person: TheNamed) -> dict[str, str]:
    with _refusing():
        site.people.remove([person.name])
    return {"next": "/organiser"}
