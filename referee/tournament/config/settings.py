"""A tournament's settings, checked and ready to use."""

import os
import stat
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from referee import text
from referee.bots.bot import Excluded
from referee.bots.dependencies.packages import PackageSettings
from referee.bots.entries.entries import Entrant, Entry, list_entrants
from referee.bots.entries.entry import SAMPLE_PREFIX
from referee.bots.entries.paths import locate, nfc
from referee.bots.entries.roster import Roster, read_roster
from referee.bots.entries.source import Source, read_source
from referee.bots.languages.known import languages_with
from referee.bots.languages.settings import LanguageSettings
from referee.bots.sample_bots import sample_folders
from referee.errors import SubmissionError, UsageError
from referee.parsing.document import Document
from referee.results.people import Course, Grading
from referee.results.plan import Finals, Scoring
from referee.sandbox.limits import Limits, SandboxName
from referee.tournament.config.arena import ArenaOptions
from referee.tournament.config.languages import resolve_languages
from referee.tournament.config.models import ConfigFile
from referee.valepaska.game.rules import TABLE_SIZES, Rules

__all__ = ["Config", "ConfigFile", "default_config", "load_config", "read_starter"]

MAX_BYTES = 256 * 1024
MAX_ENTRIES = 2_000


@dataclass(frozen=True)
class Config:
    """`ConfigFile` describes the file itself, and gives its JSON Schema."""

    path: Path | None
    name: str
    seed: str | None
    table_sizes: tuple[int, ...] | None
    games_per_match: int
    rounds: int
    max_matches: int
    precision: int | None
    baseline: str | None
    finals: Finals | None
    rules: Rules
    rules_in_0_1: Rules  # what the same words meant in version 0.1
    scoring: Scoring
    qualify: bool
    keep_last_working: bool
    sandbox: Literal["auto"] | SandboxName
    read_only: tuple[str, ...]
    languages: dict[str, LanguageSettings]
    limits: Limits
    build_network: bool
    packages: PackageSettings
    entrants: tuple[Entrant, ...]
    arena: ArenaOptions
    roster: Roster | None
    real_names: bool
    disqualify: tuple[str, ...]
    starter: Path | None
    grading: Grading | None
    # From `Contest.enrolled`, which also leaves one entrant for each person, named by their key.
    course: Course = Course()  # noqa: RUF009
    absent: tuple[Excluded, ...] = ()  # those who sent nothing, or are disqualified
    private: tuple[Path, ...] = ()  # the roster and the downloads, also those that are replaced


def default_config() -> Config:
    return _resolve(ConfigFile(), None, [])


def load_config(
    path: Path, *, need_bots: bool = True, need_roster: bool = False, whole_field: bool = True
) -> Config:
    """Raises UsageError with every mistake, a line each. Without `need_bots`, `bots` is ignored.

    So is `roster`, unless it is needed. Without `whole_field` more bots are to come, so these need
    not fill a table.
    """
    document = Document(str(path), _read(path), MAX_BYTES)
    if document.data is None:
        raise UsageError(document.report())
    path = Path(os.path.abspath(path))
    if not need_bots:
        document.data.pop("bots", None)
    file = ConfigFile.read(document, path.parent)
    entrants, listed, roster = [], None, None
    if file and (need_bots or need_roster):
        listed = _locate("roster", file.roster, path, document)
        roster = read_roster(listed) if listed else None
    starter = _locate("starter", file.starter if file else None, path, document)
    if need_bots:
        entries = _sound_entries(document, document.data.get("bots"))
        languages = languages_with(resolve_languages(file.languages) if file else {})
        entrants = list_entrants(entries, document, path, languages, roster.rows if roster else ())
        # After any other mistake, the count may be short only because of it.
        if whole_field and file is not None and not document.report():
            _check_field_size(file, entrants, document)
            _check_baseline(file, entrants, document)
    if file is None or document.report():
        raise UsageError(document.report())
    config = _resolve(file, path, entrants)
    return replace(config, roster=roster, starter=starter, private=(listed,) if listed else ())


def read_starter(path: Path) -> Source:
    try:
        return read_source(path)
    except SubmissionError as error:
        raise UsageError(text.one_line(f"starter: {path}: {error}")) from None


