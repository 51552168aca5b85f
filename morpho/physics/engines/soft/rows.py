"""This module moves vectors and strains between rows of an array and the registers.

A node's x, y and z are in three rows that follow each other. Its address is the flat index of its x.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from morpho.physics.engines.soft.cell import Strain, Warps
from morpho.physics.simd.lanes import WIDTH, Rows, aligned_rows, load_at, store_at
from morpho.physics.vectors import Number, Triple
from morpho.support.compiling import inlined

STRAIN_ROWS = 18
UNSTRAINED = np.array([1.0] * 3 + [0.0] * (STRAIN_ROWS - 3))[:, None]


def packed_rows(*columns: NDArray[Any]) -> Rows:
    """Pack arrays, each with a number for every node or cell, so that they take turns to fill a row."""
    padded = np.zeros((len(columns), -(-len(columns[0]) // WIDTH) * WIDTH), np.float32)
    padded[:, : len(columns[0])] = columns
    return aligned_rows(padded.reshape(len(columns), -1, WIDTH).swapaxes(0, 1))


@inlined
def packed_address(number: Any, columns: int) -> Any:
    """Return the address of an item, or of an array of them, in `packed_rows` of so many columns."""
    return number // WIDTH * columns * WIDTH + number % WIDTH


@inlined
def load(rows: Rows, row: int) -> Number:
    """Return one row of an array as lanes."""
    return load_at(rows, row * WIDTH)


@inlined
def store(rows: Rows, row: int, value: Number) -> None:
    """Write lanes into one row of an array."""
    store_at(rows, row * WIDTH, value)


@inlined
def load_triple(rows: Rows, row: int) -> Triple:
    return load(rows, row), load(rows, row + 1), load(rows, row + 2)


@inlined
def store_triple(rows: Rows, row: int, value: Triple) -> None:
    store(rows, row, value[0])
    store(rows, row + 1, value[1])
    store(rows, row + 2, value[2])


@inlined
def load_four(rows: Rows, at: tuple[int, int, int, int]) -> Warps:
    return (
        load_triple(rows, at[0]),
        load_triple(rows, at[1]),
        load_triple(rows, at[2]),
        load_triple(rows, at[3]),
    )


@inlined
def load_strain(rows: Rows, row: int) -> Strain:
    stretch = load_triple(rows, row), load_triple(rows, row + 3)
    return Strain(stretch, load_four(rows, (row + 6, row + 9, row + 12, row + 15)))


@inlined
def store_strain(rows: Rows, row: int, strain: Strain) -> None:
    store_triple(rows, row, strain.stretch[0])
    store_triple(rows, row + 3, strain.stretch[1])
    store_triple(rows, row + 6, strain.warps[0])
    store_triple(rows, row + 9, strain.warps[1])
    store_triple(rows, row + 12, strain.warps[2])
    store_triple(rows, row + 15, strain.warps[3])


@inlined
def at_node(rows: Rows, address: int) -> Triple:
    """Return one node's vector as plain numbers."""
    # Unsigned indices spare Numba a check for negative ones.
    x, numbers = np.uint64(address), rows.flat
    return numbers[x], numbers[x + np.uint64(WIDTH)], numbers[x + np.uint64(2 * WIDTH)]


@inlined
def set_at_node(rows: Rows, address: int, value: Triple) -> None:
    """Write plain numbers into one node's vector."""
    x, numbers = np.uint64(address), rows.flat
    numbers[x], numbers[x + np.uint64(WIDTH)], numbers[x + np.uint64(2 * WIDTH)] = value
