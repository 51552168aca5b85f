"""One robot in its world, a step at a time."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from morpho.anatomy.robot import Robot
from morpho.physics.blocks import Blocks
from morpho.physics.neurons import Array, ControllerState, Pose, build_network
from morpho.physics.world import World
from morpho.support.errors import MorphoError


class Episode(ABC):
    """One robot in its world, with a brain that outside code can feed, or take the motors from.

    An engine subclasses it with the five abstract methods.
    """

    blocks: Blocks | None = None  # any blocks of ground that must be kept under the robot

    def __init__(self, robot: Robot, world: World) -> None:
        self.network = build_network(robot, world)
        sensed = {neuron.part for neuron in robot.neurons if neuron.kind == "sensor"}
        self._controller = ControllerState(
            network=self.network,
            is_sensor=np.array([link in sensed for link in range(len(robot.links))]),
            touching=np.zeros(robot.part_count, bool),
            outputs=np.zeros(len(robot.joints)),
            is_awake=np.ones(1, bool),
            brain_drives=np.ones(1, bool),
        )
        self._outside_inputs = [
            (index, neuron.kind)
            for index, neuron in enumerate(robot.neurons)
            if neuron.kind not in robot.neuron_kinds
        ]

    def act(self, outputs: ArrayLike) -> None:
        """Make the motors follow `outputs` from the next physics step on, in place of the brain.

        There is one output for each joint, from -1 to 1, and any beyond that range is clipped. The brain
        goes on sensing and thinking, but never drives the motors again.
        """
        values, joints = np.asarray(outputs, np.float64), len(self._controller.outputs)
        if values.shape != (joints,) or np.isnan(values).any():
            raise MorphoError(f"give a number from -1 to 1 for each of {joints} joints, not {outputs!r}")
        if self._controller.brain_drives[0]:
            self._release_motors()
        self._drive(values.clip(-1, 1))

    def _release_motors(self) -> None:
        """Take the motors away from the brain, at the first call of `act`."""
        self._controller.brain_drives[0] = False

    def feed(self, values: Mapping[str, float]) -> None:
        """Set the brain's outside inputs by their kind. A kind that it lacks is ignored.

        An outside input is a neuron of any kind that is not built in. It is 0 until it is fed, and keeps
        its value until it is fed again. The brain reads it after the next physics step, as it does a sensor.
        """
        for neuron, kind in self._outside_inputs:
            if kind in values:
                if not math.isfinite(values[kind]):
                    raise MorphoError(f"the brain input {kind!r} must be a finite number, not {values[kind]}")
                self.network.fed_values[neuron] = values[kind]
                self._controller.is_awake[0] = True

    def read(self, channel: str) -> NDArray[Any]:
        """Return the present value of a channel. Reading never alters the motion.

        `Trajectory` describes the channels, except for "root": (6,), the x and y of the root link's position,
        of its x axis, and of its y axis. Work may count only from when that channel is first read.
        """
        return self.pose().channel(channel) if channel in ("angles", "root") else self._read(channel)

    @abstractmethod
    def advance(self, steps: int) -> None:
        """Step the physics, then sense, think and act, `steps` times."""

    @abstractmethod
    def pose(self) -> Pose:
        """Return the joint angles and the root's pose, whether or not the brain reads them."""

    @abstractmethod
    def close(self) -> None:
        """Release whatever the episode holds."""

    @abstractmethod
    def _drive(self, outputs: Array) -> None:
        """Give each motor the target for its output, which it keeps until it is given another."""

    @abstractmethod
    def _read(self, channel: str) -> NDArray[Any]:
        """Return a channel that is not part of the pose."""
