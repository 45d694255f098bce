"""The orders in which a set of bots sits round the table.

Who follows whom matters more than the seat, so over a set's orders each bot has each other at
each distance equally often.
"""

import hashlib
from collections.abc import Sequence
from functools import cache
from itertools import permutations

ORDERS = {3: 2, 4: 6, 5: 4}  # matches to a set, by table size

Seating = tuple[int, ...]  # bots by seat

# Each of these circles, stepped round by 1, 2, 3 and 4, gives four balanced orders of five.
# The six families together are all 24 orders.
_FIVE_CIRCLES = [(0, 1, *rest) for rest in permutations((2, 3, 4))]


def seatings(members: Sequence[int], names: Sequence[str], round: int) -> list[Seating]:
    """One round's matches of a set, whose `members` are ascending indexes into sorted `names`.

    They depend on nothing but the members' names and the round, so they outlast changes to the
    rest of the field.
    """
    players = len(members)
    # Turning the table changes nobody's neighbours, and keeps the first name out of seat 0.
    label = "\0".join(names[bot] for bot in members).encode(errors="surrogatepass")
    first_turn = int.from_bytes(hashlib.sha256(label).digest()[:4]) + round
    return [
        tuple(members[order[(seat + turn) % players]] for seat in range(players))
        for turn, order in enumerate(_orders(players, round % len(_FIVE_CIRCLES)), first_turn)
    ]


def seating_of(circle: Sequence[int], names: Sequence[str], round: int) -> Seating:
    """The round's match in which these bots follow each other so. Empty if it has none."""
    members = sorted(circle)
    first = circle.index(members[0])
    order = tuple(map(members.index, [*circle[first:], *circle[:first]]))
    orders = _orders(len(circle), round % len(_FIVE_CIRCLES))
    return seatings(members, names, round)[orders.index(order)] if order in orders else ()


@cache
def _orders(players: int, family: int) -> list[tuple[int, ...]]:
    if players < 5:
        return [(0, *rest) for rest in permutations(range(1, players))]
    circle = _FIVE_CIRCLES[family]
    return [tuple(circle[seat * step % 5] for seat in range(5)) for step in (1, 2, 3, 4)]
