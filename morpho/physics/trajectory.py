"""The record of an episode."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.voxels.robot import VoxelRobot
from morpho.physics.channels import Channel, checked_channel


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Samples of an episode, from its start to its last step, its divergence, or where it was stopped.

    `trajectory["centre"]`: (samples, 3), the centre of mass.
    `trajectory["touch"]`: (samples, links), whether each link touches the ground.
    `trajectory["shape"]`: (samples, links, 7), each link's centre and (x, y, z, w) quaternion; for a
    soft robot (samples, links, n + 1, n + 1, n + 1, 3), the nodes of each link's lattice.
    `trajectory["work"]`: (samples,), the joules that the motors have put in so far. Braking earns none back.
    `trajectory["angles"]`: (samples, joints), each joint's angle in rad.
    `trajectory["torques"]`: (samples, joints), the torque that each motor last applied, in N·m.
    `trajectory["objects"]`: (samples, objects, 7), the poses of a world.sdf's objects, if it has any.

    A voxel robot has voxels in place of links, in the order of `robot.voxels.mesh.places`. Its "shape" is
    (samples, nodes, 3), and `trajectory["activation"]` is (samples, voxels): each muscle's swelling, from -1
    to 1, and 0 for a voxel that is no muscle.

    `robot` is the robot that moved, with its `links`, `joints` and `neurons`. For a task with several goals
    the trajectory holds several legs, each an episode from the start, one after another.
    """

    steps: NDArray[np.int64]  # (samples,) the step at which each was taken
    channels: Mapping[Channel, NDArray[Any]]
    diverged: bool
    stopped: bool = False
    steps_per_second: int = 240
    robot: Any = None

    def __getitem__(self, channel: Channel) -> NDArray[Any]:
        return self.channels[checked_channel(channel, self.channels)]

    @property
    def seconds(self) -> NDArray[np.float64]:
        """The time of each sample, from the start of its leg."""
        return self.steps / self.steps_per_second

    @property
    def link_centres(self) -> NDArray[np.float64]:
        """The (samples, links, 3) centres of the links or voxels, for rigid and soft robots alike."""
        shape = self["shape"]
        if isinstance(self.robot, VoxelRobot):
            corners = (shape[:, nodes].astype(float) for nodes in self.robot.voxels.mesh.corners.T)
            return np.asarray(sum(corners) / 8)
        return np.asarray(shape[..., :3] if shape.ndim == 3 else shape.mean(axis=(2, 3, 4), dtype=float))

    @property
    def is_soft(self) -> bool:
        """Whether its body is recorded as nodes, and not as poses."""
        return bool(self["shape"].shape[-1] == 3)

    @property
    def legs(self) -> list[Self]:
        """The trajectory of each leg."""
        later = self.steps[1:]
        if np.count_nonzero(later) == len(later):  # since each leg begins at step 0
            return [self]
        ends = [0, *np.flatnonzero(later == 0) + 1, len(self.steps)]
        parts = [slice(*pair) for pair in pairwise(ends)]
        return [
            replace(self, steps=self.steps[part], channels={name: self[name][part] for name in self.channels})
            for part in parts
        ]

    @property
    def steps_taken(self) -> int:
        """The number of steps that were simulated, over all of its legs."""
        return sum([int(leg.steps[-1] - leg.steps[0]) for leg in self.legs])

    def copy(self) -> Self:
        """Return a trajectory whose arrays can be edited without changing this one."""
        channels = {name: samples.copy() for name, samples in self.channels.items()}
        return type(self)(
            self.steps.copy(), channels, self.diverged, self.stopped, self.steps_per_second, self.robot
        )

    @classmethod
    def joined(cls, legs: Sequence[Self]) -> Self:
        """Return one trajectory that holds these legs, and ends as the last one does."""
        if len(legs) == 1:
            return legs[0]
        channels = {name: np.concatenate([leg[name] for leg in legs]) for name in legs[0].channels}
        return replace(legs[-1], steps=np.concatenate([leg.steps for leg in legs]), channels=channels)
