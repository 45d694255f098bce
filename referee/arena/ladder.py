"""The ladder: a schedule without an end, whose field changes while it plays."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from itertools import count
from threading import Thread
from time import monotonic

from msgspec import structs

from referee.arena import plans
from referee.arena.checks import Checks, CheckUpload
from referee.arena.people import People
from referee.arena.register import Register
from referee.arena.turns import Turns
from referee.arena.uploads import Uploads
from referee.bots.bot import Excluded
from referee.errors import RefereeError
from referee.match.result import MatchResult
from referee.match.spec import MatchSpec
from referee.match.workers.jobs import Answer, Job
from referee.match.workers.schedules import Schedule
from referee.results.naming import spec_of
from referee.results.plan import Plan
from referee.results.store.writer import WritableStore
from referee.tournament.admission import Admission, Admitted
from referee.tournament.contest import Contest
from referee.tournament.history import History
from referee.tournament.planning import plan_without_matches
from referee.tournament.setup import Setup

_LOOK_SECONDS = 0.2


class Ladder(Schedule):
    """Changes of the field go through in batches: they are built, and then they are planned.

    Play goes on by the old plan meanwhile, and an upload's check goes before any match. `watch` is
    called a few times a second, and ends the ladder by raising.
    """

    def __init__(
        self,
        contest: Contest,
        setup: Setup,
        store: WritableStore,
        register: Register,
        house: Admitted,
        watch: Callable[["Ladder"], None],
    ) -> None:
        # The history is large, and only the first admission needs it, for the stored programs.
        self._contest = replace(contest, history=History())
        self._setup, self._store, self._register, self._watch = setup, store, register, watch
        self._uploads = Uploads(register)
        self._checks = Checks(self._uploads, setup)
        self._entries = {each.name: each for each in house.bots + house.excluded}
        self._seated: dict[str, str] = {}  # each entrant's upload
        self._absent: list[Excluded] = []  # the other entrants
        self._arrivals: dict[str, int] = {}
        self._clock = count(1)
        self._admission: Admission | None = None
        self._drawing: Future[Plan] | None = None
        self._plan = plan_without_matches(setup, house)
        self._planned: set[str] = set()
        self._size = len(contest.history.latest.matches) if contest.history.latest else 0
        self._turns = Turns(self._plan, (), {})
        self._run = register.settings().ladder_run
        self._more_rounds = self._paused = False
        self._next_look = 0.0
        self.in_play: dict[str, tuple[int, list[str]]] = {}  # round and bots, by the match's name
        self.obstacle = ""  # why the field cannot play
        self._admit(self._uploads.field(), contest.history)

    @property
    def left(self) -> int:
        """Matches that have been drawn and not begun."""
        return self._turns.left

    @property
    def settled(self) -> bool:
        """Whether the plan is that of the field."""
        return not (self._admission or self._drawing)

    @property
    def _is_latest(self) -> bool:
        return self._run == self._store.runs()

    def next_job(self) -> Job | None:
        if self._admission and (job := self._admission.next_job()):
            return job
        if check := self._checks.next_job():
            return check
        if self._paused or not (match := self._turns.take()):
            return None
        self.in_play[match.name] = match.round, self._plan.names(match)
        return spec_of(self._plan, match)

    def finished(self, job: Job, answer: Answer) -> None:
        if isinstance(job, CheckUpload):
            self._checks.finished(job, answer)
        elif not (isinstance(job, MatchSpec) and all(job.seats)):  # a trial has empty seats
            assert self._admission
            self._admission.finished(job, answer)

    def keep(self, spec: MatchSpec, result: MatchResult) -> bool:
        """Stores a match, unless it was a trial or one of its bots has been replaced."""
        if not all(spec.seats):
            return False
        round, _ = self.in_play.pop(spec.name)
        if spec.name not in self._planned:
            return False
        assert self._run
        self._store.add_match(self._run, round, [bot for bot in spec.seats if bot], result)
        return True

    def tick(self) -> None:
        if self._admission and self._admission.exhausted:
            admitted, self._admission = self._admission.admitted(), None
            self._entries |= {each.name: each for each in admitted.bots + admitted.excluded}
            self._replan()
        if self._drawing and self._drawing.done():
            self._take_drawn(self._drawing)
        if monotonic() < self._next_look:
            return
        self._next_look = monotonic() + _LOOK_SECONDS
        settings = self._register.settings()
        self._paused = settings.paused or not settings.open
        if self.settled and (field := self._uploads.field()) != self._seated:
            self._admit(field, History())
        elif self.settled and self._uploads.absent() != self._absent:
            self._replan()
        elif self.settled and self._more_rounds and self.left < plans.AHEAD // 4:
            self._draw(further=True)
        self._watch(self)

    def _admit(self, field: dict[str, str], history: History) -> None:
        for name in self._seated.keys() - field.keys():
            del self._entries[name]
        news = {name: id for name, id in field.items() if self._seated.get(name) != id}
        self._arrivals |= dict.fromkeys(news, next(self._clock))
        self._seated = field
        entrants = list(map(self._uploads.as_entrant, news.values()))
        read = replace(self._contest, history=history).read_entrants(entrants)
        self._entries |= {left.name: left for left in read.excluded}
        self._admission = Admission(read.bots, self._setup, history, qualify=False)

    def _field(self) -> Admitted:
        return Admitted.of({left.name: left for left in self._absent} | self._entries)

    def _replan(self) -> None:
        self._absent = self._uploads.absent()
        self._store.save_course(People(self._register).course())
        field, config = self._field(), self._contest.config
        names = [bot.name for bot in field.bots]
        if shortage := plans.shortage(config, [bot.owner for bot in field.bots]):
            self._wait(shortage)
        elif self._plan.matches and names == [bot.name for bot in self._plan.bots]:
            self._adopt(plans.with_versions(self._plan, field))
        else:
            self._draw(further=False)

    def _draw(self, *, further: bool) -> None:
        field, config = self._field(), self._contest.config
        owners = [bot.owner for bot in field.bots]
        # As many matches as before, not as many rounds: a larger field has far longer ones.
        a_round = plans.matches_a_round(config, owners)
        kept = round(self._size / a_round)
        step = max(1, plans.AHEAD // a_round)
        most = plans.most_rounds(config, owners)
        rounds = min(most, kept + step if further else max(kept, step))
        self._more_rounds = rounds < most
        self._drawing = drawing = Future[Plan]()

        def work() -> None:
            try:
                drawing.set_result(plans.draw(self._setup, self._store.folder, field, rounds))
            except BaseException as error:
                drawing.set_exception(error)

        Thread(target=work, daemon=True).start()

    def _take_drawn(self, drawing: Future[Plan]) -> None:
        self._drawing = None
        try:
            plan = drawing.result()
        except RefereeError as error:  # the config does not suit this field, but may suit the next
            self._wait(str(error))
        else:
            self.obstacle, self._size = "", len(plan.matches)
            self._adopt(plan)

    def _wait(self, obstacle: str) -> None:
        self.obstacle, self._more_rounds = obstacle, False
        empty = plan_without_matches(self._setup, self._field())  # for the leaderboard
        self._adopt(structs.replace(empty, kind="ladder"))

    def _adopt(self, plan: Plan) -> None:
        if self._is_latest:
            self._store.amend_plan(plan)
        else:
            # Noted first: after a kill in between, the number is that of no run, and is used again.
            self._register.change(ladder_run=self._store.runs() + 1)
            self._run = self._store.add_plan(plan)
        self._plan, self._planned = plan, {match.name for match in plan.matches}
        self._turns = Turns(plan, self._store.played() | self.in_play.keys(), self._arrivals)
