"""How much code each pair of entries shares.

Code is counted in tokens, and a token is shared if it lies in a passage that the other entry has
anywhere. So neither the order of functions nor the split into files counts.
"""

from collections.abc import Iterable, Sequence
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from referee.tournament.fairplay.copies.code import Code
from referee.tournament.fairplay.copies.tokens import PASSAGE

Passages: TypeAlias = NDArray[np.uint64]
_Marks = TypeVar("_Marks", np.bool_, np.uint8)


def joined(parts: Iterable[Passages]) -> Passages:
    return np.concatenate([np.zeros(0, np.uint64), *parts])


def passages_of(code: Code) -> Passages:
    return joined(file.passages for file in code.files.values())


def distinct(passages: Passages) -> Passages:
    """Sorted, as `among` needs them, and without the 0 that is no passage."""
    ordered = np.sort(passages)
    return ordered[np.flatnonzero(np.diff(ordered, prepend=np.uint64(0)))]


def among(passages: Passages, known: Passages) -> NDArray[np.bool_]:
    return np.searchsorted(known, passages) < np.searchsorted(known, passages, "right")


def own_tokens(passages: Passages, given: Passages) -> NDArray[np.bool_]:
    """Those in no passage that is `given`. What an entry repeats counts once."""
    is_first = np.zeros(len(passages), bool)
    is_first[np.unique(passages, return_index=True)[1]] = True
    return _spread(is_first & (passages > 0)) & ~_spread(among(passages, given))


def held_by(entries: Iterable[Passages], least: float) -> Passages:
    """The passages that at least so many of the entries have."""
    passages, holders = np.unique(joined(map(distinct, entries)), return_counts=True)
    return passages[holders >= least]


class Overlap:
    """Entries are numbered. Entry a has `own[a]` tokens, and `shared[a, b]` of them are in b."""

    def __init__(self, entries: Sequence[Code], given: Passages) -> None:
        count = len(entries)
        self._entries = entries
        self.own = np.zeros(count, int)
        self.shared = np.zeros((count, count), int)
        self._file = np.zeros((count, count), int)

        passages = [passages_of(entry) for entry in entries]
        repeated = held_by(passages, 2)
        # For each repeated passage, a bit for each entry. The last row is for all other passages.
        holders = np.zeros((len(repeated) + 1, -(-count // 8)), np.uint8)
        rows = [
            np.where(among(each, repeated), np.searchsorted(repeated, each), -1)
            for each in passages
        ]
        for entry, row in enumerate(rows):
            holders[row[row >= 0], entry // 8] |= 128 >> entry % 8
        for entry, row in enumerate(rows):
            if not (own := own_tokens(passages[entry], given)).any():
                continue
            found = np.unpackbits(_spread(holders[row]) * own[:, None], axis=1, count=count)
            ends = np.cumsum([len(file.passages) for file in entries[entry].files.values()])
            by_file = np.array([part.sum(axis=0) for part in np.split(found, ends[:-1])])
            self.own[entry] = own.sum()
            self.shared[entry], self._file[entry] = by_file.sum(axis=0), by_file.argmax(axis=0)
        np.fill_diagonal(self.shared, 0)
        self.share = self.shared / np.maximum(self.own, 1)[:, None]

    def file(self, entry: int, other: int) -> str:
        """The entry's file that shares the most, if it has code."""
        return [*self._entries[entry].files, ""][int(self._file[entry, other])]


def _spread(starts: NDArray[_Marks]) -> NDArray[_Marks]:
    """From marks on the first tokens of passages, to marks on all of their tokens."""
    marks = starts.copy()
    for step in range(1, PASSAGE):
        marks[step:] |= starts[:-step]
    return marks
