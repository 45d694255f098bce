"""The order of play. Wherever it stops, each size and each bot has had about the same share."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, groupby

import numpy as np

from referee.tournament.pairings.owners import BotSet
from referee.tournament.pairings.random_stream import RandomStream
from referee.tournament.pairings.seating import ORDERS, Seating

_LOOKAHEAD = 1024  # sets from which the next one to be played is picked


def order_of_play(
    bots: int, matches: Iterable[tuple[int, Seating]], key: bytes
) -> Iterator[tuple[int, Seating]]:
    """Round by round, with each set's matches together. No round depends on another."""
    for round, of_round in groupby(sorted(matches), key=lambda match: match[0]):
        sets: defaultdict[BotSet, list[Seating]] = defaultdict(list)
        for _, seating in of_round:
            sets[tuple(sorted(seating))].append(seating)
        for members in _mix_sizes(bots, list(sets), RandomStream(key, f"order {round}")):
            yield from ((round, seating) for seating in sets[members])


def _mix_sizes(bots: int, sets: list[BotSet], stream: RandomStream) -> Iterator[BotSet]:
    turns = []
    for size in ORDERS:
        of_size = sorted(members for members in sets if len(members) == size)
        shuffled = [of_size[index] for index in stream.order(len(of_size))]
        for index, members in enumerate(_idlest_first(bots, shuffled)):
            turns.append(((index + 0.5) / len(of_size), members))
    return (members for _, members in sorted(turns))


def _idlest_first(bots: int, sets: list[BotSet]) -> Iterator[BotSet]:
    if not sets:
        return
    # A bot's progress runs from 0 to the same whole number, whatever its share of the sets.
    stride = 2**24 // np.bincount(list(chain.from_iterable(sets)), minlength=bots).clip(1)
    progress = stride // 2
    waiting, later = np.array(sets[:_LOOKAHEAD]), sets[_LOOKAHEAD:]
    while len(waiting):
        row = (progress[waiting] ** 2).sum(axis=1).argmin()
        members = waiting[row]
        progress[members] += stride[members]
        yield tuple(members.tolist())
        if later:
            waiting[row] = later.pop()
        else:
            waiting = np.delete(waiting, row, axis=0)
