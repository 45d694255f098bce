"""How far a bot's treatment of one possible friend stands out from its treatment of the rest.

Each bot is compared only with itself, so odd or bad play is no sign. Matches are the units.
"""

from collections.abc import Iterator
from math import sqrt

import numpy as np

from referee.match.choices import RECORDS
from referee.results.stats.finishes import Floats
from referee.tournament.fairplay.teams.choice_table import Mask
from referee.tournament.fairplay.teams.conduct import Conduct
from referee.tournament.fairplay.teams.signs import Role, Sign

_HALF_WEIGHT = 10  # a match with this many chances counts half as much as the longest could
_LIKENESS = 0.02  # the least correlation between the choices of one match
_QUIRK = 0.03  # the least by which an honest bot is taken to treat opponents differently
# The share of its answers, and of its turns, that an honest bot may change for one opponent alone.
_ODD_ANSWERS, _ODD_TURNS = 0.04, 0.002
_RARE = 0.1  # rates below this are no more telling
_LEARNING = 0.4  # of the spread that the records explain, this much is taken as unexplained
_TRIMMED = 1.4  # makes up for leaving the oddest opponent out of a spread
_NEAR = 0.05  # traits that differ by no more than this are as good a reason
_NEVER = 0.002  # a rate that leaves no room for learning
_ENOUGH_CHANCES, _ENOUGH_ITEMS = 20, 8  # to compare with
_CLEAREST = 0.25  # the share of the matches in which occasional help is looked for

# How much each record stands in for each better one: the next worse counts the most.
_STEPS = np.subtract.outer(np.arange(RECORDS), np.arange(RECORDS))
_WORSE = np.where(_STEPS > 0, 0.2 ** (_STEPS - 1.0), 0)


