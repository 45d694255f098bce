"""The one way from entries to results, for every command that runs bots.

A `Contest` is what the command was given, and it reads the bots. Starting it settles a `Setup`, and
gives a `Runner` whose workers admit and play them. None of the three changes once it is made.
"""

import dataclasses
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, cast

from msgspec.structs import replace

from referee.bots.bot import Bot
from referee.bots.building.builder import Builder
from referee.bots.entries import paths
from referee.bots.entries.entries import Entrant
from referee.bots.entries.entry import SAMPLE_PREFIX
from referee.bots.entries.field import Field, read_bot, read_field
from referee.bots.entries.source import Source
from referee.bots.host_settings import HostSettings
from referee.bots.languages.known import languages_with
from referee.display import Display
from referee.errors import UsageError
from referee.match.workers.executor import Executor
from referee.match.workers.in_process import InProcess
from referee.match.workers.local import LocalPool
from referee.results.plan import Conditions
from referee.sandbox.guarantees import GUARANTEES
from referee.sandbox.limits import SandboxName
from referee.text import listing
from referee.tournament.config.models import written_rules
from referee.tournament.config.settings import Config, read_starter
from referee.tournament.history import History
from referee.tournament.people.enrolment import enrol
from referee.tournament.people.real_names import RealNames
from referee.tournament.runner import DryRunner, Runner
from referee.tournament.setup import Setup

NO_FIELD = Field([], [], [])


@dataclass(frozen=True)
class Machines:
    """Where bots are to run, as the command line says."""

    sandbox: str | None = None  # in place of the config's
    workers: int | None = None
    scheduler: str | None = None  # of a Dask cluster
    in_process: bool = False  # for a command that seats bots itself, through `Runner.builder`
    # Raises for a bot that may not run. With it, the user knows that there is no sandbox.
    permit: Callable[[Path], None] | None = None
    arena: str = ""  # as in HostSettings


class SourceStore(Protocol):
    def add_source(self, digest: str, archive: bytes) -> None: ...

    def source(self, digest: str) -> bytes: ...


class _SourcesInMemory(dict[str, bytes]):
    add_source = dict.__setitem__
    source = dict.__getitem__


@dataclass(frozen=True)
class Contest:
    """Read all the bots first, so that a mistyped one is found before anything is built."""

    config: Config
    machines: Machines
    display: Display
    sources: SourceStore = field(default_factory=_SourcesInMemory)
    history: History = field(default_factory=History)
    dry_run: bool = False  # then nothing is kept, fetched or built

    # Reading

    def enrolled(self) -> "Contest":
        """With one entrant for each person, named by their key. Raises UsageError."""
        history, config = self.history, self.config
        # An alias lasts only in a results folder.
        lasting = history.folder is not None
        config, warnings = enrol(config, history.course(), history.names(), aliases=lasting)
        for warning in warnings:
            self.display.warn(warning)
        if config.starter:
            self._keep(starter := read_starter(config.starter))
            course = replace(config.course, starter=starter.digest)
            config = dataclasses.replace(config, course=course)
        display = RealNames(self.display, config.course)
        return dataclasses.replace(self, config=config, display=display)

    def read(self, argument: str) -> Bot:
        """Raises UsageError if there is no such bot, and SubmissionError if it is broken."""
        bot = read_bot(argument, self._keep, languages_with(self.config.languages))
        if not argument.startswith(SAMPLE_PREFIX) or os.path.exists(argument):
            self.permit(paths.locate(argument, Path.cwd()))
        return bot

    def permit(self, path: Path) -> None:
        """Call it for any code but a sample's. Raises UsageError if that may not run."""
        if self.machines.permit:
            self.machines.permit(path)

    def read_entrants(self, entrants: Sequence[Entrant]) -> Field:
        languages = languages_with(self.config.languages)
        for entrant in entrants:
            if entrant.path and not entrant.entry.sample:
                self.permit(entrant.path)
        return read_field(entrants, self._keep, languages, self.history.played_as)

    def read_field(self) -> Field:
        """The config's bots."""
        field = self.read_entrants(self.config.entrants)
        # Samples change with the referee, and an upgrade must not play their matches again.
        samples = {entrant.name for entrant in self.config.entrants if entrant.entry.sample}
        bots = [self._as_stored(bot) if bot.name in samples else bot for bot in field.bots]
        return Field(bots, field.excluded, field.paths)

    def _as_stored(self, sample: Bot) -> Bot:
        stored = self.history.as_it_played(sample)
        if stored != sample:
            self.display.say(
                f"{sample.name} plays on with the version of {sample.origin} that the results "
                "folder has stored."
            )
        return stored

    def _keep(self, source: Source) -> None:
        if not self.dry_run:
            self.sources.add_source(source.digest, source.archive)

    # Starting

    def start(self, seed: str, field: Field = NO_FIELD, private: Iterable[Path] = ()) -> Runner:
        """Get the workers ready. No bot will see the config, the field or the `private` paths."""
        _check_rules(self.config, self.history)
        with ExitStack() as on_failure:
            executor = self._open_executor()
            on_failure.callback(executor.close)
            wanted = self.machines.sandbox or self.config.sandbox
            sandbox = executor.choose_sandbox() if wanted == "auto" else cast(SandboxName, wanted)
            setup = self.settle(seed, sandbox, field, private)
            runner = (
                DryRunner(setup, executor, self.display)
                if self.dry_run
                else Runner(self._equip(setup, executor, field), executor, self.display)
            )
            on_failure.pop_all()
        return runner

    def settle(
        self, seed: str, sandbox: SandboxName, field: Field = NO_FIELD, private: Iterable[Path] = ()
    ) -> Setup:
        """The set-up as far as it is known without asking any machine."""
        config = self.config
        conditions = Conditions(seed, config.rules, config.limits, sandbox)
        hidden = [*private, *field.paths, *config.private, *filter(None, [config.path])]
        programs = [bot.program for bot in field.bots]
        host = HostSettings(
            sandbox=sandbox,
            read_only=config.read_only,
            hidden=tuple(map(os.path.abspath, hidden)),
            hidden_images=tuple(each.image for each in programs if each.image and not each.source),
            languages=config.languages,
            build_network=config.build_network,
            packages=config.packages,
            arena=self.machines.arena,
        )
        return Setup(config, self.history.continuing(conditions), host)

    def _open_executor(self) -> Executor:
        machines, source, warn = self.machines, self.sources.source, self.display.warn
        if machines.in_process:
            return InProcess(source, warn)
        if machines.scheduler is None:
            return LocalPool(machines.workers, self.config.limits, source, warn)
        from referee.match.workers.cluster import Cluster  # slow to import

        return Cluster(machines.scheduler, self.config.limits, source, warn)

    def _equip(self, setup: Setup, executor: Executor, field: Field) -> Setup:
        """Fetch the organiser's packages, and learn what the workers' sandbox lacks."""
        latest = self.history.latest
        packages = Builder(setup.host).pinned_packages(latest.packages if latest else None)
        host = replace(setup.host, packages=packages)
        unguarded = executor.equip(host, field.bots)
        if self.machines.permit:
            pass  # the user has agreed to it
        elif host.sandbox == "none":
            self.display.warn(
                "There is no sandbox: bots run with all your rights, and no limit but time holds."
            )
        elif lacking := [promise for name, promise in GUARANTEES.items() if name in unguarded]:
            self.display.warn(
                f"Here {host.sandbox} cannot guarantee that a bot {listing(lacking, 'or')}. "
                "`referee doctor` has the cure."
            )
        return Setup(setup.config, setup.conditions, host, unguarded)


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
