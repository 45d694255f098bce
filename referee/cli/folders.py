"""Commands that write a folder for the organiser to pass on."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from referee.cli import options
from referee.cli.reader import open_results
from referee.errors import UsageError
from referee.text import count, listing, one_line

_Out = Annotated[
    Path,
    typer.Option(
        "--out",
        metavar="FOLDER",
        help="A new or empty folder, or one that this command wrote. Your own changes there stay.",
        show_default=False,
    ),
]
_NoReview = Annotated[
    bool, typer.Option("--no-review", help="Leave out the reviews, which take about 20 s a bot.")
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
    no_review: _NoReview = False,
    run: options.Run = None,
) -> None:
    """Write a private folder for each entrant: its page, review, faults, logs and games."""
    from referee.cli.console import ConsoleDisplay
    from referee.report.folders.feedback import Feedback
    from referee.report.folders.feedback_paths import StoreWithoutPaths
    from referee.report.folders.out_folder import write_folder
    from referee.report.grades.points import Grades
    from referee.results.results import Results

    display = ConsoleDisplay()
    with StoreWithoutPaths(folder) as store:
        results = Results(store, run)
        try:
            with open_results(folder, results.run) as whole:
                graded = Grades(whole)
                points = graded.all() if graded.grading else []
        except UsageError as error:
            points = []
            display.warn(f"The feedback has no points. {error}")
        made = Feedback(results, points)
        names = list(made.folders) if bot is None else [made.find(bot)]
        only = "" if bot is None else made.folders[names[0]]

        def files(review: bool) -> Iterator[tuple[str, bytes]]:
            for name, own in made.for_each(names, display, review=review):
                yield from ((f"{made.folders[name]}/{path}", own[path]) for path in own)

        write_folder(out, "feedback", files(False), display.warn, private=True, only=only)
        display.say(f"Wrote {count(len(names), 'folder')}. Give each entrant only their own.")
        if not no_review:
            display.say("Each now gets its bot's review. After Ctrl-C, the rest do without.")
            # What was in the way the first time has been warned of.
            write_folder(out, "feedback", files(True), lambda _: None, private=True, only=only)
    print(out / only)


def grades(
    folder: options.ResultsFolder,
    out: _Out,
    column: Annotated[
        str | None,
        typer.Option(metavar="HEADING", help="The roster's column for the points, or its number."),
    ] = None,
    no_review: _NoReview = False,
    run: options.Run = None,
) -> None:
    """Write grades.csv and feedback.zip, for the course platform to import."""
    from referee.cli.console import ConsoleDisplay
    from referee.cli.output import print_lines
    from referee.report.folders.feedback_paths import StoreWithoutPaths
    from referee.report.folders.out_folder import write_folder
    from referee.report.grades.points import Grades
    from referee.report.grades.uploads import feedback_zip, grades_csv
    from referee.results.results import Results

    display = ConsoleDisplay()
    with open_results(folder, run) as results:
        graded = Grades(results)
        points = graded.all()
        files = {"grades.csv": grades_csv(points, graded.roster, column)}
        for warning in graded.warnings():
            display.warn(warning)
    width = max((len(each.person.full_name) for each in points), default=0)
    print_lines(one_line(f"{g.person.full_name:{width}}  {g.explained}") for g in points)
    with StoreWithoutPaths(folder) as store:
        public = Results(store, results.run)
        files["feedback.zip"] = feedback_zip(public, points, display, review=not no_review)
    write_folder(out, "grades", files.items(), display.warn, private=True)
    display.say(f"Wrote grades.csv and feedback.zip in {out}.")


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


COMMANDS = (handout, feedback, grades, sources)
