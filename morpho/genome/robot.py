"""A robot as engines, views and exports take it: placed links, joints and an ordered neuron graph."""

import math
from dataclasses import dataclass
from typing import Literal

from morpho.genome.body import AXES, ORIGIN, Vector
from morpho.genome.brain import SignalName
from morpho.genome.chassis import Chassis, JointKind, Shape

Colour = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]  # x, y, z, w

UPRIGHT: Quaternion = (0.0, 0.0, 0.0, 1.0)
SENSOR_COLOUR: Colour = (0.2, 0.75, 0.3)
PLAIN_COLOUR: Colour = (0.2, 0.45, 0.88)


@dataclass(frozen=True)
class Solid:
    """A link in its start pose. Only an imported one is anything but an upright box."""

    name: str
    size: Vector  # see `chassis.Part`
    centre: Vector
    mass: float
    sensor: bool
    stiffness: float = 1.0
    shape: Shape = "box"
    orientation: Quaternion = UPRIGHT
    turned_size: Vector | None = None
    from_mass_centre: tuple[Vector, Quaternion] = (ORIGIN, UPRIGHT)  # its pose in its inertial frame

    @property
    def bounds(self) -> Vector:
        """The size of the upright box that holds it."""
        return self.turned_size or self.size

    @property
    def colour(self) -> Colour:
        """Paler where it is softer, and darker where it is stiffer."""
        red, green, blue = (
            level ** (self.stiffness**0.5) for level in (SENSOR_COLOUR if self.sensor else PLAIN_COLOUR)
        )
        return red, green, blue


@dataclass(frozen=True)
class Joint:
    """Between two links, given by index. `anchor` and `axis` are those of the start pose."""

    name: str
    parent: int
    child: int
    anchor: Vector
    axis: Vector
    kind: JointKind = "continuous"
    limits: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        # PyBullet takes an axis as given, and one that is not of unit length makes momentum from nothing.
        length = math.hypot(*self.axis)
        object.__setattr__(self, "axis", tuple(part / length for part in self.axis))

    @property
    def is_hinge(self) -> bool:
        return self.kind in ("revolute", "continuous")

    @property
    def label(self) -> str:
        """A hinge's axis, or else its kind."""
        if not self.is_hinge:
            return self.kind
        along = [name for name, part in zip(AXES, self.axis, strict=True) if abs(part) > 1e-9]
        return along[0] if len(along) == 1 else " ".join(f"{round(part, 2) + 0:g}" for part in self.axis)


@dataclass(frozen=True)
class Neuron:
    kind: Literal["sensor", "angle", "hidden", "motor"] | SignalName
    part: int = -1  # the link that a sensor reads, or the joint of an angle or a motor
    sources: tuple[int, ...] = ()
    weights: tuple[float, ...] = ()  # one for each source

    @property
    def is_input(self) -> bool:
        return self.kind not in ("hidden", "motor")


@dataclass(frozen=True)
class Robot:
    links: tuple[Solid, ...]  # parents come first
    joints: tuple[Joint, ...]  # one for each link but the root, in the same order
    neurons: tuple[Neuron, ...]  # in the order in which they update
    clock_hz: float = 0.0
    goal: tuple[float, float] = (0.0, 0.0)  # the point whose bearing it reads
    chassis: Chassis = ()  # an imported body's own numbers, since placing them would round them

    def outward(self, joint: Joint) -> Vector:
        """The direction in which a joint's child grows from its parent."""
        child = self.links[joint.child]
        x, y, z = (round(2 * (child.centre[k] - joint.anchor[k]) / child.size[k]) for k in range(3))
        return x, y, z
