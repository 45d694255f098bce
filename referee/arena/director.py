"""The arena from its opening to the end of the final. Each phase carries on from what is stored."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from time import sleep
from typing import NoReturn

from msgspec import structs

from referee.arena import plans
from referee.arena.enrolment import take_config
from referee.arena.ladder import Ladder
from referee.arena.people import People
from referee.arena.register import Register
from referee.arena.scores import PlayStatus, Scoreboard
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
    """Ends the ladder. Its matches in play are given up."""


class Director:
    def __init__(
        self, config: Config, machines: Machines, display: Display, store: WritableStore
    ) -> None:
        self._machines, self._display, self._store = machines, display, store
        self._register, self._scores = Register(store.folder), Scoreboard(store.folder)
        config = take_config(config, self._register, store, display)
        self._config = replace(config, keep_last_working=False)  # which the checks see to
        self._uploads = Uploads(self._register)
        self._final_seed = self._register.settings().final_seed
        self._activity: PlayStatus | None = None
        self._is_open = False

    def run(self, opened: Callable[[], None]) -> NoReturn:
        """What fails before `opened` is called is raised. Later failures are waited out."""
        told = ""
        while True:
            try:
                while not self._is_open or self._ladder_is_due():
                    self._play_ladder(opened)
                self._play_final()
            except (RefereeError, OSError) as error:
                if not self._is_open:
                    raise
                if str(error) != told:
                    self._display.warn(f"Play has stopped, and is tried again. {error}")
                told = str(error)
                with suppress(RefereeError):
                    self._show(PlayStatus(trouble=told))
                sleep(_RETRY_SECONDS)

    def _contest(self, config: Config) -> Contest:
        return Contest(config, self._machines, self._display, self._store, History(self._store))

    def _show(self, activity: PlayStatus) -> None:
        if activity != self._activity:
            self._scores.publish({"activity": activity})
            if activity.waiting and not (self._activity and self._activity.waiting):
                self._display.say(f"Waiting. {activity.waiting}")
            self._activity = activity

    # The ladder

    def _ladder_is_due(self) -> bool:
        """What was sent in time gets its verdict before the final."""
        closed = self._register.settings().closed
        return not (closed and self._store.runs()) or bool(self._uploads.waiting())

    def _play_ladder(self, opened: Callable[[], None]) -> None:
        store, contest = self._store, self._contest(replace(self._config, finals=None))
        house = contest.read_field()
        with contest.start(self._ladder_seed(), house, [store.folder]) as runner:
            if not self._is_open:
                self._show(PlayStatus(runner.executor.workers))
                opened()
                self._is_open = True
            if not self._ladder_is_due():
                return
            admitted, watch = runner.admit(house, contest.history), partial(self._watch, runner)
            ladder = Ladder(contest, runner.setup, store, self._register, admitted, watch)
            del contest  # with its large history, since the ladder may play for weeks
            with suppress(_Ended), noting_host_trouble(runner, store) as note:
                for spec, result in runner.play(ladder):
                    if ladder.keep(spec, result):
                        note(result)

    def _ladder_seed(self) -> str:
        store = self._store
        if self._is_spent(store.secret_seed()) and not self._register.settings().closed:
            self._display.warn("The ladder's seed has been revealed, so it begins on a new one.")
            store.draw_seed()
        return self._config.seed or store.secret_seed()

    def _is_spent(self, seed: str) -> bool:
        return not self._config.seed and is_revealed(self._store.folder, seed)

    def _watch(self, runner: Runner, ladder: Ladder) -> None:
        if not self._register.settings().open:
            self._register.close_uploads()
            if not self._ladder_is_due():
                self._display.say("Uploads have closed.")
                raise _Ended
        elif self._is_spent(runner.setup.conditions.seed):
            raise _Ended
        tables = [bots for _, bots in ladder.in_play.values()]
        self._show(PlayStatus(runner.executor.workers, tables, ladder.obstacle))

    # The final

    def _play_final(self) -> NoReturn:
        """Once it is over, nothing is played again: a disqualification only amends its result."""
        store, settings = self._store, self._register.settings()
        latest = store.plan(store.runs())
        if latest.conditions.seed != self._final_seed:
            self._register.change(final_field=None)  # another command has added a run since
        elif settings.final_field is not None and latest.kind != "final" and not latest.closed:
            store.amend_plan(structs.replace(latest, kind="final"))  # format 2 had no kinds
        while True:
            settings, field = self._register.settings(), self._uploads.field()
            if field != settings.final_field and not settings.paused:
                plan = store.plan(store.runs())
                if plan.conditions.seed == self._final_seed and plan.is_closed(store.played()):
                    self._amend(plan, field)
                else:
                    self._run_final(field)
            sleep(_POLL_SECONDS)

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
        config = self._config
        entrants = (*config.entrants, *map(self._uploads.as_entrant, field.values()))
        owners = [entrant.owner for entrant in entrants]
        if shortage := plans.shortage(config, owners):
            self._show(PlayStatus(waiting=f"There can be no final. {shortage}"))
            return
        config = replace(config, rounds=config.arena.final_rounds or config.rounds)
        rounds = plans.most_rounds(config, owners)
        config = replace(config, seed=self._final_seed, entrants=entrants, rounds=rounds)
        absent = tuple(left for left in self._uploads.absent() if left.name not in field)
        config = replace(config, absent=absent, course=People(self._register).course())

        def stopping() -> bool:
            return self._register.settings().paused or self._uploads.field() != field

        self._register.change(final_field=None)
        self._display.say(f"The final: {count(config.rounds, 'round')}.")
        options = RunOptions(
            kind="final", started=lambda runner: self._show(PlayStatus(runner.executor.workers))
        )
        run_tournament(self._contest(config), self._store, options, nullcontext(stopping))
        if (results := Results(self._store)).complete:
            self._register.change(final_field=field)
            self._display.say(f"The final is over. Results digest: {results.digest()}")
