"""Choosing from and editing the tuples that genomes are made of."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TypeVar

import numpy as np
from numpy.random import Generator

Item = TypeVar("Item")


def pick(options: Sequence[Item], rng: Generator) -> Item:
    """Return one of the options, at random."""
    return options[int(rng.integers(len(options)))]


def pick_by_odds(options: Sequence[Item], odds: Iterable[float], rng: Generator) -> Item:
    """Return one of the options, with chances in proportion to the odds."""
    return options[bisect_right(_running_chances(tuple(odds)), rng.random())]


@lru_cache(maxsize=64)
def _running_chances(odds: tuple[float, ...]) -> tuple[float, ...]:
    """Return the chance of each option or an earlier one, rounded just as `Generator.choice` rounds it."""
    weights = np.array(odds, float)
    totals = (weights / weights.sum()).cumsum()
    return tuple((totals / totals[-1]).tolist())


def with_item(items: tuple[Item, ...], index: int, item: Item) -> tuple[Item, ...]:
    """Return a tuple with one item replaced."""
    return (*items[:index], item, *items[index + 1 :])


def without_item(items: tuple[Item, ...], index: int) -> tuple[Item, ...]:
    """Return a tuple with one item removed."""
    return items[:index] + items[index + 1 :]
