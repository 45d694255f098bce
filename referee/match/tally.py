"""A match in figures. Leaderboards and reports read these, and never the games."""

from bisect import bisect_right
from collections.abc import Sequence

from msgspec import Struct

from referee.match.choices import ChoiceCounter, Choices
from referee.match.game_record import TICKS_PER_MS, FaultKind, GameRecord
from referee.valepaska.game.events import Challenge, Event, Forfeit, PickUp, Play
from referee.valepaska.game.moves import is_lie

# Upper ends of the bins of decision time, in percent of the `decision` limit. One more bin
# holds the decisions that drew on the bank.
TIME_BINS = (1, 10, 25, 50, 75, 100)


class Outcomes(Struct, frozen=True, array_like=True):
    """All that ratings need. `places` and `forfeits` hold a byte per seat, game after game."""

    places: bytes
    forfeits: bytes  # 1 where the seat forfeited
    decisions: int
    stalled: int


class FaultMark(Struct, frozen=True, array_like=True):
    game: int
    move: int
    kind: FaultKind


class SeatTally(Struct, array_like=True):
    """What one seat's bot did. The autopilot's decisions are left out."""

    plays: int = 0
    lies: int = 0
    caught: int = 0  # lies that were challenged
    asked: int = 0  # chances to challenge
    challenges: int = 0
    right: int = 0  # challenges that showed a lie
    picked_up: int = 0  # cards
    decisions: int = 0
    ticks: int = 0
    worst_ticks: int = 0
    time_bins: list[int] = []
    faults: list[FaultMark] = []
    choices: Choices = Choices()


class Tallier:
    """Sums up a match, game by game."""

    def __init__(self, players: int, decision_ms: int) -> None:
        self._choices = ChoiceCounter(players)
        self._seats = [SeatTally(time_bins=[0] * (len(TIME_BINS) + 1)) for _ in range(players)]
        self._edges = [decision_ms * TICKS_PER_MS * percent // 100 for percent in TIME_BINS]
        self._places = bytearray()
        self._forfeits = bytearray()
        self._games = self._decisions = self._stalled = 0

    @property
    def seats(self) -> list[SeatTally]:
        for tally, choices in zip(self._seats, self._choices.by_seat(), strict=True):
            tally.choices = choices
        return self._seats

    def outcomes(self) -> Outcomes:
        return Outcomes(bytes(self._places), bytes(self._forfeits), self._decisions, self._stalled)

    def add(self, record: GameRecord, history: Sequence[Event]) -> None:
        forfeited = {fault.seat for fault in record.faults}
        self._places += bytes(record.places)
        self._forfeits += bytes(seat in forfeited for seat in range(len(self._seats)))
        self._decisions += len(record.moves)
        self._stalled += record.stalled
        for fault in record.faults:
            self._seats[fault.seat].faults.append(FaultMark(self._games, fault.move, fault.kind))
        self._games += 1
        self._add_decisions(record)
        self._add_events(history)
        self._choices.add(record, history)

    def _add_decisions(self, record: GameRecord) -> None:
        accepting: list[list[int]] = [[] for _ in self._seats]  # the ticks of each such decision
        acting: list[list[int]] = [[] for _ in self._seats]
        timed = zip(record.moves, record.ticks, strict=True)
        until = {fault.seat: fault.move for fault in record.faults}
        own = (
            (pair for index, pair in enumerate(timed) if index < until.get(pair[0].seat, index + 1))
            if until
            else timed
        )
        for move, ticks in own:
            (accepting if move.action == "accept" else acting)[move.seat].append(ticks)
        for tally, accepts, times in zip(self._seats, accepting, acting, strict=True):
            times += accepts
            times.sort()
            tally.asked += len(accepts)
            tally.decisions += len(times)
            tally.ticks += sum(times)
            tally.worst_ticks = max([tally.worst_ticks, *times[-1:]])
            below = 0
            for index, edge in enumerate(self._edges):
                reached = bisect_right(times, edge)
                tally.time_bins[index] += reached - below
                below = reached
            tally.time_bins[-1] += len(times) - below

    def _add_events(self, history: Sequence[Event]) -> None:
        seats = self._seats.copy()
        for event in history:
            if type(event) is Play:
                tally, cards = seats[event.seat], event.cards
                assert cards is not None
                tally.plays += 1
                if is_lie(event.claim, cards):
                    tally.lies += 1
            elif type(event) is Challenge:
                tally = seats[event.seat]
                tally.asked += 1
                tally.challenges += 1
                if not event.truthful:
                    tally.right += 1
                    seats[event.target].caught += 1
            elif type(event) is PickUp:
                seats[event.seat].picked_up += event.count
            elif type(event) is Forfeit:
                seats[event.seat] = SeatTally()  # the rest is the autopilot's, and is dropped
