"""The one way from entries to results, for every command: read, set up, admit, play."""

import os
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import inf
from pathlib import Path
from typing import Protocol, Self, cast

from msgspec.structs import replace

from referee.bots.bot import Bot, Excluded
from referee.bots.building.builder import Builder
from referee.bots.dependencies.packages import refusals
from referee.bots.entries.entries import Entrant
from referee.bots.entries.field import Field, read_bot, read_field
from referee.bots.entries.source import Source
from referee.bots.host_settings import HostSettings
from referee.bots.languages.known import languages_with
from referee.display import Display
from referee.errors import SubmissionError, UsageError
from referee.match.result import MatchProgress, MatchResult
from referee.match.spec import MatchSpec
from referee.match.workers.executor import Executor
from referee.match.workers.in_process import InProcess
from referee.match.workers.local import LocalPool
from referee.match.workers.schedules import Schedule
from referee.results.plan import Conditions
from referee.sandbox.guarantees import GUARANTEES
from referee.sandbox.limits import SandboxName
from referee.text import listing
from referee.tournament.admission import Admission, Admitted, ways_to_run, with_last_working
from referee.tournament.config.models import written_rules
from referee.tournament.config.settings import Config
from referee.tournament.history import History


@dataclass(frozen=True)
class Machines:
    """Where bots are to run, as the command line says."""

    sandbox: str | None = None  # in place of the config's
    workers: int | None = None
    scheduler: str | None = None  # of a Dask cluster
    in_process: bool = False  # for a command that seats bots itself, through `Contest.builder`


class SourceStore(Protocol):
    def add_source(self, digest: str, archive: bytes) -> None: ...

    def source(self, digest: str) -> bytes: ...


class _SourcesInMemory(dict[str, bytes]):
    add_source = dict.__setitem__
    source = dict.__getitem__


