"""Commands for an arena: a contest with uploads and a live ladder."""

import os
import sys
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from referee.cli import options
from referee.errors import UsageError
from referee.sandbox.systems import require_linux
from referee.text import count, listing, shorten


def serve(
    config_path: Annotated[
        Path, typer.Argument(metavar="CONFIG", help="Its `bots` are the house bots.")
    ],
    out: options.Out = None,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any that is free.")
    ] = 8000,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    reopen: Annotated[
        bool, typer.Option("--reopen", help="Go ahead with other rules or limits, as a new run.")
    ] = False,
) -> None:
    """Take uploads on the web, and keep a live ladder until the final."""
    require_linux("`serve`")
    if not all(map(find_spec, ("fastapi", "jinja2", "python_multipart", "uvicorn"))):
        raise UsageError(
            "serve needs a web server. Install referee with its extra `arena`, "
            'as in: pipx install --force ".[arena]"'
        )
    from referee.arena import server
    from referee.cli.console import ConsoleDisplay
    from referee.cli.interrupts import interrupt_on_termination
    from referee.tournament.config.settings import load_config
    from referee.tournament.contest import Machines

    if workers and scheduler:
        raise UsageError("--workers is for this machine. A cluster plays on all of its workers.")
    config, display = load_config(config_path, whole_field=False), ConsoleDisplay()
    folder, machines = out or Path("results", config_path.stem), Machines(None, workers, scheduler)
    interrupt_on_termination()
    try:
        address, watched = (host, port), sys.stderr.isatty()
        server.serve(config, folder, machines, display, address, watched=watched, reopen=reopen)
    except KeyboardInterrupt:
        display.say("Stopped. Run the same command again to carry on.")
        raise typer.Exit(130) from None


def invite(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The arena's results folder.")],
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="NAME...", help="As the leaderboard is to have it."),
    ] = None,
    roster: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A class list. Its people get aliases.")
    ] = None,
    column: Annotated[
        str | None, typer.Option(metavar="HEADING", help="The roster's column, or its number.")
    ] = None,
    reissue: Annotated[
        bool, typer.Option("--reissue", help="Give them other tokens. The old ones stop working.")
    ] = False,
    revoke: Annotated[
        bool, typer.Option("--revoke", help="Stop their tokens. Their bots play on.")
    ] = False,
    until: Annotated[
        str | None, typer.Option(metavar="TIME", help="Give them longer. The final waits.")
    ] = None,
    rename: Annotated[
        str | None, typer.Option(metavar="NEW", help="Give one of them another name.")
    ] = None,
    remove: Annotated[
        bool, typer.Option("--remove", help="Take them out, until they are invited again.")
    ] = False,
    organiser: Annotated[
        bool, typer.Option("--organiser", help="Make the organiser's link, in place of the last.")
    ] = False,
    url: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="For the links. Default: where it was last served."),
    ] = None,
) -> None:
    """Print a CSV with each entrant's name, token and link."""
    import csv

    from referee.arena import enrolment
    from referee.arena.deadlines import Deadlines, written
    from referee.arena.people import People, link_for
    from referee.arena.register import Register
    from referee.bots.entries.roster import read_roster
    from referee.cli.console import ConsoleDisplay
    from referee.report.leaderboard.board_data import spreadsheet_safe

    wanted, listed = _names(names or []), read_roster(roster, column) if roster else None
    orders = {"--revoke": revoke, "--remove": remove, "--rename": rename is not None}
    if organiser and (wanted or listed or until is not None or any(orders.values())):
        raise UsageError("--organiser goes without names, and revokes the last link by itself.")
    if not (wanted or listed or organiser):
        raise UsageError(f"Give names after {folder}, or --roster FILE, or --organiser.")
    orders |= {"--reissue": reissue and not organiser, "--until": until is not None}
    if len(given := [flag for flag in orders if orders[flag]]) > 1:
        raise UsageError(f"Give only one of {listing(given)}.")
    if rename is not None and (len(wanted) != 1 or listed):
        raise UsageError("--rename is for one NAME.")
    deadline = None if until is None else _time("--until", until)
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. Give the arena's results folder.")
    address, display = url and _address("--url", url), ConsoleDisplay()
    if not Register.exists(folder):
        if given and not deadline:
            raise UsageError(f"There is no arena in {folder}.")
        display.say(f"Starting an arena in {folder}. That is the folder for `referee serve --out`.")
    people = People(register := Register(folder))
    if listed:
        wanted = list(dict.fromkeys(wanted + enrolment.add_roster(register, listed, column)))
        if listed.doubt:
            display.warn(listed.doubt)
    if revoke:
        people.revoke(wanted)
        display.say(f"Revoked {count(len(wanted), 'token')}. --reissue gives others.")
        return
    if remove:
        people.remove(wanted)
        display.say(f"Removed {listing(wanted)}. To undo that, invite them again.")
        return
    if rename is not None:
        enrolment.rename(register, wanted[0], *_names([rename]))
        enrolment.tell_results(register, folder)
        display.say(f"Renamed {wanted[0]}. Their link works as before.")
        return
    with register.writing():
        if organiser:
            tokens = {"organiser": people.invite_organiser()}
        elif reissue:
            tokens = people.reissue(wanted)
        else:
            tokens = people.invite(wanted)
        if deadline:
            for name in wanted:
                Deadlines(register).extend(people.find(name).name, deadline)
    if deadline:
        display.say(f"{listing(wanted)} may upload until {written(deadline)}. The final waits.")

    address = address or register.settings().url
    writer = csv.writer(sys.stdout, lineterminator="\n")
    course = people.course()
    real, aliases = course.names(public=False), course.aliases()
    writer.writerow(["name", "token", "link"] + ["alias"] * bool(aliases))
    for key, token in tokens.items():
        name = real.get(key, key)
        alias = [aliases.get(name, "")] * bool(aliases)
        writer.writerow([spreadsheet_safe(name), token, link_for(address, token), *alias])
    keys = map(course.key_of, wanted)
    if not given and (known := [real.get(key, key) for key in keys if key not in tokens]):
        display.warn(
            f"Invited before, and left as they were: {shorten(listing(known), 300)}. "
            "A token is shown only once, and --reissue makes another."
        )


