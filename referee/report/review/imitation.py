"""Stand-ins for bots: each moves as its bot did in situations of the same kind.

A stand-in counts no cards. To be as sharp as a bot that does, it is told whether a play is a lie,
and then challenges it as often as its bot challenged such lies, or such true plays.
"""

from bisect import insort
from collections.abc import Sequence
from random import Random

from referee.report.review import choices as c
from referee.report.review.choices import Manner
from referee.report.review.habits import Habit
from referee.valepaska.game.moves import Move, is_lie
from referee.valepaska.game.state import Game

_FALSE_PLAY = 1 << 62  # the one hidden fact
# What a manner needs to make sense. Without enough decisions that share all facts, these serve.
_BASIC = (c.ASKED | c.LAST_CARDS | c.PROVEN | c.OPENING | c.MAY_DRAW | c.MAY_PICK_UP | c.FITS) | (
    c.ONLY_TWOS_FIT | c.CAN_GO_OUT
)
_MAIN = _BASIC | c.LATE | c.OF_SEVERAL | c.TIGHT | c.MIXED_HAND | _FALSE_PLAY
_LIKENESS = (~0, _MAIN | c.BIG_PILE | c.BIG_HAND | c.SMALL_HAND, _MAIN, _BASIC)
_ENOUGH = 5  # decisions
_LONGEST = 2000  # moves, after which a game is taken as stalled


def _hidden(game: Game) -> int:
    play = game.last_play
    return _FALSE_PLAY if play and is_lie(play.claim, game.pile[-play.count :]) else 0


class StandIn(dict[int, Sequence[Manner]]):
    """By situation, the manners to draw from. It must have learned all before it is asked."""

    def __init__(self) -> None:
        self._manners: dict[Manner, Manner] = {}  # each once, to save memory
        # For each likeness, the manners that were seen, by the facts that it asks to be shared.
        self._alike: dict[int, dict[int, list[Manner]]] = {shared: {} for shared in _LIKENESS}

    def learn(self, game: Game, situation: int, manner: Manner) -> None:
        manner = self._manners.setdefault(manner, manner)
        facts = situation | _hidden(game) if situation & c.ASKED else situation
        for shared, alike in self._alike.items():
            # In order, so that the same luck gives a like move in a like situation.
            insort(alike.setdefault(facts & shared, []), manner)

    def __missing__(self, situation: int) -> Sequence[Manner]:
        for shared, alike in self._alike.items():
            manners = alike.get(situation & shared, ())
            if len(manners) >= _ENOUGH:
                break
        sure = situation & (c.PROVEN | c.LAST_CARDS)
        usual = (c.CHALLENGE if sure else c.ACCEPT) if situation & c.ASKED else c.PLAY_LOWEST
        self[situation] = manners or [usual]
        return self[situation]


class Mended(dict[int, Sequence[Manner]]):
    """A stand-in that has dropped a habit."""

    def __init__(self, stand_in: StandIn, habit: Habit) -> None:
        self._stand_in, self._habit = stand_in, habit

    def __missing__(self, situation: int) -> Sequence[Manner]:
        manners = self._stand_in[situation]
        better = {manner: self._habit.mend(situation, manner) for manner in set(manners)}
        changed = any(old != new for old, new in better.items())  # seldom, so this saves memory
        self[situation] = [better[manner] for manner in manners] if changed else manners
        return self[situation]


def play_on(
    game: Game, move: Move, seats: Sequence[dict[int, Sequence[Manner]]], seed: int
) -> tuple[float, int]:
    """The score of the seat that makes `move` in a copy of `game`, and how many moves it took."""
    game, seat, chance = game.copy(), move.seat, Random(seed).random
    begun = len(game.moves)
    game.apply(move)
    hidden = _hidden(game)
    for _ in range(_LONGEST):
        if not game.actions or seat in game.out:
            break
        facts = c.situation(game)
        manners = seats[game.seat][facts | hidden if facts & c.ASKED else facts]
        draw = chance() * len(manners)
        manner = manners[int(draw)]
        if manner.action == "play":
            move = c.make(game, manner, draw % 1)
            hidden = _FALSE_PLAY * is_lie(move.claim, move.cards)
        else:
            move = Move(game.seat, manner.action)
        game.apply(move)
    rivals = [other for other in range(game.players) if other != seat]
    ahead = game.out[: game.out.index(seat)] if seat in game.out else game.out
    level = 1 if seat in game.out else 0.5
    beaten = sum(1 if r in game.forfeited else 0 if r in ahead else level for r in rivals)
    return beaten / len(rivals), len(game.moves) - begun