class Contest:
    """Read all the bots first, so that a mistyped one is found before anything is built."""

    host: HostSettings
    conditions: Conditions
    unguarded: tuple[str, ...] = ()  # guarantees that the sandbox lacks

    def __init__(
        self,
        config: Config,
        machines: Machines,
        display: Display,
        sources: SourceStore | None = None,
        history: History | None = None,
    ) -> None:
        self.config = config
        self.display = display
        self.sources: SourceStore = _SourcesInMemory() if sources is None else sources
        self.history = history or History()
        self._sandbox = machines.sandbox or config.sandbox
        self._languages = languages_with(config.languages)
        self._field = Field([], [], [])
        self.executor = self._open_executor(machines)

    def _open_executor(self, machines: Machines) -> Executor:
        source, warn = self.sources.source, self.display.warn
        if machines.in_process:
            return InProcess(source, warn)
        if machines.scheduler is None:
            return LocalPool(machines.workers, self.config.limits, source, warn)
        from referee.match.workers.cluster import Cluster  # slow to import

        return Cluster(machines.scheduler, self.config.limits, source, warn)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.executor.close()

    @property
    def builder(self) -> Builder:
        """It has the builds of the bots that were admitted."""
        assert isinstance(self.executor, InProcess)
        return self.executor.builder

    # Reading

    def read(self, argument: str) -> Bot:
        """Raises UsageError if there is no such bot, and SubmissionError if it is broken."""
        return read_bot(argument, self._keep, self._languages)

    def read_entrants(self, entrants: Sequence[Entrant]) -> Field:
        return read_field(entrants, self._keep, self._languages)

    def read_field(self) -> Field:
        """The config's bots."""
        field = self.read_entrants(self.config.entrants)
        # Samples change with the referee, and an upgrade must not play their matches again.
        samples = {entrant.name for entrant in self.config.entrants if entrant.entry.sample}
        bots = [self._as_stored(bot) if bot.name in samples else bot for bot in field.bots]
        self._field = Field(bots, field.excluded, field.paths)
        return self._field

    def _as_stored(self, sample: Bot) -> Bot:
        stored = self.history.as_it_played(sample)
        if stored != sample:
            self.display.say(
                f"{sample.name} plays on with the version of {sample.origin} that the results "
                "folder has stored."
            )
        return stored

    def _keep(self, source: Source) -> None:
        self.sources.add_source(source.digest, source.archive)

    # Setting up

    def settle(self, seed: str, private: Iterable[Path] = ()) -> None:
        """Choose the sandbox. No bot will see the config, the field or the `private` paths."""
        config, field = self.config, self._field
        _check_rules(config, self.history)
        sandbox = cast(SandboxName, self._sandbox)
        if self._sandbox == "auto":
            sandbox = self.executor.choose_sandbox()
        conditions = Conditions(seed, config.rules, config.limits, sandbox)
        self.conditions = self.history.continuing(conditions)
        hidden = [*private, *field.paths, *filter(None, [config.path])]
        programs = [bot.program for bot in field.bots]
        self.host = HostSettings(
            sandbox=sandbox,
            read_only=config.read_only,
            hidden=tuple(map(os.path.abspath, hidden)),
            hidden_images=tuple(each.image for each in programs if each.image and not each.source),
            languages=config.languages,
            build_network=config.build_network,
            packages=config.packages,
        )

    def set_up(self, seed: str, private: Iterable[Path] = ()) -> None:
        """`settle`, then get the organiser's packages and the workers ready."""
        self.settle(seed, private)
        latest = self.history.latest
        packages = Builder(self.host).pinned_packages(latest.packages if latest else None)
        self.host = replace(self.host, packages=packages)
        self.unguarded = self.executor.equip(self.host, self._field.bots)
        if self.host.sandbox == "none":
            self.display.warn(
                "There is no sandbox: bots run with all your rights, and no limit but time holds."
            )
        elif lacking := [promise for name, promise in GUARANTEES.items() if name in self.unguarded]:
            self.display.warn(
                f"Here {self.host.sandbox} cannot guarantee that a bot {listing(lacking, 'or')}. "
                "`referee doctor` has the cure."
            )

    # Admitting

    def admit_field(self, redo: Collection[str] = ()) -> Admitted:
        """Those of the config's bots that build and qualify. The rest are told of."""
        admit = partial(self._admit, qualify=self.config.qualify, redo=redo)
        found, warn = admit(self._field.bots), self.display.warn
        excluded = sorted(self._field.excluded + found.excluded, key=lambda left: left.name)
        admitted = Admitted(found.bots, excluded, found.paces)
        if self.config.keep_last_working:
            admitted = with_last_working(admitted, self.history, admit)
        self._warn_of_guesses(admitted.bots)
        for name, kept in admitted.kept.items():
            why = f"since the new one fails: {_reason(kept.refused)}"
            warn(_indented(f"{name} plays on with its version of run {kept.run}, {why}"))
        for left in admitted.excluded:
            warn(_indented(f"{left.name} is left out: {_reason(left)}"))
        return admitted

    def prepare(
        self, named: Iterable[Bot], seed: str, private: Iterable[Path] = (), *, warn: bool = True
    ) -> list[Bot]:
        """Set up, and build bots that need not qualify. Raises SubmissionError if one fails."""
        bots = list(named)
        self.set_up(seed, private)
        admitted = self._admit(bots, qualify=False)
        for left in admitted.excluded:
            raise SubmissionError(_indented(f"{left.origin}: {left.reason}"))
        if warn:
            self._warn_of_guesses(admitted.bots)
        return admitted.bots

    def _warn_of_guesses(self, bots: Iterable[Bot]) -> None:
        for bot in bots:
            for warning in (*bot.warnings, *refusals(bot.program.packages)):
                self.display.warn(_indented(f"{bot.name}: {warning}"))

    def _admit(self, bots: Sequence[Bot], *, qualify: bool, redo: Collection[str] = ()) -> Admitted:
        doing = "Building and qualifying" if qualify else "Building"
        with self.display.progress(doing, len(bots), "bot") as advance:
            terms = self.config, self.conditions, self.history
            admission = Admission(bots, *terms, qualify, redo, advance)
            deque(self.executor.run(admission), maxlen=0)
        return admission.admitted()

    # Playing

    def play(
        self,
        schedule: Schedule,
        deadline: float = inf,
        hear: Callable[[MatchSpec, MatchProgress], None] = lambda *_: None,
    ) -> Iterator[tuple[MatchSpec, MatchResult]]:
        """Matches as they finish. `Executor.run` has the terms."""
        for job, answer in self.executor.run(schedule, deadline):
            if isinstance(job, MatchSpec) and isinstance(answer, MatchResult):
                yield job, answer
            elif isinstance(job, MatchSpec) and isinstance(answer, MatchProgress):
                hear(job, answer)


class DryRun(Contest):
    """It presumes that every readable bot builds and qualifies, and keeps and fetches nothing."""

    set_up = Contest.settle

    def _keep(self, source: Source) -> None:
        pass

    def _admit(self, bots: Sequence[Bot], *, qualify: bool, redo: Collection[str] = ()) -> Admitted:
        builder = Builder(self.host)

        def presumed(bot: Bot) -> Bot:
            first = ways_to_run(bot, self.history, self.config.packages.fetch)[0]
            return replace(bot, program=builder.pinned_image(first), fallbacks=())

        return Admitted(list(map(presumed, bots)), [])


def _check_rules(config: Config, history: History) -> None:
    """An upgrade must not set a season's results aside, under a config that nobody has changed."""
    played = history.latest and history.latest.conditions.rules
    if played and played == config.rules_in_0_1 != config.rules:
        raise UsageError(
            f"The results in {history.folder} were played under other rules than the config gives, "
            "since version 0.2 changed the default and `contest`. Nothing was played. "
            "To go on with them, write this in the config:\n"
            f"  rules: {written_rules(played)}\n"
            "To begin again under the new rules, choose another folder with --out."
        )


def _reason(left: Excluded) -> str:
    retry = "\nIt gets another trial once its files or the limits change, or with --redo."
    return left.reason + (retry if left.hung else "")


def _indented(text: str) -> str:
    """So that a submission's output cannot pass for the referee's."""
    return text.replace("\n", "\n    ")
