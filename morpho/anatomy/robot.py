"""A robot as engines, views and exports take it: placed links, joints and an ordered neuron graph."""

import math
from dataclasses import dataclass
from typing import ClassVar, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.chassis import NO_SCENERY, Chassis, JointKind, Scenery, Shape
from morpho.anatomy.geometry import AXES, ORIGIN, Vector

SignalName = Literal["clock-sine", "clock-cosine", "bias", "bearing-x", "bearing-y"]
NEURON_KINDS = ("sensor", "angle", "hidden", "motor", *get_args(SignalName))
Colour = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]  # x, y, z, w

UPRIGHT: Quaternion = (0.0, 0.0, 0.0, 1.0)
SENSOR_COLOUR: Colour = (0.2, 0.75, 0.3)
PLAIN_COLOUR: Colour = (0.2, 0.45, 0.88)
_LEAST_FLOOR_REACH = 10.0  # m


def rotation_matrix(quaternion: Quaternion) -> NDArray[np.float64]:
    """Return the (3, 3) matrix that turns a vector as a unit quaternion does."""
    x, y, z, w = quaternion
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.asarray(np.eye(3) + 2 * w * cross + 2 * cross @ cross)


@dataclass(frozen=True)
class Piece:
    """One shape of a link or of the ground, in its start pose."""

    shape: Shape
    size: Vector  # see `chassis.Collider`
    centre: Vector
    orientation: Quaternion = UPRIGHT

    @property
    def rotation(self) -> NDArray[np.float64]:
        """Its orientation as a (3, 3) matrix."""
        return rotation_matrix(self.orientation)

    @property
    def extent(self) -> Vector:
        """Its size along its own axes, with any caps."""
        width, depth, length = self.size
        return width, depth, length + width * (self.shape == "capsule")

    @property
    def bounds(self) -> Vector:
        """The size of an upright box that holds it."""
        x, y, z = (np.abs(self.rotation) @ self.extent).tolist()
        return x, y, z

    @property
    def is_floor(self) -> bool:
        """Whether it is a wide, level slab under the start, with its top at z = 0."""
        (x, y, z), (width, depth, height) = self.centre, self.size
        is_level = (self.shape, self.orientation) == ("box", UPRIGHT) and abs(z + height / 2) < 1e-9
        return is_level and min(width / 2 - abs(x), depth / 2 - abs(y)) >= _LEAST_FLOOR_REACH


@dataclass(frozen=True)
class Solid:
    """A link in its start pose. Only an imported one is anything but an upright box."""

    name: str
    size: Vector  # of its one piece, or else of the box that holds them all
    centre: Vector
    mass: float
    sensor: bool
    stiffness: float = 1.0
    orientation: Quaternion = UPRIGHT
    turned_size: Vector | None = None
    own_pieces: tuple[Piece, ...] | None = None
    own_mass_centre: Vector | None = None
    from_mass_centre: tuple[Vector, Quaternion] = (ORIGIN, UPRIGHT)  # its pose in its inertial frame

    @property
    def pieces(self) -> tuple[Piece, ...]:
        """Its shapes. An imported link may have several, or none."""
        return (Piece("box", self.size, self.centre),) if self.own_pieces is None else self.own_pieces

    @property
    def mass_centre(self) -> Vector:
        """Its centre of mass."""
        return self.own_mass_centre or self.centre

    @property
    def is_plain_box(self) -> bool:
        """Whether it is one upright box that has a volume and a mass, with that mass at its centre."""
        if self.own_pieces is None:
            return True
        is_one_box = self.own_pieces == (Piece("box", self.size, self.centre),)
        return is_one_box and self.from_mass_centre == (ORIGIN, UPRIGHT) and min(*self.size, self.mass) > 0

    @property
    def bounds(self) -> Vector:
        """The size of the upright box that holds it."""
        return self.turned_size or self.size

    @property
    def colour(self) -> Colour:
        """Its colour, which is paler where it is softer, and darker where it is stiffer."""
        red, green, blue = (
            level ** (self.stiffness**0.5) for level in (SENSOR_COLOUR if self.sensor else PLAIN_COLOUR)
        )
        return red, green, blue


@dataclass(frozen=True)
class Joint:
    """A joint between two links, given by index. `anchor` and `axis` are those of the start pose."""

    name: str
    parent: int
    child: int
    anchor: Vector
    axis: Vector
    kind: JointKind = "continuous"
    limits: tuple[float, float] | None = None  # as the file gives them; see `target_range`

    def __post_init__(self) -> None:
        # PyBullet takes an axis as given, and one that is not of unit length makes momentum from nothing.
        (x, y, z), length = self.axis, math.hypot(*self.axis)
        object.__setattr__(self, "axis", (x / length, y / length, z / length))

    @property
    def is_hinge(self) -> bool:
        """Whether it turns about one axis."""
        return self.kind in ("revolute", "continuous")

    @property
    def target_range(self) -> tuple[float, float] | None:
        """The range that PyBullet holds the motor's target in, even if the joint itself is free."""
        if self.limits is None or self.kind in ("fixed", "spherical") or self.limits[0] > self.limits[1]:
            return None
        return self.limits

    @property
    def stops(self) -> tuple[float, float] | None:
        """The range that it cannot leave, if any. pyrosim's half a turn each way counts as having none."""
        if self.kind == "continuous" or not (limits := self.target_range):
            return None
        return None if self.is_hinge and min(-limits[0], limits[1]) > 3.14 else limits

    @property
    def label(self) -> str:
        """A hinge's axis, or else the kind of joint, for people to read."""
        if not self.is_hinge:
            return self.kind
        along = [name for name, part in zip(AXES, self.axis, strict=True) if abs(part) > 1e-9]
        return along[0] if len(along) == 1 else " ".join(f"{round(part, 2) + 0:g}" for part in self.axis)


@dataclass(frozen=True)
class Neuron:
    """One neuron, with the synapses that lead into it."""

    kind: str  # one of `NEURON_KINDS`, or the name of an input of the user's
    part: int = -1  # the link that a sensor reads, or the joint of an angle or a motor
    sources: tuple[int, ...] = ()
    weights: tuple[float, ...] = ()  # one for each source

    @property
    def is_input(self) -> bool:
        """Whether its value comes from outside the brain."""
        return self.kind not in ("hidden", "motor")


@dataclass(frozen=True)
class Robot:
    """A developed robot, which is all that engines, views and exports see of a genome."""

    links: tuple[Solid, ...]  # parents come first
    joints: tuple[Joint, ...]  # one for each link but the root, in the same order
    neurons: tuple[Neuron, ...]  # in the order in which they update
    clock_hz: float = 0.0
    goal: tuple[float, float] = (0.0, 0.0)  # the point whose bearing it reads
    chassis: Chassis = ()  # an imported body's own numbers, since placing them would round them
    scenery: Scenery = NO_SCENERY

    neuron_kinds: ClassVar[tuple[str, ...]] = NEURON_KINDS  # any other kind is an input of the user's
    part_name: ClassVar[str] = "link"

    @property
    def part_count(self) -> int:
        """The number of the parts that its body is made of."""
        return len(self.links)

    @property
    def is_fixed(self) -> bool:
        """Whether its root is fixed in the world, as a URDF's is when it has no mass."""
        return not self.links[0].mass

    def outward(self, joint: Joint) -> Vector:
        """Return the direction in which a joint's child grows from its parent."""
        child = self.links[joint.child]
        x, y, z = (round(2 * (child.centre[k] - joint.anchor[k]) / child.size[k]) for k in range(3))
        return x, y, z
