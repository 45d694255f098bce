"""The command that writes a first bot."""

from pathlib import Path
from typing import Annotated

import typer

from referee.sandbox.systems import system
from referee.text import listing


def new_bot(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put it.")],
    language: Annotated[
        str,
        typer.Option(
            "--language", "-l", metavar="L", help="Such as python, typescript, java, cpp or csharp."
        ),
    ] = "python",
) -> None:
    """Write a small bot that plays as it is."""
    from referee.authoring.templates import language_named, write_template

    files = write_template(language_named(language), folder)
    print(f"Wrote {listing(file.name for file in files)} in {folder}. Now run:\n")
    print(f"  referee check {system.quote(folder)}")
