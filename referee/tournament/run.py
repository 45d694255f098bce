"""A run: admit the field, store a plan, and play what is missing."""

import dataclasses
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import groupby, takewhile
from math import inf
from time import monotonic

from msgspec.structs import replace

from referee.bots.bot import Excluded
from referee.bots.entries.field import Field
from referee.errors import UsageError
from referee.match.result import MatchProgress
from referee.match.spec import MatchSpec
from referee.match.workers.schedules import FixedSchedule
from referee.results.naming import derive_key, spec_of
from referee.results.people import Course
from referee.results.plan import AUTHORS_KINDS, Kind, Plan, PlannedMatch, place_in_plan
from referee.results.results import Results
from referee.results.store.reader import Store
from referee.results.store.writer import WritableStore
from referee.text import did_you_mean
from referee.tournament import closing, plan_summary, seeds
from referee.tournament.batches import after_batch
from referee.tournament.contest import Contest
from referee.tournament.cost import Forecast
from referee.tournament.finals import with_final
from referee.tournament.history import History
from referee.tournament.host_trouble import noting_host_trouble
from referee.tournament.pairings.order import order_of_play
from referee.tournament.planning import check_plan_size, make_plan
from referee.tournament.runner import Runner

# While it is entered, the function that it yields says whether to start no more matches.
StopSignal = AbstractContextManager[Callable[[], bool]]


@dataclass(frozen=True)
class RunOptions:
    redo: Sequence[str] = ()
    deadline: float = inf  # on the monotonic clock
    new_seed: bool = False
    appeal: Sequence[str] = ()
    reopen: bool = False
    kind: Kind = "tournament"
    started: Callable[[Runner], None] = lambda _: None  # called once the workers are ready

    def by_keys(self, course: Course) -> "RunOptions":
        """From the names that the organiser typed."""
        redo, appeal = (list(map(course.key_of, names)) for names in (self.redo, self.appeal))
        return dataclasses.replace(self, redo=redo, appeal=appeal)


def run_tournament(
    contest: Contest, store: WritableStore, options: RunOptions, stop: StopSignal
) -> None:
    field, runner = _start(contest, store, options)
    with runner:
        options.started(runner)
        plan, resumed = _draw_plan(contest, runner, field, options)
        if not (plan.closed and plan.kind == "final"):  # then an arena keeps the people
            store.save_course(contest.config.course)
        _carry_out(contest, runner, store, plan, resumed, options.deadline, stop)


def preview(contest: Contest, store: Store | None, options: RunOptions) -> tuple[Plan, int]:
    """The plan that a run would play, and how many workers it would have."""
    field, runner = _start(contest, store, options)
    with runner:
        return _draw_plan(contest, runner, field, options)[0], runner.executor.workers


def _start(contest: Contest, store: Store | None, options: RunOptions) -> tuple[Field, Runner]:
    field = contest.read_field()
    _check(contest, field, options)
    _check_closed(contest, options)
    if options.appeal:
        contest = closing.on_closed_terms(contest)
    seed = seeds.seed_for(contest, store, new=options.new_seed)
    if warning := plan_summary.seed_warning(seed):
        contest.display.warn(warning)
    return field, contest.start(seed, field, [store.folder] if store else [])


def _draw_plan(
    contest: Contest, runner: Runner, field: Field, options: RunOptions
) -> tuple[Plan, bool]:
    """And whether it is the latest run's plan again, so that this run goes on."""
    history, redo = contest.history, options.redo
    admitted = runner.admit(field, history, redo)
    if history.standing and not options.reopen:
        plan = closing.amend(contest, runner.setup, admitted, options.appeal)
        if unplayed(plan.as_closed, history.played):  # they were lost from a damaged file
            seeds.check_unrevealed(contest, plan)
        return plan, plan is history.standing
    plan = make_plan(runner.setup, admitted, history, contest.display, redo, options.kind)
    resumed = _resumed(plan, history)
    plan = resumed or plan
    if plan.awaits_more or unplayed(plan, history.played):
        seeds.check_unrevealed(contest, plan)
    return plan, bool(resumed)


def _carry_out(
    contest: Contest,
    runner: Runner,
    store: WritableStore,
    plan: Plan,
    resumed: bool,
    deadline: float,
    stop: StopSignal,
) -> None:
    display, history = contest.display, contest.history
    if resumed:
        store.resume(history.runs, plan)
    else:
        store.add_plan(plan)
    _refresh_tallies(store)
    missing = unplayed(plan, history.played)
    for line in plan_summary.summary(plan, missing, history.latest):
        display.say(line)
    display.say(f"Seed hash (SHA-256): {plan.conditions.seed_hash}")

    began, matches = monotonic(), len(missing)
    stopped = _play(contest, runner, store, plan, missing, deadline, stop)
    while plan.awaits_more and not stopped and not unplayed(plan, played := store.played()):
        results = Results(store)
        if batch := plan.awaits_batch:
            pace = (monotonic() - began) / matches if matches else None
            plan, said = after_batch(results.plan, results.outcomes(), pace)
        else:
            plan = with_final(results.plan, results.outcomes())
            said = plan_summary.describe_final(plan)
        store.amend_plan(plan)
        display.say(said)
        missing = unplayed(plan, played)
        quietly = batch and matches > 0  # its line has told the time left
        stopped = _play(contest, runner, store, plan, missing, deadline, stop, quietly)
        matches += len(missing)


