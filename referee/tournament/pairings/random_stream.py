"""Chance for the schedule that no version of Python or NumPy changes."""

import hashlib

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]


class RandomStream:
    """A stream of draws, fixed by a key and a purpose."""

    def __init__(self, key: bytes, purpose: str) -> None:
        self._seed = hashlib.sha256(key).digest() + purpose.encode()
        self._draws = 0

    def numbers(self, count: int, below: int = 2**32) -> Ints:
        self._draws += 1
        stream = hashlib.shake_128(self._seed + self._draws.to_bytes(8)).digest(4 * count)
        return np.frombuffer(stream, "<u4").astype(np.int64) % below

    def order(self, count: int) -> Ints:
        """The numbers below `count`, shuffled."""
        return np.argsort(self.numbers(count), kind="stable")
