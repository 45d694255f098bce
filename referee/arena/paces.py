"""How much of a worker's time each bot takes, as far as the ladder has seen."""

from collections import defaultdict

from referee.bots.bot import Bot
from referee.match.result import MatchProgress, MatchResult
from referee.match.spec import MatchSpec

_Version = tuple[str, str | None]


def _version(bot: Bot) -> _Version:
    return bot.name, bot.program.source


class Paces:
    def __init__(self) -> None:
        self._seconds: defaultdict[_Version, float] = defaultdict(float)
        self._matches: defaultdict[_Version, float] = defaultdict(float)  # with their fractions
        self._heard: dict[str, MatchProgress] = {}  # of the matches in play

    def of(self, bot: Bot) -> float | None:
        """Seconds for a match. None until some of one has been played."""
        matches = self._matches.get(_version(bot))
        return self._seconds[_version(bot)] / matches if matches else None

    def hear(self, spec: MatchSpec, progress: MatchProgress) -> None:
        before = self._heard.get(spec.name) or MatchProgress(0, 0, [0] * len(spec.seats))
        self._heard[spec.name] = progress
        for bot, now, then in zip(spec.seats, progress.thought, before.thought, strict=True):
            if bot:
                self._seconds[_version(bot)] += now - then
                self._matches[_version(bot)] += (progress.games - before.games) / spec.games

    def end(self, spec: MatchSpec, result: MatchResult | None) -> None:
        if result:
            self.hear(spec, MatchProgress.of(spec.games, result.seconds, result.tallies))
            for bot, usage, tally in zip(spec.seats, result.usage, result.tallies, strict=True):
                if bot:  # a fault can cost a new start
                    starts = 1 + len(tally.faults)
                    self._seconds[_version(bot)] += starts * usage.startup_ms / 1000
        self._heard.pop(spec.name, None)
