"""This module moves a row of nodes through one leapfrog substep, and stops them at the ground.

First `kick` changes their velocities by the forces. Then any parts of the body that meet are stopped,
and `drift` moves the nodes.
"""

from typing import NamedTuple

from morpho.physics.engines.soft.ground import Ground, cross_edges
from morpho.physics.engines.soft.rows import load, load_triple, store_triple
from morpho.physics.engines.soft.settings import SoftWorld
from morpho.physics.simd.lanes import WIDTH, Rows, maximum, minimum, not_above, sqrt, where_not_above
from morpho.physics.vectors import Number, Triple, add_scaled, dot, scale, subtract
from morpho.support.compiling import inlined


class Nodes(NamedTuple):
    """Holds the point masses. A row of nodes takes three rows for a vector, and one for a number."""

    positions: Rows
    velocities: Rows
    loads: Rows  # constant outside forces, such as weight
    inverse_masses: Rows  # 0 in a lane that holds no node
    frictions: Rows  # against the ground, while sliding
    grips: Rows  # the same, while sticking


class Timing(NamedTuple):
    """Holds the time step, and the settings that go with it."""

    substeps: int  # in a control tick
    seconds: float  # in a substep
    air_drag: float  # in a substep

    @classmethod
    def of(cls, substeps: int, world: SoftWorld) -> "Timing":
        """Return the timing for a robot that needs so many substeps, refined as the settings ask."""
        substeps *= world.step_refinement
        seconds = 1 / (substeps * world.steps_per_second)
        return cls(substeps, seconds, world.air_drag * seconds)


@inlined
def air_resistance(velocity: Triple, timing: Timing) -> Number:
    """Return the share of its speed that the air takes from a part of the body in a substep."""
    return timing.air_drag * (1 + sqrt(dot(velocity, velocity)))


@inlined
def kick(row: int, force: Triple, slowing: Number, nodes: Nodes, timing: Timing) -> None:
    """Accelerate a row of nodes by a force, and then multiply their velocity by `slowing`."""
    velocity = load_triple(nodes.velocities, 3 * row)
    velocity = add_scaled(velocity, force, load(nodes.inverse_masses, row) * timing.seconds)
    store_triple(nodes.velocities, 3 * row, scale(velocity, slowing))


@inlined
def drift(row: int, nodes: Nodes, ground: Ground, timing: Timing) -> int:
    """Move a row of nodes as far as the ground lets them. Return a bit for each lane that touches it."""
    position, velocity = load_triple(nodes.positions, 3 * row), load_triple(nodes.velocities, 3 * row)
    height, wall_hits = position[2] - load(ground.tops, 3 * row + 2), 0
    if not_above(height + velocity[2] * timing.seconds, 0):
        velocity = _meet_ground(row, height, velocity, nodes, timing)
        store_triple(nodes.velocities, 3 * row, velocity)
    if ground.has_blocks:
        wall_hits = _meet_walls(row, nodes, ground, timing.seconds)
        velocity = load_triple(nodes.velocities, 3 * row)
    position = add_scaled(position, velocity, timing.seconds)
    store_triple(nodes.positions, 3 * row, position)
    return int(wall_hits | not_above(position[2] - load(ground.tops, 3 * row + 2), ground.touch_margin))


@inlined
def _meet_ground(row: int, height: Number, velocity: Triple, nodes: Nodes, timing: Timing) -> Triple:
    """Stop a node at the ground. Friction takes up to its share of that impulse, so a slow node sticks."""
    x, y, z = velocity
    rise = maximum(height * (-1 / timing.seconds), z)
    pressure, sliding = rise - z, sqrt(x * x + y * y + 1e-30)
    kept = maximum(1 - load(nodes.frictions, row) * pressure / sliding, 0)
    kept = where_not_above(sliding, load(nodes.grips, row) * pressure, 0, kept)
    return x * kept, y * kept, rise


@inlined
def _meet_walls(row: int, nodes: Nodes, ground: Ground, seconds: float) -> int:
    """Stop any nodes of a row that would run into a block's wall, and return a bit for each."""
    offset = subtract(load_triple(nodes.positions, 3 * row), load_triple(ground.tops, 3 * row))
    x, y, _ = add_scaled(offset, load_triple(nodes.velocities, 3 * row), seconds)
    length, width = ground.grid.sides
    leaving, wall_hits = not_above(minimum(length**2 / 4 - x * x, width**2 / 4 - y * y), 0), 0
    for lane in range(WIDTH if leaving else 0):
        if leaving >> lane & 1 and cross_edges(
            3 * row, lane, nodes.positions, nodes.velocities, ground, seconds, nodes.frictions[row, lane]
        ):
            wall_hits |= 1 << lane
    return wall_hits
