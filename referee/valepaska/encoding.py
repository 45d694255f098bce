"""The numbers that a network chooses from, and the layout of those that it sees.

Trained weights depend on every detail here and in `observer.py`.
"""

from __future__ import annotations

from functools import lru_cache
from operator import getitem
from struct import Struct
from typing import NamedTuple

from referee.valepaska.game.cards import DECK, SUITS, Card, Rank
from referee.valepaska.game.rules import CLAIM_ORDER

# The place in a row, for a rank or a card.
RANK_OF = {name: CLAIM_ORDER.index(name[0]) for name in (*CLAIM_ORDER, *DECK)}
MOST_CARDS = 4  # a larger play is a lie for all to see


class Action(NamedTuple):
    """`kind` is `truth`, `lie`, or an action of the protocol that takes no cards."""

    kind: str
    claim: Rank = ""
    cards: int = 0


_CARDLESS = ("accept", "challenge", "pass", "draw", "pick_up")
ACTIONS = (
    *map(Action, _CARDLESS),
    *(
        Action(kind, claim, cards)
        for claim in CLAIM_ORDER
        for kind in ("truth", "lie")
        for cards in range(1, MOST_CARDS + 1)
    ),
)

# A group of these has a number for each rank.
_ROWS = ("hand", "claims", "top", "beneath", "pile", "pile_claimed", "aside", "aside_claimed")
_RIVAL_ROWS = ("took", "took_claimed")
_TABLE = (
    "playing",
    "answering",
    "opening",
    "last_cards",
    "disproved",
    "asked_later",
    "top_run",
    "hand_size",
    "hand_ranks",
    "pile_size",
    "stock_size",
    "rivals",
    "top_count",
    "idle",
)
pack_table = Struct(f"{len(_TABLE)}B").pack
HABITS = ("lies", "truths", "right_challenges", "wrong_challenges", "large_plays")
RIVAL = (
    *(f"{row}.{rank}" for row in _RIVAL_ROWS for rank in CLAIM_ORDER),
    "hand_size",
    *HABITS,
)
RIVAL_SLOTS = 4
FEATURES = (
    *(f"{row}.{rank}" for row in _ROWS for rank in CLAIM_ORDER),
    *_TABLE,
    *(
        f"{rival}.{name}"
        for rival in ("top_player", *(f"rival{slot + 1}" for slot in range(RIVAL_SLOTS)))
        for name in RIVAL
    ),
)

# Among groups of one size, those go first that are seldom legal. Twos always go last.
_SPARE_FIRST = tuple(map(RANK_OF.__getitem__, "3456A789JQKT"))
_TWO = RANK_OF["2"]
_BYTE_OF = {card: 1 << 8 * RANK_OF[card] for card in DECK}.__getitem__


@lru_cache(maxsize=256)
def _plays(held: int, most: int, sparest: bool) -> bytes:
    """One claim's part of a mask. The sparest cards are no lie under their own rank."""
    counts = range(1, MOST_CARDS + 1)
    truths = [count <= min(held, most) for count in counts]
    return bytes(truths + [count <= most and not (sparest and count <= held) for count in counts])


class Offer:
    """What a request offers, worked out once for all the hands that it may meet."""

    def __init__(self, actions: tuple[str, ...], claims: tuple[Rank, ...], most: int) -> None:
        self.claims = bytes(rank in claims for rank in CLAIM_ORDER)
        self._cardless = bytes(kind in actions for kind in _CARDLESS)
        self._plays, self._sparest = (
            [
                [_plays(held, most * legal, sparest) for held in range(len(SUITS) + 1)]
                for legal in self.claims
            ]
            for sparest in (False, True)
        )

    def mask(self, held: bytes, sparest: int) -> bytes:
        plays = list(map(getitem, self._plays, held))
        plays[sparest] = self._sparest[sparest][held[sparest]]
        return self._cardless + b"".join(plays)


class Hand:
    """A seat's cards, and what follows from them. A hand often meets several requests."""

    def __init__(self, cards: list[Card]) -> None:
        self.cards = cards.copy()
        self.held = sum(map(_BYTE_OF, cards)).to_bytes(len(CLAIM_ORDER), "little")  # by rank
        self.ranks = len(CLAIM_ORDER) - self.held.count(0)
        self._find = "".join(cards)[::2].find  # the cards of a rank lie together
        self._spare: list[Card] = []
        self._masks: dict[Offer, bytes] = {}

    def mask(self, offer: Offer) -> bytes:
        if offer not in self._masks:
            self._spare = self._spare or self._sparest()
            self._masks[offer] = offer.mask(self.held, RANK_OF[self._spare[0]])
        return self._masks[offer]

    def play(self, action: Action) -> list[Card]:
        """The cards of an action that a mask has allowed."""
        kind, claim, count = action
        if kind == "lie":
            return self._spare[:count]
        first = self._find(claim)
        return self.cards[first : first + count]

    def _sparest(self) -> list[Card]:
        """The cards that lies use up first: those of the smallest groups."""
        held = self.held
        ranks = sorted(_SPARE_FIRST, key=held.__getitem__)
        ranks.append(_TWO)
        cards: list[Card] = []
        for rank in ranks[held.count(0, 0, _TWO) :]:
            first = self._find(CLAIM_ORDER[rank])
            cards += self.cards[first : first + held[rank]]
            if len(cards) >= MOST_CARDS:
                break
        return cards