class Comparison:
    """`these` items are the friend's, and `those` are what they are compared with."""

    def __init__(self, sign: Sign, conduct: Conduct, these: Mask, those: Mask) -> None:
        self._sign, self._conduct, self._these, self._those = sign, conduct, these, those
        made, chances = conduct.made, conduct.chances
        # By situation. One that only the friend brings about is no evidence.
        own = made[these].sum(axis=0) / np.maximum(chances[these].sum(axis=0), 1)
        did, could = made[those].sum(axis=0), chances[those].sum(axis=0)
        usual = learned = (did + own) / (could + 1)
        telling, level = np.ones_like(usual), did.sum() / could.sum()
        if sign.habit.by_record:
            # A learner may treat the friend as it treats those whose record calls for it more.
            beyond = _WORSE if sign.way > 0 else _WORSE.T
            did, could = ((each.reshape(-1, RECORDS) @ beyond).ravel() for each in (did, could))
            learned = usual + sign.way * np.maximum(
                0, sign.way * ((did + own) / (could + 1) - usual)
            )
            telling = (could + 0.1) / (could + 3) / (_RARE + self._towards(learned))
            level = np.average(usual, weights=chances[these].sum(axis=0) * telling)

        # By item, as they would be in one mix of situations.
        total = chances @ telling
        self._rate: Floats = level + (made @ telling - chances @ (telling * usual)) / total
        self._learned: Floats = level + chances @ (telling * (learned - usual)) / total
        self._chances: Floats = total**2 / (chances @ telling**2)
        self._weight = self._chances / (self._chances + _HALF_WEIGHT)

    def deviations(self) -> float:
        """In all their matches, or in the clearest ones, since help may be occasional."""
        these, those = self._these, self._those
        deviations = self._deviations(these, those)
        if these.sum() < 4 or deviations < 1.3:
            return deviations
        clearest = self._clearest(these | those)
        return max(deviations, self._deviations(these & clearest, those & clearest))

    def counts(self, items: Mask) -> tuple[int, int]:
        return int(self._conduct.made[items].sum()), int(self._conduct.chances[items].sum())

    def best(self) -> list[int]:
        """The friend's matches, the clearest first."""
        order = np.argsort(-self._sign.way * self._rate[self._these], kind="stable")
        return [int(match) for match in self._conduct.match[self._these][order]]

    def _towards(self, rate: Floats) -> Floats:
        """The rate of the choice that would help."""
        return rate if self._sign.way > 0 else 1 - rate

    def _clearest(self, items: Mask) -> Mask:
        """The matches in which each possible friend was treated best."""
        index, friend = np.flatnonzero(items), self._conduct.friend
        shown = self._sign.way * (self._rate - self._mean(self._rate, items)) * self._weight
        index = index[np.lexsort((-shown[index], friend[index]))]
        _, first, group, sizes = np.unique(
            friend[index], return_index=True, return_inverse=True, return_counts=True
        )
        wanted = np.maximum(2, np.round(sizes * _CLEAREST))
        clearest = np.zeros_like(items)
        clearest[index[np.arange(len(index)) - first[group] < wanted[group]]] = True
        return clearest

    def _deviations(self, these: Mask, those: Mask) -> float:
        """The gap between the two, over what luck and honest habits would make of it."""
        sign, rate = self._sign, self._rate
        usual = float(np.clip(self._mean(rate, those), 0, 1))
        # One more chance at the usual rate, so that 0 of 3 does not count as never.
        own = usual + (self._mean(rate, these) - usual) * (1 - 1 / (self._chances[these].sum() + 1))
        fair = self._towards(np.array([usual, *self._honest_rates(these, those)])).max()
        fair += (1 - fair) * (_ODD_ANSWERS if sign.habit.by_record else _ODD_TURNS)
        gap = _even(self._towards(np.array(own))) - _even(fair)

        chance = usual * (1 - usual)
        excess = self._mean((rate - usual) ** 2 - chance / self._chances, those)
        likeness = min(max(excess / max(chance, 0.01), _LIKENESS), 1)
        spread = self._spread(rate, those)
        if sign.habit.by_record and sign.role is Role.OTHER:
            spread += _LEARNING**2 * self._spread(self._conduct.rate, those)
        luck = max(spread, self._luck(these, likeness)) + self._luck(those, likeness)
        return float(gap / sqrt(luck + _QUIRK**2 + sign.quirk**2 * chance))

    def _honest_rates(self, these: Mask, those: Mask) -> Iterator[float]:
        """Rates that the friend's traits could account for, if the bot learns its opponents."""
        sign, conduct, rate = self._sign, self._conduct, self._rate
        yield self._mean(self._learned, these)
        elsewhere = self._mean(rate + conduct.elsewhere - conduct.rate, these)
        if sign.habit.by_record and sign.role is not Role.OTHER:
            yield elsewhere
        for reason, trait in zip(sign.honest_reasons, conduct.traits, strict=True):
            given = self._mean(trait, these)
            least = min(given - _NEAR, np.quantile(trait[those], 0.75))
            yield self._mean(rate, those & (trait >= least))
            if given <= reason.enough:
                continue
            if self._may_have_learned(these, those, trait - given):
                yield elsewhere
            # Worse liars make so few true plays that they are lost in any wider mean.
            worse = those & (trait >= given)
            if sign.is_wrong_challenge and sign.role is Role.OTHER and worse.sum() >= _ENOUGH_ITEMS:
                yield self._mean(rate - conduct.rate, these) + self._mean(conduct.rate, worse)

    def _may_have_learned(self, these: Mask, those: Mask, worse: Floats) -> bool:
        """A learner may act only past some point, which the tallies cannot place. But it would do
        so to an opponent that is just as bad. And it would begin each match knowing nothing."""
        usual, (made, chances) = self._mean(self._rate, those), self.counts(these)
        exceptions = chances - made if self._sign.way > 0 else made
        if exceptions < these.sum() / 2 and self._towards(np.array(usual)) < 1 / 2:
            return False
        if self._sign.is_wrong_challenge:
            return bool((those & (worse >= -_NEAR / 2)).sum() < _ENOUGH_ITEMS)
        as_bad = self._chances[those & (worse >= -_NEAR)].sum()
        return bool(min(usual, 1 - usual) >= _NEVER or as_bad < _ENOUGH_CHANCES)

    def _spread(self, rate: Floats, items: Mask) -> float:
        """The variance between its other opponents. The oddest may be a second friend."""
        friends, weight = self._conduct.friend[items], self._weight[items]
        sums, weights = np.bincount(friends, weight * rate[items]), np.bincount(friends, weight)
        rates, met = _even(sums[weights > 0] / weights[weights > 0]), weights[weights > 0]
        if trimmed := len(rates) >= 4:
            met[np.abs(rates - np.median(rates)).argmax()] = 0
        variance = met @ (rates - met @ rates / met.sum()) ** 2 / met.sum()
        return float(variance * (_TRIMMED**2 if trimmed else 1))

    def _luck(self, items: Mask, likeness: float) -> float:
        """The variance of their mean rate, made even. A match's choices go together."""
        weight = self._weight[items]
        repeats = items.sum() / len(np.unique(self._conduct.match[items]))
        by_item = likeness * repeats + (1 - likeness) / self._chances[items]
        return float(weight**2 @ by_item / weight.sum() ** 2 / 4)

    def _mean(self, values: Floats, items: Mask) -> float:
        return float(values[items] @ self._weight[items] / self._weight[items].sum())


def _even(rate: Floats) -> Floats:
    """On this scale luck is the same at every rate, so 0% to 10% is more than 50% to 60%."""
    even: Floats = np.arcsin(np.sqrt(np.clip(rate, 0, 1)))
    return even
