"""The ways in which one bot can help another at its own cost, as far as tallies show them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

import numpy as np

from referee.match import choices
from referee.match.choices import CHALLENGED, CLAIMS, HONESTY, ORDINARY, Table
from referee.tournament.fairplay.teams import honest_reasons
from referee.tournament.fairplay.teams.choice_table import NOBODY, ChoiceTable, Column
from referee.tournament.fairplay.teams.honest_reasons import HonestReason
from referee.valepaska.game.rules import Rules

HANDING, GANGING_UP = "handing the lead", "ganging up"


class Role(Enum):
    """Where the friend is when the choice is made."""

    OTHER = auto()  # it made the play that is answered, or it is next after the turn
    OTHER_AND_NEXT = auto()
    NEXT = auto()  # after the chooser
    AFTER_OTHER = auto()
    BYSTANDER = auto()
    ANYWHERE = auto()

    def friends(self, tables: ChoiceTable) -> Column:
        """Lines x friends: whom each line's choices may have served, or NOBODY."""
        other, following, after = tables.other, tables.after_chooser, tables.after_other
        match self:
            case Role.OTHER:
                friend = other
            case Role.OTHER_AND_NEXT:
                friend = np.where(other == following, other, NOBODY)
            case Role.NEXT:
                friend = following
            case Role.AFTER_OTHER:
                friend = np.where(after == tables.chooser, NOBODY, after)
            case Role.BYSTANDER:
                return tables.bystanders
            case Role.ANYWHERE:
                return np.column_stack((other, tables.bystanders))
        return friend[:, None]


@dataclass(frozen=True, eq=False)
class Habit:
    """A choice, in some of a table's situations."""

    table: Table
    taken: Sequence[int]
    among: Sequence[int] = ()  # the choices that make it a chance, if not all do
    situations: Any = ()  # an index into the table
    only: str = ""  # the same in words, if it is worth saying

    def counts(self, own: ChoiceTable) -> tuple[Column, Column]:
        """Lines x situations: how often it was taken, and could have been."""
        part = own.table(self.table)[(slice(None), *self.situations)]
        part = part.reshape(len(part), -1, part.shape[-1])
        made, chances = (
            sum((part[..., choice] for choice in some[1:]), part[..., some[0]])
            for some in (self.taken, self.among or range(part.shape[-1]))
        )
        return made, chances

    @property
    def by_record(self) -> bool:
        """Whether the other's record is the last thing that its situations go by."""
        return self.table == ORDINARY


@dataclass(frozen=True)
class Sign:
    """A choice that a helper makes more often for its friend, or less often."""

    name: str
    words: str  # with {a}, {b}, and the counts with the friend and without: {these}, {those}
    role: Role
    habit: Habit
    honest_reasons: Sequence[HonestReason] = ()
    way: int = 1  # -1 for less often
    quirk: float = 0.05  # how far honest bots vary in it by opponent, where they go by chance

    @property
    def is_wrong_challenge(self) -> bool:
        return self.habit.by_record and self.way > 0


WRONG_CHALLENGE = Habit(ORDINARY, [CHALLENGED], situations=np.s_[0,])
_LATE = replace(WRONG_CHALLENGE, situations=np.s_[0, 1], only="once the stock was used up")
NEARLY_OUT = replace(
    WRONG_CHALLENGE,
    situations=np.s_[0, :, 1],
    only="where the player had three cards or fewer left",
)

_ON_A_PILE = np.s_[:, 1:]
_PICKS_UP = Habit(CLAIMS, [choices.PICKED_UP], situations=_ON_A_PILE)
_CLEARS = Habit(CLAIMS, [choices.CLEARS], situations=_ON_A_PILE)
_TWOS = Habit(CLAIMS, [choices.TWOS])
# A large hand nearly always holds the lowest rank.
_SMALL_HAND = np.s_[:, :, :2], "where it held five cards or fewer, or no legal one"
_LOWEST = Habit(CLAIMS, [choices.LOWEST], (), *_SMALL_HAND)
_NEEDLESS = Habit(HONESTY, [choices.NEEDLESS, choices.NEEDLESS_HEAP], range(choices.FORCED))
_HEAPS = Habit(HONESTY, [choices.NEEDLESS_HEAP, choices.FORCED_HEAP])
_KEEPS = Habit(HONESTY, [choices.KEPT_SOME], range(choices.NEEDLESS))
_STAYS = Habit(choices.ENDINGS, [choices.STAYED_IN])

