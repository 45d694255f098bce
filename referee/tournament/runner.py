"""Workers that are ready for one set-up, and what they do: build, qualify and play."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import inf
from textwrap import indent
from typing import Self

from msgspec.structs import replace

from referee.bots.bot import Bot, Excluded
from referee.bots.building.builder import Builder
from referee.bots.dependencies.packages import refusals
from referee.bots.entries.field import Field
from referee.display import Display
from referee.errors import SubmissionError
from referee.failures import Code, Failure
from referee.match.result import MatchProgress, MatchResult
from referee.match.spec import MatchSpec
from referee.match.workers.executor import Executor
from referee.match.workers.in_process import InProcess
from referee.match.workers.schedules import Schedule
from referee.tournament.admission import Admission, Admitted, with_last_working, with_stored_first
from referee.tournament.history import History
from referee.tournament.setup import Setup


@dataclass(frozen=True)
class Runner:
    """`Contest.start` makes one. Leaving its block stops the workers."""

    setup: Setup
    executor: Executor
    display: Display

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.executor.close()

    @property
    def builder(self) -> Builder:
        """For a command that seats bots itself. It has the builds of those that were admitted."""
        assert isinstance(self.executor, InProcess)
        return self.executor.builder

    def admit(self, field: Field, history: History, redo: Collection[str] = ()) -> Admitted:
        """Those of the field that build and qualify. The rest are told of."""
        config, warn = self.setup.config, self.display.warn
        admit = partial(self._admit, history=history, qualify=config.qualify, redo=redo)
        found = admit(field.bots)
        excluded = sorted(field.excluded + found.excluded, key=lambda left: left.name)
        admitted = Admitted(found.bots, excluded, found.paces)
        if config.keep_last_working:
            admitted = with_last_working(admitted, history, admit)
        self._warn_of_guesses(admitted.bots)
        for name, kept in admitted.kept.items():
            why = f"since the new one fails: {_reason(kept.refused)}"
            warn(_indented(f"{name} plays on with its version of run {kept.run}, {why}"))
        for left in admitted.excluded:
            warn(_indented(f"{left.name} is left out: {_reason(left)}"))
        return admitted

    def build(self, bots: Sequence[Bot], *, warn: bool = True) -> list[Bot]:
        """Bots that need not qualify, ready to sit. Raises SubmissionError if one fails."""
        admitted = self._admit(bots, History(), qualify=False)
        for left in admitted.excluded:
            failure = left.failure.rewritten(_indented, lambda output: indent(output, "    "))
            raise SubmissionError(Failure.of(Code.IN, place=left.origin).because(failure))
        if warn:
            self._warn_of_guesses(admitted.bots)
        return admitted.bots

    def _warn_of_guesses(self, bots: Iterable[Bot]) -> None:
        for bot in bots:
            for warning in (*bot.warnings, *refusals(bot.program.packages)):
                self.display.warn(_indented(f"{bot.name}: {warning}"))

    def _admit(
        self, bots: Sequence[Bot], history: History, *, qualify: bool, redo: Collection[str] = ()
    ) -> Admitted:
        doing = "Building and qualifying" if qualify else "Building"
        with self.display.progress(doing, len(bots), "bot") as advance:
            admission = Admission(bots, self.setup, history, qualify, redo, advance)
            deque(self.executor.run(admission), maxlen=0)
        return admission.admitted()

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


class DryRunner(Runner):
    """It presumes that every readable bot builds and qualifies."""

    def _admit(
        self, bots: Sequence[Bot], history: History, *, qualify: bool, redo: Collection[str] = ()
    ) -> Admitted:
        builder = Builder(self.setup.host)

        def presumed(bot: Bot) -> Bot:
            bot = with_stored_first(bot, history, self.setup.config.packages.fetch)
            return replace(bot, program=builder.pinned_image(bot.program), fallbacks=())

        return Admitted(list(map(presumed, bots)), [])


def _reason(left: Excluded) -> str:
    retry = "\nIt gets another trial once its files or the limits change, or with --redo."
    return left.reason + (retry if left.hung else "")


def _indented(text: str) -> str:
    """So that a submission's output cannot pass for the referee's."""
    return text.replace("\n", "\n    ")
