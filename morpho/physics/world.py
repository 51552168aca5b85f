"""The conditions of an episode."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from morpho.anatomy.chassis import MOST_FRICTION
from morpho.anatomy.formats.mjcf import Conditions
from morpho.anatomy.geometry import Vector, mean_by_mass
from morpho.anatomy.robot import Quaternion, Robot, rotation_matrix
from morpho.settings.section import Scope, Section

Coordinate = Annotated[float, Field(ge=-10_000, le=10_000)]
Point = tuple[Coordinate, Coordinate]


class Mechanics(Section):
    """Physics"""

    scope: ClassVar[Scope | None] = "episode"

    steps: int = Field(2000, ge=1, le=1_000_000, description="Control ticks in an episode.")
    steps_per_second: int = Field(240, ge=1, le=100_000, description="Control ticks in a simulated second.")
    gravity: float = Field(9.8, ge=0, le=1e3, description="Downward acceleration, in m/s².")
    air_drag: float = Field(
        0.04, ge=0, le=1, description="A link at speed v slows by air_drag × (v + v²); its spin likewise."
    )
    link_mass: float = Field(1.0, ge=1e-3, le=1e6, description="Mass of each rigid link, in kg.")
    link_friction: float = Field(
        0.5, ge=0, le=MOST_FRICTION, description="A contact's friction is this times the ground's."
    )
    ground_friction: float = Field(
        1.0, ge=0, le=MOST_FRICTION, description="The ground's friction coefficient."
    )
    stock_ground: bool = Field(
        False,
        description="Whether level ground in PyBullet is its plane.urdf, which ends 100 m out. "
        "It is on for a ludobots pair that has no ground.urdf.",
    )
    world_objects: bool = Field(True, description="Whether the objects of a pair's world.sdf take part.")
    self_collision: bool = Field(False, description="Whether links that share no joint collide.")
    motor_range: float = Field(
        0.4, ge=0, le=np.pi, description="Target angle at a neuron output of 1, in rad."
    )
    motor_torque: float = Field(100.0, ge=0, le=1e9, description="Most torque of a rigid motor, in N·m.")
    max_speed: float = Field(
        50.0, gt=0, description="An episode has diverged if the centre of mass moves faster, in m/s."
    )


class TerrainSettings(Section):
    """Terrain"""

    scope: ClassVar[Scope | None] = "episode"

    target: Point = Field((-100.0, -100.0), description="The point to reach, in m. Terrain climbs toward it.")
    terrain: Literal["flat", "slope", "steps", "rough"] = Field(
        "flat", description="flat, slope, steps or rough."
    )
    slope_degrees: float = Field(
        10.0, ge=-60, le=60, description="How steeply a `slope` climbs toward the target; below 0, it falls."
    )
    block_side: float = Field(
        4.0, ge=0.05, le=1000, description="Depth of each of the `steps`, or side of a `rough` block, in m."
    )
    block_height: float = Field(
        0.4, ge=0, le=100, description="Rise of each step, or greatest height of a `rough` block, in m."
    )
    terrain_seed: int = Field(
        0, ge=0, lt=2**63, description="Draws the `rough` ground. It is apart from the search's seed."
    )

    @property
    def uphill(self) -> float:
        """The direction of the target, in rad from +x."""
        return math.atan2(self.target[1], self.target[0])

    @property
    def incline(self) -> float:
        """The angle at which the ground climbs, in rad."""
        return math.radians(self.slope_degrees) if self.terrain == "slope" else 0.0

    @property
    def has_blocks(self) -> bool:
        """Whether the ground is a grid of blocks."""
        return self.terrain in ("steps", "rough")


class World(TerrainSettings, Mechanics):
    """The settings that every engine reads. An engine works in the ground's frame; see `terrain.py`."""

    @property
    def gravity_vector(self) -> Vector:
        """Gravity in the ground's frame, where it slants on a slope."""
        return 0.0 - self.gravity * math.sin(self.incline), 0.0, -self.gravity * math.cos(self.incline)

    @property
    def conditions(self) -> Conditions:
        """The numbers that an MJCF model needs."""
        frictions = self.link_friction, self.ground_friction
        return Conditions(
            1 / self.steps_per_second, self.gravity_vector, self.motor_torque, *frictions, self.self_collision
        )


@dataclass(frozen=True)
class Nudge:
    """A small change to the start: a tilt about a level axis, and a gap beneath the lowest corner."""

    lift: float = 0.0  # m
    tilt: float = 0.0  # rad
    heading: float = 0.0  # of the tilt's axis, in rad from +x
    turn: float = 0.0  # about z and after the tilt, in rad; it takes the robot into the ground's frame

    def quaternion(self) -> Quaternion:
        """Return the tilt and the turn as one (x, y, z, w) quaternion."""
        return self._quaternion

    def rotation(self) -> NDArray[np.float64]:
        """Return the tilt and the turn as a (3, 3) matrix."""
        return self._rotation.copy()

    def shift(self, robot: Robot) -> NDArray[np.float64]:
        """Return what to add after rotating about the origin, lest the tilt move or bury the robot."""
        return np.asarray(self.shifts([robot])[0])

    def shifts(self, robots: Sequence[Robot]) -> NDArray[np.float64]:
        """Return the (robots, 3) shifts of robots that have as many links as each other."""
        if not self.tilt:
            return np.tile([0.0, 0.0, self.lift], (len(robots), 1))
        links, rotation = [link for robot in robots for link in robot.links], self._rotation
        centres = np.reshape([part for link in links for part in link.centre], (len(robots), -1, 3))
        sizes = np.reshape([part for link in links for part in link.bounds], centres.shape)
        masses = np.reshape([link.mass for link in links], centres.shape[:2])
        level, tilted = centres @ self._level_rotation.T, centres @ rotation.T
        # An imported robot may start with a clearance of its own.
        clearances = [round(each, 9) for each in (centres[..., 2] - sizes[..., 2] / 2).min(axis=1).tolist()]
        bottoms = (tilted[..., 2] - sizes @ np.abs(rotation[2]) / 2).min(axis=1)
        shifts = mean_by_mass(level - tilted, masses)
        shifts[:, 2] = np.add(self.lift, clearances) - bottoms
        return shifts

    # Many robots are given the same start, so what does not depend on the robot is worked out once.

    @cached_property
    def _quaternion(self) -> Quaternion:
        sine, cosine, half_turn = np.sin(self.tilt / 2), np.cos(self.tilt / 2), self.turn / 2
        x, y = sine * np.cos(self.heading + half_turn), sine * np.sin(self.heading + half_turn)
        return x, y, cosine * np.sin(half_turn), cosine * np.cos(half_turn)

    @cached_property
    def _rotation(self) -> NDArray[np.float64]:
        return rotation_matrix(self._quaternion)

    @cached_property
    def _level_rotation(self) -> NDArray[np.float64]:
        return replace(self, tilt=0)._rotation


NO_NUDGE = Nudge()
