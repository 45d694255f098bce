"""The arena from its opening to the end of the final. Each phase carries on from what is stored."""

from collections.abc import Callable
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import replace
from time import sleep
from typing import NoReturn

from referee.arena import plans
from referee.arena.checks import Checks
from referee.arena.ladder import Ladder
from referee.arena.register import Register
from referee.arena.scores import PlayStatus, Scoreboard
from referee.arena.uploads import Uploads
from referee.bots.building.builder import Builder
from referee.display import Display
from referee.errors import RefereeError
from referee.results.results import Results
from referee.results.store.writer import WritableStore
from referee.text import count
from referee.tournament.config.settings import Config
from referee.tournament.contest import Contest, Machines
from referee.tournament.history import History
from referee.tournament.host_trouble import noting_host_trouble
from referee.tournament.run import RunOptions, run_tournament

_POLL_SECONDS = 0.25
_RETRY_SECONDS = 30


class _Closed(Exception):
    """Ends the ladder. Its matches in play are given up."""


class Director:
    def __init__(
        self, config: Config, machines: Machines, display: Display, store: WritableStore
    ) -> None:
        self._config = replace(config, keep_last_working=False)  # which the checks see to
        self._machines, self._display, self._store = machines, display, store
        self._register, self._scores = Register(store.folder), Scoreboard(store.folder)
        self._uploads = Uploads(self._register)
        self._final_seed = self._register.settings().final_seed
        self._activity: PlayStatus | None = None

    def run(self, opened: Callable[[], None]) -> NoReturn:
        """What fails before `opened` is called is raised. Later failures are waited out."""
        with self._ladder_contest() as first, ExitStack() as stack:
            Builder(first.host).unguarded()  # uploads are checked here, also with a cluster
            self._show(PlayStatus(first.executor.workers))
            opened()
            stack.enter_context(Checks(self._uploads, first))
            contest: Contest | None = first
            told = ""
            while True:
                try:
                    if not (self._register.settings().closed and self._store.runs()):
                        with contest or self._ladder_contest() as playing:
                            self._play_ladder(playing)
                    self._play_final()
                except (RefereeError, OSError) as error:
                    if str(error) != told:
                        self._display.warn(f"Play has stopped, and is tried again. {error}")
                    contest, told = None, str(error)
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

    def _ladder_contest(self) -> Contest:
        with ExitStack() as stack:
            contest = stack.enter_context(self._contest(replace(self._config, finals=None)))
            contest.read_field()
            contest.set_up(self._config.seed or self._store.secret_seed(), [self._store.folder])
            stack.pop_all()
        return contest

    def _play_ladder(self, contest: Contest) -> None:
        def watch(ladder: Ladder) -> None:
            if not self._register.settings().open:
                self._register.close_uploads()
                if self._store.runs():
                    raise _Closed
            tables = [bots for _, bots in ladder.in_play.values()]
            self._show(PlayStatus(contest.executor.workers, tables, ladder.obstacle))

        ladder = Ladder(contest, self._store, self._register, contest.admit_field(), watch)
        try:
            with noting_host_trouble(contest, self._store) as note:
                for spec, result in contest.play(ladder):
                    if ladder.keep(spec, result):
                        note(result)
        except _Closed:
            self._display.say("Uploads have closed.")

    # The final

    def _play_final(self) -> NoReturn:
        """And play it anew for the rest, if the organiser disqualifies someone afterwards."""
        if self._store.plan(self._store.runs()).conditions.seed != self._final_seed:
            self._register.change(final_field=None)  # another command has added a run since
        while True:
            # What was sent in time gets its verdict first.
            if not self._uploads.waiting():
                settings, field = self._register.settings(), self._uploads.field()
                if field != settings.final_field and not settings.paused:
                    self._run_final(field)
            sleep(_POLL_SECONDS)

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

        def stopping() -> bool:
            return self._register.settings().paused or self._uploads.field() != field

        self._register.change(final_field=None)
        self._display.say(f"The final: {count(config.rounds, 'round')}.")
        with self._contest(config) as contest:
            self._show(PlayStatus(contest.executor.workers))
            run_tournament(contest, self._store, RunOptions(), nullcontext(stopping))
        if (results := Results(self._store)).complete:
            self._register.change(final_field=field)
            self._display.say(f"The final is over. Results digest: {results.digest()}")
