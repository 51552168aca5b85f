"""Reading bodies and grounds from URDF. The user's file itself never reaches PyBullet."""

import math
from pathlib import Path
from typing import Any, get_args
from xml.etree.ElementTree import Element

from morpho.anatomy.chassis import (
    Chassis,
    Collider,
    ContactProperty,
    Frame,
    JointKind,
    Mount,
    Part,
    Scenery,
    Shape,
)
from morpho.anatomy.formats.link_order import check_link_count, parents_first
from morpho.anatomy.formats.xml_reading import (
    NO_ELEMENT,
    attribute,
    child,
    number,
    numbers,
    optional,
    reading,
    within,
)
from morpho.anatomy.geometry import Vector
from morpho.anatomy.imported import AXIS_TOLERANCE, check_body, check_coordinates, check_scenery
from morpho.support.errors import note, one_of


def read_body(path: Path) -> Chassis:
    """Read a robot's body, or raise MorphoError. A note tells the user of anything changed or ignored."""
    with reading(path, "robot") as root:
        body = _chassis(root)
        check_body(body)
        check_coordinates(body)
    mounts = [part.mount for part in body if part.mount]
    joints = _by_name(root, "joint")
    if normalised := [mount.name for mount in mounts if _was_axis_normalised(joints[mount.name], mount)]:
        note(
            f"{path}: normalised the axis of {_listed(normalised)}, so the robot will move differently than "
            "in pyrosim, where an axis that is not of unit length makes momentum from nothing"
        )
    ignored = {
        "<mimic>": [mount.name for mount in mounts if mount.mimic],
        "friction": [mount.name for mount in mounts if mount.friction],
    }
    if named := [f"{feature} ({_listed(names)})" for feature, names in ignored.items() if names]:
        note(f"{path}: PyBullet ignores {' and '.join(named)}, so morpho does too, except in a URDF export")
    return body


def read_ground(path: Path) -> Chassis:
    """Read a ground.urdf, or raise MorphoError."""
    with reading(path, "robot") as root:
        ground = _chassis(root)
        check_scenery(Scenery(ground))
    return ground


def read_part(link: Element, mount: Mount | None = None) -> Part:
    """Read a <link>. Raises ValueError if it has something that morpho cannot simulate."""
    with within(link):
        name, inertial, contact = (
            attribute(link, "name"),
            optional(link, "inertial"),
            optional(link, "contact"),
        )
        # These are PyBullet's masses for a link that states none.
        mass = float(name != "world") if inertial is NO_ELEMENT else number(child(inertial, "mass"), "value")
        lateral = optional(contact, "lateral_friction")
        friction = None if lateral is NO_ELEMENT else number(lateral, "value")
        properties = tuple(
            (tag, 1.0 if tag == "friction_anchor" else number(element, "value"))
            for tag in get_args(ContactProperty)
            if (element := optional(contact, tag)) is not NO_ELEMENT
        )
        colliders = tuple(map(_collider, link.findall("collision")))
        return Part(name, mass, read_frame(inertial), colliders, mount, friction, properties)


def read_frame(holder: Element) -> Frame:
    """Read the <origin> within an element."""
    return Frame(*(_vector(optional(holder, "origin"), name, "0 0 0") for name in ("xyz", "rpy")))


def _chassis(root: Element) -> Chassis:
    check_link_count(len(root.findall("link")))
    links, joints = _by_name(root, "link"), dict[str, Element]()
    parents: dict[str, str | None] = {}
    for joint in _by_name(root, "joint").values():
        with within(joint):
            parent_name, child_name = (
                one_of(attribute(child(joint, end), "link"), links, "link") for end in ("parent", "child")
            )
            if child_name in joints:
                raise ValueError(
                    f"link {child_name!r} gets a second parent; a body is a tree, so remove one joint"
                )
            parents[child_name], joints[child_name] = parent_name, joint
    # PyBullet numbers a link's children in the order of their joints, and its rounding follows that.
    order = parents_first({name: None for name in links if name not in parents} | parents)
    mounts = {name: _mount(joint, order.index(str(parents[name]))) for name, joint in joints.items()}
    return tuple(read_part(links[name], mounts.get(name)) for name in order)


def _listed(joints: list[str]) -> str:
    return f"joint {joints[0]!r}" + (f" and {len(joints) - 1} more" if len(joints) > 1 else "")


def _by_name(root: Element, tag: str) -> dict[str, Element]:
    named: dict[str, Element] = {}
    for element in root.findall(tag):
        if named.setdefault(name := attribute(element, "name"), element) is not element:
            raise ValueError(f"two of its {tag}s are named {name[:60]!r}; rename one")
    return named


def _collider(collision: Element) -> Collider:
    geometry = child(child(collision, "geometry"), "*")
    shape: Any = geometry.tag
    if shape not in get_args(Shape):
        raise ValueError(
            f"morpho cannot simulate a <{shape[:60]}> as a collision shape; use {', '.join(get_args(Shape))}"
        )
    if shape == "box":
        size = _vector(geometry, "size", None)
    else:
        width = 2 * number(geometry, "radius")
        size = width, width, width if shape == "sphere" else number(geometry, "length")
    group, mask = (
        int(number(collision, bits)) if bits in collision.attrib else None for bits in ("group", "mask")
    )
    return Collider(shape, size, read_frame(collision), group, mask)


def _mount(joint: Element, parent: int) -> Mount:
    with within(joint):
        kind: Any = one_of(
            attribute(joint, "type").strip().lower(), get_args(JointKind), "supported joint type"
        )
        x, y, z = (1.0, 0.0, 0.0) if kind == "fixed" else _axis(joint)
        if not 1e-9 < (length := math.hypot(x, y, z)) < 1e9:
            raise ValueError('its axis has no direction; give one such as <axis xyz="0 1 0"/>')
        axis = (x, y, z) if abs(length - 1) <= AXIS_TOLERANCE else (x / length, y / length, z / length)
        limit = child(joint, "limit") if kind in ("revolute", "prismatic") else optional(joint, "limit")
        dynamics, leader = optional(joint, "dynamics"), optional(joint, "mimic")
        mimic = None
        if leader is not NO_ELEMENT:
            mimic = (
                attribute(leader, "joint"),
                number(leader, "multiplier", "1"),
                number(leader, "offset", "0"),
            )
        return Mount(
            name=attribute(joint, "name"),
            kind=kind,
            parent=parent,
            frame=read_frame(joint),
            axis=axis,
            limits=None
            if limit is NO_ELEMENT
            else (number(limit, "lower", "0"), number(limit, "upper", "-1")),
            damping=number(dynamics, "damping", "0"),
            effort=number(limit, "effort", "0"),
            twist=number(limit, "twist") if "twist" in limit.attrib else None,
            velocity=number(limit, "velocity", "0"),
            friction=number(dynamics, "friction", "0"),
            mimic=mimic,
        )


def _axis(joint: Element) -> Vector:
    return _vector(optional(joint, "axis"), "xyz", "1 0 0")


def _was_axis_normalised(joint: Element, mount: Mount) -> bool:
    return mount.kind != "fixed" and mount.axis != _axis(joint)


def _vector(element: Element, name: str, default: str | None) -> Vector:
    x, y, z = numbers(element, name, 3, default)
    return x, y, z
