"""What costs a bot its games, in words: where its figures stand out from the median bot's."""

from collections.abc import Callable, Iterator, Sequence
from statistics import median

from referee.report.leaderboard.details import BotDetails
from referee.text import count

# A habit stands out when it is this many times the median, and also this much more in a game.
_TIMES = 1.25
_MORE = 0.2


def _caught(bot: BotDetails) -> float:
    return bot.tally.caught / bot.games


def _wrong(bot: BotDetails) -> float:
    return (bot.tally.challenges - bot.tally.right) / bot.games


def _right(bot: BotDetails) -> float:
    return bot.tally.right / bot.games


def _picked_up(bot: BotDetails) -> float:
    return bot.tally.picked_up / bot.games


def _stands_out(more: float, less: float) -> bool:
    return more >= max(less * _TIMES, less + _MORE)


class Remarks:
    def __init__(self, field: Sequence[BotDetails]) -> None:
        playing = [bot for bot in field if bot.tally.decisions > bot.timed_out]
        self._usual: dict[Callable[[BotDetails], float], float] = {
            habit: median([habit(bot) for bot in playing] or [0])
            for habit in (_caught, _wrong, _right, _picked_up)
        }

    def of(self, bot: BotDetails) -> Iterator[tuple[str, str]]:
        """Each is a headline and its evidence."""
        if bot.faults:
            forfeits = sum(map(len, bot.faults.values()))
            yield (
                "It forfeits games.",
                f"A fault put it last in {forfeits:,} of {count(bot.games, 'game')}.",
            )
        if bot.tally.decisions == bot.timed_out:
            return
        if _stands_out(_caught(bot), self._usual[_caught]):
            yield "Its lies get caught.", self._compare(bot, _caught, "takes the pile for a lie")
        if _stands_out(_wrong(bot), self._usual[_wrong]):
            wrong = self._compare(bot, _wrong, "takes the pile for a wrong challenge")
            yield "It challenges true claims.", wrong
        if _stands_out(_picked_up(bot), usual := self._usual[_picked_up]):
            cards = f"It takes {_picked_up(bot):.1f} cards a game; the median bot, {usual:.1f}."
            yield "It picks up a lot.", cards
        if _stands_out(self._usual[_right], _right(bot)):
            yield "It catches few lies.", self._compare(bot, _right, "exposes a lie")
        if late := bot.tally.time_bins[-1]:
            yield (
                "It runs out of time." if bot.timed_out else "It draws on its time bank.",
                f"It was over the limit on {count(late, 'decision')}"
                + (f", of which {bot.timed_out:,} timed out." if bot.timed_out else "."),
            )

    def _compare(self, bot: BotDetails, habit: Callable[[BotDetails], float], does: str) -> str:
        return f"It {does} {habit(bot):.1f} times a game; the median bot, {self._usual[habit]:.1f}."
