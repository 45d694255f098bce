"""What anyone may see. The leaderboard, the bots' pages and the viewer are the report's own."""

import re

import msgspec
from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse
from markdown_it import MarkdownIt
from msgspec.structs import replace

from referee.arena.refusal import Refused
from referee.arena.web.api import first_published
from referee.arena.web.replays import KeptMatch
from referee.arena.web.site import LINKS, Site, TheSite
from referee.report.site.audience import PUBLIC
from referee.report.site.html import data_script
from referee.report.site.pages import Tournament

router = APIRouter(include_in_schema=False)

_REFRESH_SECONDS = 4
_SCRIPT = "text/javascript; charset=utf-8"


@router.get("/")
@router.get("/index.html")
@router.get("/bot.html")
@router.get("/replay.html")
async def report_page(request: Request, site: TheSite) -> HTMLResponse:
    return site.page(request.scope["path"].removeprefix("/") or "index.html")


@router.get("/phase")
async def phase(site: TheSite) -> HTMLResponse:
    return site.page("phase.html")


@router.get("/data/tournament.js")
async def tournament(site: TheSite) -> Response:
    data = replace(
        msgspec.json.decode(await first_published(site, "tournament"), type=Tournament),
        links=LINKS,
        pages=site.scores.pages(),
        run=None,
        any_game=True,
        refresh_seconds=_REFRESH_SECONDS,
    )
    return Response(data_script("tournament", data), media_type=_SCRIPT)


@router.get("/data/games/{game}.js")
def replay(game: str, site: TheSite) -> Response:
    match, _, number = game.partition("-")
    if not (table := site.scores.table(match)):
        raise Refused(404, "There is no such game.")
    found = KeptMatch(site, table).replay(number, PUBLIC)
    return Response(data_script(f"games/{game}", found), media_type=_SCRIPT)


@router.get("/data/{name:path}.js")
async def data(name: str, site: TheSite) -> Response:
    if name in ("field", "replays"):
        await first_published(site, f"data/{name}")
    return Response(_published(site, f"data/{name}"), media_type=_SCRIPT)


@router.get("/contest.yaml")
async def terms(site: TheSite) -> Response:
    return Response(await first_published(site, "contest.yaml"), media_type="application/yaml")


@router.get("/handout.zip")
def handout(site: TheSite) -> Response:
    return Response(_published(site, "handout.zip"), media_type="application/zip")


@router.get("/play")
def how_to_play(site: TheSite) -> HTMLResponse:
    return site.page("play.html", url=site.register.settings().url)


@router.get("/handout/{path:path}")
def manual(path: str, site: TheSite) -> HTMLResponse:
    def with_id(heading: re.Match[str]) -> str:
        words = re.sub(r"<.*?>|&\w+;|[^\w -]", "", heading[2].lower())
        return f'<h{heading[1]} id="{words.replace(" ", "-")}">{heading[2]}</h'

    text = _published(site, f"handout/{path}").decode()
    html = MarkdownIt("js-default").render(text)  # which takes any markup for text
    # A table's alignment comes as an inline style, which the pages forbid.
    html = re.sub(r"<h(\d)>(.*?)</h", with_id, re.sub(r' style="text-align:\w+"', "", html))
    return site.page("manual.html", title=text.partition("\n")[0].lstrip("# "), html=html)


@router.get("/docs")
def api_page(request: Request, site: TheSite) -> HTMLResponse:
    return site.page("docs.html", api=request.app.openapi(), url=site.register.settings().url)


def _published(site: Site, name: str) -> bytes:
    if (content := site.scores.published(name)) is None:
        raise Refused(404, "There is no such page.")
    return content
