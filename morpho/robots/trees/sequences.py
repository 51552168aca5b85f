"""Choosing from and editing the tuples that genomes are made of."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np
from numpy.random import Generator

Item = TypeVar("Item")


def pick(options: Sequence[Item], rng: Generator) -> Item:
    """Return one of the options, at random."""
    return options[int(rng.integers(len(options)))]


def pick_by_odds(options: Sequence[Item], odds: Iterable[float], rng: Generator) -> Item:
    """Return one of the options, with chances in proportion to the odds."""
    weights = np.fromiter(odds, float)
    return options[rng.choice(len(options), p=weights / weights.sum())]


def with_item(items: tuple[Item, ...], index: int, item: Item) -> tuple[Item, ...]:
    """Return a tuple with one item replaced."""
    return (*items[:index], item, *items[index + 1 :])


def without_item(items: tuple[Item, ...], index: int) -> tuple[Item, ...]:
    """Return a tuple with one item removed."""
    return items[:index] + items[index + 1 :]
