"""An entrant's own pages. A match is reached only through the seat that the entrant had in it."""

from time import time
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from fastapi.responses import FileResponse, HTMLResponse

from referee.arena.listing import mean_scores
from referee.arena.people import Person
from referee.arena.refusal import Refused, refusal_of
from referee.arena.reviewer import FEWEST_GAMES, review_of
from referee.arena.scores import Only, Seat, Table
from referee.arena.uploads import Upload
from referee.arena.web.access import TheEntrant, form_key
from referee.arena.web.chart import chart_of
from referee.arena.web.own_versions import OwnVersions, own_upload
from referee.arena.web.replays import KeptMatch
from referee.arena.web.site import Site, TheSite
from referee.report.site.audience import Audience
from referee.report.site.build import replay_page
from referee.report.site.pages import Tournament

router = APIRouter(prefix="/me", include_in_schema=False)

_RECENT = 8
_PAGE = 50


def _with_tables(site: Site, seats: list[Seat]) -> list[tuple[Seat, Table | None]]:
    return [(seat, site.scores.table(seat.match)) for seat in seats]


def _own_match(site: Site, person: Person, match: str) -> tuple[Seat, KeptMatch]:
    if (practice := site.practices.find(person.name, match)) and (played := practice.played):
        return played.seat, KeptMatch(site, played.table, practice)
    seat, table = site.scores.seat(person.name, match), site.scores.table(match)
    if not (seat and table):
        raise Refused(404, "You have played no such match.")
    return seat, KeptMatch(site, table)


def _same_as(uploads: list[Upload], version: int) -> list[int]:
    """A match is listed under the first version that played it."""
    sources = {each.source for each in uploads if each.version == version and each.source}
    return [version, *(each.version for each in uploads if each.source in sources)]


def _page(
    request: Request, site: Site, person: Person, template: str, **values: Any
) -> HTMLResponse:
    key, names = form_key(request, site, "entrant"), site.names()
    may_choose = not person.disqualified and site.deadlines.is_open(person.name)
    return site.page(
        template, form_key=key, person=person, names=names, may_choose=may_choose, **values
    )


@router.get("")
def home(request: Request, site: TheSite, person: TheEntrant) -> HTMLResponse:
    name, per_day = person.name, site.options.uploads_per_day
    versions, points = OwnVersions(site, person), site.scores.points(name)
    playing, change = versions.playing, site.register.settings().change
    points = [point for point in points if not change or point.time > change.when.timestamp()]
    return _page(
        *(request, site, person, "me.html"),
        standing=site.scores.standing(),
        has_page=site.names()[name] in dict(site.scores.pages()),
        uploads=site.uploads.of(name),
        versions=versions,
        playing=playing,
        wished=site.uploads.find(person.wished or ""),
        review=playing and review_of(site.scores, name, playing.version),
        review_from=FEWEST_GAMES,
        queue=[upload.id for upload in site.uploads.waiting() if upload.status == "queued"],
        refusal=refusal_of(lambda: site.uploads.check_may_send(name, per_day)),
        uploads_left=per_day - len(site.uploads.sent_lately(name)),
        chart=chart_of(points, time()) if points else None,
        matches=_with_tables(site, site.scores.seats(name, limit=_RECENT)),
    )


@router.get("/versions/{id}")
def version(id: str, request: Request, site: TheSite, person: TheEntrant) -> HTMLResponse:
    upload = own_upload(site, person, id)
    same = _same_as(site.uploads.of(person.name), upload.version)
    return _page(
        *(request, site, person, "version.html"),
        upload=upload,
        versions=OwnVersions(site, person),
        matches=_with_tables(site, site.scores.seats(person.name, versions=same, limit=_RECENT)),
    )


@router.get("/versions/{id}/file")
def file(id: str, site: TheSite, person: TheEntrant) -> FileResponse:
    path = site.uploads.path(upload := own_upload(site, person, id))
    return FileResponse(path, media_type="application/octet-stream", filename=upload.file_name)


@router.get("/matches")
def matches(
    site: TheSite,
    person: TheEntrant,
    only: Only = "",
    version: Annotated[int, Query(ge=0, le=10**9)] = 0,
    page: Annotated[int, Query(ge=1, le=10**6)] = 1,
) -> HTMLResponse:
    name, uploads, skip = person.name, site.uploads.of(person.name), (page - 1) * _PAGE
    same = _same_as(uploads, version) if version else []
    seats = site.scores.seats(name, only=only, versions=same, skip=skip, limit=_PAGE + 1)
    return site.page(
        "matches.html",
        names=site.names(),
        matches=_with_tables(site, seats[:_PAGE]),
        versions=[
            upload.version for upload in uploads if upload.status == "accepted" or upload.recheck
        ],
        only=only,
        version=version,
        page=page,
        more=len(seats) > _PAGE,
    )


@router.get("/matches/{match}")
def match(match: str, site: TheSite, person: TheEntrant) -> HTMLResponse:
    seat, kept = _own_match(site, person, match)
    records, logs = kept.read(range(kept.table.games))
    games = [
        {
            "places": record.places,
            "moves": len(record.moves),
            "stalled": record.stalled,
            "fault": next((fault for fault in record.faults if fault.seat == seat.seat), None),
        }
        for record in records
    ]
    places = bytes(place for record in records for place in record.places)
    return site.page(
        "match.html",
        names=site.names(),
        seat=seat,
        table=kept.table,
        scores=mean_scores(places, len(kept.table.bots)),
        games=games,
        log=logs.get(seat.seat, ""),
    )


@router.get("/games/{game}")
def game(game: str, site: TheSite, person: TheEntrant) -> HTMLResponse:
    match, _, number = game.partition("-")
    _, kept = _own_match(site, person, match)
    replay = kept.replay(number, Audience(author_of=site.names()[person.name]))
    links = [("My bot", "/me"), ("The match", f"/me/matches/{match}")]
    page = replay_page(Tournament(site.name, private=True, links=links), [replay])
    # It is one file, with a policy of its own for the scripts inside it.
    return HTMLResponse(page, headers={"Content-Security-Policy": "frame-ancestors 'none'"})
