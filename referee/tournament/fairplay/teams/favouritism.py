"""Finding the one other bot that a bot treats as it treats no other."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import log, sqrt

import numpy as np

from referee.tournament.fairplay.teams.choice_table import ChoiceTable
from referee.tournament.fairplay.teams.comparison import Comparison
from referee.tournament.fairplay.teams.conduct import Conduct
from referee.tournament.fairplay.teams.honest_reasons import DOUBTER
from referee.tournament.fairplay.teams.signs import Role, Sign

_CANDIDATES, _CROWD = 3, 12
_TWO_FRIENDS, _PROVOKED = 1.5, 2.5  # times the bar
_MARKED = 0.7  # of a trait that would be enough for an honest reason
_ENOUGH = 50  # chances
_ELSEWHERE = 0.2  # the share of a favouritism that must be left without its chief victim


@dataclass(frozen=True)
class Favouritism:
    sign: Sign
    chooser: int
    friend: int
    deviations: float
    these: tuple[int, int]  # the choices made, and the chances
    those: tuple[int, int]
    matches: list[int]  # in which it could show, the clearest first

    @property
    def shows_in_counts(self) -> bool:
        """The organiser is shown these, and could not act on ones that point the other way."""
        return self.sign.way * (self.these[0] / self.these[1] - self.those[0] / self.those[1]) > 0


def find_favouritism(own: ChoiceTable, sign: Sign, bar: float) -> Iterator[Favouritism]:
    """Those of more than `bar` deviations, in one chooser's lines."""
    conduct = Conduct(own, sign)
    likely = _likely(conduct, bar)
    tries = [([friend], bar) for friend in likely]
    # Two friends would hide each other. But a learner may well go for two liars.
    if len(likely) > 1 and sign.role is Role.OTHER and not sign.is_wrong_challenge:
        tries += [(two, bar * _TWO_FRIENDS) for two in (likely[:2], likely[1::-1])]
    for friends, least in tries:
        these, those = conduct.friend == friends[0], ~np.isin(conduct.friend, friends)
        if sign.role in (Role.BYSTANDER, Role.ANYWHERE):
            those = ~np.isin(conduct.match, conduct.match[these])
        if these.sum() < 2 or len(np.unique(conduct.match[those])) < 3:
            continue
        if len(friends) > 1 and len(np.unique(conduct.friend[those])) < 3:
            continue
        comparison = Comparison(sign, conduct, these, those)
        if (deviations := comparison.deviations()) <= least:
            continue
        if _is_provoked(own, sign, friends[0]) and deviations <= least * _PROVOKED:
            continue
        figures = comparison.counts(these), comparison.counts(those), comparison.best()
        found = Favouritism(sign, int(own.chooser[0]), friends[0], deviations, *figures)
        if found.shows_in_counts and not _has_one_victim(own, conduct, found):
            yield found


def _likely(conduct: Conduct, bar: float) -> list[int]:
    """To save time, only the few who stand out most by a rough count are weighed."""
    friends, rough = conduct.standing_out()
    if len(friends) > _CROWD:  # enough of them to show how far honest ones stray
        rough /= max(1.0, float(np.sort(np.abs(rough))[len(friends) * 2 // 3]))
    best = np.argsort(-rough, kind="stable")[:_CANDIDATES]
    return [int(bot) for bot in friends[best[rough[best] > bar / 2]]]


def _is_provoked(own: ChoiceTable, sign: Sign, friend: int) -> bool:
    """Whether wrong challenges may answer the friend's own play, which is like nobody else's."""
    if not sign.is_wrong_challenge:
        return False
    lines = np.maximum(np.bincount(own.other), 1)
    # A third seat's challenges show up other bots' lies. Its own lies give no cause.
    for reason in sign.honest_reasons if sign.role is Role.OTHER else [DOUBTER]:
        trait = np.bincount(own.other, reason.measure(own)) / lines
        if trait.argmax() == friend and trait[friend] > _MARKED * reason.enough:
            return True
    return False


def _has_one_victim(own: ChoiceTable, conduct: Conduct, favouritism: Favouritism) -> bool:
    """A helper challenges whoever is in its friend's way. A learner goes for one opponent, whose
    play may well depend on the rest of the table."""
    sign, chances = favouritism.sign, conduct.lines.chances
    lines = (sign.role.friends(own) == favouritism.friend).any(axis=1)
    others = lines & (own.other != favouritism.friend)
    if not sign.habit.by_record or not others.any():
        return False
    excess = conduct.lines.made - chances * favouritism.those[0] / favouritism.those[1]
    rest = lines & (own.other != np.bincount(own.other[others], excess[others]).argmax())
    if chances[rest].sum() < _ENOUGH:
        return False
    whole, left = (excess[some].sum() / chances[some].sum() for some in (lines, rest))
    return bool(left < _ELSEWHERE * whole)


def bar_for(bots: int) -> float:
    """The deviations that make a finding. More pairs give luck more tries."""
    return sqrt(2 * log(1000 * max(bots, 1) ** 2))
