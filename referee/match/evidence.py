"""Gathering what a bot left behind when it failed to answer well."""

import signal

from referee.bots.building.builder import Built
from referee.bots.building.full_disk import check_scratch_room
from referee.bots.building.inventory import Inventory
from referee.match.diagnosis import EVIDENCE_BYTES, Diagnosis, Misstep, excerpt
from referee.match.game_record import Fault
from referee.match.process import BotProcess, NoReplyError
from referee.sandbox.base import FILE_TOO_LARGE, Launch
from referee.sandbox.limits import Limits
from referee.sandbox.shortage import check_complaints, check_file_size, check_stack

_inventories: dict[Launch, Inventory] = {}


def inventory_of(built: Built) -> Inventory:
    """Taken once, so ask for it before the bot first plays."""
    if built.launch not in _inventories:
        tools = built.language.tools if built.language else ()
        names = [name for tool in tools for name in tool.names]
        read_only = built.sandbox.name != "none"
        _inventories[built.launch] = Inventory(built.launch, names, read_only=read_only)
    return _inventories[built.launch]


def diagnose(
    process: BotProcess, misstep: Misstep, built: Built, limits: Limits, seat: int
) -> Fault:
    """Ends the process, to get its last words. The fault's `move` is left at 0.

    Raises HostError if the failure may be the host's. A wrong answer, or a limit that the bot was
    seen to break, never is.
    """
    silent = misstep.why if isinstance(misstep, NoReplyError) else None
    status = process.exit_status() if silent == "ended" else None
    breach = process.inspect()
    if silent not in (None, "ended") and process.has_filled(built.launch.caps.memory):
        breach = breach or "memory"
    in_doubt = breach == "cpu" or (silent is not None and breach is None)
    if in_doubt:
        process.check_host()
    process.close()
    request, log = process.request, process.last_words(EVIDENCE_BYTES)
    reply = excerpt(process.reply or bytes(process.lines.pending))
    if in_doubt:
        _check_provisions(built, status, log)
    diagnosis = Diagnosis(built, limits, request, reply, log, status, process.peak_memory)
    kind, failure = diagnosis.explain(misstep, breach)
    at_hello = not diagnosis.request_id
    return Fault(seat, kind, 0, failure, at_hello, request.decode().strip(), reply, log)


def _check_provisions(built: Built, status: int | None, log: str) -> None:
    """Raises HostError if the bot cannot have had all that it was promised."""
    caps = built.launch.caps
    inventory_of(built).check()
    check_complaints(log, caps)
    if status == FILE_TOO_LARGE or "File too large" in log:
        check_file_size(caps)
    if status == 128 + signal.SIGSEGV and built.sandbox.name in ("bubblewrap", "landlock"):
        check_stack()
    if built.sandbox.scratch_on_disk:
        check_scratch_room(log, caps)
