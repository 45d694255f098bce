"""Kinds of situation and kinds of move, in which decisions of different games can be compared.

A situation is a set of facts that the deciding seat can see. A `Manner` is a move without its
cards, so that it can be made again from another hand. Facts are the bits of a plain `int`,
since a review works out a million of them and `Flag` is several times slower.
"""

from functools import cache
from itertools import count
from typing import Literal, NamedTuple

from referee.valepaska.game.cards import Card, Rank
from referee.valepaska.game.moves import Move
from referee.valepaska.game.rules import CLAIM_ORDER
from referee.valepaska.game.state import Game

BIG_PILE_FROM, BIG_HAND_FROM, SMALL_HAND_TO = 6, 7, 3

_bits = (1 << bit for bit in count())


def _facts(number: int) -> list[int]:
    return [next(_bits) for _ in range(number)]


# Of any situation
EARLY, LATE, BIG_PILE, SMALL_PILE, BIG_HAND, SMALL_HAND = _facts(6)
# Of a play that the seat is asked about. It is TIGHT if it needs every card that the seat lacks.
ASKED, LAST_CARDS, MORE_CARDS, PROVEN, UNPROVEN, TIGHT, HOLDS_RANK = _facts(7)
OF_ONE, OF_SEVERAL, OF_MANY, OF_TWOS, OF_COURT, ON_TWOS, OTHERS_TO_ASK = _facts(7)
# Of the seat's turn. A rank fits if the seat holds it and may claim it.
OPENING, FITS, NO_FIT, ONLY_TWOS_FIT, OTHER_FITS, TWOS_FIT, SEVERAL_FIT, LARGER_FITS = _facts(8)
CAN_GO_OUT, MIXED_HAND, MAY_DRAW, MAY_PICK_UP = _facts(4)
# Of the move
ACCEPTS, CHALLENGES, PASSES, DRAWS, PICKS_UP, STAYS_IN = _facts(6)
TRUE, LIE, PADS, BARE_LIE, LIES_TO_GO_OUT, ONE_FALSE, SEVERAL_FALSE, GOOD_FALSE = _facts(8)
SPLITS, PLAYS_TWOS, PLAYS_LOWEST, PLAYS_HIGHER = _facts(4)

WHOLE_HAND = 52


class Manner(NamedTuple):
    action: str
    claim: Literal["lowest", "largest", "highest", "twos", "not twos", "any"] = "any"
    true: Literal["none", "some", "all"] = "none"  # of the cards that it holds of that rank
    false: int = 0  # cards, or WHOLE_HAND if they are its last
    worth: float = 0  # of the false cards: from 0 for the worst in the hand to 1 for the best
    exposed: int = -1  # 1 if another's hand disproves the lie, 0 if none does, -1 for either


ACCEPT, CHALLENGE = Manner("accept"), Manner("challenge")
PLAY_LOWEST = Manner("play", "lowest", "all")  # with nothing that fits, a lie of the worst card


def situation(game: Game) -> int:
    hand, pile = game.hands[game.seat], len(game.pile)
    cards, size = "".join(hand), len(hand)
    facts = (
        (EARLY if game.stock else LATE)
        | (BIG_PILE if pile >= BIG_PILE_FROM else SMALL_PILE)
        | (BIG_HAND if size >= BIG_HAND_FROM else SMALL_HAND if size <= SMALL_HAND_TO else 0)
    )
    play = game.last_play
    if play and game.phase == "answer":
        claim, sizes = play.claim, game.hand_sizes
        facts |= _claim_facts(claim, play.count, cards.count(claim))
        if sizes[play.seat] or game.stock:
            return facts | MORE_CARDS
        later = (game.seat + step for step in range(1, (play.seat - game.seat) % game.players))
        others = any(sizes[seat % game.players] for seat in later)
        return facts | LAST_CARDS | OTHERS_TO_ASK * others

    held = [claim for claim in game.claims if claim in cards]
    if hand[0][0] != hand[-1][0]:
        facts |= MIXED_HAND
    elif held and not game.stock and size <= game.max_cards:
        facts |= CAN_GO_OUT
    if len(game.actions) > 1:
        facts |= OPENING * ("pass" in game.actions) | MAY_DRAW * ("draw" in game.actions)
        facts |= MAY_PICK_UP * ("pick_up" in game.actions)
    if play and play.claim == "2":
        facts |= ON_TWOS
    if not held:
        return facts | NO_FIT
    if held[-1] == "2":
        facts |= TWOS_FIT
        held.pop()
    if len(held) > 1:
        facts |= SEVERAL_FIT | LARGER_FITS * (max(held, key=cards.count) != held[0])
    return facts | FITS | (OTHER_FITS if held else ONLY_TWOS_FIT)


@cache
def _claim_facts(claim: Rank, played: int, held: int) -> int:
    return (
        ASKED
        | (PROVEN if played + held > 4 else UNPROVEN)
        | (OF_SEVERAL if played > 1 else OF_ONE)
        | OF_MANY * (played > 2)
        | TIGHT * (played + held == 4)
        | HOLDS_RANK * (held > 0)
        | OF_TWOS * (claim == "2")
        | OF_COURT * (claim in "JQK")
    )


