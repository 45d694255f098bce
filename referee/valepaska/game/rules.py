"""House rules, and the table of legal claims."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import Literal, get_args

from referee.valepaska.game.cards import Rank
from referee.valepaska.game.structs import Struct

# Part of every match's name. Raise it when a change here could alter how a game goes.
RULES_VERSION = 1

TABLE_SIZES = (3, 4, 5)
HAND_SIZE = 5
CLAIM_ORDER = "3456789TJQKA2"
OPENING_RANKS = "3456789"
CLEARING_RANKS = "TA"

CourtFrom = Literal["3", "4", "5", "6", "7", "8", "9"]
Clearing = Literal["keep_top", "whole_pile"]
AfterChallenge = Literal["taker", "player"]
CHOICES = {
    "court_from": get_args(CourtFrom),
    "clearing": get_args(Clearing),
    "after_challenge": get_args(AfterChallenge),
    "after_challenge_two_left": (None, *get_args(AfterChallenge)),
}


class Rules(Struct, frozen=True):
    """The house rules in force. Stored games rely on the defaults, which are `standard`."""

    court_from: CourtFrom = "8"
    max_cards: int | None = None
    clearing: Clearing = "keep_top"
    four_of_a_kind: bool = False
    honest_player_leads: bool = False
    may_draw: bool = False
    may_pick_up: bool = False
    stall_limit: int = 200
    after_challenge: AfterChallenge = "taker"
    after_challenge_two_left: AfterChallenge | None = None  # None follows `after_challenge`


PRESETS = {
    "standard": Rules(),
    "contest": Rules(after_challenge="player", after_challenge_two_left="taker"),
    "finnish": Rules(
        court_from="7",
        max_cards=4,
        clearing="whole_pile",
        four_of_a_kind=True,
        honest_player_leads=True,
        may_pick_up=True,
    ),
}


def legal_claims(standing: Rank | None, court_from: Rank) -> tuple[Rank, ...]:
    """The ranks that may be claimed on the `standing` claim, which is None on an empty pile."""
    if standing is None:
        allowed = CLAIM_ORDER
    elif standing == "2":
        allowed = "2"
    elif standing == "T":
        allowed = CLAIM_ORDER.replace("T", "").replace("A", "")
    elif standing == "A":
        allowed = CLAIM_ORDER.replace("A", "")
    else:
        highest = "A" if standing in "JQK" else "K" if standing >= court_from else "T"
        allowed = CLAIM_ORDER[CLAIM_ORDER.index(standing) : CLAIM_ORDER.index(highest) + 1] + "2"
    return tuple(allowed)


@lru_cache
def claim_table(court_from: Rank) -> Mapping[Rank | None, tuple[Rank, ...]]:
    """`legal_claims` for every standing claim."""
    return {standing: legal_claims(standing, court_from) for standing in (None, *CLAIM_ORDER)}
