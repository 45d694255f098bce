"""All of a match's chance, drawn from its key. Stored results depend on every detail here."""

import hashlib
import struct

from referee.match.spec import MatchSpec
from referee.valepaska.game.cards import DECK, Card
from referee.valepaska.game.events import GameStart
from referee.valepaska.game.state import Game


def random_numbers(key: bytes, purpose: str, count: int) -> tuple[int, ...]:
    """64-bit numbers. Those for one purpose tell nothing of the key, or of another's."""
    stream = hashlib.shake_256(key + b"/" + purpose.encode()).digest(8 * count)
    return struct.unpack(f">{count}Q", stream)


def shuffled_deck(key: bytes, number: int) -> list[Card]:
    ranks = random_numbers(key, f"deck {number}", len(DECK))
    return [card for _, card in sorted(zip(ranks, DECK, strict=True))]


def dealer(key: bytes, number: int, players: int) -> int:
    return (random_numbers(key, "dealer", 1)[0] + number) % players


def deal(spec: MatchSpec, number: int) -> tuple[Game, list[Card]]:
    """The match's game `number`, in which each seat has seen the start; and its deck."""
    players = len(spec.seats)
    deck = shuffled_deck(spec.deal_key, number)
    game = Game(spec.rules, players, dealer(spec.deal_key, number, players), deck)
    for seat, seed in enumerate(random_numbers(spec.deal_key, f"seeds {number}", players)):
        game.seen[seat].append(GameStart(number, game.dealer, game.hands[seat], seed % 2**31))
    return game, deck