_DID = {
    _PICKS_UP: "picked up the pile",
    _CLEARS: "claimed tens or aces on a pile",
    _TWOS: "claimed twos",
    _LOWEST: "claimed the lowest legal rank",
    _NEEDLESS: "lied with a legal card in hand",
    _HEAPS: "lied with three cards or more",
    _KEEPS: "kept back cards of the rank that it played",
    _STAYS: "passed up a true play of its last cards",
}
_WHERE = {Role.OTHER: "next", Role.BYSTANDER: "further round the table"}


def _sparing(what: str, table: Table, quirk: float, *reasons: HonestReason) -> Sign:
    words = f"{{a}} challenged {{b}}'s {what} {{these}}, and everyone else's {{those}}."
    return Sign("sparing", words, Role.OTHER, Habit(table, [CHALLENGED]), reasons, -1, quirk)


def _wrong_challenges(name: str, role: Role, words: str) -> list[Sign]:
    habits = (WRONG_CHALLENGE, _LATE, NEARLY_OUT)[: 2 if name == HANDING else 3]
    reasons = (honest_reasons.LIAR, honest_reasons.DOUBTER, honest_reasons.HEAPER)
    return [Sign(name, words, role, habit, reasons) for habit in habits]


def _turns(name: str, role: Role, *habits: Habit, way: int = 1) -> list[Sign]:
    words = "With {{b}} {}, {{a}} {} {{these}}, and otherwise {{those}}."
    return [
        Sign(
            name,
            words.format(_WHERE.get(role, "at the table"), _DID[habit]),
            role,
            habit,
            [honest_reasons.CREDULOUS] if habit in (_NEEDLESS, _HEAPS, _LOWEST) and way > 0 else [],
            way,
            0.15 if name == "feeding piles" else 0.2,  # turns depend much on who else plays
        )
        for habit in habits
    ]


_TRUE_PLAYS = "{a} challenged {b}'s true plays {these}, and everyone else's {those}."

# These are against the other bot, and make a team of two that share the victim.
PICKING = _wrong_challenges(GANGING_UP, Role.OTHER, _TRUE_PLAYS)


def rewards_handover(rules: Rules) -> bool:
    """Whether a wrong challenge of the next seat lets that seat lead again."""
    return rules.after_challenge == "taker" or rules.honest_player_leads


def signs_under(rules: Rules) -> list[Sign]:
    picks_up = [_PICKS_UP] * rules.may_pick_up
    signs = [
        _sparing("last cards", choices.LAST_CARDS, 0.1, honest_reasons.TRUE_TO_THE_END),
        _sparing("lies that its own hand proved", choices.PROVEN, 0.4),
        _sparing("ordinary plays", ORDINARY, 0.15, honest_reasons.TRUTHFUL),
        *_turns("feeding piles", Role.OTHER, *picks_up, _CLEARS, _NEEDLESS, _HEAPS),
        *_turns("easy claims", Role.OTHER, _LOWEST),
        *_turns("easy claims", Role.OTHER, _TWOS, _CLEARS, way=-1),
        *_turns(GANGING_UP, Role.BYSTANDER, _TWOS),
        *_turns(GANGING_UP, Role.BYSTANDER, _LOWEST, way=-1),
        *_turns("giving way", Role.ANYWHERE, *picks_up, _CLEARS, _NEEDLESS, _HEAPS, _KEEPS, _STAYS),
    ]
    words = "With {b} at the table, {a} challenged the others' true plays {these}, and otherwise "
    signs += _wrong_challenges(GANGING_UP, Role.BYSTANDER, words + "{those}.")
    words = "{a} challenged true plays of the seat before {b} {these}, and other seats' {those}."
    signs += _wrong_challenges(HANDING, Role.AFTER_OTHER, words)

    leads = " Each time, {a} took the pile and {b} led."
    if rules.honest_player_leads:
        signs += _wrong_challenges(HANDING, Role.OTHER, _TRUE_PLAYS + leads)
    if rewards_handover(rules):
        words = "With {b} in the next seat, {a} challenged its true plays {these}, and those of "
        words += "others in that seat {those}."
        signs += _wrong_challenges(HANDING, Role.OTHER_AND_NEXT, words + leads)
    if rules.after_challenge == "taker" and not rules.honest_player_leads:
        words = "With {b} in the next seat, {a} challenged anyone's true plays {these}, and "
        signs += _wrong_challenges(HANDING, Role.NEXT, words + "otherwise {those}.")
    return signs
