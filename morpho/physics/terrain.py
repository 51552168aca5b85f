"""The shape of the ground.

Engines work in the ground's own frame, whose x axis runs uphill toward the target. There a slope is flat
ground under slanting gravity. Steps and rough ground are a grid of upright blocks, with one at the origin.
"""

import math
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.formats.urdf import STOCK_GROUND_SIDE
from morpho.anatomy.geometry import Vector
from morpho.anatomy.robot import Robot
from morpho.physics.referee import Plane, is_above
from morpho.physics.world import Nudge, TerrainSettings, World
from morpho.support.compiling import inlined

_ROUGH_PERIOD = 128  # in blocks
_STEP_WIDTH = 100_000.0


class Grid(NamedTuple):
    """The layout of a ground of blocks."""

    sides: tuple[float, float]
    rise: float  # from one row of blocks to the next
    heights: NDArray[np.float64]  # a pattern that repeats


@inlined
def block_top(grid: Grid, row: Any, column: Any) -> Any:
    """Return the height of the block in a row and column, or of arrays of them."""
    return grid.rise * row + grid.heights[row % len(grid.heights), column % len(grid.heights)]


def grid_of(terrain: TerrainSettings) -> Grid:
    """Return the grid of a terrain. Flat ground and a slope are one level block."""
    side, height = terrain.block_side, terrain.block_height
    if terrain.terrain == "rough":
        return Grid((side, side), 0.0, height * _rough_pattern(terrain.terrain_seed))
    # A step is one long block, so that it has no seams to trip on.
    return Grid((side, _STEP_WIDTH), height if terrain.terrain == "steps" else 0.0, np.zeros((1, 1)))


@lru_cache(maxsize=8)
def _rough_pattern(seed: int) -> NDArray[np.float64]:
    return np.random.default_rng(seed).random((_ROUGH_PERIOD, _ROUGH_PERIOD))


def cells_under(grid: Grid, places: Any) -> NDArray[np.int64]:
    """Return the (..., 2) rows and columns of the blocks under (..., 2) places."""
    return np.asarray(np.rint(np.divide(places, grid.sides)), np.int64)


def height_at(grid: Grid, places: Any) -> NDArray[np.float64]:
    """Return the height of the ground at (..., 2) places."""
    return np.asarray(block_top(grid, *np.moveaxis(cells_under(grid, places), -1, 0)))


def ground_axes(terrain: TerrainSettings) -> NDArray[np.float64]:
    """Return the matrix that takes a vector from the ground's frame to the world's."""
    return np.eye(3) if terrain.terrain == "flat" else _turned_axes(terrain.incline, terrain.uphill).copy()


@lru_cache(maxsize=8)
def _turned_axes(incline: float, uphill: float) -> NDArray[np.float64]:
    return Nudge(tilt=incline, heading=-math.pi / 2, turn=uphill).rotation()


def has_sunk(robot: Robot, world: World, centre: Vector, has_stock_ground: bool) -> bool:
    """Return whether a robot's centre of mass is inside the ground, where only a fault could have put it."""
    # A robot may fairly walk off the edge of the stock plane, or into a pit in a ground of its own.
    has_edges = world.stock_ground and has_stock_ground and not world.has_blocks
    if robot.is_fixed or robot.scenery.ground or (has_edges and _is_off_stock_ground(world, centre)):
        return False
    return not is_above(plane_of_hollows(world), centre)


def _is_off_stock_ground(world: World, centre: Vector) -> bool:
    return bool(np.abs((centre @ ground_axes(world))[:2]).max() > STOCK_GROUND_SIDE / 2)


def plane_of_hollows(terrain: TerrainSettings) -> Plane:
    """Return the plane through the ground's lowest points, in the world's frame."""
    rise = terrain.block_height if terrain.terrain == "steps" else 0.0
    x, y, z = (ground_axes(terrain) @ (-rise / terrain.block_side, 0, 1)).tolist()
    return Plane((x, y, z), -rise / 2)


def laid_on_ground(robot: Robot, terrain: TerrainSettings, nudge: Nudge) -> tuple[Robot, Nudge]:
    """Return a robot and its start in the ground's frame, raised to clear any blocks."""
    turned = replace(nudge, turn=-terrain.uphill)
    ahead, aside, _ = Nudge(turn=turned.turn).rotation() @ (*robot.goal, 0)
    robot = replace(robot, goal=(ahead / math.cos(terrain.incline), aside))
    if not terrain.has_blocks:
        return robot, turned

    grid, rotation, shift = grid_of(terrain), turned.rotation(), replace(turned, lift=0).shift(robot)
    clearances = []
    for link in robot.links:
        centre, half = rotation @ link.centre + shift, np.abs(rotation) @ link.bounds / 2
        first, last = cells_under(grid, [(centre - half)[:2], (centre + half)[:2]])
        rows, columns = np.ogrid[first[0] : last[0] + 1, first[1] : last[1] + 1]
        clearances.append(block_top(grid, rows, columns).max() - (centre - half)[2])
    return robot, replace(turned, lift=nudge.lift + max(clearances))
