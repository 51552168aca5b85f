"""Running an episode and sampling it, for every engine."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.robot import Robot
from morpho.physics.engine import Channel, start_episode
from morpho.physics.terrain import has_sunk
from morpho.physics.world import NO_NUDGE, Nudge, World

ALL_CHANNELS: tuple[Channel, ...] = ("centre", "touch", "shape", "work")
_STEPS_BETWEEN_CHECKS = 250
_STEPS_BETWEEN_VERDICTS = 50


def channels_of(robot: Robot) -> tuple[Channel, ...]:
    """Return every channel that an episode of this robot can record."""
    return (*ALL_CHANNELS, "objects") if robot.scenery.props else ALL_CHANNELS


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Samples of an episode, from its start to its last step, its divergence, or where it was stopped.

    `trajectory["centre"]`: (samples, 3), the centre of mass.
    `trajectory["touch"]`: (samples, links), whether each link touches the ground.
    `trajectory["shape"]`: (samples, links, 7), each link's centre and (x, y, z, w) quaternion; for a
    soft robot (samples, links, n + 1, n + 1, n + 1, 3), the nodes of each link's lattice.
    `trajectory["work"]`: (samples,), the joules that the motors have put in so far. Braking earns none back.
    `trajectory["objects"]`: (samples, objects, 7), the poses of a world.sdf's objects, if it has any.

    It may hold several legs, each an episode from the start, one after another.
    """

    steps: NDArray[np.int64]  # (samples,) the step at which each was taken
    channels: Mapping[Channel, NDArray[Any]]
    diverged: bool
    stopped: bool = False
    steps_per_second: int = 240

    def __getitem__(self, channel: Channel) -> NDArray[Any]:
        return self.channels[channel]

    @property
    def seconds(self) -> NDArray[np.float64]:
        return self.steps / self.steps_per_second

    @property
    def link_centres(self) -> NDArray[np.float64]:
        """(samples, links, 3), for rigid and soft robots alike."""
        shape = self["shape"]
        return np.asarray(shape[..., :3] if shape.ndim == 3 else shape.mean(axis=(2, 3, 4), dtype=float))

    @property
    def legs(self) -> list[Self]:
        ends = [0, *np.flatnonzero(self.steps[1:] == 0) + 1, len(self.steps)]
        parts = [slice(*pair) for pair in pairwise(ends)]
        return [
            replace(self, steps=self.steps[part], channels={name: self[name][part] for name in self.channels})
            for part in parts
        ]

    @classmethod
    def joined(cls, legs: Sequence[Self]) -> Self:
        """It ends as the last leg does."""
        channels = {name: np.concatenate([leg[name] for leg in legs]) for name in legs[0].channels}
        return replace(legs[-1], steps=np.concatenate([leg.steps for leg in legs]), channels=channels)


def simulate(
    robot: Robot,
    world: World,
    nudge: Nudge = NO_NUDGE,
    channels: tuple[Channel, ...] = ("centre",),
    interval: int | None = None,
    is_hopeless: Callable[[int, list[float]], bool] | None = None,
) -> Trajectory:
    """Run one episode, sampling `channels` at its start, at its end, and every `interval` steps.

    `is_hopeless` is shown the step and the centre of mass now and then, and may stop the episode.
    """
    sampled = {*range(0, world.steps, interval or world.steps), world.steps}
    # Checks keep their own rhythm, so that recording an episode cannot change its verdict.
    checked = {*range(_STEPS_BETWEEN_CHECKS, world.steps, _STEPS_BETWEEN_CHECKS), world.steps}
    judged = range(_STEPS_BETWEEN_VERDICTS, world.steps if is_hopeless else 0, _STEPS_BETWEEN_VERDICTS)
    steps: list[int] = []
    samples: dict[Channel, list[NDArray[Any]]] = {channel: [] for channel in channels}
    reach = world.max_speed / world.steps_per_second
    diverged = stopped = False

    with closing(start_episode(robot, world, nudge)) as episode:
        now, last_check, last_centre = 0, 0, episode.read("centre").tolist()
        for step in sorted({*sampled, *checked, *judged}):
            episode.advance(step - now)
            now = step
            if step in checked or step in judged:
                centre = episode.read("centre").tolist()
            if step in checked:
                # Written so that NaN fails.
                diverged = not (
                    math.dist(centre, last_centre) <= reach * (step - last_check)
                    and not has_sunk(robot, world, centre)
                )
                last_check, last_centre = step, centre
            if is_hopeless and step in judged and not diverged:
                stopped = is_hopeless(step, centre)
            if step in sampled or diverged or stopped:
                steps.append(step)
                for channel, values in samples.items():
                    values.append(episode.read(channel))
            if diverged or stopped:
                break
    recorded = {name: np.array(values) for name, values in samples.items()}
    return Trajectory(np.array(steps), recorded, diverged, stopped, world.steps_per_second)
