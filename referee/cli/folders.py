"""Commands that write a folder for the organiser to pass on."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from referee.cli import options
from referee.cli.reader import open_results
from referee.text import count, listing

_Out = Annotated[
    Path,
    typer.Option(
        "--out",
        metavar="FOLDER",
        help="A new or empty folder, or one that this command wrote. Your own changes there stay.",
        show_default=False,
    ),
]


def handout(
    config_path: Annotated[
        Path, typer.Argument(metavar="CONFIG", help="The tournament's YAML file.")
    ],
    out: _Out,
) -> None:
    """Write what entrants need: the rules, the protocol, contest.yaml and starter bots."""
    from referee.cli.console import ConsoleDisplay
    from referee.report.folders.handout import handout_files
    from referee.report.folders.out_folder import write_folder
    from referee.tournament.config.settings import load_config

    display = ConsoleDisplay()
    files = handout_files(load_config(config_path, need_bots=False))
    write_folder(out, "handout", files.items(), display.warn)
    display.say("Give this folder to the entrants. It has no seed or entries; README.md is first.")
    print(out)


def feedback(
    folder: options.ResultsFolder,
    out: _Out,
    bot: Annotated[
        str | None, typer.Option("--bot", metavar="NAME", help="Only this entrant's folder.")
    ] = None,
    no_review: Annotated[
        bool,
        typer.Option("--no-review", help="Leave out the reviews, which take about 20 s a bot."),
    ] = False,
    run: options.Run = None,
) -> None:
    """Write a private folder for each entrant: its page, review, faults, logs and games."""
    from referee.cli.console import ConsoleDisplay
    from referee.report.folders.feedback import Feedback
    from referee.report.folders.feedback_paths import StoreWithoutPaths
    from referee.report.folders.out_folder import write_folder
    from referee.report.review.many import review_bots
    from referee.results.results import Results

    display = ConsoleDisplay()
    with StoreWithoutPaths(folder) as store:
        made = Feedback(results := Results(store, run))
        names, only = (list(made.folders), "") if bot is None else ([bot], made.folder_of(bot))

        def files(reviewed: list[str]) -> Iterator[tuple[str, bytes]]:
            title, reviews = "Reviewing" if reviewed else "Writing", review_bots(results, reviewed)
            with display.progress(title, len(names), "folder") as advance:
                for name in names:
                    yield from made.files(name, next(reviews) if name in reviewed else None)
                    advance()

        write_folder(out, "feedback", files([]), display.warn, private=True, only=only)
        display.say(f"Wrote {count(len(names), 'folder')}. Give each entrant only their own.")
        playing = {each.name for each in results.plan.bots}
        if not no_review and (reviewed := [name for name in names if name in playing]):
            display.say("Each now gets its bot's review. After Ctrl-C, the rest do without.")
            # What was in the way the first time has been warned of.
            write_folder(out, "feedback", files(reviewed), lambda _: None, private=True, only=only)
    print(out / only)


def sources(folder: options.ResultsFolder, out: _Out, run: options.Run = None) -> None:
    """Write each bot's stored source to a folder of its own, as MOSS and JPlag take them."""
    from referee.cli.console import ConsoleDisplay
    from referee.report.folders.out_folder import write_folder
    from referee.report.folders.sources import source_files
    from referee.results.sources import submissions

    display = ConsoleDisplay()
    with open_results(folder, run) as results:
        entries = submissions(results.plan)
        files = source_files(results.store, entries)
        write_folder(out, "sources", files, display.warn, private=True)
    if lacking := [entry.name for entry in entries if not entry.source]:
        display.warn(f"The results have no source for {listing(lacking)}.")
    display.say(f"Wrote the sources of {count(len(entries) - len(lacking), 'bot')}.")
    print(out)


COMMANDS = (handout, feedback, sources)
