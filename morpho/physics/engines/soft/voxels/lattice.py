"""This module turns a voxel robot into a lattice of nodes and elastic cells, in arrays for the kernel."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.voxels.body import GRID_LIMIT, Voxels
from morpho.anatomy.voxels.robot import VoxelRobot
from morpho.physics.engines.soft.contacts.balls import (
    RADIUS,
    SPHERE_ROWS,
    Balls,
    Contacts,
    build_contacts,
)
from morpho.physics.engines.soft.ground import Ground, build_ground
from morpho.physics.engines.soft.material import Array, Flesh, crossing_time
from morpho.physics.engines.soft.nodes import Nodes, Timing
from morpho.physics.engines.soft.rows import UNSTRAINED, packed_address, packed_rows
from morpho.physics.engines.soft.settings import SoftWorld
from morpho.physics.engines.soft.time_step import least_lags, stable_substeps
from morpho.physics.engines.soft.voxels.routes import Routes, build_routes
from morpho.physics.simd.lanes import WIDTH, Rows, aligned_rows
from morpho.physics.world import Nudge

MATERIAL_ROWS = 6
_MOST_LAG = 0.5  # of any voxel but a muscle, whose strain changes too fast to have one
_LEAST_SUBSTEPS_IN_A_CYCLE = 20  # of the clock, which would otherwise alias
_TOUCH_MARGIN = 0.02  # in voxels
# A muscle may change at twice the clock's own greatest rate. That softens its first step to its phase.
_RATE_PER_HERTZ = 4 * math.pi
_SPACED_BITS = np.array([int(f"{number:b}", 8) for number in range(GRID_LIMIT)])


class Cells(NamedTuple):
    """Holds the material and the strain of each row of cells."""

    filled: int  # how many lanes hold a cell, in all the rows together
    gradient_scale: float
    materials: Rows  # MATERIAL_ROWS: shear, bulk, bending, twisting, damping time in substeps, and lag
    strains: Rows  # STRAIN_ROWS: the `cell.Strain` at the last substep, or its running mean
    volumes: Rows  # as a share of the volume at rest
    spheres: Rows  # SPHERE_ROWS: the centre, and the radius of the ball by which it collides
    ball_radius: float  # at rest


class Muscles(NamedTuple):
    """Holds the muscle of each row of cells. A cell that has none has an amplitude of 0."""

    amplitudes: Rows
    phases: Rows  # two rows: the cosine and the sine
    activations: Rows
    work: Rows  # in J, since it was first metered
    rate: float  # the most that an activation changes in a substep
    radians_per_second: float  # of the clock
    delay: float


class Lattice(NamedTuple):
    """Holds the whole physical state of a voxel robot, and the ground under it."""

    nodes: Nodes
    drags: Rows  # the share of its speed that each node loses in a substep, besides what the air takes
    cells: Cells
    muscles: Muscles
    routes: Routes
    contacts: Contacts | None
    ground: Ground
    timing: Timing


def build_lattice(robot: VoxelRobot, world: SoftWorld, nudge: Nudge) -> Lattice:
    """Return a voxel robot's lattice, at rest in its start pose."""
    voxels, flesh = robot.voxels, flesh_of(robot.voxels)
    most_lags = _MOST_LAG * ~voxels.is_muscle
    for_clock = math.ceil(_LEAST_SUBSTEPS_IN_A_CYCLE * robot.clock_hz / world.steps_per_second)
    timing = Timing.of(max(stable_substeps(flesh, world.steps_per_second, lags=most_lags), for_clock), world)
    lags = least_lags(flesh, timing.seconds)
    dampings = (1 - lags) * flesh.damping_time / timing.seconds
    shear, bulk, bending, twisting = flesh.coefficients()
    materials = packed_rows(shear, bulk, bending[:, 0], twisting[:, 0], dampings, lags)
    amplitudes, radians = packed_rows(voxels.by_voxel("amplitude")), 2 * math.pi * voxels.total_phases
    cells = Cells(
        filled=voxels.count,
        gradient_scale=1 / (4 * voxels.size),
        materials=materials,
        strains=aligned_rows(np.tile(UNSTRAINED, (len(amplitudes), WIDTH))),
        volumes=aligned_rows(np.ones_like(amplitudes)),
        spheres=aligned_rows(np.zeros((SPHERE_ROWS, *amplitudes.shape))),
        ball_radius=RADIUS * voxels.size,
    )
    muscles = Muscles(
        amplitudes=amplitudes,
        phases=packed_rows(np.cos(radians), np.sin(radians)),
        activations=aligned_rows(np.zeros_like(amplitudes)),
        work=aligned_rows(np.zeros_like(amplitudes)),
        rate=max(world.muscle_rate, _RATE_PER_HERTZ * robot.clock_hz) * timing.seconds,
        radians_per_second=2 * math.pi * robot.clock_hz,
        delay=float(robot.delay),
    )
    masses = node_masses(voxels)

    def mean_at_nodes(name: str) -> Array:
        return _share_out(voxels, voxels.masses * voxels.by_voxel(name)) / masses

    nodes = Nodes(
        positions=packed_rows(*(voxels.rest_nodes @ nudge.rotation().T + nudge.shift(robot)).T),
        velocities=packed_rows(*np.zeros((3, len(masses)))),
        loads=packed_rows(*np.outer(world.gravity_vector, masses)),
        inverse_masses=packed_rows(1 / masses),
        frictions=packed_rows(world.ground_friction * mean_at_nodes("friction")),
        grips=packed_rows(world.ground_friction * mean_at_nodes("grip")),
    )
    node_rows = len(nodes.inverse_masses)
    return Lattice(
        nodes=nodes,
        drags=packed_rows(mean_at_nodes("drag") * timing.seconds),
        cells=cells,
        muscles=muscles,
        routes=build_routes(voxels.mesh.corners, node_rows),
        contacts=_contacts(voxels, cells.spheres, node_rows) if world.self_collision else None,
        ground=build_ground(nodes.positions, world, _TOUCH_MARGIN * voxels.size),
        timing=timing,
    )