@cache
def move_facts(manner: Manner) -> int:
    if manner.action != "play":
        kinds = {"accept": ACCEPTS, "challenge": CHALLENGES, "pass": PASSES, "draw": DRAWS}
        return kinds.get(manner.action, PICKS_UP) | STAYS_IN
    if manner.false == WHOLE_HAND:
        return LIE | LIES_TO_GO_OUT | STAYS_IN
    facts = PLAYS_TWOS * (manner.claim == "twos" and manner.true != "none")
    if manner.false:
        facts |= LIE | STAYS_IN | (BARE_LIE if manner.true == "none" else PADS)
        facts |= GOOD_FALSE * (manner.worth > 0.5)
        return facts | (ONE_FALSE if manner.false == 1 else SEVERAL_FALSE)
    facts |= PLAYS_LOWEST * (manner.claim == "lowest")
    facts |= PLAYS_HIGHER * (manner.claim in ("largest", "highest"))
    return facts | TRUE | (SPLITS | STAYS_IN) * (manner.true == "some")


def manner_of(game: Game, move: Move) -> Manner:
    """Of a move that is about to be made."""
    claim = move.claim
    if claim is None:
        return Manner(move.action)
    hand = game.hands[game.seat]
    cards = "".join(hand)
    false = [card for card in move.cards if card[0] != claim]
    true = len(move.cards) - len(false)
    manner = Manner("play", "twos" if claim == "2" else "any")
    if true:
        whole = true == min(cards.count(claim), game.max_cards)
        manner = manner._replace(true="all" if whole else "some")
        if claim != "2":
            held = [rank for rank in game.claims if rank in cards and rank != "2"]
            larger = claim == max(held, key=cards.count)
            manner = manner._replace(
                claim="lowest" if claim == held[0] else "largest" if larger else "highest"
            )
    if not false:
        return manner
    if len(move.cards) == len(hand) and not game.stock:
        return manner._replace(false=WHOLE_HAND)
    ranks = [card[0] for card in _worst_first(hand, claim)]
    best = max(ranks.index(card[0]) for card in false)
    last = len(ranks) - 1 - ranks[::-1].index(ranks[best])
    beaten = 0 if best < len(false) else last + 1 - len(false)
    worth = round(4 * beaten / max(1, len(ranks) - len(false))) / 4
    exposed = -1 if true or len(false) == 1 else int(_is_exposed(game, claim, len(false)))
    return manner._replace(false=len(false), worth=worth, exposed=exposed)


def make(game: Game, manner: Manner, luck: float, claim: Rank | None = None) -> Move:
    """The legal move nearest to `manner`. Where any claim would do, `luck` (0 to 1) picks one."""
    seat = game.seat
    if manner.action != "play":
        return Move(seat, manner.action)
    hand = game.hands[seat]
    claim = claim or _claim(game, manner, luck)
    cards = [card for card in hand if card[0] == claim]
    false = manner.false
    keeps = manner.true == "none" or (claim == "2" and manner.claim == "not twos")
    if keeps and len(cards) < len(hand):
        cards = []
    elif manner.true == "some":
        del cards[1:]
    if false == WHOLE_HAND:
        cards = hand
    elif false or not cards:
        if not game.stock:
            false = min(false, len(hand) - len(cards) - 1)  # a lie is no way to go out
        others = _worst_first(hand, claim)
        false = min(false if cards else max(1, false), len(others))
        start = round(manner.worth * (len(others) - false))
        cards += others[start : start + max(0, false)]
    return Move(seat, "play", claim, tuple(cards[: game.max_cards]))


def _claim(game: Game, manner: Manner, luck: float) -> Rank:
    claims, wanted = game.claims, manner.claim
    if wanted == "twos" and claims[-1] == "2":
        return "2"
    cards = "".join(game.hands[game.seat])
    if manner.true != "none" and (held := [claim for claim in claims if claim in cards]):
        if held[-1] == "2" and (len(held) > 1 or wanted == "not twos"):
            held.pop()
        if wanted == "largest":
            return max(held, key=cards.count)
        if held:
            return held[-1 if wanted == "highest" else 0]
    options = [claim for claim in claims if claim != "2"] or list(claims)
    if manner.exposed >= 0:
        alike = [c for c in options if _is_exposed(game, c, manner.false) == manner.exposed]
        options = alike or options
    return options[int(luck * len(options))]


def _is_exposed(game: Game, claim: Rank, played: int) -> bool:
    others = (hand for seat, hand in enumerate(game.hands) if seat != game.seat)
    return any("".join(hand).count(claim) + played > 4 for hand in others)


_WORTH = {rank: order / 100 for order, rank in enumerate(CLAIM_ORDER)} | {"2": 5}


def _worst_first(hand: list[Card], claim: Rank) -> list[Card]:
    """Those of other ranks than `claim`: lone cards first, low before high, and twos last."""
    cards = "".join(hand)
    others = [card for card in hand if card[0] != claim]
    return sorted(others, key=lambda card: cards.count(card[0]) + _WORTH[card[0]])
