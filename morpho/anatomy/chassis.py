"""Bodies and scenery as URDF and SDF describe them, with each link posed relative to its joint."""

from dataclasses import dataclass
from typing import Literal

from morpho.anatomy.geometry import ORIGIN, Vector

MOST_FRICTION = 10  # the largest friction coefficient that a setting may give

Shape = Literal["box", "sphere", "capsule", "cylinder"]
JointKind = Literal["revolute", "continuous", "fixed", "spherical", "prismatic"]
# The tags of a link's <contact> that PyBullet reads, besides its lateral friction.
ContactProperty = Literal[
    "rolling_friction",
    "spinning_friction",
    "restitution",
    "stiffness",
    "damping",
    "inertia_scaling",
    "friction_anchor",
]


@dataclass(frozen=True)
class Frame:
    """A pose as URDF gives it: a position in metres, and roll, pitch and yaw in radians."""

    xyz: Vector = ORIGIN
    rpy: Vector = ORIGIN


@dataclass(frozen=True)
class Mount:
    """The joint that attaches a link to its parent, which is given by its index."""

    name: str
    kind: JointKind
    parent: int
    frame: Frame
    axis: Vector
    limits: tuple[float, float] | None = None
    damping: float = 0.0
    # PyBullet reads these two only to limit a spherical joint.
    effort: float = 0.0
    twist: float | None = None
    # PyBullet reads none of these. They are kept for exports.
    velocity: float = 0.0
    friction: float = 0.0
    mimic: tuple[str, float, float] | None = None  # the other joint, a multiplier and an offset


@dataclass(frozen=True)
class Collider:
    """One collision shape of a part."""

    shape: Shape
    size: Vector  # a round shape has its diameter twice, and then its length along z, without any caps
    frame: Frame
    # PyBullet's collision filter, as bits.
    group: int | None = None
    mask: int | None = None


@dataclass(frozen=True)
class Part:
    """One link of a URDF or SDF file. A root link with no mass is fixed in the world."""

    name: str
    mass: float
    inertial: Frame
    colliders: tuple[Collider, ...]
    mount: Mount | None = None  # None for the root
    friction: float | None = None  # if it is None, the settings give the friction
    contact: tuple[tuple[ContactProperty, float], ...] = ()


Chassis = tuple[Part, ...]  # the links of one URDF file, with parents before their children


@dataclass(frozen=True)
class Prop:
    """One object of a world.sdf, such as a crate."""

    pose: Frame
    part: Part


@dataclass(frozen=True)
class Scenery:
    """The ground.urdf and the objects of the world.sdf that came with an imported body."""

    ground: Chassis = ()  # if it is empty, the settings choose the ground
    props: tuple[Prop, ...] = ()


NO_SCENERY = Scenery()
