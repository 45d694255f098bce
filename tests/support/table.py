"""Real matches, played from inside the test's own process."""

from functools import cache

from msgspec.structs import replace

from referee.bots.bot import Bot, Program
from referee.bots.building.builder import Builder
from referee.bots.entries.source import read_source
from referee.bots.host_settings import HostSettings
from referee.cli.doctor.borrowed_image import borrowing_host
from referee.errors import HostError
from referee.match.spec import MatchSpec
from referee.match.table import play_match
from referee.sandbox.choose import choose_sandbox, open_sandbox
from referee.sandbox.limits import Limits
from referee.valepaska.game.rules import Rules
from tests.support.cli import ROOT
from tests.support.tools import missing

BAD_BOTS = ROOT / "tests" / "bad_bots"
ISOLATING = ("bubblewrap", "landlock", "docker")

# Roomy, so that a busy machine fails no test.
PATIENT = Limits(startup_ms=30_000, bank_ms=20_000)


def need_sandbox(name):
    try:
        open_sandbox(name)
    except HostError as error:
        missing(f"{name}: {error}")


@cache
def host_settings(sandbox=None):
    sandbox = sandbox or choose_sandbox(print)
    need_sandbox(sandbox)
    return borrowing_host() if sandbox == "docker" else HostSettings(sandbox)


def builder(sandbox=None, **changes):
    return Builder(replace(host_settings(sandbox), **changes))


def bot_from(builds, path, *run, **program):
    source = read_source(path)
    builds.add_source(source.digest, source.archive)
    return Bot(path.name, Program(source.digest, run=run, **{"language": "python"} | program))


def bad_bot(builds, name, *arguments, **program):
    return bot_from(builds, BAD_BOTS, "python3", f"{name}.py", *map(str, arguments), **program)


def bad_entry(name, /, *arguments, **entry):
    """The same bot as an entry of a config."""
    run = ["python3", f"{name}.py", *map(str, arguments)]
    return {"name": name, "path": str(BAD_BOTS), "run": run} | entry


def spec(*seats, games=1, limits=PATIENT, rules=None):
    """Empty seats, up to three, go to sparring partners."""
    seats += (None,) * (3 - len(seats))
    return MatchSpec("test", seats, games, rules or Rules(), limits, b"a key")


def play(builds, *seats, **settings):
    return play_match(spec(*seats, **settings), builds)


def faults(result):
    return [fault for game in result.games() for fault in game.faults]
