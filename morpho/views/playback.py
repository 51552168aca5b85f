"""A recorded episode as a series of frames, with a camera that follows the robot."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from morpho.api.champion import Champion
from morpho.errors import MorphoError
from morpho.physics.quiet import pybullet as pb
from morpho.physics.trajectory import Trajectory
from morpho.views.surface import Surface, lattice_surface

# From behind and to one side: the gait shows, and the target is still in view.
_DEGREES_OFF_TARGET = 28
_CUBE_CORNERS = np.indices((2, 2, 2)).reshape(3, -1).T - 0.5


@dataclass(frozen=True)
class Playback:
    champion: Champion
    trajectory: Trajectory

    @classmethod
    def of(cls, champion: Champion) -> "Playback":
        """The stored recording, or else the plain start run again, if the robot scores as it did."""
        if champion.trajectory:
            return cls(champion, champion.trajectory)
        if champion.problem.evaluate(champion.genome, champion.starts).fitness != champion.fitness:
            raise MorphoError(
                "this robot has no recording, and moves differently here than when it was scored; "
                "replay the run's champion.pkl, or use the kind of machine that ran it"
            )
        return cls(champion, champion.problem.record(champion.genome))

    @property
    def seconds(self) -> float:
        return float(self.trajectory.steps[-1] / self.champion.settings.steps_per_second)

    def frame_at(self, seconds: float) -> int:
        step = round(seconds * self.champion.settings.steps_per_second)
        return int(np.searchsorted(self.trajectory.steps, step, side="right")) - 1

    def focus(self, frame: int) -> list[float]:
        """The centre of mass, averaged over a second so that the view does not shake."""
        steps, half_window = self.trajectory.steps, self.champion.settings.steps_per_second / 2
        first, last = np.searchsorted(steps, [steps[frame] - half_window, steps[frame] + half_window])
        return list(np.nan_to_num(self.trajectory["centre"][first:last].mean(axis=0)).tolist())

    @cached_property
    def surface(self) -> Surface:
        settings = self.champion.settings
        return lattice_surface(settings.resolution + 1 if settings.is_soft else 2)

    def vertices(self, frame: int) -> NDArray[np.float64]:
        """(links, vertices, 3) of each link's `surface`."""
        shape = self.trajectory["shape"][frame]
        if not self.champion.settings.is_soft:
            rotations = np.reshape([pb.getMatrixFromQuaternion(pose[3:]) for pose in shape], (-1, 3, 3))
            shape = (_CUBE_CORNERS * self._sizes[:, None]) @ rotations.mT + shape[:, None, :3]
        return np.asarray(shape.reshape(len(shape), -1, 3)[:, self.surface.nodes], np.float64)

    @cached_property
    def _sizes(self) -> NDArray[np.float64]:
        return np.array([link.size for link in self.champion.robot.links])

    @cached_property
    def radius(self) -> float:
        """Of a sphere that holds the robot at rest."""
        centre = self.trajectory["centre"][0]
        return max(
            math.dist(link.centre, centre) + math.hypot(*link.size) / 2 for link in self.champion.robot.links
        )

    @property
    def yaw(self) -> float:
        """In PyBullet's degrees, where 0 looks along +y."""
        x, y = self.champion.settings.target
        return math.degrees(math.atan2(-x, y)) + _DEGREES_OFF_TARGET
