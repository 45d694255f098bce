"""How each bot played. The figures come from tallies; only games with a timeout are read."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from referee.match.clock import Clock
from referee.match.game_record import (
    FAULT_KINDS,
    TICKS_PER_MS,
    Fault,
    FaultKind,
    GameRecord,
    Usage,
    game_id,
)
from referee.match.tally import TIME_BINS, SeatTally
from referee.results.plan import PlannedMatch
from referee.results.results import Results
from referee.results.stats.standings import seat_scores
from referee.sandbox.limits import MB, Limits

_SUMMED = (
    *("plays", "lies", "caught", "asked", "challenges", "right", "picked_up"),
    *("decisions", "ticks"),
)


class FaultAt(NamedTuple):
    match: PlannedMatch
    game: int  # in the match
    move: int

    @property
    def game_id(self) -> str:
        return game_id(self.match.name, self.game)


@dataclass
class Score:
    games: int = 0
    points: float = 0

    @property
    def mean(self) -> float:
        return self.points / self.games


@dataclass
class BotDetails:
    """Sums over one bot's matches. Neighbours are keyed by their index in the plan."""

    games: int = 0
    tally: SeatTally = field(
        default_factory=lambda: SeatTally(time_bins=[0] * (len(TIME_BINS) + 1))
    )
    usage: Usage = field(default_factory=Usage)
    before: dict[int, Score] = field(default_factory=lambda: defaultdict(Score))
    after: dict[int, Score] = field(default_factory=lambda: defaultdict(Score))
    faults: dict[FaultKind, list[FaultAt]] = field(default_factory=dict)
    timed_out: int = 0  # of the tally's decisions
    starts_timed_out: int = 0

    def add_tally(self, match: PlannedMatch, tally: SeatTally) -> None:
        total = self.tally
        for name in _SUMMED:
            setattr(total, name, getattr(total, name) + getattr(tally, name))
        total.worst_ticks = max(total.worst_ticks, tally.worst_ticks)
        total.time_bins = [a + b for a, b in zip(total.time_bins, tally.time_bins, strict=True)]
        for mark in tally.faults:
            self.faults.setdefault(mark.kind, []).append(FaultAt(match, mark.game, mark.move))

    def add_timeout(self, fault: Fault, record: GameRecord, limits: Limits) -> None:
        """A tally has only what was answered. This counts as long as the referee waited for it."""
        if fault.at_hello:
            self.starts_timed_out += 1
            self.add_usage(Usage(startup_ms=limits.startup_ms))
            return
        clock = Clock(limits)
        for move, ticks in zip(record.moves[: fault.move], record.ticks, strict=False):
            if move.seat == fault.seat:
                clock.charge(ticks)
        tally, waited = self.tally, clock.time_ms * TICKS_PER_MS
        self.timed_out += 1
        tally.decisions += 1
        tally.ticks += waited
        tally.worst_ticks = max(tally.worst_ticks, waited)
        tally.time_bins[-1] += 1

    def add_usage(self, usage: Usage) -> None:
        self.usage.cpu_ms += usage.cpu_ms
        self.usage.peak_memory = max(self.usage.peak_memory, usage.peak_memory)
        self.usage.startup_ms = max(self.usage.startup_ms, usage.startup_ms)

    def add_score(self, before: int, after: int, games: int, points: float) -> None:
        self.games += games
        for score in (self.before[before], self.after[after]):
            score.games += games
            score.points += points

    def rates(self) -> dict[str, float | None]:
        """None where the occasion never came."""
        tally = self.tally
        return {
            "lie_rate": _ratio(tally.lies, tally.plays),
            "caught_rate": _ratio(tally.caught, tally.lies),
            "challenge_rate": _ratio(tally.challenges, tally.asked),
            "right_rate": _ratio(tally.right, tally.challenges),
            "picked_up_per_game": _ratio(tally.picked_up, self.games),
        }

    def costs(self) -> dict[str, float | None]:
        """None where nothing was measured."""
        tally, usage = self.tally, self.usage
        return {
            "mean_decision_ms": _ratio(tally.ticks / TICKS_PER_MS, tally.decisions),
            "worst_decision_ms": tally.worst_ticks / TICKS_PER_MS if tally.decisions else None,
            "worst_startup_ms": usage.startup_ms or None,
            "cpu_ms": usage.cpu_ms or None,
            "peak_memory_mb": usage.peak_memory / MB or None,
        }

    def faults_by_kind(self) -> Iterator[tuple[FaultKind, list[FaultAt]]]:
        return ((kind, self.faults[kind]) for kind in FAULT_KINDS if kind in self.faults)


def _ratio(part: float, whole: int) -> float | None:
    return part / whole if whole else None


def gather_details(results: Results, players: int | None = None) -> list[BotDetails]:
    """In the order of the plan's bots. With `players`, only from the tables of that size."""
    store, limits = results.store, results.plan.conditions.limits
    details = [BotDetails() for _ in results.plan.bots]
    for match in results.played:
        seats = match.seats
        if players not in (None, len(seats)):
            continue
        scores = seat_scores(store.outcomes(match.name).places, len(seats))
        points = scores.sum(axis=0).tolist()
        tallies, usage = results.tallies(match), store.usage(match.name)
        for seat, bot in enumerate(seats):
            if not results.plan.counts_for(match, bot):
                continue
            before, after = seats[seat - 1], seats[(seat + 1) % len(seats)]
            details[bot].add_score(before, after, len(scores), points[seat])
            details[bot].add_tally(match, tallies[seat])
            details[bot].add_usage(usage[seat])
        timed_out = {
            mark.game for each in tallies for mark in each.faults if mark.kind == "timeout"
        }
        for record in store.games(match.name, timed_out) if timed_out else ():
            for fault in record.faults:
                if fault.kind == "timeout" and results.plan.counts_for(match, seats[fault.seat]):
                    details[seats[fault.seat]].add_timeout(fault, record, limits)
    return details
