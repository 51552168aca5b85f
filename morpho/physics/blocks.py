"""The blocks that a rigid engine holds. A few, moved ahead of the robot, make ground without an edge."""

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
_SPARE_REACH = 1.25  # for the robot's travel between moves

Mover = Callable[[int, Vector], None]  # takes a seat, and its block's new centre


class Blocks:
    """Each has a numbered seat. Those that the robot leaves behind are the only ones to move."""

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
        self._seats = np.indices(tuple(self._counts)).reshape(2, -1).T
        self._cells = np.full(self._seats.shape, np.nan)
        self._middle: list[int] = []

    def follow(self, centre: NDArray[np.float64]) -> None:
        middle = cells_under(self._grid, centre[:2])
        if middle.tolist() == self._middle:
            return
        first = middle - self._counts // 2
        cells = first + (self._seats - first) % self._counts
        changed = np.flatnonzero((cells != self._cells).any(axis=1))
        self._middle, self._cells = middle.tolist(), cells
        for seat in changed.tolist():
            x, y = (cells[seat] * self._grid.sides).tolist()
            self._move(seat, (x, y, float(block_top(self._grid, *cells[seat])) - self.size[2] / 2))


def blocks_for(robot: Robot, terrain: TerrainSettings, move: Mover) -> Blocks | None:
    return Blocks(terrain, _SPARE_REACH * _reach(robot), move) if terrain.has_blocks else None


def needs_too_many_blocks(robot: Robot, terrain: TerrainSettings) -> bool:
    """Return whether a robot is too large for a terrain of blocks."""
    return math.prod(_rows_and_columns(terrain, _SPARE_REACH * _reach(robot))) > MAX_BLOCKS


def _rows_and_columns(terrain: TerrainSettings, reach: float) -> tuple[int, int]:
    rows = 2 * math.ceil(reach / terrain.block_side) + 1
    return rows, rows if terrain.terrain == "rough" else 1


def ground_round(robot: Robot, terrain: TerrainSettings) -> list[Piece]:
    """For an export: the blocks near the start, turned and lowered to suit the robot's own pose."""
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
    """No point of the robot is further from its centre of mass, in any pose."""
    links = robot.links
    paths = np.zeros((len(links), len(links)))
    placed = [0]
    for joint in robot.joints:
        hop = sum(math.dist(links[end].centre, joint.anchor) for end in (joint.parent, joint.child))
        paths[joint.child, placed] = paths[placed, joint.child] = paths[joint.parent, placed] + hop
        placed.append(joint.child)
    to_centre = np.average(paths, axis=1, weights=[link.mass for link in links])
    return float((to_centre + [math.hypot(*link.bounds) / 2 for link in links]).max())
