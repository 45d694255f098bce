"""Practice matches, in the API and on their page."""

from datetime import UTC, datetime

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse
from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool

from referee.arena.people import Person
from referee.arena.practice import Practice, Status
from referee.arena.refusal import Refused, refusal_of
from referee.arena.web.access import TheEntrant, form_key
from referee.arena.web.own_versions import NOT_YOURS, own_upload
from referee.arena.web.schema import Model, refusals
from referee.arena.web.site import Site, TheSite
from referee.text import did_you_mean, shorten
from referee.valepaska.game.rules import TABLE_SIZES

router = APIRouter()

_EXAMPLE = '{"against": ["NAME", "NAME"]}'
_NO_PRACTICE = "You have no practice match with this id."


class _Wish(Model, extra="forbid"):
    against: list[str]
    submission: str | None = None


class PracticeMatch(Model):
    """An unrated match, which only you can see."""

    id: str
    """By which to ask after it."""
    status: Status
    """`queued`, `playing` or `played`."""
    asked: datetime
    """When."""
    submission: str
    """The id of your version."""
    against: list[str]
    """In order of play, after you."""
    scores: dict[str, float]
    """By name, from 0 (always last) to 1 (always first). Empty until it has been played."""
    faults: int
    """Your bot's."""
    log: str
    """What your bot wrote to standard error."""
    replays: list[str]
    """The address of each game's page, which needs your token too."""
    problem: str | None
    """If it could not be played: why. Then it has no scores, and does not count to your limit."""


def _described(site: Site, practice: Practice) -> PracticeMatch:
    names, played = site.names(), practice.played
    bots = [names.get(key, key) for key in (practice.entrant, *practice.opponents)]
    scores = [round(score, 4) for score in played.scores] if played else []
    games = range(played.table.games if played else 0)
    return PracticeMatch(
        id=practice.id,
        status=practice.status,
        asked=datetime.fromtimestamp(round(practice.asked), UTC),
        submission=practice.upload,
        against=bots[1:],
        scores=dict(zip(bots, scores, strict=False)),
        faults=played.seat.faults if played else 0,
        log=site.practices.log(practice),
        replays=[f"/me/games/{practice.id}-{game}" for game in games],
        problem=practice.problem,
    )


def _opponents(site: Site, person: Person) -> dict[str, str]:
    """Keys by public names, best first. Any other name would tell whose an alias is."""
    names = site.names()
    return {names[key]: key for key in site.scores.standing().bots if key != person.name}


def _ask(site: Site, person: Person, wish: _Wish) -> PracticeMatch:
    site.practices.check_may_ask(person.name, site.options.practice_per_day)
    if not (id := wish.submission or person.playing):
        raise Refused(409, "You have no accepted version to practise with.")
    if (upload := own_upload(site, person, id)).status != "accepted":
        raise Refused(409, f"Version {upload.version} has not been accepted.")
    if len(wish.against) + 1 not in TABLE_SIZES or len(set(wish.against)) < len(wish.against):
        raise Refused(400, "Choose two to four opponents, each of them once.")
    opponents = _opponents(site, person)
    for name in wish.against:
        if name not in opponents:
            hint = did_you_mean(name, opponents)
            raise Refused(400, f"You have no opponent '{shorten(name, 100)}'.{hint}")
    keys = [opponents[name] for name in wish.against]
    return _described(site, site.practices.add(upload, keys, site.options.practice_per_day))


@router.post(
    "/api/practice",
    status_code=201,
    response_description="It is queued.",
    responses=refusals(
        _400="The opponents are too few or too many, or one is not on the leaderboard.",
        _403="You are disqualified, or this arena has no practice.",
        _404=NOT_YOURS,
        _409="That version has not been accepted.",
        _429="You have had your matches for 24 hours. `Retry-After` has the seconds to wait.",
    ),
    openapi_extra={
        "requestBody": {
            "required": True,
            "content": {
                "application/json": {"schema": _Wish.model_json_schema(), "example": _EXAMPLE}
            },
        }
    },
)
async def ask(request: Request, site: TheSite, person: TheEntrant) -> PracticeMatch:
    """Ask for an unrated match `against` two to four bots of the leaderboard, also after the close.

    `submission` is the id of any accepted version of yours. Default: the one that plays.
    """
    try:  # read here, so that a stranger's is not read at all
        wish = _Wish.model_validate_json(await request.body())
    except ValidationError:
        detail = f"Send JSON such as {_EXAMPLE}, which may also have a `submission`'s id."
        raise Refused(400, detail) from None
    return await run_in_threadpool(_ask, site, person, wish)


@router.get(
    "/api/practice/{id}",
    response_description="As it stands.",
    responses=refusals(_404=_NO_PRACTICE),
)
def practice(id: str, site: TheSite, person: TheEntrant) -> PracticeMatch:
    """Ask again until its `status` is `played`."""
    if not (found := site.practices.find(person.name, id)):
        raise Refused(404, _NO_PRACTICE)
    return _described(site, found)


@router.get("/me/practice", include_in_schema=False)
def page(request: Request, site: TheSite, person: TheEntrant, submission: str = "") -> HTMLResponse:
    name, per_day = person.name, site.options.practice_per_day
    uploads = site.uploads.of(name)
    return site.page(
        "practice.html",
        form_key=form_key(request, site, "entrant"),
        names=site.names(),
        opponents=_opponents(site, person),
        accepted=[upload for upload in uploads if upload.status == "accepted"],
        version_of={upload.id: upload.version for upload in uploads},
        chosen=submission or person.playing,
        refusal=refusal_of(lambda: site.practices.check_may_ask(name, per_day)),
        left=per_day - len(site.practices.asked_lately(name)),
        practices=site.practices.of(name),
    )
