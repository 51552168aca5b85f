"""This module runs rigid robots: one a step at a time, or a whole batch at once."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.robot import Robot
from morpho.physics.engines.rigid.batch import ANGLE, PLACE, STEP, TURN, channel_of, packed
from morpho.physics.engines.rigid.kernel import run_batch
from morpho.physics.engines.rigid.settings import RigidWorld
from morpho.physics.episode import Episode
from morpho.physics.neurons import Array, Pose
from morpho.physics.on_terrain import GroundFrame
from morpho.physics.referee import SAMPLE, timetable_of
from morpho.physics.request import Request, Scene
from morpho.physics.terrain import laid_on_ground
from morpho.physics.trajectory import Trajectory
from morpho.physics.world import Nudge
from morpho.support.errors import MorphoError

_MOST_STEPS = 2**24  # that a float32 can count


class RigidEpisode(Episode):
    """Simulates one robot in the first lane of a batch, whose one stop is moved on at each call."""

    def __init__(self, robot: Robot, world: RigidWorld, nudge: Nudge) -> None:
        super().__init__(robot, world)
        request = Request(robot, Scene(robot.goal), nudge, ("shape",))
        self._batch = packed([request], [np.array([[0, SAMPLE]])], world)
        self._run()

    def advance(self, steps: int) -> None:
        batch = self._batch
        if not 0 <= steps <= _MOST_STEPS - batch.timetables[0, 0]:
            raise MorphoError(f"a rigid episode only goes forward, for {_MOST_STEPS} steps; start a new one")
        batch.timetables[0, 0] += steps
        batch.episodes["sample"] = batch.episodes["link_sample"] = 0
        batch.simulation.robots["busy"] = 1
        self._run()

    def _run(self) -> None:
        batch, network = self._batch, self.network
        run_batch(batch)
        network.values[:] = batch.brains.values[:, 0]
        network.pose.angles[:] = batch.link_samples[1:, ANGLE]
        network.pose.root[0] = batch.link_samples[0, PLACE:TURN]
        network.pose.root[1:] = batch.simulation.links["axes"][0, :2, :, 0]

    def feed(self, values: Mapping[str, float]) -> None:
        super().feed(values)
        self._batch.brains.fed_values[:, 0] = self.network.fed_values

    def pose(self) -> Pose:
        return self.network.pose

    def _release_motors(self) -> None:
        super()._release_motors()
        self._batch.brains.drives[0] = False

    def _drive(self, outputs: Array) -> None:
        self._batch.brains.outputs[: len(outputs), 0] = outputs

    def _read(self, channel: str) -> NDArray[Any]:
        return np.asarray(channel_of(self._batch.samples, self._batch.link_samples, channel)[0])

    def close(self) -> None:
        """Do nothing, since its arrays are freed with this object."""


def run_together(requests: Sequence[Request], world: RigidWorld) -> list[Trajectory]:
    """Return the trajectory of each request, none of which has inputs of the user's."""
    robots = [request.scene.holding(request.robot) for request in requests]
    frame = None if world.terrain == "flat" else GroundFrame(world)
    laid = []
    for request, robot in zip(requests, robots, strict=True):
        body, nudge = laid_on_ground(robot, world, request.nudge) if frame else (robot, request.nudge)
        laid.append(request if body is request.robot else replace(request, robot=body, nudge=nudge))
    batch = packed(laid, [timetable_of(request, world.steps) for request in requests], world)

    firsts = batch.episodes[["sample", "link_sample"]].tolist()
    run_batch(batch)
    ends = batch.episodes[["sample", "link_sample", "diverged", "stopped"]].tolist()

    trajectories = []
    for request, robot, first, (*end, diverged, stopped) in zip(requests, robots, firsts, ends, strict=True):
        samples, link_samples = batch.samples[first[0] : end[0]], batch.link_samples[first[1] : end[1]]
        channels = {name: channel_of(samples, link_samples, name) for name in request.channels}
        if frame:
            channels = {name: frame.to_world(name, values) for name, values in channels.items()}
        steps = samples[:, STEP].astype(np.int64)
        trajectories.append(Trajectory(steps, channels, diverged, stopped, world.steps_per_second, robot))
    return trajectories
