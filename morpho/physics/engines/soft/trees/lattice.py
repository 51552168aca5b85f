"""This module turns a tree into a lattice of nodes and elastic cells, held in arrays for the kernel."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.robot import Robot
from morpho.physics.engines.soft.contacts.balls import Contacts
from morpho.physics.engines.soft.ground import Ground, build_ground
from morpho.physics.engines.soft.material import Array, Flesh
from morpho.physics.engines.soft.nodes import Nodes, Timing
from morpho.physics.engines.soft.rows import UNSTRAINED
from morpho.physics.engines.soft.settings import SoftWorld
from morpho.physics.engines.soft.trees.balls import tree_contacts
from morpho.physics.engines.soft.trees.flesh import TIE_ALLOWANCE, flesh_of, tree_substeps
from morpho.physics.engines.soft.trees.layout import LINKS_PER_GROUP, OCTANTS, Layout, to_rows
from morpho.physics.engines.soft.trees.muscle import muscle_rows
from morpho.physics.engines.soft.trees.ties import Ties, build_ties
from morpho.physics.simd.lanes import Rows, aligned_rows
from morpho.physics.world import Nudge

MATERIAL_ROWS = 18
TOUCH_MARGIN = 0.005  # m


class Cells(NamedTuple):
    """Holds the material, muscle and strain of the cells between the nodes."""

    materials: Rows  # MATERIAL_ROWS for each group
    muscles: Rows  # MUSCLE_ROWS for each cell of each group
    strains: Rows  # STRAIN_ROWS for each cell: its `cell.Strain` at the last substep
    activations: Rows  # a row for each group
    target_activations: Rows  # a row for each group
    full_work: Rows  # a row for each group: the work each octant's muscle would have done if fully active
    octant_cells: int  # along each side of an octant
    muscle_rate: float  # in a substep


class Lattice(NamedTuple):
    """Holds the whole physical state of a soft tree, and the ground under it."""

    nodes: Nodes
    forces: Rows  # on the nodes, so far in this substep
    cells: Cells
    ties: Ties
    contacts: Contacts | None
    ground: Ground
    timing: Timing
    muscle_links: NDArray[np.int64]  # (joints,) the link whose muscle each motor drives


def build_lattice(robot: Robot, world: SoftWorld, nudge: Nudge, layout: Layout) -> Lattice:
    """Return a robot's lattice, at rest in its start pose."""
    count = len(robot.links)
    # An empty slot in the last group is filled with a copy of the root that never moves.
    links = robot.links + robot.links[:1] * (-count % LINKS_PER_GROUP)
    sizes, centres = np.array([link.size for link in links]), np.array([link.centre for link in links])
    flesh = flesh_of(sizes, np.array([link.stiffness for link in links]), world)
    masses = world.density * sizes.prod(axis=1)

    pairs = np.array([(joint.parent, joint.child) for joint in robot.joints], np.int64).reshape(-1, 2)
    outward, axes = np.tile([1.0, 0.0, 0.0], (len(links), 1)), np.zeros_like(sizes)
    for joint in robot.joints:
        axes[joint.child] = joint.axis
        outward[joint.child] = robot.outward(joint)

    substeps = tree_substeps(flesh, world)
    timing = Timing.of(substeps, world)
    # Refining the step leaves the ties as they were, so that it is the same robot.
    tie_frequency = math.sqrt(TIE_ALLOWANCE) * substeps * world.steps_per_second
    node_masses = masses[:count, None, None, None] * layout.lattice_mass_shares
    ties = build_ties(pairs, centres - sizes / 2, sizes, layout.addresses(count), node_masses, tie_frequency)

    idle = to_rows(np.zeros((len(links), 1)))
    cells = Cells(
        materials=to_rows(_material_rows(flesh, timing, layout)),
        muscles=to_rows(muscle_rows(sizes, flesh.youngs_modulus, outward, axes, world, layout)),
        strains=to_rows(np.tile(UNSTRAINED, (len(links), len(layout.cell_places), 1, 1))),
        activations=idle,
        target_activations=aligned_rows(idle),
        full_work=aligned_rows(idle),
        octant_cells=layout.octant_cells,
        muscle_rate=world.muscle_rate * timing.seconds,
    )
    at_rest = centres[:, None, :, None] + sizes[:, None, :, None] * layout.node_places
    positions = nudge.rotation() @ at_rest + nudge.shift(robot)[:, None]
    nodes = _nodes(positions, masses, count, world, layout)
    contacts = tree_contacts(sizes[:count], pairs, layout) if world.self_collision else None
    ground = build_ground(nodes.positions, world, TOUCH_MARGIN)
    return Lattice(
        nodes, aligned_rows(nodes.loads), cells, ties, contacts, ground, timing, pairs[:, 1].copy()
    )


def _material_rows(flesh: Flesh, timing: Timing, layout: Layout) -> Array:
    """Return the fields of `cell.Material` but the last, in order, as (links, MATERIAL_ROWS, OCTANTS)."""
    shear, bulk, bending, twisting = flesh.coefficients()
    rows = np.empty((len(shear), MATERIAL_ROWS, OCTANTS))
    rows[:, 0:3] = layout.signs / (4 * flesh.sides[..., None])
    rows[:, 3], rows[:, 4] = shear[:, None], bulk[:, None]
    rows[:, 5:17] = np.tile(bending, 4)[..., None]
    rows[:, 5:14:4] = twisting[..., None]  # the part of each flat mode that leaves its plane
    rows[:, 17] = flesh.damping_time[:, None] / timing.seconds
    return rows


def _nodes(positions: Array, masses: Array, count: int, world: SoftWorld, layout: Layout) -> Nodes:
    inverse_masses = 1 / np.outer(masses, layout.node_shares)
    inverse_masses[count:] = 0
    loads = to_rows((np.outer(masses, layout.copy_shares)[..., None] * world.gravity_vector)[..., None])
    frictions = to_rows(np.full_like(inverse_masses, world.link_friction * world.ground_friction)[..., None])
    return Nodes(
        positions=to_rows(positions),
        velocities=aligned_rows(np.zeros_like(loads)),
        loads=loads,
        inverse_masses=to_rows(inverse_masses[..., None]),
        frictions=frictions,
        grips=frictions,
    )
