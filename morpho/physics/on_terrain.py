"""This module runs any engine's episode on uneven ground, and reads it in the world's frame."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from morpho.anatomy.robot import Robot
from morpho.physics.blocks import MOVES_PER_SECOND, Blocks
from morpho.physics.episode import Episode
from morpho.physics.neurons import Pose
from morpho.physics.terrain import ground_axes, laid_on_ground
from morpho.physics.world import Nudge, World


class GroundFrame:
    """Takes what an engine reads in the ground's frame into the world's."""

    def __init__(self, world: World) -> None:
        from scipy.spatial.transform import Rotation  # it is slow to load, and flat ground does without

        self.axes = ground_axes(world).T
        self._turn_quaternions = (Rotation.from_matrix(self.axes.T) * Rotation(np.eye(4))).as_quat()

    @np.errstate(invalid="ignore")  # a robot that has diverged may be at infinity
    def to_world(self, channel: str, samples: NDArray[Any]) -> NDArray[Any]:
        """Return some samples of a channel in the world's frame. Each is rounded as it would be alone."""
        if channel == "centre":
            return np.asarray((samples[:, None] @ self.axes)[:, 0])
        if channel != "shape":
            return samples
        if samples.shape[-1] == 3:
            return np.asarray(samples @ self.axes, samples.dtype)
        return np.concatenate(
            [samples[..., :3] @ self.axes, samples[..., 3:] @ self._turn_quaternions], axis=-1
        )


class OnTerrain:
    """Wraps an episode that runs in the ground's frame, and keeps its blocks under the robot.

    Its methods are those of `Episode`.
    """

    blocks: Blocks | None = None

    def __init__(
        self,
        start: Callable[[Robot, World, Nudge], Episode],
        robot: Robot,
        world: World,
        nudge: Nudge,
    ) -> None:
        robot, nudge = laid_on_ground(robot, world, nudge)
        self._inner = start(robot, world, nudge)
        self.network = self._inner.network
        self._frame = GroundFrame(world)
        self._steps_between_moves = max(world.steps_per_second // MOVES_PER_SECOND, 1)
        self._step = 0

    def advance(self, steps: int) -> None:
        blocks, end = self._inner.blocks, self._step + steps
        if blocks is None:
            self._inner.advance(steps)
            return
        while self._step < end:
            if (
                self._step % self._steps_between_moves == 0
                and np.isfinite(centre := self._inner.read("centre")).all()
            ):
                blocks.follow(centre)
            chunk = min(end - self._step, self._steps_between_moves - self._step % self._steps_between_moves)
            self._inner.advance(chunk)
            self._step += chunk

    def act(self, outputs: ArrayLike) -> None:
        self._inner.act(outputs)

    def feed(self, values: Mapping[str, float]) -> None:
        self._inner.feed(values)

    def pose(self) -> Pose:
        angles, root = self._inner.pose()
        return Pose(angles, root @ self._frame.axes)

    def read(self, channel: str) -> NDArray[Any]:
        if channel == "root":
            return self.pose().channel(channel)
        return np.asarray(self._frame.to_world(channel, self._inner.read(channel)[None])[0])

    def close(self) -> None:
        self._inner.close()
