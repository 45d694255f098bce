"""The arena from its opening to the end of the final. Each phase carries on from what is stored."""

from collections import deque
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from time import sleep
from typing import NoReturn

from msgspec import structs

from referee.arena import plans
from referee.arena.deadlines import Deadlines
from referee.arena.enrolment import take_config
from referee.arena.ladder import Ladder
from referee.arena.people import People
from referee.arena.practice_jobs import OnlyPractice, PracticeJobs
from referee.arena.quiet import Quiet
from referee.arena.register import Register
from referee.arena.scores import PlayStatus, Scoreboard
from referee.arena.terms import begin_again, take_terms
from referee.arena.trouble import Trouble
from referee.arena.uploads import Uploads
from referee.display import Display
from referee.errors import RefereeError
from referee.results.plan import Plan
from referee.results.results import Results
from referee.results.store.writer import WritableStore
from referee.text import count, listing
from referee.tournament.closing import is_disqualified, with_disqualified
from referee.tournament.config.settings import Config
from referee.tournament.contest import Contest, Machines
from referee.tournament.history import History
from referee.tournament.host_trouble import noting_host_trouble
from referee.tournament.run import RunOptions, run_tournament
from referee.tournament.runner import Runner
from referee.tournament.seeds import is_revealed

_POLL_SECONDS = 0.25
_RETRY_SECONDS = 30


class _Ended(Exception):
    """Ends what is being played. The matches in play are given up."""


