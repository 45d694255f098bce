"""Commands for an arena: a contest with uploads and a live ladder."""

import os
import sys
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
        server.serve(config, folder, machines, display, (host, port), watched=sys.stderr.isatty())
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

    from referee.arena.enrolment import add_roster
    from referee.arena.people import People, link_for
    from referee.arena.register import Register
    from referee.bots.entries.roster import read_roster
    from referee.cli.console import ConsoleDisplay
    from referee.report.leaderboard.board_data import spreadsheet_safe

    wanted, listed = _names(names or []), read_roster(roster, column) if roster else None
    if organiser and (wanted or listed or revoke):
        raise UsageError("--organiser goes without names, and revokes the last link by itself.")
    if not (wanted or listed or organiser):
        raise UsageError(f"Give names after {folder}, or --roster FILE, or --organiser.")
    if revoke and reissue:
        raise UsageError("Give --revoke or --reissue, not both: --reissue also revokes.")
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. Give the arena's results folder.")
    address, display = url and _address("--url", url), ConsoleDisplay()
    if not Register.exists(folder):
        if revoke or (reissue and not organiser):
            raise UsageError(f"There is no arena in {folder}.")
        display.say(f"Starting an arena in {folder}. That is the folder for `referee serve --out`.")
    people = People(register := Register(folder))
    if listed:
        wanted = list(dict.fromkeys(wanted + add_roster(register, listed, column)))
        if listed.doubt:
            display.warn(listed.doubt)
    if revoke:
        people.revoke(wanted)
        display.say(f"Revoked {count(len(wanted), 'token')}. --reissue gives others.")
        return
    if organiser:
        tokens = {"organiser": people.invite_organiser()}
    else:
        tokens = people.reissue(wanted) if reissue else people.invite(wanted)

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
    if not reissue and (known := [real.get(key, key) for key in keys if key not in tokens]):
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
