"""The tallies of many matches, as a table for each bot: a line for each match and other seat."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from referee.match.choices import CHALLENGED, ORDINARY, ROW, Choices, Table
from referee.results.stats.finishes import Floats

NOBODY = -1

Mask = NDArray[np.bool_]
Column = NDArray[np.int32]


@dataclass(frozen=True)
class ChoiceTable:
    """One chooser's. Bots and matches are given by index."""

    chooser: Column
    match: Column
    other: Column
    after_chooser: Column  # who sat in the next seat
    after_other: Column
    bystanders: Column  # lines x 3: the rest of the table, and then NOBODY
    doubting: Floats  # the share of the bystanders' true plays that the other challenged
    counts: Column  # lines x ROW

    def only(self, lines: Mask) -> Self:
        index = np.flatnonzero(lines)
        return type(self)(*(column[index] for column in vars(self).values()))

    def table(self, table: Table) -> Column:
        """With the lines as its first axis."""
        return _table(self.counts, table)


class ChoiceTables:
    """They stay packed but for one bot's at a time, since a million games would take a gigabyte."""

    def __init__(self, matches: Iterable[tuple[Sequence[int], Sequence[Choices]]]) -> None:
        """From each match's bots and choices, both by seat."""
        self._seats: defaultdict[int, list[tuple[Choices, bytes, bytes]]] = defaultdict(list)
        for match, (bots, choices) in enumerate(matches):
            seats, after = range(len(bots)), (*bots[1:], bots[0])
            answers = np.zeros((len(bots), len(bots), 2))
            truths = _table(_counts(choices), ORDINARY)[:, 0]
            answers[~np.eye(len(bots), dtype=bool)] = totals(truths)
            of_others = answers.sum(axis=1) - answers.transpose(1, 0, 2)  # by chooser and other
            doubting = of_others[..., CHALLENGED] / np.maximum(of_others.sum(axis=2), 1)
            for a in seats:
                others = [seat for seat in seats if seat != a]
                lines = [
                    [bots[a], match, bots[b], after[a], after[b]]
                    + [bots[seat] for seat in others if seat != b]
                    + [NOBODY] * (4 - len(others))
                    for b in others
                ]
                figures = np.array(lines, np.int32).tobytes(), doubting[a, others].tobytes()
                self._seats[bots[a]].append((choices[a], *figures))

    def by_chooser(self) -> Iterator[tuple[int, ChoiceTable]]:
        for bot in sorted(self._seats):
            choices, lines, doubting = zip(*self._seats[bot], strict=True)
            table = np.frombuffer(b"".join(lines), np.int32).reshape(-1, 8)
            chooser, match, other, after_chooser, after_other = table.T[:5]
            figures = table[:, 5:], np.frombuffer(b"".join(doubting)), _counts(choices)
            yield bot, ChoiceTable(chooser, match, other, after_chooser, after_other, *figures)


def totals(table: Column) -> Floats:
    """Lines x choices: a table summed over its situations."""
    sums: Floats = np.einsum("lsc->lc", table.reshape(len(table), -1, table.shape[-1]))
    return sums


def _counts(choices: Iterable[Choices]) -> Column:
    counts = bytearray()
    for each in choices:
        counts += each.unpacked()  # `join` would hold them all twice
    return np.frombuffer(counts, "<i4").reshape(-1, ROW)


def _table(counts: Column, table: Table) -> Column:
    return counts[:, table.start : table.stop].reshape(-1, *table.shape)
