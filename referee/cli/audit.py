"""Commands for auditing results."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from referee.cli import options
from referee.cli.options import BoardFormat
from referee.cli.reader import open_results
from referee.errors import UsageError
from referee.sandbox.systems import system
from referee.text import count, one_line, size

if TYPE_CHECKING:
    from referee.tournament.audit.verify import Audit


def bundle(
    folder: options.ResultsFolder,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Where to write it: audit.zip.")],
    run: options.Run = None,
) -> None:
    """Write one file by which anyone can audit the results. It reveals the seed."""
    from referee.cli.console import ConsoleDisplay
    from referee.results.earlier import has_format_1_digest
    from referee.tournament.audit.bundle import write_bundle
    from referee.tournament.seeds import note_revealed

    display = ConsoleDisplay()
    with open_results(folder, run) as results:
        with display.progress("Packing", len(results.played), "match") as advance:
            digest = write_bundle(results, file, advance)
        note_revealed(folder, results.plan.conditions, display)
        print(f"Seed hash: {results.plan.conditions.seed_hash}")
        print(f"Results digest: {results.digest()}")
    if has_format_1_digest(results.plan):
        print(f"Bundle digest: {digest}")
        display.warn("Publish the bundle digest too: a bundle cannot prove the digest of format 1.")
    if not results.complete:
        display.warn("This run is unfinished, and the seed gives away the deals still to play.")
    display.say(
        f"Wrote {size(file.stat().st_size)}, with the seed. "
        f"To audit it: referee verify {system.quote(file)}"
    )


def verify(
    path: Annotated[
        Path,
        typer.Argument(
            metavar="DIR|FILE", help="A results folder, a bundle, or a report with one."
        ),
    ],
    seed_hash: Annotated[
        str | None, typer.Option(metavar="HASH", help="The seed hash that was published.")
    ] = None,
    digest: Annotated[
        str | None, typer.Option(metavar="HASH", help="The results digest that was published.")
    ] = None,
    reveal_seed: Annotated[
        bool, typer.Option("--reveal-seed", help="Print the seed. Only once entries are closed!")
    ] = False,
    run: options.Run = None,
) -> None:
    """Deal every game again, check its moves, and name any that was changed or is missing."""
    from referee.cli.console import ConsoleDisplay
    from referee.tournament.audit import verify as auditing
    from referee.tournament.audit.bundle import find_bundle
    from referee.tournament.seeds import note_revealed

    seed_hash, digest = (text and text.strip().lower() for text in (seed_hash, digest))
    path = find_bundle(path) or path
    if path.is_file():
        if run is not None:
            raise UsageError("--run is for a results folder. A bundle holds one run.")
        _verify_bundle(path, seed_hash, digest, reveal_seed)
        return
    if path.suffix == ".zip" and not path.exists():
        raise UsageError(f"There is no file {path}.")
    display = ConsoleDisplay()
    with open_results(path, run) as results:
        with display.progress("Verifying", len(results.played), "match") as advance:
            audit = auditing.verify(results, advance)
        found, at_close = results.digest(), results.digest_at_close()
    audit.plan = results.plan  # with real names
    _conclude(audit, found, seed_hash, digest, reveal_seed, at_close, (results.run, results.runs))
    if reveal_seed:
        note_revealed(path, results.plan.conditions, display)


def _verify_bundle(path: Path, seed_hash: str | None, digest: str | None, seed: bool) -> None:
    from referee.cli.console import ConsoleDisplay
    from referee.results.public_plan import digest_at_close
    from referee.tournament.audit.bundle import Bundle
    from referee.tournament.audit.verify_bundle import verify_bundle

    display = ConsoleDisplay()
    with Bundle(path) as opened:
        played = sum(bool(match.hash) for match in opened.public.all_matches)
        with display.progress("Verifying", played, "match") as advance:
            audit = verify_bundle(opened, advance)
    older = opened.format_1_digest
    _conclude(
        audit,
        older if older and digest != opened.digest else opened.digest,
        seed_hash,
        digest,
        seed,
        digest_at_close(opened.public) if opened.plan.closed else None,
    )
    if older:
        print(f"Bundle digest: {opened.digest}")
    if older and digest == older:
        display.warn(
            "That digest is of format 1, and covers private notes. From a bundle it shows only "
            "which matches were played. Check the moves and seats with the bundle digest."
        )
    elif digest is None:
        display.say("Compare these with the published ones: a forged bundle has its own.")


def _conclude(
    audit: "Audit",
    found: str,
    seed_hash: str | None,
    digest: str | None,
    reveal_seed: bool,
    at_close: str | None,
    run_of: tuple[int, int] = (1, 1),
) -> None:
    from referee.cli.output import print_leaderboard, print_lines
    from referee.report.leaderboard.board import Leaderboard

    conditions = audit.plan.conditions
    hashes = {"Seed hash": conditions.seed_hash, "Results digest": found}
    for (title, value), published in zip(hashes.items(), (seed_hash, digest), strict=True):
        if published is not None and published != value and (published, value) != (at_close, found):
            slip = (
                "" if re.fullmatch("[0-9a-f]{64}", published) else ", which should be 64 hex digits"
            )
            audit.problems.append(f"the {title.lower()} is {value}, not the published one{slip}")
    if audit.problems:
        verdict = f"Verification failed: {count(len(audit.problems), 'problem')}."
        print_lines(map(one_line, [*audit.problems, verdict]))
        raise typer.Exit(1)

    board = Leaderboard.of(
        audit.plan, audit.outcomes(), final=audit.outcomes(final=True), appeals=audit.appeals()
    )
    print_leaderboard(replace(board, run=run_of[0], runs=run_of[1]), BoardFormat.table)
    print(f"\nVerified {count(board.games, 'game')}: deals, moves, places and the standings above.")
    if reveal_seed:
        hashes = {"Seed": one_line(conditions.seed)} | hashes
    if at_close:
        hashes["Digest at the close"] = at_close
    print_lines(f"{title}: {value}" for title, value in hashes.items())
    if at_close and digest == at_close:
        print(
            "The published digest is that of the close. It does not cover what was amended since."
        )


COMMANDS = (bundle, verify)
