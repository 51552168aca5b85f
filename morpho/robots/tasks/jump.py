"""Jumping as high as possible."""

import numpy as np

from morpho.anatomy.assembly import placed_ground
from morpho.physics.trajectory import Trajectory
from morpho.robots.task import Task

_DEEPEST_START = 1e-3  # m


class Jump(Task):
    """The most that the centre of mass rises in one flight, above its take-off and its first stance."""

    measure, unit = "Height jumped (m)", "m jumped"
    has_target = False
    channels = ("centre", "touch")

    def fitness(self, trajectory: Trajectory) -> float:
        robot, heights, seconds = trajectory.robot, trajectory["centre"][:, 2], trajectory.seconds
        speeds = np.diff(heights) / np.diff(seconds)
        # A foot can push off between two samples, and then it is only the motion that tells.
        is_falling = 2 * np.diff(speeds) / (seconds[2:] - seconds[:-2]) <= -0.9 * self.settings.gravity
        is_flying = np.pad(is_falling, 1) & ~trajectory["touch"].any(axis=1)
        flights = np.flatnonzero(np.diff(is_flying)).reshape(-1, 2) + 1
        # An imported robot may start in the air, or buried. Being thrown out of the ground is no jump.
        lowest = min(link.centre[2] - link.bounds[2] / 2 for link in robot.links if link.pieces)
        ground = placed_ground(robot.scenery.ground)
        if self.settings.has_blocks or (ground and not any(piece.is_floor for piece in ground)):
            lowest = 0.0  # the ground is not at z = 0, so the robot is taken to start just clear of it
        stance = heights[0] - lowest
        rises = (
            heights[first:last].max() - max(heights[first], stance)
            for first, last in flights[int(lowest < -_DEEPEST_START) :]
        )
        return float(max([0.0, *rises]))