class Director:
    def __init__(
        self,
        config: Config,
        machines: Machines,
        display: Display,
        store: WritableStore,
        trouble: Trouble,
    ) -> None:
        self._machines, self._display, self._store = machines, display, store
        self._register, self._scores = Register(store.folder), Scoreboard(store.folder)
        config = take_config(config, self._register, store)
        self._config = replace(config, keep_last_working=False)  # which the checks see to
        self._uploads, self._deadlines = Uploads(self._register), Deadlines(self._register)
        self._practice = PracticeJobs(self._register, store)
        self._final_seed = self._register.settings().final_seed
        self._trouble = trouble
        self._activity: PlayStatus | None = None
        self._course = store.course()

    def check_terms(self, *, reopen: bool) -> None:
        """Before `run`. Raises if the workers are unfit, or the config would change results."""
        contest = self._contest(self._config)
        house = contest.read_field()
        with contest.start(self._ladder_seed(), house, [self._store.folder]) as runner:
            take_terms(contest, runner.setup, house, self._register, self._store, reopen=reopen)
            self._show(PlayStatus(runner.executor.workers))
        for upload in self._uploads.accepted():
            if not upload.source:  # an earlier release did not note it
                read = contest.read_entrants([self._uploads.as_entrant(upload.id)])
                self._uploads.note_source(
                    upload, read.bots[0].program.source if read.bots else None
                )

    def run(self) -> NoReturn:
        """Failures are waited out."""
        told = ""
        while True:
            try:
                if self._ladder_is_due():
                    self._play_ladder()
                else:
                    self._play_after_the_close()
            except (RefereeError, OSError) as error:
                self._trouble.tell(str(error))
                self._activity = None
                if str(error) != told:
                    with suppress(OSError):  # the log may be on the full disk
                        self._display.warn(f"Play has stopped, and is tried again. {error}")
                told = str(error)
                sleep(_RETRY_SECONDS)

    def _contest(self, config: Config) -> Contest:
        return Contest(config, self._machines, self._display, self._store, History(self._store))

    def _show(self, activity: PlayStatus) -> None:
        if activity != self._activity:
            self._scores.publish({"activity": activity})
            self._trouble.tell("")
            if activity.waiting and not (self._activity and self._activity.waiting):
                self._display.say(f"Waiting. {activity.waiting}")
            self._activity = activity

    def _keep_names(self) -> None:
        """For the commands that read the results."""
        if (course := People(self._register).course()) != self._course:
            self._store.save_course(course)
            self._course = course

    # The ladder

    def _ladder_is_due(self) -> bool:
        """What was sent in time gets its verdict before the final."""
        begun = 0 < (self._register.settings().ladder_run or 0) <= self._store.runs()
        ended = begun and self._deadlines.is_over() and not self._uploads.waiting()
        self._deadlines.note_if_passed()
        return not ended or bool(self._too_few_for_a_final())

    def _too_few_for_a_final(self) -> str:
        if self._register.settings().final_field is not None:  # it has been played
            return ""
        owners = [entrant.owner for entrant in self._config.entrants]
        return plans.shortage(self._config, owners + [None] * len(self._uploads.field()))

    def _play_ladder(self) -> None:
        store, contest = self._store, self._contest(replace(self._config, finals=None))
        house, register = contest.read_field(), self._register
        with contest.start(self._ladder_seed(), house, [store.folder]) as runner:
            admitted, watch = runner.admit(house, contest.history), partial(self._watch, runner)
            self._practice.begin_on(runner)
            ladder = Ladder(contest, runner.setup, store, register, admitted, self._practice, watch)
            del contest  # with its large history, since the ladder may play for weeks
            with suppress(_Ended), noting_host_trouble(runner, store) as note:
                for spec, result in runner.play(ladder, hear=ladder.hear):
                    if ladder.keep(spec, result):
                        note(result)

    def _ladder_seed(self) -> str:
        store = self._store
        if self._is_spent(store.secret_seed()):
            self._display.warn("The ladder's seed has been revealed, so it begins on a new one.")
            begin_again(self._register, store, ["The ladder has a new seed, as its last is known."])
            store.draw_seed()
        return self._config.seed or store.secret_seed()

    def _is_spent(self, seed: str) -> bool:
        in_use = not self._config.seed and self._deadlines.is_open()
        return in_use and is_revealed(self._store.folder, seed)

    def _watch(self, runner: Runner, ladder: Ladder) -> None:
        self._keep_names()
        if not self._ladder_is_due() and ladder.is_up_to_date:
            self._display.say("Uploads have closed.")
            raise _Ended
        if self._is_spent(runner.setup.conditions.seed):
            raise _Ended
        waiting = ladder.obstacle
        if not self._deadlines.is_open():
            waiting = "" if self._uploads.waiting() else self._too_few_for_a_final()
            waiting = waiting and f"There can be no final. {waiting}"
        tables = [bots for _, bots in ladder.in_play.values()]
        self._show(PlayStatus(runner.executor.workers, tables, waiting))

    # The final

    def _play_after_the_close(self) -> None:
        """Once the final is over, it is not played again: a disqualification only amends it."""
        store, latest = self._store, self._store.plan(self._store.runs())
        played = self._register.settings().final_field is not None
        is_unmarked = latest.conditions.seed == self._final_seed and latest.kind != "final"
        if played and is_unmarked and not latest.closed:  # format 2 had no kinds
            store.amend_plan(latest := structs.replace(latest, kind="final"))
        if played and not self._stands(latest):  # another command has added a run, or it is damaged
            self._register.change(final_field=None)
        del latest
        planned: dict[str, str] | None = None

        def final_is_due() -> bool:
            """In a pause it is only planned, so that it is without those who are disqualified."""
            settings, field = self._register.settings(), self._uploads.field()
            return field != settings.final_field and (not settings.paused or field != planned)

        def watch_practice() -> None:
            if self._ladder_is_due() or final_is_due():
                raise _Ended

        while not self._ladder_is_due():
            self._keep_names()
            self._show(PlayStatus())
            if final_is_due():
                self._play_final(planned := self._uploads.field())
            elif self._practice.are_waiting() and not self._register.settings().paused:
                self._play_practice(watch_practice)
            sleep(_POLL_SECONDS)

    def _stands(self, plan: Plan) -> bool:
        return plan.conditions.seed == self._final_seed and plan.is_closed(self._store.played())

    def _play_final(self, field: dict[str, str]) -> None:
        if self._stands(plan := self._store.plan(self._store.runs())):
            self._amend(plan, field)
        else:
            self._run_final(field)

    def _amend(self, plan: Plan, field: dict[str, str]) -> None:
        amended = with_disqualified(plan, list(filter(is_disqualified, self._uploads.absent())))
        if amended.disqualified != plan.disqualified:
            self._store.add_plan(amended)
            digest = Results(self._store).digest()
            self._display.say(f"The final's result has been amended. Results digest: {digest}")
        if unseated := sorted(field.keys() - {bot.name for bot in plan.bots}):
            self._display.warn(
                f"The final is over, so {listing(unseated)} can enter only by appeal."
            )
        self._register.change(final_field=field)

    def _run_final(self, field: dict[str, str]) -> None:
        entrants = (*self._config.entrants, *map(self._uploads.as_entrant, field.values()))
        config = replace(
            plans.of_the_final(self._config, [entrant.owner for entrant in entrants]),
            seed=self._final_seed,
            entrants=entrants,
            absent=tuple(left for left in self._uploads.absent() if left.name not in field),
            course=self._course,
        )

        def stopping() -> bool:
            changed = self._uploads.field() != field or self._ladder_is_due()
            return changed or self._register.settings().paused

        self._practice.requeue()
        self._display.say(f"The final: {count(config.rounds, 'round')}.")
        options = RunOptions(
            kind="final", started=lambda runner: self._show(PlayStatus(runner.executor.workers))
        )
        run_tournament(self._contest(config), self._store, options, nullcontext(stopping))
        if (results := Results(self._store)).complete:
            self._register.change(final_field=field)
            self._display.say(f"The final is over. Results digest: {results.digest()}")

    def _play_practice(self, watch: Callable[[], None]) -> None:
        contest = replace(self._contest(self._config), display=Quiet())
        plan = self._store.plan(self._store.runs())
        field = [bot for bot in plan.bots if bot.name not in plan.disqualified]
        with contest.start("", contest.read_field(), [self._store.folder]) as runner:
            self._practice.begin_on(runner)
            with suppress(_Ended):
                deque(runner.executor.run(OnlyPractice(self._practice, field, watch)), maxlen=0)
