"""This module holds what the episodes of soft trees and of voxel robots share."""

from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.robot import Robot
from morpho.physics.episode import Episode
from morpho.physics.simd.lanes import WIDTH
from morpho.physics.world import World

_STEPS_BETWEEN_RECENTRINGS = 2500


class SoftEpisode(Episode):
    """Simulates one robot as a lattice of elastic cells. It has no `blocks`: each node finds its own ground.

    The lattice has `nodes` and a `ground`. `addresses` and `masses` are in the order of the "shape" channel.
    """

    def __init__(
        self,
        robot: Robot,
        world: World,
        lattice: Any,
        addresses: NDArray[np.int64],
        masses: NDArray[np.float64],
    ) -> None:
        super().__init__(robot, world)
        self.lattice = lattice
        self.addresses = addresses[..., None] + WIDTH * np.arange(3)  # of each node's x, y and z
        self.mass_shares = masses / masses.sum()
        # A power of two that is about the size of a link, or of a voxel body.
        self._recentring_unit = 2.0 ** np.round(np.log2(max(robot.links[0].size)))
        self._is_intact = True
        self._step = 0

    @abstractmethod
    def _advance(self, first_step: int, steps: int) -> bool:
        """Run the kernel, and return False if a cell has turned inside out."""

    def advance(self, steps: int) -> None:
        end = self._step + steps
        while self._step < end and self._is_intact:
            chunk = min(
                end - self._step, _STEPS_BETWEEN_RECENTRINGS - self._step % _STEPS_BETWEEN_RECENTRINGS
            )
            self._is_intact = self._advance(self._step, chunk)
            self._step += chunk
            if self._step % _STEPS_BETWEEN_RECENTRINGS == 0:
                self._recentre()

    def _recentre(self) -> None:
        """Keep the nodes near zero, where float32 is precise. A shift by whole units rounds nothing."""
        nodes, ground, unit = self.lattice.nodes, self.lattice.ground, self._recentring_unit
        shift = np.trunc(nodes.positions[:3, 0] / unit) * (unit, unit, 0)
        for rows in (nodes.positions, ground.tops):
            rows.reshape(-1, 3, WIDTH)[...] -= shift[:, None] * (nodes.inverse_masses[:, None] > 0)
        ground.origin[:] += shift

    def _read(self, channel: str) -> NDArray[Any]:
        if channel == "touch":
            return self._controller.touching.copy()
        shape, origin = self.lattice.nodes.positions.take(self.addresses), self.lattice.ground.origin
        if channel == "shape":
            return np.asarray(shape + origin, np.float32)
        if not self._is_intact:
            return np.full(3, np.nan)
        return np.asarray(origin + np.einsum("n,nk->k", self.mass_shares.ravel(), shape.reshape(-1, 3)))

    def close(self) -> None:
        """Do nothing, since there is nothing to release."""
