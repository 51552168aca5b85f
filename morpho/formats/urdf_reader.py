"""Reading the bodies that pyrosim and its forks write. The file itself never reaches PyBullet."""

import math
from pathlib import Path
from typing import Any, get_args
from xml.etree.ElementTree import Element

from morpho.errors import note, one_of
from morpho.formats.tree import check_link_count, parents_first
from morpho.formats.xml_reading import attribute, child, numbers, reading, within
from morpho.genome.body import Vector
from morpho.genome.chassis import Chassis, Frame, JointKind, Mount, Part, Shape
from morpho.genome.imported import AXIS_TOLERANCE, Imported, check_imported

_NO_ELEMENT = Element("none")


def read_urdf(path: Path) -> Chassis:
    with reading(path, "robot") as root:
        check_link_count(len(root.findall("link")))
        links, joints = _by_name(root, "link"), dict[str, Element]()
        parents: dict[str, str | None] = {}
        for joint in _by_name(root, "joint").values():
            with within(joint):
                above, below = (
                    one_of(attribute(child(joint, end), "link"), links, "link") for end in ("parent", "child")
                )
                if below in joints:
                    raise ValueError(
                        f"link {below!r} gets a second parent; a body is a tree, so remove one joint"
                    )
                parents[below], joints[below] = above, joint
        # PyBullet numbers a link's children in the order of their joints, and its rounding follows that.
        order = parents_first({name: None for name in links if name not in parents} | parents)
        mounts = {name: _mount(joint, order.index(str(parents[name]))) for name, joint in joints.items()}
        chassis = check_imported(Imported(tuple(_part(links[name], mounts.get(name)) for name in order))).body
    if stretched := [mount.name for name, mount in mounts.items() if _is_stretched(joints[name], mount)]:
        which = f"joint {stretched[0]!r}" + f" and {len(stretched) - 1} more" * (len(stretched) > 1)
        note(
            f"{path}: normalised the axis of {which}, so the robot will move differently than in pyrosim, "
            "where an axis that is not of unit length makes momentum from nothing"
        )
    return chassis


def _by_name(root: Element, tag: str) -> dict[str, Element]:
    named: dict[str, Element] = {}
    for element in root.findall(tag):
        if named.setdefault(name := attribute(element, "name"), element) is not element:
            raise ValueError(f"two of its {tag}s are named {name[:60]!r}; rename one")
    return named


def _part(link: Element, mount: Mount | None) -> Part:
    with within(link):
        collision, inertial = child(link, "collision"), _optional(link, "inertial")
        [mass] = [1.0] if inertial is _NO_ELEMENT else numbers(child(inertial, "mass"), "value", 1)
        friction = None
        for surface in _optional(link, "contact"):
            if surface.tag != "lateral_friction":
                raise ValueError(f"morpho cannot simulate <{surface.tag}>; remove it")
            [friction] = numbers(surface, "value", 1)
        shape, size = _geometry(child(child(collision, "geometry"), "*"))
        return Part(
            attribute(link, "name"), shape, size, mass, _frame(inertial), _frame(collision), mount, friction
        )


def _geometry(element: Element) -> tuple[Shape, Vector]:
    shape: Any = one_of(element.tag, get_args(Shape), "supported shape")
    if shape == "box":
        return shape, _vector(element, "size", None)
    width = 2 * numbers(element, "radius", 1)[0]
    return shape, (width, width, width if shape == "sphere" else numbers(element, "length", 1)[0])


def _mount(joint: Element, parent: int) -> Mount:
    with within(joint):
        kind: Any = one_of(
            attribute(joint, "type").strip().lower(), get_args(JointKind), "supported joint type"
        )
        x, y, z = (1.0, 0.0, 0.0) if kind == "fixed" else _axis(joint)
        if not 1e-9 < (length := math.hypot(x, y, z)) < 1e9:
            raise ValueError('its axis has no direction; give one such as <axis xyz="0 1 0"/>')
        axis = (x, y, z) if abs(length - 1) <= AXIS_TOLERANCE else (x / length, y / length, z / length)
        limits = None
        if kind in ("revolute", "prismatic"):
            lower, upper = numbers(limit := child(joint, "limit"), "lower", 1, "0") + numbers(
                limit, "upper", 1, "-1"
            )
            limits = lower, upper
        [damping] = numbers(_optional(joint, "dynamics"), "damping", 1, "0")
        return Mount(attribute(joint, "name"), kind, parent, _frame(joint), axis, limits, damping)


def _axis(joint: Element) -> Vector:
    return _vector(_optional(joint, "axis"), "xyz", "1 0 0")


def _is_stretched(joint: Element, mount: Mount) -> bool:
    return mount.kind != "fixed" and mount.axis != _axis(joint)


def _frame(holder: Element) -> Frame:
    return Frame(*(_vector(_optional(holder, "origin"), name, "0 0 0") for name in ("xyz", "rpy")))


def _vector(element: Element, name: str, default: str | None) -> Vector:
    x, y, z = numbers(element, name, 3, default)
    return x, y, z


def _optional(holder: Element, tag: str) -> Element:
    return next(holder.iterfind(tag), _NO_ELEMENT)
