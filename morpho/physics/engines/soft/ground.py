"""This module keeps track of the block of ground under each node, so that it is seldom looked up."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morpho.physics.engines.soft.settings import SoftWorld
from morpho.physics.simd.lanes import WIDTH, Rows, aligned_rows
from morpho.physics.terrain import Grid, block_top, cells_under, grid_of, height_at
from morpho.support.compiling import inlined


class Ground(NamedTuple):
    """Holds the terrain, and the block that each node is above."""

    has_blocks: bool
    grid: Grid
    tops: Rows  # like the positions: the middle of the top of each node's block
    origin: NDArray[np.float64]  # (3,) where the nodes' zero is
    touch_margin: float  # a node this near touches it; without a margin, a resting sensor would flicker


def build_ground(positions: Rows, world: SoftWorld, touch_margin: float) -> Ground:
    """Return the ground under nodes at these positions."""
    grid, tops = grid_of(world), aligned_rows(np.zeros_like(positions))
    if world.has_blocks:
        places, by_node = (rows.reshape(-1, 3, WIDTH).swapaxes(1, 2) for rows in (positions, tops))
        by_node[..., :2] = cells_under(grid, places[..., :2]) * grid.sides
        by_node[..., 2] = height_at(grid, places[..., :2])
    return Ground(world.has_blocks, grid, tops, np.zeros(3), touch_margin)


@inlined
def cross_edges(
    row: int, lane: int, positions: Rows, velocities: Rows, ground: Ground, seconds: float, friction: float
) -> bool:
    """Move a node on to the next block, or stop it at that block's wall. Return whether it hit a wall."""
    tops, sides, met_wall = ground.tops, ground.grid.sides, False
    for axis in range(2):
        offset, speed = positions[row + axis, lane] - tops[row + axis, lane], velocities[row + axis, lane]
        if not sides[axis] / 2 < abs(offset + speed * seconds) < math.inf:
            continue
        stride = math.copysign(sides[axis], offset + speed * seconds)
        x = tops[row, lane] + ground.origin[0] + stride * (axis == 0)
        y = tops[row + 1, lane] + ground.origin[1] + stride * (axis == 1)
        top = np.float32(block_top(ground.grid, round(x / sides[0]), round(y / sides[1])))
        if top <= max(positions[row + 2, lane] + velocities[row + 2, lane] * seconds, tops[row + 2, lane]):
            tops[row + axis, lane] += stride
            tops[row + 2, lane] = top
            continue
        allowed, along = (stride / 2 - offset) / seconds, row + 1 - axis
        sliding = math.hypot(velocities[along, lane], velocities[row + 2, lane]) + 1e-30
        kept = max(1 - friction * abs(speed - allowed) / sliding, 0)
        velocities[row + axis, lane] = allowed
        velocities[along, lane] *= kept
        velocities[row + 2, lane] *= kept
        met_wall = True
    return met_wall
