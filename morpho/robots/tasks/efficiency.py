"""Covering ground for little energy."""

import math

import numpy as np
from pydantic import Field

from morpho.physics.trajectory import Trajectory
from morpho.robots.task import Task
from morpho.settings.section import Section


class Efficiency(Task):
    """The trailing link's metres toward the target, over the motors' work, upkeep and any height spent."""

    class Settings(Section):
        """The task `efficiency`"""

        resting_power: float = Field(
            1.0, ge=1e-3, le=1e6, description="What `efficiency` charges just for being alive, in W/kg."
        )

    measure, unit = "Distance for the energy (m/kJ)", "m for each kJ"
    channels, needs_every_frame = ("centre", "shape", "work"), False

    def fitness(self, trajectory: Trajectory) -> float:
        settings, heights = self.settings, trajectory["centre"][:, 2]
        start, end = np.linalg.norm(trajectory.link_centres[[0, -1], :, :2] - settings.target, axis=2)
        per_kilogram = settings.resting_power * trajectory.seconds[-1]
        per_kilogram += settings.gravity * max(heights[0] - heights[-1], 0)
        joules = trajectory["work"][-1] + per_kilogram * sum(link.mass for link in trajectory.robot.links)
        return float(1000 * (start - end).min() / joules)

    def terms(self) -> list[str]:
        settings = self.settings
        return [
            f"a target {math.hypot(*settings.target):g} m away",
            f"a resting_power of {settings.resting_power:g} W/kg",
        ]