def _play(
    contest: Contest,
    runner: Runner,
    store: WritableStore,
    plan: Plan,
    missing: Sequence[PlannedMatch],
    deadline: float,
    stop: StopSignal,
    quietly: bool = False,
) -> bool:
    """Returns whether it was told to stop."""
    if not missing:
        return False
    forecast = Forecast(plan, missing, runner.executor.workers)
    for line in () if quietly else forecast.opening():
        contest.display.say(line)

    def spent() -> bool:
        return not plan.closed and seeds.is_spent(contest, plan)  # an appeal has its own seed

    def hear(spec: MatchSpec, progress: MatchProgress) -> None:
        names = [bot.name for bot in spec.seats if bot]
        if correction := forecast.hear(spec.name, names, progress):
            contest.display.say(correction)

    run, rounds = store.runs(), {match.name: match.round for match in missing}
    with (
        noting_host_trouble(runner, store) as note,
        stop as stopping,
        contest.display.progress("Playing", len(missing), "match") as advance,
    ):
        due = takewhile(
            lambda _: not stopping() and not spent(),
            in_order_of_play(plan, set(rounds)),
        )
        schedule = FixedSchedule(spec_of(plan, match) for match in due)
        for spec, result in runner.play(schedule, deadline, hear):
            store.add_match(run, rounds.pop(spec.name), [bot for bot in spec.seats if bot], result)
            note(result)
            advance()
            hear(spec, MatchProgress.of(spec.games, result.seconds, result.tallies))
        if rounds and spent():  # by another command, during this one
            seeds.check_unrevealed(contest, plan)
        return stopping()


def unplayed(plan: Plan, played: Container[str]) -> list[PlannedMatch]:
    return [match for match in plan.matches if match.name not in played]


def in_order_of_play(plan: Plan, wanted: Container[str]) -> Iterator[PlannedMatch]:
    """Those with `wanted` names. A round that was begun goes on in the order that it had."""
    bots, key = len(plan.bots), derive_key(plan.conditions.seed, "schedule")
    for _, of_round in groupby(plan.matches, key=lambda match: match.round):
        by_place = {place_in_plan(match): match for match in of_round}
        if any(match.name in wanted for match in by_place.values()):
            ordered = map(by_place.__getitem__, order_of_play(bots, by_place, key))
            yield from (match for match in ordered if match.name in wanted)


def _check(contest: Contest, field: Field, options: RunOptions) -> None:
    if (latest := contest.history.latest) and latest.kind in AUTHORS_KINDS:
        raise UsageError(f"The results folder holds a {latest.kind}. Choose another with --out.")
    check_plan_size(contest.config, field.bots, latest)
    known = [entrant.name for entrant in field.bots] + [left.name for left in field.excluded]
    for flag, names in (("--redo", options.redo), ("--appeal", options.appeal)):
        for name in (name for name in names if name not in known):
            raise UsageError(f"{flag}: the config has no bot '{name}'.{did_you_mean(name, known)}")


def _check_closed(contest: Contest, options: RunOptions) -> None:
    """What can be told before a seed is drawn or anything is built."""
    orders = ["--redo plays matches again."] * bool(options.redo)
    orders += ["--new-seed plays all matches again."] * options.new_seed
    if options.appeal and (options.reopen or orders):
        raise UsageError(
            "--appeal moves nobody else, so it cannot go with --reopen, --redo or --new-seed."
        )
    if options.appeal and not contest.history.standing:
        raise UsageError(
            "--appeal is for a result that a finished final has closed, and this one is open. "
            "Without it, the mended bot plays like any other."
        )
    if contest.history.standing and orders and not options.reopen:
        raise closing.refusal(contest, orders)


def _resumed(plan: Plan, history: History) -> Plan | None:
    """`plan` with any final that was drawn, if it is the latest run's plan again."""

    def gist(left: Excluded) -> object:
        return left.name, left.summary, left.origin, left.hung

    def essence(plan: Plan) -> object:
        bots = [
            (bot.name, bot.origin, bot.owner, bot.late, bot.program.identity, bot.program.packages)
            for bot in plan.bots
        ]
        excluded = [gist(left) for left in plan.excluded]
        kept = [(gist(kept.refused), kept.refused.source) for kept in plan.kept.values()]
        rest = replace(plan, bots=[], excluded=[], kept={}, matches=[], paces={}, started="")
        rest = replace(rest, referee_version="")  # an upgrade begins no new run
        rest = replace(rest, precise=None)
        return bots, excluded, kept, sorted(plan.matches, key=place_in_plan), rest

    if history.standing and history.standing.closed:  # reopening sets its amendments aside
        return None
    if (latest := history.latest) is None or essence(latest.before_final()) != essence(plan):
        return None
    plan = replace(plan, precise=latest.precise)
    return replace(plan, finals=latest.finals, matches=latest.matches) if plan.finals else plan


def _refresh_tallies(store: WritableStore) -> None:
    """Readers would otherwise count them again each time."""
    if stale := store.stale_tallies():
        results = Results(store)
        for match in results.played:
            if match.name in stale:
                store.replace_tallies(match.name, results.tallies(match))
