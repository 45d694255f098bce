"""The API. Its docstrings are the text of the OpenAPI page."""

import asyncio
from datetime import UTC, datetime

from fastapi import APIRouter, Request, Response

from referee.arena.refusal import Refused
from referee.arena.uploads import Status, Upload
from referee.arena.web.access import TheEntrant
from referee.arena.web.own_versions import NOT_YOURS, OwnVersions, own_upload
from referee.arena.web.receiving import receive_upload
from referee.arena.web.schema import Model, refusals
from referee.arena.web.site import Phase, Site, TheSite
from referee.results.stats.sequential import Verdict

router = APIRouter(prefix="/api")

_FIRST_BOARD_SECONDS = 30


class CheckLine(Model):
    """A line of the checklist that `referee check` prints."""

    mark: str
    """`ok`, `warn` or `FAIL`."""
    title: str
    """What was checked."""
    detail: str
    """What was found."""


class Submission(Model):
    """One upload."""

    id: str
    """By which to ask after it."""
    version: int
    """Counts your uploads, from 1."""
    file_name: str
    """As you sent it."""
    sent: datetime
    """When it had arrived."""
    status: Status
    """`queued`, `checking`, `accepted` or `rejected`."""
    reason: str | None
    """Why it was rejected; otherwise null."""
    playing: bool
    """Whether it is the version that plays."""
    checklist: list[CheckLine]
    """Empty until it has been checked."""
    rating: float | None
    """On the ladder's present scale. Null until it has played there."""
    low: float | None
    """Of the rating's 95% interval."""
    high: float | None
    """Of the same."""
    games: int
    """That the rating rests on."""
    faults: int
    """In those games."""
    vs_playing: Verdict | None
    """`better`, `worse` or `undecided`. Null for the one that plays, and unless it is accepted."""


class ArenaStatus(Model):
    """The state of the contest."""

    name: str
    """The contest's."""
    phase: Phase
    """`ladder` while uploads are taken, then `final`, then `over`."""
    holdup: str | None
    """Why nothing is being played, or null."""
    closes: datetime | None
    """When uploads stop or stopped. Null if no time is set."""
    final_seed_hash: str
    """The SHA-256 of the seed of the final's deals."""
    provisional: list[str]
    """The bots that have played too little for their ratings to be trusted."""
    uploads_per_day: int
    """For each entrant, in any 24 hours."""
    upload_size: int
    """The largest file, in bytes."""
    practice_per_day: int
    """For each entrant, in any 24 hours."""
    terms_changed: datetime | None
    """When the organiser last changed the terms, so that the ratings began again."""


_CLOSED = "The arena has closed, or you are disqualified."
_FILE = {
    "type": "object",
    "required": ["file"],
    "properties": {
        "file": {
            "type": "string",
            "format": "binary",
            "description": "A source file or an archive.",
        }
    },
}


def _submission(upload: Upload, versions: OwnVersions) -> Submission:
    rated = versions.rated(upload)
    return Submission(
        id=upload.id,
        version=upload.version,
        file_name=upload.file_name,
        sent=datetime.fromtimestamp(round(upload.sent), UTC),
        status=upload.status,
        reason=upload.reason,
        playing=bool(versions.playing and versions.playing.id == upload.id),
        checklist=[CheckLine(mark=a, title=b, detail=c) for a, b, c in upload.lines],
        rating=round(rated.rating, 1) if rated else None,
        low=round(rated.low, 1) if rated else None,
        high=round(rated.high, 1) if rated else None,
        games=rated.games if rated else 0,
        faults=rated.faults if rated else 0,
        vs_playing=versions.vs_playing(upload),
    )


async def first_published(site: Site, name: str) -> bytes:
    """An arena's very first leaderboard takes a moment."""
    for _ in range(_FIRST_BOARD_SECONDS * 10):
        if content := site.scores.published(name):
            return content
        await asyncio.sleep(0.1)
    raise Refused(503, "The arena is still building its house bots. Try again soon.", 10)


@router.get("/leaderboard", response_description="The standings.")
async def leaderboard(site: TheSite) -> Response:
    """The JSON of `referee leaderboard`: the ladder's, and once it has begun, the final's.

    It may be some seconds behind play. The reason why a bot is left out never quotes the bot.
    """
    return Response(await first_published(site, "leaderboard"), media_type="application/json")


@router.get("/status", response_description="The state of the contest.")
async def status(site: TheSite) -> ArenaStatus:
    """The phase, the deadline, the limits on uploads, and the hash of the final's seed."""
    settings, names, bots = site.register.settings(), site.names(), site.scores.standing().bots
    return ArenaStatus(
        name=site.name,
        phase=site.phase(),
        holdup=site.holdup() or None,
        closes=settings.deadline,
        final_seed_hash=site.final_seed_hash,
        provisional=[names.get(key, key) for key, bot in bots.items() if bot.provisional],
        uploads_per_day=site.options.uploads_per_day,
        upload_size=site.options.upload_size,
        practice_per_day=site.options.practice_per_day,
        terms_changed=settings.change.when if settings.change else None,
    )


@router.post(
    "/submissions",
    status_code=201,
    response_description="It is safely stored, and queued for its check.",
    responses=refusals(
        _400="There is no `file`, or it is empty.",
        _403=_CLOSED,
        _413="The file is too large.",
        _429="You have used your uploads for 24 hours. `Retry-After` has the seconds to wait.",
    ),
    openapi_extra={
        "requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _FILE}}}
    },
)
async def submit(request: Request, site: TheSite, person: TheEntrant) -> Submission:
    """Send a version of your bot. If it passes its check, it takes the place of the last one."""
    return _submission(await receive_upload(request, site, person.name), OwnVersions(site, person))


@router.get("/submissions", response_description="Newest first.", responses=refusals())
def submissions(site: TheSite, person: TheEntrant) -> list[Submission]:
    """All that you have sent."""
    versions = OwnVersions(site, person)
    return [_submission(upload, versions) for upload in site.uploads.of(person.name)]


@router.get(
    "/submissions/{id}", response_description="As it stands.", responses=refusals(_404=NOT_YOURS)
)
async def submission(id: str, site: TheSite, person: TheEntrant) -> Submission:
    """Ask again until its `status` is `accepted` or `rejected`."""
    return _submission(own_upload(site, person, id), OwnVersions(site, person))


@router.post(
    "/submissions/{id}/play",
    response_description="It plays from here on.",
    responses=refusals(_403=_CLOSED, _404=NOT_YOURS, _409="It has not been accepted."),
)
def play(id: str, site: TheSite, person: TheEntrant) -> Submission:
    """Go back to an accepted version. That does not count as an upload.

    It holds even if a check that is under way succeeds. A version that was accepted under earlier
    terms is checked again first.
    """
    site.uploads.choose(own_upload(site, person, id))
    chosen = OwnVersions(site, site.people.find(person.name))
    return _submission(own_upload(site, person, id), chosen)
