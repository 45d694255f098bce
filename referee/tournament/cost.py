"""How much time and disk the matches still to play will take.

The first estimate goes by each bot's pace in its trial. Once a bot has played, its pace in real
games counts instead, also in those of matches that are still in play.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from time import monotonic

from referee.match.result import MatchProgress
from referee.results.plan import Pace, Plan, PlannedMatch
from referee.text import count, duration, size

# The referee's own costs, in round figures.
_SECONDS_PER_SEAT = 0.015
_SECONDS_PER_DECISION = 0.00002
_BYTES_PER_DECISION = 4
_UNTRIED = Pace(startup=0, per_game=0, decisions=60)

# An estimate is corrected once it is off by both of these.
_WRONG_FACTOR, _WRONG_SECONDS = 2, 20


class Forecast:
    def __init__(self, plan: Plan, missing: Sequence[PlannedMatch], workers: int) -> None:
        self._plan = plan
        self._workers = max(1, workers)
        self._matches = len(missing)  # not yet finished
        self._starts: Counter[str] = Counter()  # still to come, by bot, as are the games
        self._games: Counter[str] = Counter()
        for match in missing:
            for name in plan.names(match):
                self._starts[name] += 1
                self._games[name] += plan.format.games_at(len(match.seats))
        self._heard: dict[str, MatchProgress] = {}  # the latest, of each match in play
        self._played: Counter[str] = Counter()  # games, by bot
        self._thought: defaultdict[str, float] = defaultdict(float)  # seconds in those games
        self._overhead = 0.0  # their seconds that were nobody's thought or start
        self._scope = " for this batch" if plan.awaits_batch else ""
        self._began = monotonic()
        self._promised = self._time_left()  # as the organiser last heard it, counted from `_began`

    def opening(self) -> Iterator[str]:
        disk = f"{size(self._decisions() * _BYTES_PER_DECISION)} of disk{self._scope}"
        if not self._plan.paces:
            yield f"Expect about {disk}. Without qualifying, the time is not known before play."
            return
        workers = count(self._workers, "worker")
        yield f"Expect about {_rounded(self._time_left())} on {workers}, and {disk}."
        seconds, total = self._seconds_by_bot(), self._work_left()
        slowest = sorted(seconds, key=seconds.__getitem__, reverse=True)[:5]
        shares = [f"{name} ({seconds[name] / total:.0%})" for name in slowest if seconds[name]]
        yield f"Slowest, by share of that time: {', '.join(shares)}."

    def range(self) -> str:
        """From the limits alone, for when no bot has been tried."""
        limits, least = self._plan.conditions.limits, self._own_seconds()
        allowed_ms = (
            self._starts.total() * limits.startup_ms
            + self._games.total() * limits.bank_ms
            + self._decisions() * limits.decision_ms
        )
        most = least + allowed_ms / 1000
        return (
            f"On {count(self._workers, 'worker')}, expect from {_rounded(self._shared(least))} "
            f"if the bots answer at once, to about {_rounded(self._shared(most))} "
            "if they use all the time that the limits allow."
            + (" That is for this batch alone." if self._scope else "")
        )

    def hear(self, match: str, names: Sequence[str], progress: MatchProgress) -> str | None:
        """Take in how far a match has come. Returns a correction, if one is due."""
        before = self._heard.pop(match, MatchProgress(0, 0.0, [0.0] * len(names)))
        games = progress.games - before.games
        self._overhead += progress.seconds - before.seconds
        for name, thought, earlier in zip(names, progress.thought, before.thought, strict=True):
            self._games[name] -= games
            self._played[name] += games
            self._thought[name] += thought - earlier
            self._overhead -= thought - earlier
            if not before.games:
                self._starts[name] -= 1
                self._overhead -= self._pace(name).startup
        if progress.games < self._plan.format.games_at(len(names)):
            self._heard[match] = progress
        else:
            self._matches -= 1
        return self._correction() if self._matches else None

    def _correction(self) -> str | None:
        left = self._time_left()
        due = monotonic() - self._began + left
        low, high = sorted((due, self._promised))
        if high < low * _WRONG_FACTOR or high - low < _WRONG_SECONDS:
            return None
        later, self._promised = due > self._promised, due
        said = f"By the games so far, expect about {_rounded(left)} more{self._scope}."
        seconds = self._seconds_by_bot()
        slowest = max(seconds, key=seconds.__getitem__)
        share = seconds[slowest] / self._work_left() if later and left else 0
        if share < 2 / len(seconds) and share < 0.5:
            return said
        said += (
            f" {slowest} takes {share:.0%} of that, at {duration(self._per_game(slowest))} a game"
        )
        trial = self._plan.paces.get(slowest)
        return said + (f"; in its trial it took {duration(trial.per_game)}." if trial else ".")

    def _pace(self, name: str) -> Pace:
        return self._plan.paces.get(name, _UNTRIED)

    def _per_game(self, name: str) -> float:
        played = self._played[name]
        return self._thought[name] / played if played else self._pace(name).per_game

    def _seconds_by_bot(self) -> dict[str, float]:
        return {
            name: self._starts[name] * self._pace(name).startup + games * self._per_game(name)
            for name, games in self._games.items()
        }

    def _decisions(self) -> float:
        return sum(games * self._pace(name).decisions for name, games in self._games.items())

    def _own_seconds(self) -> float:
        if played := self._played.total():
            return max(0, self._overhead) / played * self._games.total()
        return self._starts.total() * _SECONDS_PER_SEAT + self._decisions() * _SECONDS_PER_DECISION

    def _work_left(self) -> float:
        return sum(self._seconds_by_bot().values()) + self._own_seconds()

    def _time_left(self) -> float:
        return self._shared(self._work_left())

    def _shared(self, seconds: float) -> float:
        return seconds / max(1, min(self._workers, self._matches))


def _rounded(seconds: float) -> str:
    return duration(max(1, round(seconds)))
