"""This module steps a soft tree in a compiled loop."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morpho.physics.engines.soft.contacts.impulses import collide
from morpho.physics.engines.soft.pose import direction, read_root
from morpho.physics.engines.soft.rows import store
from morpho.physics.engines.soft.trees.gauges import Gauges
from morpho.physics.engines.soft.trees.lattice import Lattice
from morpho.physics.engines.soft.trees.layout import LINKS_PER_GROUP, OCTANTS
from morpho.physics.engines.soft.trees.substep import kick_nodes, move_nodes, muscle_work, push_nodes
from morpho.physics.engines.soft.trees.ties import pull_ties
from morpho.physics.neurons import ControllerState, Pose, make_control_step, note_touch
from morpho.physics.simd.lanes import WIDTH, Rows
from morpho.physics.vectors import cross, dot
from morpho.support.compiling import compiled, inlined


class WorkMeter(NamedTuple):
    """Adds up the work that the muscles do."""

    total: NDArray[np.float64]  # (1,) in J, or NaN until it is first read
    scratch: Rows  # one row


@inlined
def _sense_touch(group: int, grounded_lanes: int, controller: ControllerState) -> None:
    for link in range(group * LINKS_PER_GROUP, min((group + 1) * LINKS_PER_GROUP, len(controller.touching))):
        touches = grounded_lanes >> (link % LINKS_PER_GROUP * OCTANTS) & (2**OCTANTS - 1) != 0
        note_touch(controller, link, touches)


@inlined
def drive(body: tuple[Lattice, Gauges], outputs: NDArray[np.float64]) -> None:
    """Give each muscle its output as the activation to move toward."""
    lattice = body[0]
    for joint in range(len(outputs)):
        group, slot = divmod(lattice.muscle_links[joint], LINKS_PER_GROUP)
        for octant in range(OCTANTS):
            lattice.cells.target_activations[group, slot * OCTANTS + octant] = outputs[joint]


@inlined
def _read_pose(body: tuple[Lattice, Gauges], pose: Pose) -> None:
    lattice, gauges = body
    nodes = lattice.nodes
    for joint in range(len(gauges.joints)):
        lines = gauges.joints[joint]
        axis, near, far = direction(nodes, lines[0]), direction(nodes, lines[1]), direction(nodes, lines[2])
        pose.angles[joint] = math.atan2(dot(axis, cross(near, far)), dot(near, far))
    read_root(nodes, lattice.ground, gauges.root, pose)


@compiled(variant=WIDTH)
def read_pose(lattice: Lattice, gauges: Gauges, pose: Pose) -> None:
    """Fill in the joint angles and the root's pose. It is compiled so that it rounds as the loop does."""
    _read_pose((lattice, gauges), pose)


_control_step = inlined(make_control_step(_read_pose, drive))


@inlined
def _add_work(lattice: Lattice, meter: WorkMeter) -> None:
    for group in range(len(lattice.cells.activations)):
        store(meter.scratch, 0, muscle_work(group, lattice.cells))
        for slot in range(LINKS_PER_GROUP):
            meter.total[0] += meter.scratch[0, slot * OCTANTS]


@compiled(variant=WIDTH)
def advance(
    lattice: Lattice,
    gauges: Gauges,
    controller: ControllerState,
    meter: WorkMeter,
    first_step: int,
    steps: int,
) -> bool:
    """Step, sense, think and act, `steps` times. Stop and return False if a cell turns inside out."""
    nodes, cells, timing = lattice.nodes, lattice.cells, lattice.timing
    for step in range(first_step + 1, first_step + steps + 1):
        inverted = 0
        for substep in range(timing.substeps):
            pull_ties(lattice.ties, nodes.positions, lattice.forces)
            for group in range(len(cells.activations)):
                inverted |= push_nodes(group, nodes.positions, lattice.forces, cells)
                kick_nodes(group, lattice)
            collide(lattice.contacts, nodes, timing.seconds)
            for group in range(len(cells.activations)):
                touching = move_nodes(group, lattice)
                if substep == timing.substeps - 1:
                    _sense_touch(group, touching, controller)
        if inverted:
            return False
        if meter.total[0] >= 0:
            _add_work(lattice, meter)
        _control_step(controller, (lattice, gauges), step)
    return True
