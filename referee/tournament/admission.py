"""Building each bot and trying it out, before it can spoil anyone's table."""

import shlex
from collections import deque
from collections.abc import Callable, Collection, Generator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from referee.bots.bot import Bot, Excluded, Program
from referee.failures import Code, Failure
from referee.match.game_record import TICKS_PER_MS
from referee.match.recorded import transcript
from referee.match.result import MatchResult
from referee.match.spec import MatchSpec
from referee.match.workers.jobs import Answer, Build, Job, Rejected
from referee.match.workers.schedules import Schedule
from referee.results.naming import derive_key
from referee.results.plan import Kept, Pace, whole_circuits
from referee.text import shorten
from referee.tournament.history import History
from referee.tournament.setup import Setup
from referee.valepaska.game.rules import TABLE_SIZES

TRIAL_GAMES = 3
_LACKS_A_TOOL = (Code.TOOL_MISSING, Code.TOOL_NOT_IN_IMAGE, Code.NEEDS_TSC)

# One bot's way in: it yields each job that it needs, is sent the answer, and returns the verdict.
_Steps = Generator[Job, Answer, Bot | Excluded]


@dataclass(frozen=True)
class Admitted:
    bots: list[Bot]
    excluded: list[Excluded]
    paces: dict[str, Pace] = field(default_factory=dict)  # of those that qualified
    kept: dict[str, Kept] = field(default_factory=dict)

    @classmethod
    def of(cls, verdicts: Mapping[Any, Bot | Excluded]) -> "Admitted":
        """In the order of the keys."""
        ordered = [verdicts[key] for key in sorted(verdicts)]
        bots = [each for each in ordered if isinstance(each, Bot)]
        return cls(bots, [each for each in ordered if isinstance(each, Excluded)])


