"""Grids drawn as text.

Layers run from the bottom up, with a blank line between them. Each is seen from above: x runs to the right,
and y up the page.
"""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.voxels.body import check_grid_shape
from morpho.anatomy.voxels.materials import SYMBOLS

_EMPTY = SYMBOLS[0]
_MATERIALS = {symbol: number for number, symbol in enumerate(SYMBOLS)} | {"0": 0}


def read_materials(drawing: str) -> NDArray[Any]:
    """Return the (x, y, z) grid that is drawn with a symbol for each voxel, or raise ValueError."""
    return _read(drawing.lower(), lambda row: "".join(_words(row)), _material)


def read_numbers(drawing: str) -> NDArray[Any]:
    """Return the (x, y, z) grid that is drawn in numbers, with NaN for a dot, or raise ValueError."""
    return _read(drawing, _words, _number)


def draw_materials(materials: NDArray[np.uint8]) -> str:
    """Return the drawing of an (x, y, z) grid of materials."""
    return _draw(np.array(list(SYMBOLS))[materials], "".join)


def draw_numbers(values: NDArray[np.float64], filled: NDArray[np.bool_]) -> str:
    """Return the drawing of an (x, y, z) grid of numbers, with every digit, and dots where it is empty."""
    words = np.reshape(list(map(repr, values.ravel().tolist())), values.shape)
    return _draw(np.where(filled, words, _EMPTY), " ".join)


def _draw(words: NDArray[np.str_], join: Callable[[Iterable[str]], str]) -> str:
    return "\n\n".join("\n".join(map(join, layer)) for layer in words.T[:, ::-1].tolist())


def _read(
    drawing: str, split: Callable[[str], Sequence[str]], value_of: Callable[[str], float]
) -> NDArray[Any]:
    if not drawing.strip():
        raise ValueError("nothing is drawn; draw rows of voxels, with a blank line between layers")
    layers = [list(map(split, layer.splitlines())) for layer in re.split(r"\n\s*\n", drawing.strip())]
    width, depth, height = len(layers[0][0]), len(layers[0]), len(layers)
    values: list[float] = []
    for level, rows in enumerate(layers, 1):
        if len(rows) != depth:
            raise ValueError(
                f"layer {level} has {len(rows)} rows and layer 1 has {depth}; make them the same"
            )
        for number, row in enumerate(rows, 1):
            try:
                if len(row) != width:
                    raise ValueError(f"it is {len(row)} wide and the first row is {width}; pad with dots")
                values += map(value_of, row)
            except ValueError as error:
                raise ValueError(f"in layer {level}, row {number}, {error}") from error
    check_grid_shape((width, depth, height))
    return np.reshape(values, (height, depth, width))[:, ::-1].T.copy()


def _words(row: str) -> list[str]:
    return row.replace(",", " ").split()


def _material(symbol: str) -> int:
    if symbol not in _MATERIALS:
        raise ValueError(
            f"{symbol!r} is no material; use . for empty, and 1 to 9 and a to z for the palette's"
        )
    return _MATERIALS[symbol]


def _number(word: str) -> float:
    try:
        return math.nan if word == _EMPTY else float(word)
    except ValueError as error:
        raise ValueError(f"{word[:40]!r} is not a number; put spaces between numbers such as 0.25") from error
