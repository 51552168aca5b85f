"""The soft engine's side of the engine interface."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.robot import Robot
from morpho.physics.blocks import Blocks
from morpho.physics.engine import Channel
from morpho.physics.engines.soft.gauges import NO_GAUGES, build_gauges
from morpho.physics.engines.soft.kernel import Nerves, act, advance
from morpho.physics.engines.soft.lanes import WIDTH, aligned_rows
from morpho.physics.engines.soft.lattice import build_lattice
from morpho.physics.engines.soft.layout import layout_for
from morpho.physics.neurons import build_network
from morpho.physics.world import Nudge, World

_STEPS_BETWEEN_RECENTRINGS = 2500


class SoftEpisode:
    blocks: Blocks | None = None  # each node finds its own

    def __init__(self, robot: Robot, world: World, nudge: Nudge) -> None:
        layout, links = layout_for(world.resolution), len(robot.links)
        self.lattice = build_lattice(robot, world, nudge, layout)
        # (links, n + 1, n + 1, n + 1, 3) indices into flattened rows
        self.addresses = layout.addresses(links)[..., None] + WIDTH * np.arange(3)
        volumes = np.prod([link.size for link in robot.links], axis=1)
        self.mass_shares = np.multiply.outer(volumes / volumes.sum(), layout.lattice_mass_shares)
        self.network = network = build_network(robot, world)
        self._nerves = Nerves(
            network=network,
            is_sensor=np.array([link.sensor for link in robot.links]),
            touching=np.zeros(links, bool),
            outputs=np.zeros(len(robot.joints)),
            restless=np.ones(1, bool),
            gauges=build_gauges(robot, self.addresses[..., 0]) if network.reads_pose else NO_GAUGES,
            work=np.full(1, np.nan),
            scratch=aligned_rows(np.zeros(WIDTH)),
        )
        self._is_intact = True
        self._step = 0

    def advance(self, steps: int) -> None:
        end = self._step + steps
        while self._step < end and self._is_intact:
            chunk = min(
                end - self._step, _STEPS_BETWEEN_RECENTRINGS - self._step % _STEPS_BETWEEN_RECENTRINGS
            )
            self._is_intact = advance(self.lattice, self._nerves, self._step, chunk)
            self._step += chunk
            if self._step % _STEPS_BETWEEN_RECENTRINGS == 0:
                self._recentre()

    def drive(self, outputs: NDArray[np.float64]) -> None:
        """Give each muscle an activation to move toward, as the brain does."""
        act(self.lattice, outputs)

    def _recentre(self) -> None:
        """Keep the nodes near zero, where float32 is precise. A shift by whole metres rounds nothing."""
        nodes, ground = self.lattice.nodes, self.lattice.ground
        shift = np.trunc(nodes.positions[:3, 0]) * (1, 1, 0)
        for rows in (nodes.positions, ground.tops):
            rows.reshape(-1, 3, WIDTH)[...] -= shift[:, None] * (nodes.inverse_masses[:, None] > 0)
        ground.origin[:] += shift

    def read(self, channel: Channel) -> NDArray[Any]:
        if channel == "touch":
            return self._nerves.touching.copy()
        if channel == "work":
            return np.array(np.nan_to_num(self._nerves.work, copy=False)[0])
        shape, origin = self.lattice.nodes.positions.take(self.addresses), self.lattice.ground.origin
        if channel == "shape":
            return np.asarray(shape + origin, np.float32)
        if not self._is_intact:
            return np.full(3, np.nan)
        return np.asarray(origin + np.einsum("n,nk->k", self.mass_shares.ravel(), shape.reshape(-1, 3)))

    def close(self) -> None:
        """There is nothing to release."""


start = SoftEpisode
