"""This module runs one soft robot."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.robot import Robot
from morpho.physics.engines.soft.gauges import NO_GAUGES, Gauges, build_gauges
from morpho.physics.engines.soft.kernel import WorkMeter, advance, drive, read_pose
from morpho.physics.engines.soft.lanes import WIDTH, aligned_rows
from morpho.physics.engines.soft.lattice import build_lattice
from morpho.physics.engines.soft.layout import LINKS_PER_GROUP, OCTANTS, layout_for
from morpho.physics.engines.soft.muscle import full_moments
from morpho.physics.engines.soft.settings import SoftWorld
from morpho.physics.episode import Episode
from morpho.physics.neurons import Pose
from morpho.physics.world import Nudge

_STEPS_BETWEEN_RECENTRINGS = 2500


class SoftEpisode(Episode):
    """Simulates one robot as a lattice of elastic cells. It has no `blocks`: each node finds its own ground.

    A soft robot has no hinges. A joint's angle is how far its child link's far end has turned from its near
    end. Its torque is the active moment of that link's muscle, which is its activation × its moment at full
    activation. Much of that goes into bending the link itself, so it is not zero for an unloaded limb.
    """

    def __init__(self, robot: Robot, world: SoftWorld, nudge: Nudge) -> None:
        super().__init__(robot, world)
        self._robot, self._world = robot, world
        layout, links = layout_for(world.resolution), len(robot.links)
        self.lattice = build_lattice(robot, world, nudge, layout)
        # (links, n + 1, n + 1, n + 1, 3) indices into flattened rows
        self.addresses = layout.addresses(links)[..., None] + WIDTH * np.arange(3)
        volumes = np.prod([link.size for link in robot.links], axis=1)
        self.mass_shares = np.multiply.outer(volumes / volumes.sum(), layout.lattice_mass_shares)
        self._meter = WorkMeter(np.full(1, np.nan), aligned_rows(np.zeros(WIDTH)))
        self._is_intact = True
        self._step = 0

    def advance(self, steps: int) -> None:
        end = self._step + steps
        gauges = self._gauges if self.network.reads_pose else NO_GAUGES
        while self._step < end and self._is_intact:
            chunk = min(
                end - self._step, _STEPS_BETWEEN_RECENTRINGS - self._step % _STEPS_BETWEEN_RECENTRINGS
            )
            self._is_intact = advance(self.lattice, gauges, self._controller, self._meter, self._step, chunk)
            self._step += chunk
            if self._step % _STEPS_BETWEEN_RECENTRINGS == 0:
                self._recentre()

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

    def _recentre(self) -> None:
        """Keep the nodes near zero, where float32 is precise. A shift by whole metres rounds nothing."""
        nodes, ground = self.lattice.nodes, self.lattice.ground
        shift = np.trunc(nodes.positions[:3, 0]) * (1, 1, 0)
        for rows in (nodes.positions, ground.tops):
            rows.reshape(-1, 3, WIDTH)[...] -= shift[:, None] * (nodes.inverse_masses[:, None] > 0)
        ground.origin[:] += shift

    def _read(self, channel: str) -> NDArray[Any]:
        if channel == "touch":
            return self._controller.touching.copy()
        if channel == "torques":
            group, slot = np.divmod(self.lattice.muscle_links, LINKS_PER_GROUP)
            return np.asarray(self.lattice.cells.activations[group, slot * OCTANTS] * self._full_moments)
        if channel == "work":
            return np.array(np.nan_to_num(self._meter.total, copy=False)[0])
        shape, origin = self.lattice.nodes.positions.take(self.addresses), self.lattice.ground.origin
        if channel == "shape":
            return np.asarray(shape + origin, np.float32)
        if not self._is_intact:
            return np.full(3, np.nan)
        return np.asarray(origin + np.einsum("n,nk->k", self.mass_shares.ravel(), shape.reshape(-1, 3)))

    def close(self) -> None:
        """Do nothing, since there is nothing to release."""


start = SoftEpisode
