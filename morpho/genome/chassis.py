"""A body as URDF gives it: each link and joint is placed in the frame of the joint before it."""

from dataclasses import dataclass
from typing import Literal

from morpho.genome.body import ORIGIN, Vector

Shape = Literal["box", "sphere", "capsule", "cylinder"]
JointKind = Literal["revolute", "continuous", "fixed", "spherical", "prismatic"]


@dataclass(frozen=True)
class Frame:
    xyz: Vector = ORIGIN
    rpy: Vector = ORIGIN


@dataclass(frozen=True)
class Mount:
    """The joint by which a part hangs from its parent."""

    name: str
    kind: JointKind
    parent: int
    frame: Frame
    axis: Vector
    limits: tuple[float, float] | None = None
    damping: float = 0.0


@dataclass(frozen=True)
class Part:
    name: str
    shape: Shape
    size: Vector  # a round shape has its diameter twice, and then its length along z, without any caps
    mass: float
    inertial: Frame
    collision: Frame
    mount: Mount | None = None  # None for the root
    friction: float | None = None  # None leaves it to the settings


Chassis = tuple[Part, ...]  # parents come first
