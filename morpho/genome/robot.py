"""A robot as engines, views and exports take it: placed links, joints and an ordered neuron graph."""

import math
from dataclasses import dataclass
from typing import Literal

from morpho.genome.body import AXES, Vector
from morpho.genome.brain import SignalName

Colour = tuple[float, float, float]

SENSOR_COLOUR: Colour = (0.2, 0.75, 0.3)
PLAIN_COLOUR: Colour = (0.2, 0.45, 0.88)


@dataclass(frozen=True)
class Box:
    """A link in its start pose, aligned with the world's axes."""

    name: str
    size: Vector
    centre: Vector
    mass: float
    sensor: bool
    stiffness: float = 1.0

    @property
    def colour(self) -> Colour:
        """Paler where it is softer, and darker where it is stiffer."""
        red, green, blue = (
            level ** (self.stiffness**0.5) for level in (SENSOR_COLOUR if self.sensor else PLAIN_COLOUR)
        )
        return red, green, blue


@dataclass(frozen=True)
class Hinge:
    """A motorised joint between two links, given by index. `anchor` is a point of the start pose."""

    name: str
    parent: int
    child: int
    anchor: Vector
    axis: Vector

    def __post_init__(self) -> None:
        # PyBullet takes an axis as given, and one that is not of unit length makes momentum from nothing.
        length = math.hypot(*self.axis)
        object.__setattr__(self, "axis", tuple(part / length for part in self.axis))

    @property
    def axis_name(self) -> str:
        along = [name for name, part in zip(AXES, self.axis, strict=True) if part]
        return along[0] if len(along) == 1 else " ".join(f"{part:.2g}" for part in self.axis)


@dataclass(frozen=True)
class Neuron:
    kind: Literal["sensor", "angle", "hidden", "motor"] | SignalName
    part: int = -1  # the link that a sensor reads, or the joint of an angle or a motor
    sources: tuple[int, ...] = ()
    weights: tuple[float, ...] = ()  # one for each source


@dataclass(frozen=True)
class Robot:
    links: tuple[Box, ...]  # the root comes first
    joints: tuple[Hinge, ...]
    neurons: tuple[Neuron, ...]  # in the order in which they update
    clock_hz: float = 0.0
    goal: tuple[float, float] = (0.0, 0.0)  # the point whose bearing it reads

    def outward(self, joint: Hinge) -> Vector:
        """The direction in which a joint's child grows from its parent."""
        child = self.links[joint.child]
        x, y, z = (round(2 * (child.centre[k] - joint.anchor[k]) / child.size[k]) for k in range(3))
        return x, y, z
