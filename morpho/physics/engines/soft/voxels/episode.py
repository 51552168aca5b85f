"""This module runs one voxel robot."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.voxels.body import Voxels
from morpho.anatomy.voxels.robot import VoxelRobot
from morpho.physics.engines.soft.episode import SoftEpisode
from morpho.physics.engines.soft.settings import SoftWorld
from morpho.physics.engines.soft.voxels.brain import build_brain
from morpho.physics.engines.soft.voxels.kernel import advance, read_pose
from morpho.physics.engines.soft.voxels.lattice import Lattice, build_lattice, node_addresses, node_masses
from morpho.physics.neurons import Pose
from morpho.physics.world import Nudge


class VoxelEpisode(SoftEpisode):
    """Simulates a voxel robot. It has no joints, and its root is the voxel nearest to its middle."""

    lattice: Lattice

    def __init__(self, robot: VoxelRobot, world: SoftWorld, nudge: Nudge) -> None:
        lattice, masses = build_lattice(robot, world, nudge), node_masses(robot.voxels)
        super().__init__(robot, world, lattice, node_addresses(np.arange(len(masses))), masses)
        self._brain = build_brain(robot, len(lattice.cells.volumes))
        self._root = _root_gauge(robot.voxels)
        self._is_metered = False

    def _advance(self, first_step: int, steps: int) -> bool:
        return advance(
            self.lattice, self._brain, self._root, self._controller, self._is_metered, first_step, steps
        )

    def pose(self) -> Pose:
        read_pose(self.lattice, self._root, self.network.pose)
        return self.network.pose

    def _drive(self, outputs: NDArray[np.float64]) -> None:
        """Do nothing, since it has no joints to drive."""

    def _read(self, channel: str) -> NDArray[Any]:
        muscles, count = self.lattice.muscles, self.lattice.cells.filled
        if channel == "activation":
            return np.asarray(muscles.activations * (muscles.amplitudes > 0)).ravel()[:count]
        if channel == "work":
            self._is_metered = True
            return np.array(muscles.work.ravel()[:count].sum(dtype=float))
        return np.zeros(0) if channel == "torques" else super()._read(channel)


def _root_gauge(voxels: Voxels) -> NDArray[np.int64]:
    """Return the addresses that `read_root` needs, from the edges of the voxel nearest to the middle."""
    places = voxels.mesh.places
    middle = ((places - places.mean(axis=0)) ** 2).sum(axis=1).argmin()
    return node_addresses(voxels.mesh.corners[middle, [0, 0, 4, 0, 2]])
