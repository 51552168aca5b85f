"""Going as far as possible, in any direction."""

import numpy as np

from morpho.physics.request import Progress
from morpho.physics.trajectory import Trajectory
from morpho.robots.task import Task


class Travel(Task):
    """The distance of the link or voxel that got least far, since a toppling tower leaves its foot behind."""

    measure, unit = "Distance travelled (m)", "m travelled"
    has_target = False
    channels, needs_every_frame = ("centre", "shape"), False

    def fitness(self, trajectory: Trajectory) -> float:
        start, end = trajectory.link_centres[[0, -1], :, :2]
        return float(np.linalg.norm(end - start, axis=1).min())

    def distance(self, fitness: float, metres: float) -> float:
        return fitness

    @property
    def progress(self) -> Progress:
        return Progress((0, 0), 1)
