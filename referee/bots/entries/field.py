"""The field: every entrant read and recognised, or left out with the reason."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from referee import text
from referee.bots.bot import Bot, Excluded, Program
from referee.bots.entries import names, paths
from referee.bots.entries.entries import Entrant
from referee.bots.entries.entry import SAMPLE_PREFIX, Entry, read_sample_name
from referee.bots.entries.played import Played
from referee.bots.entries.reading import read_upload
from referee.bots.entries.source import Source
from referee.bots.entries.unpacking.uploads import Upload
from referee.bots.languages.common.files import language_of_command
from referee.bots.languages.known import LANGUAGES, Languages
from referee.bots.sample_bots import sample_folders
from referee.errors import SubmissionError, UsageError
from referee.failures import Code, Failure

Keep = Callable[[Source], None]


@dataclass(frozen=True)
class Field:
    bots: list[Bot]  # by name
    excluded: list[Excluded]  # by name
    paths: list[Path]  # of all submissions and downloads, excluded or not, but not of the samples


def read_field(
    entrants: Sequence[Entrant],
    keep: Keep,
    languages: Languages = LANGUAGES,
    played: Callable[[str], Played | None] = lambda _: None,
) -> Field:
    """`keep` gets each distinct source once, as it is read, so that only one is in memory."""
    kept: set[str] = set()

    def keep_once(source: Source) -> None:
        if source.digest not in kept:
            kept.add(source.digest)
            keep(source)

    bots, excluded = [], []
    for entrant in sorted(entrants, key=lambda entrant: entrant.name):
        try:
            earlier = played(entrant.name)
            bots.append(_read(entrant, keep_once, languages, earlier))
        except SubmissionError as error:
            left = Excluded(entrant.name, error.failure, entrant.origin)
            excluded.append(replace(left, owner=entrant.owner, late=entrant.late))
    submissions = {
        entrant.path
        for entrant in entrants
        if entrant.path and not entrant.entry.sample and not _leads_outside(entrant)
    }
    return Field(bots, excluded, sorted(submissions))


def read_bot(argument: str, keep: Keep, languages: Languages = LANGUAGES) -> Bot:
    """A command line's BOT. Raises UsageError if there is none, SubmissionError if it is broken."""
    if not argument:
        raise UsageError("expected a bot, but the argument is empty.")
    try:
        if argument.startswith(SAMPLE_PREFIX) and not os.path.exists(argument):
            name = read_sample_name(argument.removeprefix(SAMPLE_PREFIX))
            origin, path = SAMPLE_PREFIX + name, sample_folders()[name]
        else:
            found = paths.find(argument, Path.cwd(), patterns=False)[0]
            origin, path, name = found.spelled, found.path, names.name_of(found.path, languages)
    except ValueError as error:
        is_sample = argument in sample_folders()
        hint = f" For the sample bot, write sample:{argument}." if is_sample else ""
        raise UsageError(text.one_line(f"{error}{hint}")) from None
    try:
        return _read(Entrant(name, origin, Entry.model_construct(), path), keep, languages)
    except SubmissionError as error:
        raise SubmissionError(Failure.of(Code.IN, place=origin).because(error.failure)) from None


def _read(entrant: Entrant, keep: Keep, languages: Languages, played: Played | None = None) -> Bot:
    entry = entrant.entry
    run = entry.run or ()
    if entrant.path is None:
        language = entry.language or language_of_command("".join(run[:1]), languages)
        program = Program(language=language, run=run, image=entry.image)
        return Bot(entrant.name, program, entrant.origin, entrant.owner)

    if entrant.stray:
        raise SubmissionError(entrant.stray)
    if _leads_outside(entrant):
        raise SubmissionError(Code.IS_A_LINK)
    upload: Upload = entrant.path
    warnings: list[str] = []
    if entrant.person:
        upload, warnings = entrant.person.files(names.source_endings(languages))
    found = read_upload(upload, entry, keep, languages, played)
    program, *fallbacks = found.programs
    return Bot(
        entrant.name,
        program,
        entrant.origin,
        entrant.owner,
        late=entrant.late,
        warnings=(*entrant.warnings, *warnings, *found.warnings),
        fallbacks=tuple(fallbacks),
    )


def _leads_outside(entrant: Entrant) -> bool:
    if entrant.path is None or entrant.confined_to is None:
        return False
    real = Path(os.path.realpath(entrant.path))
    return not real.is_relative_to(os.path.realpath(entrant.confined_to))