def _names(typed: list[str]) -> list[str]:
    from referee.parsing.values import read_name

    try:
        names = [read_name(" ".join(name.split())) for name in typed]
    except ValueError as error:
        raise UsageError(f"NAME: {error}") from None
    seen: set[str] = set()
    for name in names:
        if name.casefold() in seen:
            raise UsageError(f"The name '{name}' is given twice.")
        seen.add(name.casefold())
    return names


def _time(flag: str, written: str) -> datetime:
    from referee.parsing.times import read_time

    try:
        return read_time(written)
    except ValueError as error:
        raise UsageError(f"{flag}: {error}") from None


def _address(flag: str, written: str) -> str:
    from referee.tournament.config.arena import read_url

    try:
        return read_url(written)
    except ValueError as error:
        raise UsageError(f"{flag}: {error}") from None


def submit(
    bot: Annotated[
        str, typer.Argument(metavar="BOT", help="A folder, a source file or an archive.")
    ],
    to: Annotated[str, typer.Option(metavar="URL", help="The arena's address.")],
    wait: Annotated[bool, typer.Option(help="Wait for the verdict.")] = True,
) -> None:
    """Send a bot to an arena, with the token in REFEREE_TOKEN."""
    import re

    from referee.arena.client import Client, pack
    from referee.cli.checklist import print_checklist
    from referee.cli.console import ConsoleDisplay
    from referee.cli.output import print_lines
    from referee.text import one_line, printable

    # People paste their whole link into either place.
    address = _address("--to", re.sub(r"/(enter|me|play|index\.html)?(#.*)?$", "", to.strip()))
    if not (token := os.environ.get("REFEREE_TOKEN", "").strip().rpartition("#")[2]):
        raise UsageError("Set REFEREE_TOKEN to your token, which follows the # in your link.")
    client = Client(address, token)
    sent = client.send(*pack(bot))
    title = one_line(f"Version {sent['version']} (id {sent['id']})")
    if not wait:
        print_lines([f"{title} is queued."])
        return
    ConsoleDisplay().say(f"{title} has arrived. Waiting for its check.")
    checked = client.verdict(sent["id"])
    print_checklist((line["mark"], line["title"], line["detail"]) for line in checked["checklist"])
    if checked["status"] == "accepted":
        print_lines([f"\n{title} is accepted, and plays on the ladder."])
        return
    reason = "" if checked["checklist"] else f" {printable(checked['reason'])}"
    print_lines([f"\n{title} is rejected. Your last accepted version, if any, plays on.{reason}"])
    raise typer.Exit(1)


COMMANDS = (serve, invite, submit)
