"""From the tallies to the pairs of bots that are worth a look."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from referee.tournament.fairplay.teams.choice_table import ChoiceTable, ChoiceTables
from referee.tournament.fairplay.teams.favouritism import Favouritism, bar_for, find_favouritism
from referee.tournament.fairplay.teams.signs import (
    HANDING,
    NEARLY_OUT,
    PICKING,
    WRONG_CHALLENGE,
    Sign,
    rewards_handover,
    signs_under,
)
from referee.valepaska.game.rules import Rules

Pair = tuple[int, int]  # in ascending order

_SECOND = 0.6  # of the bar, for the second member of a gang
_HANDOVER = 0.5  # how much more often the next seat's true plays are challenged than the rest
_ENOUGH_CHANCES = 20


@dataclass(frozen=True)
class Handover:
    """A bot that hands the lead to the next seat, whoever sits there."""

    bot: int
    these: tuple[int, int]  # challenges of that seat's true plays, and the chances
    those: tuple[int, int]
    matches: list[int]


def suspects(tables: ChoiceTables, rules: Rules, bots: int) -> dict[Pair, list[Favouritism]]:
    """Each pair with its evidence, and both with the strongest first."""
    bar, signs = bar_for(bots), signs_under(rules)
    favours: list[Favouritism] = []
    picking: list[Favouritism] = []
    for _, own in tables.by_chooser():
        favours += _favours(own, signs, bar)
        picking += _favouritism(own, PICKING, bar)

    # A wrong challenge can both hurt a bot and hand it the lead. It is meant to hurt if it shows
    # most where that bot is nearly out.
    gangs = []
    for gang in _gangs(tables, picking, bar):
        done = {(each.chooser, each.friend) for each in gang}
        handing = [f for f in favours if f.sign.name == HANDING and (f.chooser, f.friend) in done]
        if gang[0].sign.habit is NEARLY_OUT:
            favours = [favour for favour in favours if favour not in handing]
        elif handing:
            continue
        gangs.append(gang)

    found: defaultdict[Pair, list[Favouritism]] = defaultdict(list)
    for favour in favours:
        found[_pair(favour.chooser, favour.friend)].append(favour)
    for first, second in gangs:
        found[_pair(first.chooser, second.chooser)] += (first, second)
    for evidence in found.values():
        evidence.sort(key=_weakness)
    return dict(sorted(found.items(), key=lambda item: _weakness(item[1][0])))


def _pair(a: int, b: int) -> Pair:
    return min(a, b), max(a, b)


def _weakness(favouritism: Favouritism) -> float:
    return -favouritism.deviations


def _favouritism(own: ChoiceTable, signs: Sequence[Sign], bar: float) -> list[Favouritism]:
    return [favouritism for sign in signs for favouritism in find_favouritism(own, sign, bar)]


def _gangs(
    tables: ChoiceTables, firsts: list[Favouritism], bar: float
) -> Iterator[tuple[Favouritism, Favouritism]]:
    """Two that go for the same bot. One must pass the bar. Less is asked of the other, and it has
    no honest reason, since the two together are the evidence."""
    if not firsts:
        return
    strict = [replace(sign, honest_reasons=()) for sign in PICKING]
    seconds = [
        favouritism
        for _, own in tables.by_chooser()
        for favouritism in _favouritism(own, strict, bar * _SECOND)
    ]
    firsts = sorted(firsts, key=_weakness)
    gangs: dict[tuple[Pair, int], tuple[Favouritism, Favouritism]] = {}
    for first in firsts:
        for second in firsts + sorted(seconds, key=_weakness):
            if second.friend == first.friend and second.chooser != first.chooser:
                members = _pair(first.chooser, second.chooser)
                gangs.setdefault((members, first.friend), (first, second))
                break
    yield from gangs.values()


def _favours(own: ChoiceTable, signs: Sequence[Sign], bar: float) -> Iterator[Favouritism]:
    """Help for one friend can look like help for those who shared its tables. So a further friend
    must show at the tables without the first."""
    while len(own.match) and (found := sorted(_favouritism(own, signs, bar), key=_weakness)):
        friend = found[0].friend
        # Where a sign shows in several stages of the game, the clearest is enough to tell.
        yield from {f.sign.words: f for f in reversed(found) if f.friend == friend}.values()
        own = own.only(~np.isin(own.match, own.match[own.other == friend]))


def handovers(tables: ChoiceTables, rules: Rules) -> Iterator[Handover]:
    """Where the rules reward it. It must show with two neighbours or more, and with most."""
    if not rewards_handover(rules):
        return
    for bot, own in tables.by_chooser():
        taken, chances = (counts.sum(axis=1) for counts in WRONG_CHALLENGE.counts(own))
        these = own.other == own.after_chooser
        those = ~these
        usual = taken[those].sum() / max(chances[those].sum(), 1)
        offered, made = (np.bincount(own.other[these], n[these]) for n in (chances, taken))
        enough = offered >= _ENOUGH_CHANCES
        served = made[enough] / offered[enough] > usual + _HANDOVER
        # Two liars may be most of its neighbours, with hardly a true play between them.
        overall = made.sum() > (usual + _HANDOVER) * offered.sum()
        if chances[those].any() and overall and served.sum() >= 2 and served.mean() > 0.5:
            counts = [(int(taken[at].sum()), int(chances[at].sum())) for at in (these, those)]
            yield Handover(bot, counts[0], counts[1], own.match[these].tolist())
