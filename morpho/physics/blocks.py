"""This module lays out the blocks that make steps and rough ground in a rigid engine.

The engine holds only enough blocks to surround the robot. Those that the robot leaves behind are moved
ahead of it, so the ground has no edge.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.geometry import Vector
from morpho.anatomy.robot import Piece, Robot
from morpho.physics.terrain import block_top, cells_under, grid_of, laid_on_ground
from morpho.physics.world import NO_NUDGE, Nudge, TerrainSettings
from morpho.support.errors import MorphoError

# PyBullet takes about two seconds to build this many, and that grows with the square of their number.
MAX_BLOCKS = 5000
EXPORTED_BLOCKS_AHEAD = 20
MOVES_PER_SECOND = 24
_REACH_MARGIN = 1.25  # allows for the robot's travel between two moves of the blocks

Mover = Callable[[int, Vector], None]  # takes a block's slot number and its new centre


class Blocks:
    """Keeps a grid of blocks under a robot, out to `reach` metres from its centre.

    Each block has a numbered slot in the engine, and `move` is called to put it in a new place.
    """

    def __init__(self, terrain: TerrainSettings, reach: float, move: Mover) -> None:
        self._move = move
        self._grid = grid = grid_of(terrain)
        length, width = grid.sides
        self.size: Vector = (length, width, terrain.block_height + max(length, 1))
        self._counts = np.array(_rows_and_columns(terrain, reach))
        self.count = int(self._counts.prod())
        if self.count > MAX_BLOCKS:
            rows = math.isqrt(MAX_BLOCKS) if terrain.terrain == "rough" else MAX_BLOCKS
            least_side = math.ceil(100 * reach / ((rows - 1) // 2)) / 100
            raise MorphoError(
                f"this robot would need {self.count} blocks of ground, and {MAX_BLOCKS} is the most; "
                f"raise block_side to {least_side:g} or more"
            )
        self._slots = np.indices(tuple(self._counts)).reshape(2, -1).T
        self._cells = np.full(self._slots.shape, np.nan)
        self._middle: list[int] = []

    def follow(self, centre: NDArray[np.float64]) -> None:
        """Centre the grid on the robot's centre of mass, moving only the blocks left behind."""
        middle = cells_under(self._grid, centre[:2])
        if middle.tolist() == self._middle:
            return
        first = middle - self._counts // 2
        cells = first + (self._slots - first) % self._counts
        changed = np.flatnonzero((cells != self._cells).any(axis=1))
        self._middle, self._cells = middle.tolist(), cells
        for slot in changed.tolist():
            x, y = (cells[slot] * self._grid.sides).tolist()
            self._move(slot, (x, y, float(block_top(self._grid, *cells[slot])) - self.size[2] / 2))


def blocks_for(robot: Robot, terrain: TerrainSettings, move: Mover) -> Blocks | None:
    """Return enough blocks to surround a robot, or None if the terrain has no blocks."""
    return Blocks(terrain, _REACH_MARGIN * _reach(robot), move) if terrain.has_blocks else None


def needs_too_many_blocks(robot: Robot, terrain: TerrainSettings) -> bool:
    """Return whether a robot is too large for a terrain of blocks."""
    return math.prod(_rows_and_columns(terrain, _REACH_MARGIN * _reach(robot))) > MAX_BLOCKS


def _rows_and_columns(terrain: TerrainSettings, reach: float) -> tuple[int, int]:
    """Return the size of a grid that covers `reach` metres each way. A step is one wide block."""
    rows = 2 * math.ceil(reach / terrain.block_side) + 1
    return rows, rows if terrain.terrain == "rough" else 1


def ground_round(robot: Robot, terrain: TerrainSettings) -> list[Piece]:
    """Return the blocks near the start for an export, turned and lowered to fit under the robot."""
    if not terrain.has_blocks:
        return []
    lift, centres = laid_on_ground(robot, terrain, NO_NUDGE)[1].lift, dict[int, Vector]()
    blocks = Blocks(terrain, EXPORTED_BLOCKS_AHEAD * terrain.block_side, centres.__setitem__)
    blocks.follow(np.zeros(3))
    turn = Nudge(turn=terrain.uphill)
    x, y, z, w = map(float, turn.quaternion())
    places = np.array(list(centres.values())) @ turn.rotation().T - (0, 0, lift)
    return [Piece("box", blocks.size, tuple(place), (x, y, z, w)) for place in places.tolist()]


def _reach(robot: Robot) -> float:
    """Return a bound on the distance from a robot's centre of mass to any part of it, in any pose."""
    links = robot.links
    paths = np.zeros((len(links), len(links)))
    placed = [0]
    for joint in robot.joints:
        hop = sum(math.dist(links[end].centre, joint.anchor) for end in (joint.parent, joint.child))
        paths[joint.child, placed] = paths[placed, joint.child] = paths[joint.parent, placed] + hop
        placed.append(joint.child)
    to_centre = np.average(paths, axis=1, weights=[link.mass for link in links])
    return float((to_centre + [math.hypot(*link.bounds) / 2 for link in links]).max())