def flesh_of(voxels: Voxels) -> Flesh:
    """Return the shape and material of each voxel."""
    moduli, densities = voxels.moduli, voxels.by_voxel("density")
    damping_times = voxels.by_voxel("damping") * crossing_time(voxels.size, moduli, densities)
    return Flesh(
        np.full((1, 3), voxels.size), moduli, voxels.by_voxel("poisson_ratio"), densities, damping_times
    )


def node_masses(voxels: Voxels) -> Array:
    """Return the mass of each node."""
    return _share_out(voxels, voxels.masses)


def node_addresses(nodes: NDArray[np.intp]) -> NDArray[np.int64]:
    """Return the addresses of the nodes that have these numbers."""
    return np.asarray(packed_address(nodes, 3), np.int64)


def _share_out(voxels: Voxels, amounts: Array) -> Array:
    """Return each node's sum of an eighth of the amount of each voxel that it is a corner of."""
    return np.asarray(np.bincount(voxels.mesh.corners.ravel(), np.repeat(amounts / 8, 8)), float)


def _contacts(voxels: Voxels, spheres: Rows, node_rows: int) -> Contacts:
    """Return contacts with a ball in each voxel on the surface."""
    mesh = voxels.mesh
    outer = np.unique(mesh.face_voxels)
    # Morton's order, which interleaves the bits of x, y and z, keeps the balls of a row close together.
    outer = outer[np.argsort(_SPACED_BITS[mesh.places[outer]] @ (4, 2, 1))]
    corners, neighbours = mesh.corners[outer], mesh.neighbours[outer]
    weights = np.full(corners.shape, 1 / 8, np.float32)
    balls = Balls(
        node_addresses(corners), weights, spheres, packed_address(outer, SPHERE_ROWS), are_placed=True
    )
    # Voxels that share a node or a neighbour are held apart by the flesh itself.
    bonds = np.hstack([corners + voxels.count, neighbours], dtype=np.int64)
    return build_contacts(balls, bonds, voxels.size, np.zeros(node_rows, np.int64))
