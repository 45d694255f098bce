"""The sandbox `none`: for one's own bots, and for machines where nothing else works."""

import tempfile
from pathlib import Path

from referee.sandbox.base import Confined, Launch, Sandbox
from referee.sandbox.child import Child, gated
from referee.sandbox.guarantees import GUARANTEES, Guarantee, Level
from referee.sandbox.meter import Meter


class Unconfined(Sandbox):
    """Bots get the usual variables, so that they behave alike, but can read the organiser's."""

    name = "none"

    def guarantees(self) -> dict[Guarantee, Level]:
        return dict.fromkeys(GUARANTEES, "absent")

    def start(self, launch: Launch) -> Confined:
        scratch = Path(tempfile.mkdtemp(prefix="referee-scratch-"))
        child = Child(
            gated(launch.command),
            launch.environment(str(scratch)),
            cwd=launch.folder,
            scratch=scratch,
            limited=False,
        )
        return child.admit(lambda child: Meter(child.pid, launch.caps, None))
