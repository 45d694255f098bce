"""An entrant's own pages. A match is reached only through the seat that the entrant had in it."""

from time import time
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request
from fastapi.responses import FileResponse, HTMLResponse

from referee.arena.people import Person
from referee.arena.reviewer import FEWEST_GAMES, review_of
from referee.arena.scores import Seat, Table
from referee.arena.uploads import Refused
from referee.arena.web.access import TheEntrant, form_key
from referee.arena.web.api import own_upload
from referee.arena.web.chart import chart_of
from referee.arena.web.replays import find_replay
from referee.arena.web.site import Site, TheSite
from referee.report.site.audience import Audience
from referee.report.site.build import replay_page
from referee.report.site.pages import Tournament
from referee.results.store.reader import Store

router = APIRouter(prefix="/me", include_in_schema=False)

_RECENT = 8
_PAGE = 50


def _with_tables(site: Site, seats: list[Seat]) -> list[tuple[Seat, Table | None]]:
    return [(seat, site.scores.table(seat.match)) for seat in seats]


def _own_seat(site: Site, person: Person, match: str) -> tuple[Seat, Table]:
    seat, table = site.scores.seat(person.name, match), site.scores.table(match)
    if not (seat and table):
        raise Refused(404, "You have played no such match.")
    return seat, table


@router.get("")
def home(request: Request, site: TheSite, person: TheEntrant) -> HTMLResponse:
    name, standing = person.name, site.scores.standing()
    uploads, points = site.uploads.of(name), site.scores.points(name)
    playing = next((upload for upload in uploads if upload.id == person.playing), None)
    try:
        site.uploads.check_may_send(name, site.options.uploads_per_day)
        refusal = ""
    except Refused as refused:
        refusal = str(refused)
    return site.page(
        "me.html",
        form_key=form_key(request, site, "entrant"),
        person=person,
        url=site.register.settings().url,
        standing=standing,
        has_page=name in dict(site.scores.pages()),
        uploads=uploads,
        playing=playing,
        review=playing and review_of(site.scores, name, playing.version),
        review_from=FEWEST_GAMES,
        queue=[upload.id for upload in site.uploads.waiting() if upload.status == "queued"],
        refusal=refusal,
        uploads_left=site.options.uploads_per_day - len(site.uploads.sent_today(name)),
        chart=chart_of(points, time()) if points else None,
        last_points={point.version: point for point in points},
        matches=_with_tables(site, site.scores.seats(name, limit=_RECENT)),
    )


@router.get("/versions/{id}")
def version(id: str, site: TheSite, person: TheEntrant) -> HTMLResponse:
    return site.page("version.html", upload=own_upload(site, person, id))


@router.get("/versions/{id}/file")
def file(id: str, site: TheSite, person: TheEntrant) -> FileResponse:
    path = site.uploads.path(upload := own_upload(site, person, id))
    return FileResponse(path, media_type="application/octet-stream", filename=upload.file_name)


@router.get("/matches")
def matches(
    site: TheSite,
    person: TheEntrant,
    only: Literal["", "faults", "logs"] = "",
    page: Annotated[int, Query(ge=1, le=10**6)] = 1,
) -> HTMLResponse:
    seats = site.scores.seats(person.name, only=only, skip=(page - 1) * _PAGE, limit=_PAGE + 1)
    return site.page(
        "matches.html",
        matches=_with_tables(site, seats[:_PAGE]),
        only=only,
        page=page,
        more=len(seats) > _PAGE,
    )


@router.get("/matches/{match}")
def match(match: str, site: TheSite, person: TheEntrant) -> HTMLResponse:
    seat, table = _own_seat(site, person, match)
    with Store(site.results) as store:
        records, log = store.games(match), store.logs(match).get(seat.seat, "")
    games = [
        {
            "places": record.places,
            "moves": len(record.moves),
            "stalled": record.stalled,
            "fault": next((fault for fault in record.faults if fault.seat == seat.seat), None),
        }
        for record in records
    ]
    return site.page("match.html", seat=seat, table=table, games=games, log=log)


@router.get("/games/{game}")
def game(game: str, site: TheSite, person: TheEntrant) -> HTMLResponse:
    seat, _ = _own_seat(site, person, game.partition("-")[0])
    replay = find_replay(site, game, Audience(author_of=person.name))
    links = [("My bot", "/me"), ("The match", f"/me/matches/{seat.match}")]
    page = replay_page(Tournament(site.name, private=True, links=links), [replay])
    # It is one file, with a policy of its own for the scripts inside it.
    return HTMLResponse(page, headers={"Content-Security-Policy": "frame-ancestors 'none'"})
