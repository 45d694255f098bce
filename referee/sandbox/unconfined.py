"""The sandbox `none`: for one's own bots, and for machines where nothing else works."""

from referee.sandbox.base import Confined, Launch, Sandbox
from referee.sandbox.child import Child, gated
from referee.sandbox.guarantees import GUARANTEES, Guarantee, Level
from referee.sandbox.meter import Meter
from referee.sandbox.scratch import new_scratch


class Unconfined(Sandbox):
    """Bots get the usual variables, so that they behave alike, but can read the organiser's."""

    name = "none"
    scratch_on_disk = True

    def guarantees(self) -> dict[Guarantee, Level]:
        return dict.fromkeys(GUARANTEES, "absent")

    def start(self, launch: Launch) -> Confined:
        scratch = new_scratch()
        child = Child(None, scratch)
        with child.starting():
            environment = launch.environment(str(scratch))
            pid = child.spawn(gated(launch.command), environment, cwd=launch.folder)
            child.meter = Meter(pid, launch.caps, None)
        return child
