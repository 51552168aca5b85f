"""A robot from URDF and NNDF files. Its body is fixed, and its brain is any graph of neurons."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from morpho.anatomy.chassis import NO_SCENERY, Chassis, Frame, Part, Scenery
from morpho.anatomy.geometry import LINK_LIMIT, LONGEST_SIDE, check_name
from morpho.anatomy.robot import Neuron

AXIS_TOLERANCE = 1e-6
PROP_LIMIT = 1000
_FURTHEST = 1e4
_HEAVIEST = 1e9
_LONGEST_SCENERY = 1e6
_MOST_BODY_SHAPES, _MOST_SCENERY_SHAPES = 1000, 10_000
# PyBullet reports a body's state in an array of this many numbers, and overruns it without a word.
_MOST_COORDINATES = 128
_ROOT_COORDINATES = 7
_JOINT_COORDINATES = {"fixed": 0, "revolute": 1, "continuous": 1, "prismatic": 1, "spherical": 4}


@dataclass(frozen=True)
class Imported:
    """A body as its URDF gives it, with its brain and the scenery that came with it."""

    body: Chassis
    neurons: tuple[Neuron, ...] = ()
    clock_hz: float = 0.0
    scenery: Scenery = NO_SCENERY


def check_imported(imported: Imported) -> Imported:
    """Raise ValueError unless it is a robot that can be built."""
    check_body(imported.body)
    check_scenery(imported.scenery)
    check_brain(imported.neurons, imported.clock_hz, len(imported.body))
    return imported


def check_brain(neurons: Sequence[Neuron], clock_hz: float, links: int) -> None:
    """Raise ValueError unless a brain refers only to its own neurons, and to parts of so many links."""
    if clock_hz < 0:
        raise ValueError("its clock runs backward")
    for neuron in neurons:
        parts = {"sensor": links, "motor": links - 1, "angle": links - 1}.get(neuron.kind)
        is_wired = len(neuron.sources) == len(neuron.weights) and all(
            0 <= n < len(neurons) for n in neuron.sources
        )
        if not is_wired or (parts is not None and neuron.part not in range(parts)):
            raise ValueError("a neuron refers to something that the robot lacks")


def check_body(body: Chassis) -> None:
    """Raise ValueError unless the parts make a body that has a mass and can stand on the ground."""
    _check_chassis(body, LONGEST_SIDE)
    if not any(part.mass for part in body):
        raise ValueError("every link has a mass of 0, so it is scenery and not a robot; give it a mass")
    shapes = sum(len(part.colliders) for part in body)
    if not 1 <= shapes <= _MOST_BODY_SHAPES:
        raise ValueError(f"it has {shapes} <collision> shapes; a body needs 1 to {_MOST_BODY_SHAPES}")


def check_coordinates(body: Chassis) -> None:
    """Raise ValueError if a body's joints have more coordinates than PyBullet can report."""
    count = _ROOT_COORDINATES + sum(_JOINT_COORDINATES[part.mount.kind] for part in body if part.mount)
    if count > _MOST_COORDINATES:
        raise ValueError(
            f"the body has {count} coordinates, and PyBullet can report only {_MOST_COORDINATES}; the root "
            f"takes {_ROOT_COORDINATES}, a spherical joint 4 and a hinge 1, so use fewer spherical joints"
        )


def check_scenery(scenery: Scenery) -> None:
    """Raise ValueError unless any ground stays where it is, and the props can be built."""
    if ground := scenery.ground:
        _check_chassis(ground, _LONGEST_SCENERY)
        if ground[0].mass or any(part.mount and part.mount.kind != "fixed" for part in ground):
            raise ValueError("this ground would move; give its root link a mass of 0, and only fixed joints")
        if not any(part.colliders for part in ground):
            raise ValueError("this ground has no <collision> shape to stand on; add one")
    if len(scenery.props) > PROP_LIMIT:
        raise ValueError(f"it has {len(scenery.props)} objects; give at most {PROP_LIMIT}")
    for prop in scenery.props:
        _check_part(prop.part, _LONGEST_SCENERY)
        _check_frames(prop.part.name, [prop.pose])
    shapes = sum(len(part.colliders) for part in (*ground, *(prop.part for prop in scenery.props)))
    if shapes > _MOST_SCENERY_SHAPES:
        raise ValueError(f"it has {shapes} <collision> shapes; give at most {_MOST_SCENERY_SHAPES}")


def _check_chassis(chassis: Chassis, longest_side: float) -> None:
    if not 1 <= len(chassis) <= LINK_LIMIT:
        raise ValueError(f"a body needs 1 to {LINK_LIMIT} links")
    for index, part in enumerate(chassis):
        if not (part.mount.parent in range(index) if part.mount else index == 0):
            raise ValueError(f"link {part.name!r} does not follow its parent")
        _check_part(part, longest_side)
    if len({part.name for part in chassis}) < len(chassis):
        raise ValueError("two links share a name")


def _check_part(part: Part, longest_side: float) -> None:
    name, mount = part.name, part.mount
    check_name(name)
    for size in (collider.size for collider in part.colliders):
        if not 0 <= min(size) <= max(size) <= longest_side:
            raise ValueError(f"link {name!r} has the size {list(size)}; give sides 0 to {longest_side:g} m")
    if not 0 <= part.mass <= _HEAVIEST:
        raise ValueError(f"link {name!r} has a mass of {part.mass:g}; give 0 to {_HEAVIEST:g} kg")
    _check_frames(name, [part.inertial, *(collider.frame for collider in part.colliders)])
    if min(part.friction or 0, mount.damping if mount else 0, *(value for _, value in part.contact)) < 0:
        raise ValueError(f"link {name!r} has a negative damping or <contact> value; give 0 or more")
    if mount:
        check_name(mount.name)
        _check_frames(name, [mount.frame])
        if abs(math.hypot(*mount.axis) - 1) > AXIS_TOLERANCE:
            raise ValueError(f"the axis of joint {mount.name!r} is not of unit length")


def _check_frames(name: str, frames: list[Frame]) -> None:
    if max(abs(along) for frame in frames for along in (*frame.xyz, *frame.rpy)) > _FURTHEST:
        raise ValueError(f"link {name!r} has an origin beyond {_FURTHEST:g}; move it nearer")
