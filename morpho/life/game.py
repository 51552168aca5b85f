"""Life on a torus, with a record that can be rewound."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morpho.support.compiling import compiled

Board = NDArray[np.uint8]  # (rows, columns), 1 where a cell lives
Cell = tuple[int, int]

MAX_SIDE = 4096


def next_boards(boards: NDArray[Any]) -> Board:
    """Of one board, or of a stack of them."""
    stack = np.ascontiguousarray(boards, np.uint8).reshape(-1, *boards.shape[-2:])
    after = np.empty_like(stack)
    _advance(stack, after, np.empty(stack.shape[2] + 2, np.uint8))
    return after.reshape(boards.shape)


@compiled()
def _advance(boards: Board, after: Board, columns: Board) -> None:
    count, height, width = boards.shape
    for index in range(count):
        for row in range(height):
            above, here, below = boards[index, row - 1], boards[index, row], boards[index, (row + 1) % height]
            for column in range(width):
                columns[column + 1] = above[column] + here[column] + below[column]
            columns[0], columns[width + 1] = columns[width], columns[1]
            for column in range(width):
                around = columns[column] + columns[column + 1] + columns[column + 2]  # itself included
                after[index, row, column] = (around == 3) | ((around == 4) & (here[column] == 1))


@dataclass
class _Generation:
    packed: NDArray[np.uint8]  # the board as it arose
    flips: set[Cell] = field(default_factory=set)  # made to it before the next


class Game:
    """After a rewind, advancing replays the record, until a flip makes a new future."""

    def __init__(self, start: NDArray[Any]) -> None:
        self.shape = start.shape
        self.generation = 0
        self._record = [_Generation(np.packbits(start != 0))]

    @property
    def last_generation(self) -> int:
        return len(self._record) - 1

    @property
    def board(self) -> Board:
        return self.board_at(self.generation)

    def board_at(self, generation: int, with_flips: bool = True) -> Board:
        board = np.unpackbits(self._record[generation].packed, count=np.prod(self.shape)).reshape(self.shape)
        for cell in self._record[generation].flips if with_flips else ():
            board[cell] ^= 1
        return board

    def flips_at(self, generation: int) -> list[Cell]:
        return sorted(self._record[generation].flips)

    def flip(self, row: int, column: int) -> None:
        del self._record[self.generation + 1 :]
        self._record[-1].flips ^= {(int(row) % self.shape[0], int(column) % self.shape[1])}

    def advance(self, generations: int = 1) -> None:
        for _ in range(generations):
            if self.generation == self.last_generation:
                self._record.append(_Generation(np.packbits(next_boards(self.board))))
            self.generation += 1

    def rewind(self, generations: int = 1) -> None:
        self.generation = max(self.generation - generations, 0)