def _locate(key: str, written: str | None, config: Path, document: Document) -> Path | None:
    try:
        return locate(written, config.parent) if written else None
    except ValueError as error:
        document.complain((key,), str(error))
        return None


def _read(path: Path) -> bytes:
    shown = text.one_line(str(path))
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            inside = [str(file) for file in sorted(path.glob("*.y*ml"))] if path.is_dir() else []
            hint = f" Did you mean '{text.one_line(inside[0])}'?" if inside else ""
            raise UsageError(f"{shown}: expected a config file, and this is not a file.{hint}")
        with path.open("rb") as stream:
            return stream.read(MAX_BYTES + 1)
    except FileNotFoundError:
        hint = text.did_you_mean(path.name, (file.name for file in path.parent.glob("*.y*ml")))
        raise UsageError(f"{shown}: there is no such file.{text.one_line(hint)}") from None
    except OSError as error:
        raise UsageError(f"{shown}: cannot read the config: {error.strerror}.") from None


def _sound_entries(document: Document, written: object) -> dict[int, Entry]:
    """Taken one by one, so that a mistake elsewhere does not hide a missing path."""
    items = written if isinstance(written, list) else [written]
    if len(items) > MAX_ENTRIES:
        document.complain(("bots",), f"more than {MAX_ENTRIES:,} entries, the limit.")
        return {}
    entries = {}
    for index, item in enumerate(items):
        with suppress(ValidationError):
            entries[index] = Entry.model_validate(item)
    return entries


def _check_field_size(file: ConfigFile, entrants: list[Entrant], document: Document) -> None:
    bots = sum(not entrant.stray for entrant in entrants)
    if bots < min(TABLE_SIZES):
        strays = [entrant.origin for entrant in entrants if entrant.stray]
        aside = f" ('{strays[0]}' does not look like a bot)" if strays else ""
        document.complain(
            ("bots",),
            f"expected at least {min(TABLE_SIZES)} bots, but found {bots or 'none'}{aside}. "
            "Sample bots can fill the table: add `- sample: honest`.",
        )
    elif file.table_sizes and bots < (largest := max(file.table_sizes)):
        document.complain(
            ("table_sizes",),
            f"a table of {largest} needs {largest} bots, but `bots` has {bots}. "
            "Add bots, or remove that size.",
        )


def _check_baseline(file: ConfigFile, entrants: list[Entrant], document: Document) -> None:
    if file.grading and not file.grading.ratings and file.baseline is None:
        message = "`better`, `undecided` and `worse` need a `baseline`. Name one, or use `ratings`."
        document.complain(("grading",), message)
    names = [entrant.name for entrant in entrants]
    if file.baseline is None or (name := nfc(file.baseline)) in names:
        return
    hint = text.did_you_mean(name.removeprefix(SAMPLE_PREFIX), names)
    if name in sample_folders():
        hint = f" Add `- sample: {name}` to them."
    document.complain(("baseline",), f"expected the name of one of `bots`, not '{name}'.{hint}")


def _resolve(file: ConfigFile, path: Path | None, entrants: list[Entrant]) -> Config:
    return Config(
        path=path,
        name=file.name or (text.one_line(nfc(path.stem)) if path else "tournament"),
        seed=file.seed and nfc(file.seed),
        table_sizes=tuple(file.table_sizes) if file.table_sizes else None,
        games_per_match=file.games_per_match,
        rounds=file.rounds,
        max_matches=file.max_matches,
        precision=file.precision,
        baseline=file.baseline and nfc(file.baseline),
        finals=file.finals.resolve() if file.finals else None,
        rules=file.rules.resolve(),
        rules_in_0_1=file.rules.resolve_as_in_0_1(),
        scoring=file.scoring,
        qualify=file.qualify,
        keep_last_working=file.keep_last_working,
        sandbox=file.sandbox,
        read_only=tuple(dict.fromkeys(file.read_only)),
        languages=resolve_languages(file.languages),
        limits=file.limits.resolve(),
        build_network=file.docker.build_network,
        packages=PackageSettings(fetch=file.fetch_dependencies, wanted=file.packages.resolve()),
        entrants=tuple(entrants),
        arena=file.arena,
        roster=None,
        real_names=file.public_names == "real",
        disqualify=tuple(file.disqualify),
        starter=None,
        grading=file.grading.resolve() if file.grading else None,
    )
