"""This module turns a robot into a lattice of nodes and elastic cells, held in arrays for the kernel."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.robot import Robot
from morpho.physics.engines.soft.ground import Ground, build_ground
from morpho.physics.engines.soft.lanes import Rows, aligned_rows
from morpho.physics.engines.soft.layout import LINKS_PER_GROUP, Layout, to_rows
from morpho.physics.engines.soft.material import Array, material_rows
from morpho.physics.engines.soft.muscle import muscle_rows
from morpho.physics.engines.soft.settings import SoftWorld
from morpho.physics.engines.soft.ties import Ties, build_ties
from morpho.physics.engines.soft.time_step import TIE_ALLOWANCE, stable_substeps
from morpho.physics.world import Nudge

STRAIN_ROWS = 18
_UNSTRAINED = np.array([1.0] * 3 + [0.0] * (STRAIN_ROWS - 3))[:, None]


class Nodes(NamedTuple):
    """Holds the point masses. Each node of each group has three rows, but one for its inverse mass."""

    positions: Rows
    velocities: Rows
    forces: Rows
    loads: Rows  # constant outside forces, such as weight
    inverse_masses: Rows


class Cells(NamedTuple):
    """Holds the material, muscle and strain of the cells between the nodes."""

    materials: Rows  # MATERIAL_ROWS for each group
    muscles: Rows  # MUSCLE_ROWS for each cell of each group
    strains: Rows  # STRAIN_ROWS for each cell: its `cell.Strain` at the last substep
    activations: Rows  # a row for each group
    target_activations: Rows  # a row for each group
    full_work: Rows  # a row for each group: the work each octant's muscle would have done if fully active


class Constants(NamedTuple):
    """Holds the numbers that stay the same through an episode. Rates are per substep."""

    octant_cells: int
    substeps: int
    seconds: float
    damping: float
    drag: float
    friction: float
    muscle_rate: float


class Lattice(NamedTuple):
    """Holds the whole physical state of a soft robot, and the ground under it."""

    nodes: Nodes
    cells: Cells
    ties: Ties
    ground: Ground
    constants: Constants
    muscle_links: NDArray[np.int64]  # (joints,) the link whose muscle each motor drives


def build_lattice(robot: Robot, world: SoftWorld, nudge: Nudge, layout: Layout) -> Lattice:
    """Return a robot's lattice, at rest in its start pose."""
    count = len(robot.links)
    # An empty slot in the last group is filled with a copy of the root that never moves.
    links = robot.links + robot.links[:1] * (-count % LINKS_PER_GROUP)
    sizes, centres = np.array([link.size for link in links]), np.array([link.centre for link in links])
    youngs = np.array([link.stiffness * world.youngs_modulus for link in links])
    masses = world.density * sizes.prod(axis=1)
    cell_sides = sizes / layout.resolution

    pairs = np.array([(joint.parent, joint.child) for joint in robot.joints], np.int64).reshape(-1, 2)
    outward, axes = np.tile([1.0, 0.0, 0.0], (len(links), 1)), np.zeros_like(sizes)
    for joint in robot.joints:
        axes[joint.child] = joint.axis
        outward[joint.child] = robot.outward(joint)

    substeps = stable_substeps(cell_sides, youngs, world)
    # Refining the step leaves the ties as they were, so that it is the same robot.
    tie_frequency = math.sqrt(TIE_ALLOWANCE) * substeps * world.steps_per_second
    node_masses = masses[:count, None, None, None] * layout.lattice_mass_shares
    ties = build_ties(pairs, centres - sizes / 2, sizes, layout.addresses(count), node_masses, tie_frequency)

    idle = to_rows(np.zeros((len(links), 1)))
    cells = Cells(
        materials=to_rows(material_rows(cell_sides, youngs, world, layout)),
        muscles=to_rows(muscle_rows(sizes, youngs, outward, axes, world, layout)),
        strains=to_rows(np.tile(_UNSTRAINED, (len(links), len(layout.cell_places), 1, 1))),
        activations=idle,
        target_activations=aligned_rows(idle),
        full_work=aligned_rows(idle),
    )
    at_rest = centres[:, None, :, None] + sizes[:, None, :, None] * layout.node_places
    positions = nudge.rotation() @ at_rest + nudge.shift(robot)[:, None]
    nodes = _nodes(positions, masses, count, world, layout)
    constants = _constants(substeps * world.step_refinement, world)
    return Lattice(nodes, cells, ties, build_ground(nodes.positions, world), constants, pairs[:, 1].copy())


def _nodes(positions: Array, masses: Array, count: int, world: SoftWorld, layout: Layout) -> Nodes:
    inverse_masses = 1 / np.outer(masses, layout.node_shares)
    inverse_masses[count:] = 0
    loads = to_rows((np.outer(masses, layout.copy_shares)[..., None] * world.gravity_vector)[..., None])
    return Nodes(
        positions=to_rows(positions),
        velocities=aligned_rows(np.zeros_like(loads)),
        forces=aligned_rows(loads),
        loads=loads,
        inverse_masses=to_rows(inverse_masses[..., None]),
    )


def _constants(substeps: int, world: SoftWorld) -> Constants:
    seconds = 1 / (substeps * world.steps_per_second)
    return Constants(
        octant_cells=world.resolution // 2,
        substeps=substeps,
        seconds=seconds,
        damping=world.damping_time / seconds,
        drag=world.air_drag * seconds,
        friction=world.link_friction * world.ground_friction,
        muscle_rate=world.muscle_rate * seconds,
    )