@dataclass
class Admission(Schedule):
    """A bot's trial starts as soon as it is built. If either fails, its next fallback is tried."""

    bots: Sequence[Bot]
    setup: Setup
    history: History
    qualify: bool
    redo: Collection[str] = ()
    advance: Callable[[], None] = lambda: None  # called at each verdict

    def __post_init__(self) -> None:
        started = enumerate(map(self._admit, self.bots))
        self._waiting = deque((next(steps), place, steps) for place, steps in started)
        self._in_play: dict[int, tuple[int, _Steps]] = {}  # by the job's id
        self._verdicts: dict[int, Bot | Excluded] = {}  # by the place in `bots`
        self._paces: dict[str, Pace] = {}
        self.exhausted = not self.bots

    def next_job(self) -> Job | None:
        if not self._waiting:
            return None
        job, place, steps = self._waiting.popleft()
        self._in_play[id(job)] = place, steps
        return job

    def finished(self, job: Job, answer: Answer) -> None:
        place, steps = self._in_play.pop(id(job))
        try:
            self._waiting.appendleft((steps.send(answer), place, steps))
        except StopIteration as end:
            self._verdicts[place] = end.value
            self.exhausted = len(self._verdicts) == len(self.bots)
            self.advance()

    def admitted(self) -> Admitted:
        found = Admitted.of(self._verdicts)
        return Admitted(found.bots, found.excluded, self._paces)

    def _admit(self, entered: Bot) -> _Steps:
        redo = entered.name in self.redo
        history = History() if redo else self.history
        entered = with_stored_first(entered, history, self.setup.config.packages.fetch)
        programs = [entered.program, *entered.fallbacks]
        failures: list[Excluded] = []
        built: dict[int, Bot] = {}  # by the place of its failure
        for program in programs:
            bot = replace(entered, program=program, fallbacks=())
            answer = yield Build(bot, self.setup.conditions.limits, afresh=redo)
            if isinstance(answer, Rejected):
                failures.append(_excluded(bot, answer.failure))
                continue
            assert isinstance(answer, Program)
            built[len(failures)] = bot = replace(bot, program=answer)
            has_played = answer.identity in (old.identity for old in history.programs(bot.name))
            if self.qualify or (len(programs) > 1 and not has_played):
                tried = history.pace(self.setup.conditions, bot) or history.hung(
                    self.setup.conditions, bot
                )
                trial = self._trial(bot)
                tried = tried or _judge(bot, trial, (yield trial))
                if isinstance(tried, Excluded):
                    failures.append(tried)
                    continue
                self._paces[bot.name] = tried
            return _after_falling_back(bot, programs[0], failures)
        # Where bots need not qualify, one that builds goes on, so that its faults can be seen.
        place = _most_telling(failures, programs)
        return failures[place] if self.qualify else built.get(place, failures[place])

    def _trial(self, bot: Bot) -> MatchSpec:
        """The first games of what looks like any match of the contest, against sparring partners.

        A new version gets new deals, since its author may have been shown the old ones.
        """
        config, conditions = self.setup.config, self.setup.conditions
        sizes = config.table_sizes or TABLE_SIZES
        sizes = tuple(size for size in sizes if size <= len(config.entrants)) or sizes
        seats = (bot, *[None] * (sizes[len(sizes) // 2] - 1))
        games = whole_circuits(config.games_per_match, len(seats))
        key = derive_key(conditions.seed, "trial", bot.program.source or bot.program.image)
        terms = conditions.rules, conditions.limits
        return MatchSpec(bot.name, seats, games, *terms, key, stop_after=TRIAL_GAMES)


def with_stored_first(bot: Bot, history: History, fetching: bool) -> Bot:
    """A program that has played goes first, with the versions that it had, so nothing changes."""
    programs = [bot.program, *bot.fallbacks]
    for earlier in history.programs(bot.name):
        for program in programs:
            # A stored image is an id, and this one is still a name.
            if replace(program, image=earlier.image).identity == earlier.identity:
                programs.remove(program)
                if program.run != bot.program.run:  # the warnings are about another guess
                    stays = f"It plays on as `{program.commands}`, as in its stored matches."
                    bot = replace(bot, warnings=(f"{stays} `--redo` chooses anew.",))
                first = replace(program, packages=earlier.packages if fetching else None)
                return replace(bot, program=first, fallbacks=tuple(programs))
    return bot


def with_last_working(
    admitted: Admitted, history: History, admit: Callable[[Sequence[Bot]], Admitted]
) -> Admitted:
    """Each bot left out gives way to its last working version, if that can still be admitted."""
    earlier = list(filter(None, map(history.last_working, admitted.excluded)))
    if not earlier:
        return admitted
    again = admit([bot for bot, _ in earlier])
    names = {bot.name for bot in again.bots}
    return Admitted(
        sorted(admitted.bots + again.bots, key=lambda bot: bot.name),
        [left for left in admitted.excluded if left.name not in names],
        admitted.paces | again.paces,
        {bot.name: kept for bot, kept in earlier if bot.name in names},
    )


def _judge(bot: Bot, spec: MatchSpec, trial: Answer) -> Pace | Excluded:
    assert isinstance(trial, MatchResult)
    tally = trial.tallies[0]
    if len(tally.faults) < TRIAL_GAMES:
        return Pace(
            startup=trial.usage[0].startup_ms / 1000,
            per_game=tally.ticks / TICKS_PER_MS / 1000 / TRIAL_GAMES,
            decisions=tally.decisions / TRIAL_GAMES,
        )
    games = trial.games()
    faults = [game.faults[0] for game in games]
    # A trial is not stored, so this is all that the author's feedback will have of it.
    evidence = {
        "run": shlex.join(bot.program.run),
        "input": b"".join(each.line for each in transcript(spec, games, 0, 0)).decode(),
        "request": faults[0].request,
        "reply": faults[0].reply,
    }
    failure = Failure.of(Code.NOT_QUALIFIED, games=TRIAL_GAMES, kind=faults[0].kind, **evidence)
    failure = failure.because(faults[0].failure).with_output(faults[0].log.rstrip())
    hung = all(fault.at_hello and fault.kind == "timeout" for fault in faults)
    return _excluded(bot, failure, bot.program if hung else None)


def _excluded(bot: Bot, failure: Failure, hung: Program | None = None) -> Excluded:
    return Excluded(bot.name, failure, bot.origin, hung, bot.owner, bot.late, bot.program.source)


def _most_telling(failures: Sequence[Excluded], programs: Sequence[Program]) -> int:
    """The place of the likeliest, unless it lacked a tool and the next is the same with another.

    Any later program is a poorer guess, whose failure would blame the bot for what the host lacks.
    """
    lacking = [left.failure.has(*_LACKS_A_TOOL) for left in failures[:2]]
    return int(lacking == [True, False] and programs[0].main == programs[1].main)


def _after_falling_back(bot: Bot, first: Program, failures: Sequence[Excluded]) -> Bot:
    if not failures:
        return bot
    tried = first.main if first.main != bot.program.main else f"`{first.commands}`"
    warning = (
        f"It is run from {bot.program.main}, as `{shorten(bot.program.commands, 200)}`, "
        f"since {tried} did not work: {failures[0].summary}"
    )
    return replace(bot, warnings=(*bot.warnings, warning))
