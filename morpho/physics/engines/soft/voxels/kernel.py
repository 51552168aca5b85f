"""This module steps a voxel robot in a compiled loop."""

import math

import numpy as np
from numpy.typing import NDArray

from morpho.physics.engines.soft.contacts.impulses import collide
from morpho.physics.engines.soft.nodes import drift
from morpho.physics.engines.soft.pose import read_root
from morpho.physics.engines.soft.rows import load
from morpho.physics.engines.soft.voxels.brain import Brain, clock_reading, think
from morpho.physics.engines.soft.voxels.lattice import Lattice
from morpho.physics.engines.soft.voxels.routes import Routes
from morpho.physics.engines.soft.voxels.substep import activate, kick_nodes, push_corners
from morpho.physics.neurons import ControllerState, Flags, Pose
from morpho.physics.simd.lanes import WIDTH, lowest_bit
from morpho.support.compiling import compiled, inlined


@compiled(variant=WIDTH)
def advance(
    lattice: Lattice,
    brain: Brain,
    root: NDArray[np.int64],
    controller: ControllerState,
    is_metered: bool,
    first_step: int,
    steps: int,
) -> bool:
    """Step, sense, think and act, `steps` times. Stop and return False if a cell turns inside out."""
    nodes, timing, has_network = lattice.nodes, lattice.timing, len(brain.senses) > 0
    for step in range(first_step + 1, first_step + steps + 1):
        controller.touching[:] = False
        needs_touch, inverted = has_network or step == first_step + steps, 0
        for substep in range(timing.substeps):
            seconds = ((step - 1) * timing.substeps + substep) * timing.seconds
            _work_muscles(lattice, brain, seconds, is_metered)
            inverted |= push_corners(lattice)
            kick_nodes(lattice)
            collide(lattice.contacts, nodes, timing.seconds)
            for row in range(len(nodes.inverse_masses)):
                grounded_lanes = drift(row, nodes, lattice.ground, timing)
                if needs_touch and substep == timing.substeps - 1:
                    _sense_touch(lattice.routes, row, grounded_lanes, controller.touching)
        if inverted:
            return False
        if has_network:
            if controller.network.reads_pose:
                read_root(nodes, lattice.ground, root, controller.network.pose)
            think(brain, lattice, controller, step)
    return True


@compiled(variant=WIDTH)
def read_pose(lattice: Lattice, root: NDArray[np.int64], pose: Pose) -> None:
    """Fill in the root's pose. It is compiled so that it rounds as the loop does."""
    read_root(lattice.nodes, lattice.ground, root, pose)


@inlined
def _work_muscles(lattice: Lattice, brain: Brain, seconds: float, is_metered: bool) -> None:
    """Move each muscle toward its network's output, or else toward the clock."""
    muscles = lattice.muscles
    if seconds < muscles.delay:
        return
    angle = muscles.radians_per_second * seconds
    sine, cosine = math.sin(angle), math.cos(angle)
    for row in range(len(muscles.activations)):
        target = load(brain.outputs, row) if len(brain.senses) else clock_reading(muscles, row, sine, cosine)
        activate(row, target, muscles, lattice.cells, is_metered)


@inlined
def _sense_touch(routes: Routes, row: int, lanes: int, touching: Flags) -> None:
    """Mark the voxels that have, as a corner, a node in these lanes of a row."""
    while lanes:
        lane, lanes = lowest_bit(lanes), lanes & (lanes - 1)
        for corner in range(8):
            further = routes.cell_lanes[row, corner, lane]
            if further >= 0:
                touching[routes.first_cells[row, corner] + further] = True
