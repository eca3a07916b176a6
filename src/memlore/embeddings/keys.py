"""Sorted arrays of vector keys. A key is the 64-bit hash of a text."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.int64]
NO_KEYS: Keys = np.empty(0, np.int64)

# Inserting among this many takes microseconds, and sorting a million again is rare enough not to count.
_RECENT_KEYS = 8192


def among(keys: Keys, ascending: Keys) -> NDArray[np.bool_]:
    """For each of `keys`, whether it is in `ascending`."""
    if not len(ascending):
        return np.zeros(len(keys), np.bool_)
    return np.asarray(ascending.take(ascending.searchsorted(keys), mode="clip") == keys)


def distinct(keys: Keys) -> Keys:
    """Each key once, in ascending order. `np.unique` hashes, which takes many times as long."""
    keys = np.sort(keys)
    return keys[np.append(True, keys[1:] != keys[:-1])] if len(keys) else keys


class Numbering:
    """Numbers keys in the order of their arrival. Adding one costs about the same at every size."""

    def __init__(self, keys: Keys = NO_KEYS) -> None:
        self._settled = _by_key(keys, np.arange(len(keys)))
        self._recent = NO_KEYS, NO_KEYS

    def __len__(self) -> int:
        return len(self._settled[0]) + len(self._recent[0])

    def extend(self, keys: Keys) -> None:
        """Give the next numbers to keys that have none yet."""
        self._recent = _merged(self._recent, _by_key(keys, np.arange(len(self), len(self) + len(keys))))
        if len(self._recent[0]) > _RECENT_KEYS:
            self._settled, self._recent = _merged(self._settled, self._recent), (NO_KEYS, NO_KEYS)

    def numbers(self, keys: Keys) -> Keys:
        """The number of each key, or -1."""
        found = np.full(len(keys), -1)
        for ascending, numbers in (self._settled, self._recent):
            if len(ascending):
                places = np.minimum(ascending.searchsorted(keys), len(ascending) - 1)
                found = np.where(ascending[places] == keys, numbers[places], found)
        return found

    def ascending(self) -> Keys:
        return np.insert(self._settled[0], self._settled[0].searchsorted(self._recent[0]), self._recent[0])


def _by_key(keys: Keys, numbers: Keys) -> tuple[Keys, Keys]:
    order = np.argsort(keys)
    return keys[order], numbers[order]


def _merged(first: tuple[Keys, Keys], second: tuple[Keys, Keys]) -> tuple[Keys, Keys]:
    places = first[0].searchsorted(second[0])
    return np.insert(first[0], places, second[0]), np.insert(first[1], places, second[1])
