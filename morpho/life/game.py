"""Conway's Game of Life on a torus, with a history that can be rewound."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morpho.support.compiling import compiled

Board = NDArray[np.uint8]  # (rows, columns), 1 where a cell lives
Cell = tuple[int, int]

MAX_SIDE = 4096


def next_boards(boards: NDArray[Any]) -> Board:
    """Return the next generation of a (rows, columns) board, or of each board in a stack of them."""
    stack = np.ascontiguousarray(boards, np.uint8).reshape(-1, *boards.shape[-2:])
    after = np.empty_like(stack)
    _advance(stack, after, np.empty(stack.shape[2] + 2, np.uint8))
    return after.reshape(boards.shape)


@compiled()
def _advance(boards: Board, after: Board, column_sums: Board) -> None:
    """Write the next generation of `boards` into `after`, with `column_sums` as scratch space."""
    count, height, width = boards.shape
    for index in range(count):
        for row in range(height):
            above, here, below = boards[index, row - 1], boards[index, row], boards[index, (row + 1) % height]
            for column in range(width):
                column_sums[column + 1] = above[column] + here[column] + below[column]
            column_sums[0], column_sums[width + 1] = column_sums[width], column_sums[1]
            for column in range(width):
                # This counts the live cells in the 3 by 3 square, including the cell itself.
                around = column_sums[column] + column_sums[column + 1] + column_sums[column + 2]
                after[index, row, column] = (around == 3) | ((around == 4) & (here[column] == 1))


@dataclass
class _Generation:
    packed: NDArray[np.uint8]  # the board before any flips, as one bit for each cell
    flips: set[Cell] = field(default_factory=set)  # the cells flipped before the next generation


class Game:
    """A game of Life on a torus, which can be edited, advanced and rewound.

    After a rewind, advancing replays the recorded generations. Flipping a cell discards those that follow.

    Args:
        start: The first board, as a (rows, columns) array in which any cell that is not 0 is alive.

    Attributes:
        generation: The number of the current generation. The first is 0.
        shape: The board's rows and columns.

    Example:
        >>> game = Game(np.random.default_rng(0).random((20, 30)) < 0.3)
        >>> game.advance(100)
        >>> game.rewind(10)
        >>> game.flip(5, 7)
        >>> game.generation
        90
    """

    def __init__(self, start: NDArray[Any]) -> None:
        self.shape = start.shape
        self.generation = 0
        self._history = [_Generation(np.packbits(start != 0))]

    @property
    def last_generation(self) -> int:
        """The number of the latest generation that has been recorded."""
        return len(self._history) - 1

    @property
    def board(self) -> Board:
        """A copy of the current board, with 1 for each live cell."""
        return self.board_at(self.generation)

    def board_at(self, generation: int, with_flips: bool = True) -> Board:
        """Return the board of a recorded generation, with or without the flips that were made to it."""
        board = np.unpackbits(self._history[generation].packed, count=np.prod(self.shape)).reshape(self.shape)
        for cell in self._history[generation].flips if with_flips else ():
            board[cell] ^= 1
        return board

    def flips_at(self, generation: int) -> list[Cell]:
        """Return the (row, column) of each cell that was flipped in a generation."""
        return sorted(self._history[generation].flips)

    def flip(self, row: int, column: int) -> None:
        """Turn a live cell dead or a dead cell alive, and discard all later generations."""
        del self._history[self.generation + 1 :]
        self._history[-1].flips ^= {(int(row) % self.shape[0], int(column) % self.shape[1])}

    def advance(self, generations: int = 1) -> None:
        """Go forward by this many generations, computing those that are not recorded yet."""
        for _ in range(generations):
            if self.generation == self.last_generation:
                self._history.append(_Generation(np.packbits(next_boards(self.board))))
            self.generation += 1

    def rewind(self, generations: int = 1) -> None:
        """Go back by this many generations, but no further than the start."""
        self.generation = max(self.generation - generations, 0)
