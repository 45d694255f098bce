"""What every route works with."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse

from referee import text
from referee.arena.deadlines import GRACE_SECONDS, Deadlines
from referee.arena.people import People
from referee.arena.practice import Practices
from referee.arena.register import Register
from referee.arena.scores import Scoreboard
from referee.arena.uploads import Uploads
from referee.arena.web.settings import SiteSettings
from referee.report.site.html import Linked, templates

Phase = Literal["ladder", "final", "over"]

LINKS = [
    ("Leaderboard", "/index.html"),
    ("Replays", "/replay.html"),
    ("How to play", "/play"),
    ("My bot", "/me"),
]


def _moment(when: float | str | datetime) -> datetime:
    if isinstance(when, str):
        return datetime.fromisoformat(when)
    return when if isinstance(when, datetime) else datetime.fromtimestamp(when, UTC)


_TEMPLATES = templates(__package__)
_TEMPLATES.globals |= {"frame": "arena_frame.html", "assets": Linked("/"), "grace": GRACE_SECONDS}
_TEMPLATES.filters |= {
    "counted": text.count,
    "size": text.size,
    "duration": text.duration,
    "printable": text.printable,
    "whole": "{:,.0f}".format,
    "moment": _moment,
}


class Site:
    def __init__(self, settings: SiteSettings) -> None:
        self.results, self.name, self.options = settings.results, settings.name, settings.options
        self.register, self.scores = Register(settings.results), Scoreboard(settings.results)
        self.people, self.uploads = People(self.register), Uploads(self.register)
        self.deadlines, self.practices = Deadlines(self.register), Practices(self.register)
        self.final_seed_hash = self.register.settings().final_seed_hash
        self.trouble = settings.trouble
        self.deadlines.note_arrived()

    def names(self) -> dict[str, str]:
        """The public ones, by key."""
        keys = {key: key for key in self.scores.standing().bots}
        return keys | self.people.course().names(public=True)

    def phase(self) -> Phase:
        if self.deadlines.is_open():
            return "ladder"
        standing = self.scores.standing()
        return (
            "over" if self.final_is_played() and standing.final and standing.complete else "final"
        )

    def final_is_played(self) -> bool:
        return self.register.settings().final_field == self.uploads.field()

    def holdup(self) -> str:
        """Why nothing is being played, for everyone. Empty if all is well."""
        if self.final_is_played() and not self.deadlines.is_open():
            return ""
        if self.trouble.read():
            return "Play has stopped for now. The organiser's page says why."
        paused = "The organiser has paused play." * self.register.settings().paused
        return paused or self.scores.activity().waiting

    def render(self, template: str, **values: Any) -> str:
        usual = {"site": self, "links": LINKS, "settings": self.register.settings()}
        return _TEMPLATES.get_template(template).render(usual | values)

    def page(self, template: str, status: int = 200, **values: Any) -> HTMLResponse:
        return HTMLResponse(self.render(template, **values), status)


async def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


TheSite = Annotated[Site, Depends(site_of)]
