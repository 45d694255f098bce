"""The sandbox `none`: for one's own bots, and for machines where nothing else works."""

import sys

from referee.sandbox.base import Confined, Launch, Sandbox
from referee.sandbox.guarantees import GUARANTEES, Guarantee, Level
from referee.sandbox.scratch import new_scratch
from referee.sandbox.systems import LINUX

UNCONFINED = "Only time is limited: not memory, processes, disk, CPU out of turn, files or network."
if not LINUX:
    UNCONFINED += " Waits for a core are not measured, so they count as the bot's time."


class Unconfined(Sandbox):
    """Bots get the usual variables, so that they behave alike, but can read the organiser's."""

    name = "none"
    scratch_on_disk = True

    def guarantees(self) -> dict[Guarantee, Level]:
        return dict.fromkeys(GUARANTEES, "absent")

    def start(self, launch: Launch) -> Confined:
        if sys.platform == "win32":
            from referee.sandbox.windows_tree import WindowsTree

            return WindowsTree(launch, new_scratch())
        from referee.sandbox.child import start_unconfined

        return start_unconfined(launch, new_scratch())
