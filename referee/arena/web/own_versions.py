"""An entrant's versions, each with its rating, for the pages and the API."""

from msgspec.structs import replace

from referee.arena.people import Person
from referee.arena.refusal import Refused
from referee.arena.uploads import Upload
from referee.arena.versions import RatedVersion, versions_of
from referee.arena.web.site import Site
from referee.results.stats.sequential import Verdict

NOT_YOURS = "You have no submission with this id."


def own_upload(site: Site, person: Person, id: str) -> Upload:
    """A rival's is as absent as one that was never sent."""
    if (upload := site.uploads.find(id)) is None or upload.entrant != person.name:
        raise Refused(404, NOT_YOURS)
    return upload


class OwnVersions:
    """Uploads of the same files are one bot, with the same matches and the same rating."""

    def __init__(self, site: Site, person: Person) -> None:
        self.playing = playing = site.uploads.find(person.playing or "")
        versions, standing = versions_of(site.scores, person.name), site.scores.standing()
        self._rated = dict(versions.rated)
        if not playing or playing.source != versions.playing:  # the fit is behind the choice
            self._rated = {k: replace(v, vs_playing="undecided") for k, v in self._rated.items()}
        now = None if standing.final else standing.bots.get(person.name)
        if playing and playing.source and now and now.version == playing.version and now.games:
            figures = now.rating, now.low, now.high, now.games, now.faults
            self._rated[playing.source] = RatedVersion(*figures)  # as the leaderboard has it

    def rated(self, upload: Upload) -> RatedVersion | None:
        return self._rated.get(upload.source or "") if upload.status != "rejected" else None

    def vs_playing(self, upload: Upload) -> Verdict | None:
        if not self.playing or upload.id == self.playing.id or upload.status != "accepted":
            return None
        return rated.vs_playing if (rated := self.rated(upload)) else "undecided"
