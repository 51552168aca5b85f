"""This module runs one soft tree."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.robot import Robot
from morpho.physics.engines.soft.episode import SoftEpisode
from morpho.physics.engines.soft.settings import SoftWorld
from morpho.physics.engines.soft.trees.gauges import NO_GAUGES, Gauges, build_gauges
from morpho.physics.engines.soft.trees.kernel import WorkMeter, advance, drive, read_pose
from morpho.physics.engines.soft.trees.lattice import Lattice, build_lattice
from morpho.physics.engines.soft.trees.layout import LINKS_PER_GROUP, OCTANTS, layout_for
from morpho.physics.engines.soft.trees.muscle import full_moments
from morpho.physics.neurons import Pose
from morpho.physics.simd.lanes import WIDTH, aligned_rows
from morpho.physics.world import Nudge


class TreeEpisode(SoftEpisode):
    """Simulates a tree of soft links.

    It has no hinges. A joint's angle is how far its child link's far end has turned from its near end. Its
    torque is the active moment of that link's muscle, which is its activation × its moment at full
    activation. Much of that goes into bending the link itself, so it is not zero for an unloaded limb.
    """

    lattice: Lattice

    def __init__(self, robot: Robot, world: SoftWorld, nudge: Nudge) -> None:
        self._robot, self._world = robot, world
        layout = layout_for(world.resolution)
        volumes = np.prod([link.size for link in robot.links], axis=1)
        masses = np.multiply.outer(volumes, layout.lattice_mass_shares)
        lattice = build_lattice(robot, world, nudge, layout)
        super().__init__(robot, world, lattice, layout.addresses(len(robot.links)), masses)
        self._meter = WorkMeter(np.full(1, np.nan), aligned_rows(np.zeros(WIDTH)))

    def _advance(self, first_step: int, steps: int) -> bool:
        gauges = self._gauges if self.network.reads_pose else NO_GAUGES
        return advance(self.lattice, gauges, self._controller, self._meter, first_step, steps)

    def pose(self) -> Pose:
        read_pose(self.lattice, self._gauges, self.network.pose)
        return self.network.pose

    def _drive(self, outputs: NDArray[np.float64]) -> None:
        drive((self.lattice, NO_GAUGES), outputs)

    @cached_property
    def _gauges(self) -> Gauges:
        return build_gauges(self._robot, self.addresses[..., 0])

    @cached_property
    def _full_moments(self) -> NDArray[np.float64]:
        return full_moments(self._robot, self._world)

    def _read(self, channel: str) -> NDArray[Any]:
        if channel == "torques":
            group, slot = np.divmod(self.lattice.muscle_links, LINKS_PER_GROUP)
            return np.asarray(self.lattice.cells.activations[group, slot * OCTANTS] * self._full_moments)
        if channel == "work":
            return np.array(np.nan_to_num(self._meter.total, copy=False)[0])
        return super()._read(channel)
