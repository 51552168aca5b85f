"""This module runs any engine's episode on uneven ground, and reads it in the world's frame."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.transform import Rotation

from morpho.anatomy.robot import Robot
from morpho.physics.blocks import MOVES_PER_SECOND, Blocks
from morpho.physics.episode import Episode
from morpho.physics.neurons import Pose
from morpho.physics.terrain import ground_axes, laid_on_ground
from morpho.physics.world import Nudge, World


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
        self._to_world = ground_axes(world).T
        self._turn_quaternions = (Rotation.from_matrix(self._to_world.T) * Rotation(np.eye(4))).as_quat()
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
        return Pose(angles, root @ self._to_world)

    def read(self, channel: str) -> NDArray[Any]:
        if channel == "root":
            return self.pose().channel(channel)
        values = self._inner.read(channel)
        if channel not in ("centre", "shape"):
            return values
        if values.shape[-1] == 3:
            return np.asarray(values @ self._to_world, values.dtype)
        return np.hstack([values[:, :3] @ self._to_world, values[:, 3:] @ self._turn_quaternions])

    def close(self) -> None:
        self._inner.close()
