"""What a check and a practice match share: a job that carries an upload as it was sent.

So a worker unpacks it, on whichever machine that is, and no failure of such a job stops play.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from msgspec import structs

from referee.arena.quiet import Quiet
from referee.arena.uploads import Upload, Uploads
from referee.bots.building.loans import folder_on_loan
from referee.bots.entries.entrant import Entrant
from referee.bots.entries.field import Field
from referee.bots.host_settings import HostSettings
from referee.match.workers.in_process import InProcess
from referee.tournament.contest import Contest, Machines
from referee.tournament.runner import Runner
from referee.tournament.setup import Setup


@dataclass(frozen=True)
class SentBot:
    setup: Setup  # the ladder's, without its seed and its bots
    upload: Upload
    entrant: Entrant
    content: bytes

    @classmethod
    def read(cls, uploads: Uploads, upload: Upload, setup: Setup) -> "SentBot":
        """Raises OSError."""
        setup = replace(
            setup,
            config=replace(setup.config, seed=None, entrants=()),
            conditions=structs.replace(setup.conditions, seed=""),
        )
        return cls(setup, upload, uploads.as_entrant(upload.id), uploads.path(upload).read_bytes())

    def unpack(self, host: HostSettings, others: Mapping[str, bytes]) -> tuple[Field, Runner]:
        """In the worker. The runner also has the `others`: archives, by their digests."""
        contest = Contest(self.setup.config, Machines(), Quiet())
        for digest, archive in others.items():
            contest.sources.add_source(digest, archive)
        with folder_on_loan() as folder:
            (path := folder / self.upload.file_name).write_bytes(self.content)
            field = contest.read_entrants([replace(self.entrant, path=path)])
        here = InProcess(contest.sources.source, contest.display.warn)
        here.equip(host, [])
        return field, Runner(self.setup, here, contest.display)
