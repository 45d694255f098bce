"""The ladder: a schedule without an end, whose field changes while it plays."""

from collections import Counter
from collections.abc import Callable, Container
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from itertools import count
from threading import Thread
from time import monotonic

from msgspec import structs

from referee.arena import plans
from referee.arena.checks import Checks, CheckUpload
from referee.arena.deadlines import Deadlines
from referee.arena.listing import list_matches
from referee.arena.paces import Paces
from referee.arena.practice_jobs import PlayPractice, PracticeJobs
from referee.arena.register import Register
from referee.arena.scores import Scoreboard
from referee.arena.turns import Turns
from referee.arena.uploads import Uploads
from referee.bots.bot import Excluded
from referee.errors import RefereeError
from referee.match.result import MatchProgress, MatchResult
from referee.match.spec import MatchSpec
from referee.match.workers.jobs import Answer, Job
from referee.match.workers.schedules import Schedule
from referee.match.workers.worker import URGENT_SECONDS
from referee.results.naming import spec_of
from referee.results.plan import Plan, PlannedMatch
from referee.results.results import Results
from referee.results.store.writer import WritableStore
from referee.tournament.admission import Admission, Admitted
from referee.tournament.contest import Contest
from referee.tournament.history import History
from referee.tournament.planning import plan_without_matches
from referee.tournament.setup import Setup

_LOOK_SECONDS = 0.2
_URGENT_TRIES = 3


class Ladder(Schedule):
    """Changes of the field go through in batches: they are built, and then they are planned.

    Play goes on by the old plan meanwhile. A free worker takes a build, else a check, else a
    practice match, else a match. While long jobs hold all the workers, a spare one takes what a new
    version needs for its first rating. `watch` is called a few times a second, and ends the ladder
    by raising.
    """

    has_urgent_jobs = True

    def __init__(
        self,
        contest: Contest,
        setup: Setup,
        store: WritableStore,
        register: Register,
        house: Admitted,
        practice: PracticeJobs,
        watch: Callable[["Ladder"], None],
    ) -> None:
        # The history is large, and only the first admission needs it, for the stored programs.
        self._contest = replace(contest, history=History())
        self._setup, self._store, self._register, self._watch = setup, store, register, watch
        self._uploads, self._scores = Uploads(register), Scoreboard(store.folder)
        self._checks, self._practice = Checks(self._uploads, setup), practice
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
        self._paces = Paces()
        self._unrated: Counter[str] = Counter()  # with the urgent matches that each may still try
        self._run = register.settings().ladder_run
        self._more_rounds = False
        self._paused = self._closed = True  # until the first look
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
    def is_up_to_date(self) -> bool:
        """Whether the stored plan has every version and order so far."""
        uploads = self._uploads
        return self.settled and (uploads.field(), uploads.absent()) == (self._seated, self._absent)

    def next_job(self) -> Job | None:
        if job := self._build_or_check():
            return job
        if self._paused:
            return None
        if self.settled and (practice := self._practice.next_job(self._plan.bots)):
            return practice
        return None if self._closed else self._begin(self._turns.take(self._at_tables()))

    def urgent_job(self) -> Job | None:
        if (job := self._build_or_check()) or self._paused or self._closed:
            return job
        index = {bot.name: at for at, bot in enumerate(self._plan.bots)}
        waiting = (+self._unrated).keys() - self._at_tables(unless_long=True)
        newest = sorted(waiting, key=lambda name: (-self._arrivals.get(name, 0), name))
        take = partial(self._turns.take_short, [index[name] for name in newest], URGENT_SECONDS)
        # Until a long table has told whose time it takes, that is likelier an entrant's.
        if match := take(self._at_tables() & self._seated.keys()) or take():
            self._unrated[next(name for name in newest if index[name] in match.seats)] -= 1
        return self._begin(match)

    def _at_tables(self, *, unless_long: bool = False) -> set[str]:
        tables = [names for _, names in self.in_play.values()]
        if unless_long:  # as far as is known
            paces = {bot.name: self._paces.of(bot) or 0 for bot in self._plan.bots}
            tables = [t for t in tables if sum(paces.get(name, 0) for name in t) <= URGENT_SECONDS]
        return {name for names in tables for name in names}

    def _build_or_check(self) -> Job | None:
        return (self._admission and self._admission.next_job()) or self._checks.next_job()

    def _begin(self, match: PlannedMatch | None) -> MatchSpec | None:
        if match is None:
            return None
        self.in_play[match.name] = match.round, self._plan.names(match)
        return spec_of(self._plan, match)

    def hear(self, spec: MatchSpec, progress: MatchProgress) -> None:
        if all(spec.seats):
            self._paces.hear(spec, progress)

    def finished(self, job: Job, answer: Answer) -> None:
        if isinstance(job, CheckUpload):
            self._checks.finished(job, answer)
        elif isinstance(job, PlayPractice):
            self._practice.finished(job, answer)
        elif not (isinstance(job, MatchSpec) and all(job.seats)):  # a trial has empty seats
            assert self._admission
            self._admission.finished(job, answer)
        elif isinstance(answer, MatchResult):
            self._paces.end(job, answer)
        else:  # it was given up, and waits for its turn again
            self._paces.end(job, None)
            del self.in_play[job.name]
            self._take_turns()

    def keep(self, spec: MatchSpec, result: MatchResult) -> bool:
        """Stores a match, unless it was a trial or one of its bots has been replaced."""
        if not all(spec.seats):
            return False
        round, names = self.in_play.pop(spec.name)
        if spec.name not in self._planned:
            return False
        assert self._run
        self._store.add_match(self._run, round, [bot for bot in spec.seats if bot], result)
        for name in names:
            del self._unrated[name]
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
        self._paused = self._register.settings().paused
        self._closed = not Deadlines(self._register).is_open()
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
        store, planned = self._store, {match.name for match in plan.matches}
        if store.runs():
            self._list_all_but(planned)
        if self._run == store.runs():
            store.amend_plan(plan)
        else:
            # Noted first: after a kill in between, the number is that of no run, and is used again.
            self._register.change(ladder_run=store.runs() + 1, final_field=None)
            self._run = store.add_plan(plan)
        self._plan, self._planned = plan, planned
        played = store.played()
        rated = {bot for match in plan.matches if match.name in played for bot in match.seats}
        unrated = (bot.name for at, bot in enumerate(plan.bots) if at not in rated)
        self._unrated = Counter(dict.fromkeys(unrated, _URGENT_TRIES))
        self._take_turns()

    def _list_all_but(self, staying: Container[str]) -> None:
        """The scorer lists only what it finds in the plan, and may not have seen the latest."""
        before = Results(self._store)
        if before.plan.conditions.seed != self._register.settings().final_seed:
            leaving = (match for match in before.played if match.name not in staying)
            list_matches(self._scores, before, leaving, final=False)

    def _take_turns(self) -> None:
        taken = self._store.played() | self.in_play.keys()
        self._turns = Turns(self._plan, taken, self._arrivals, self._paces.of)
