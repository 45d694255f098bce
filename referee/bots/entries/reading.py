"""From one upload to the programs that it may be, with a warning where there was a choice."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from referee import text
from referee.bots.entries.entry import Entry
from referee.bots.entries.manifest import read_manifest
from referee.bots.entries.mending import mend
from referee.bots.entries.platforms import read_label
from referee.bots.entries.played import Played, stamped
from referee.bots.entries.recognition import Recognised, recognise
from referee.bots.entries.source import Source, source_of
from referee.bots.entries.unpacking import uploads
from referee.bots.entries.unpacking.archives import Unopenable, kind_by_name
from referee.bots.entries.unpacking.listing import show
from referee.bots.entries.unpacking.uploads import Candidate, Contents, Upload
from referee.bots.languages.known import Languages
from referee.errors import SubmissionError
from referee.failures import Code, Failure

_MAX_NAMED = 5


@dataclass(frozen=True)
class _Reading:
    source: Source
    found: Recognised


def read_upload(
    upload: Upload,
    entry: Entry,
    keep: Callable[[Source], None],
    languages: Languages,
    played: Played | None = None,
) -> Recognised:
    """`keep` gets the source that is chosen. Raises SubmissionError."""

    def read(candidate: Candidate, entry: Entry, played: Played | None = None) -> _Reading:
        if isinstance(candidate.contents, SubmissionError):
            raise candidate.contents
        source = source_of(mend(candidate.contents, languages, entry.commands))
        return _Reading(source, _programs(source, entry, languages, played))

    # In turn, so that few of them are in memory at a time.
    candidates = uploads.candidates(upload, entry.commands)
    failures: dict[str, Failure] = {}
    for candidate in candidates:
        try:
            chosen = read(candidate, entry, played)
        except SubmissionError as error:
            failures.setdefault(_title(candidate), error.failure.because(_download_hint(candidate)))
            continue
        passed_over = list(failures)
        for other in candidates:
            try:
                # Without the entry's `run`, by which any files would pass for a bot.
                rival = read(other, Entry.model_construct())
            except Unopenable:
                passed_over.append(_title(other))
            except SubmissionError:
                continue
            else:
                if not set(rival.source.files.values()) <= set(chosen.source.files.values()):
                    passed_over.append(_title(other))
        keep(chosen.source)
        if not passed_over:
            return chosen.found
        warning = (
            f"{_title(candidate, chosen)} is played, and {_some(passed_over)} passed over. "
            "If that is wrong, send only the bot."
        )
        return replace(chosen.found, warnings=(warning, *chosen.found.warnings))
    raise SubmissionError(_explain(failures))


def _programs(
    source: Source, entry: Entry, languages: Languages, played: Played | None
) -> Recognised:
    """Today's, and last the one that these files played as, which admission puts first."""
    try:
        manifest = read_manifest(source)
        found = recognise(
            source,
            languages,
            language=entry.language or manifest.language,
            build=manifest.build if entry.build is None else entry.build,
            run=entry.run or manifest.run or (),
            image=entry.image,
        )
    except SubmissionError:
        if stored := played and played.unchanged(source, entry, languages, ()):
            return Recognised((stored,))
        raise
    programs = [stamped(each, source, entry, languages) for each in found.programs]
    stored = played.unchanged(source, entry, languages, programs) if played else None
    if stored and stored.identity not in (each.identity for each in programs):
        programs.append(stored)
    return replace(found, programs=tuple(programs))


def _title(candidate: Candidate, reading: _Reading | None = None) -> str:
    """Its archive, or else a file that stands for it."""
    if candidate.archive or not isinstance(candidate.contents, Contents):
        return show(candidate.archive) if candidate.archive else "the upload"
    if reading and (main := reading.found.programs[0].main):
        return show((main,))
    files = candidate.contents.files
    return show(min(files, key=lambda p: (bool(kind_by_name(p[-1])), uploads.is_paperwork(p), p)))


def _some(titles: list[str]) -> str:
    more = [f"{len(titles) - _MAX_NAMED} more"] if titles[_MAX_NAMED:] else []
    return f"{text.listing(titles[:_MAX_NAMED] + more)} {'are' if titles[1:] else 'is'}"


def _explain(failures: dict[str, Failure]) -> Failure:
    """The likeliest candidate's failure, with what became of the others."""
    if len(failures) == 1:
        return next(iter(failures.values()))
    first, *others = (
        each if each.has(Code.UNOPENABLE) else Failure.of(Code.IN, place=title).because(each)
        for title, each in list(failures.items())[:_MAX_NAMED]
    )
    words = " ".join(f"{other.private.rstrip('.')}." for other in others)
    return first.because(Failure.of(Code.OTHERS, words=words))


def _download_hint(candidate: Candidate) -> Failure | None:
    tops = (
        {p[0] for p in candidate.contents.files} if isinstance(candidate.contents, Contents) else ()
    )
    if len({(label.person, label.id) for label in map(read_label, tops) if label}) < 2:
        return None
    return Failure.of(Code.WHOLE_CLASS)
