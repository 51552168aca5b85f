"""Writing bodies and the ground as URDF.

The PyBullet engine loads this same text, so an exported robot is the one that was scored.
"""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from html import escape

from morpho.anatomy.assembly import pieces_in_inertial_frame
from morpho.anatomy.chassis import Chassis, Collider, Frame, Mount, Part
from morpho.anatomy.formats.numbers import offset, spaced
from morpho.anatomy.geometry import ORIGIN
from morpho.anatomy.inertia import box_moments, inertia_tensor
from morpho.anatomy.robot import Colour, Piece, Robot

STOCK_GROUND_SIDE = 200.0  # the side of PyBullet's plane.urdf, in m
_WIDE_GROUND_SIDE, _GROUND_DEPTH = 100_000.0, 10.0
_GROUND_COLOUR: Colour = (0.85, 0.85, 0.85)
_INERTIA_ENTRIES = {"ixx": (0, 0), "iyy": (1, 1), "izz": (2, 2), "ixy": (0, 1), "ixz": (0, 2), "iyz": (1, 2)}


def body_urdf(robot: Robot, friction: float) -> str:
    """Return the URDF text of a robot's body. It includes the start pose, so load it at the origin.

    `friction` is given to every link that has none of its own.
    """
    return _urdf(
        "robot", robot.chassis or _chassis_of(robot), [link.colour for link in robot.links], friction
    )


def ground_urdf(ground: Chassis, friction: float) -> str:
    """Return the URDF text of the ground. `friction` is given to every link that has none of its own."""
    return _urdf("ground", ground, [_GROUND_COLOUR] * len(ground), friction)


def ground_under(robot: Robot, is_stock: bool) -> Chassis:
    """Return the ground that came with a robot, or else a level slab whose top is at z = 0."""
    if robot.scenery.ground:
        return robot.scenery.ground
    # It is a box, as robots often freeze on an infinite plane.
    middle = Frame((0.0, 0.0, -_GROUND_DEPTH / 2))
    side, inertial = (STOCK_GROUND_SIDE, Frame()) if is_stock else (_WIDE_GROUND_SIDE, middle)
    return (Part("ground", 0.0, inertial, (Collider("box", (side, side, _GROUND_DEPTH), middle),)),)


def ground_of_blocks(blocks: Sequence[Piece]) -> Chassis:
    """Return ground that is made of boxes, each of which is turned only about z."""
    colliders = tuple(
        Collider("box", block.size, Frame(block.centre, (0, 0, 2 * math.atan2(*block.orientation[2:]))))
        for block in blocks
    )
    return (Part("ground", 0.0, Frame(), colliders),)


def inertia_entries(part: Part) -> dict[str, float]:
    """Return the inertia of a part's shapes, under the names that URDF and SDF use.

    It is for other programs. PyBullet works out its own from the shapes.
    """
    if [(each.shape, each.frame) for each in part.colliders] == [("box", part.inertial)]:
        # Every evolved link is such a box, and NumPy would take longer than writing the rest of the file.
        moments = box_moments(part.colliders[0].size)
        return {name: part.mass * moments[i] * (i == j) for name, (i, j) in _INERTIA_ENTRIES.items()}
    return _inertia_of_any_shapes(part)


@lru_cache(maxsize=4096)
def _inertia_of_any_shapes(part: Part) -> dict[str, float]:
    tensor = inertia_tensor(part.mass, pieces_in_inertial_frame(part) if part.mass else [])
    return {name: float(tensor[place]) + 0.0 for name, place in _INERTIA_ENTRIES.items()}


def measures(collider: Collider) -> dict[str, str]:
    """Return a shape's dimensions, under the names that URDF and SDF use."""
    if collider.shape == "box":
        return {"size": spaced(collider.size)}
    radius = {"radius": repr(collider.size[0] / 2)}
    return radius if collider.shape == "sphere" else radius | {"length": repr(collider.size[2])}


def collision_filter(collider: Collider) -> str:
    """Return the `group` and `mask` attributes of a <collision>, which say what it can collide with."""
    return _attributes({"group": collider.group, "mask": collider.mask})


def _urdf(name: str, parts: Chassis, colours: Sequence[Colour], friction: float) -> str:
    links = (_link(part, colour, friction) for part, colour in zip(parts, colours, strict=True))
    joints = (_joint(part.mount, parts[part.mount.parent].name, part.name) for part in parts if part.mount)
    return f'<robot name="{name}">{"".join((*links, *joints))}\n</robot>\n'


def _chassis_of(robot: Robot) -> Chassis:
    """Describe a robot that is made of upright boxes as URDF links and joints."""
    frames = [ORIGIN, *(joint.anchor for joint in robot.joints)]
    mounts = (
        Mount(
            joint.name,
            joint.kind,
            joint.parent,
            Frame(offset(joint.anchor, frames[joint.parent])),
            joint.axis,
        )
        for joint in robot.joints
    )
    middles = [Frame(offset(link.centre, frame)) for link, frame in zip(robot.links, frames, strict=True)]
    return tuple(
        Part(link.name, link.mass, middle, (Collider("box", link.size, middle),), mount)
        for link, middle, mount in zip(robot.links, middles, (None, *mounts), strict=True)
    )


def _origin(frame: Frame) -> str:
    return f'<origin xyz="{spaced(frame.xyz)}" rpy="{spaced(frame.rpy)}"/>'


def _attributes(values: Mapping[str, object]) -> str:
    return "".join(f' {name}="{value}"' for name, value in values.items() if value is not None)


def _link(part: Part, colour: Colour, friction: float) -> str:
    name = escape(part.name)
    surface = [("lateral_friction", friction if part.friction is None else part.friction), *part.contact]
    contact = "".join(f'<{tag} value="{value!r}"/>' for tag, value in surface)
    material = f'<material name="{name}_colour"><color rgba="{spaced(colour)} 1"/></material>'
    return f"""
  <link name="{name}">
    <contact>{contact}</contact>
    <inertial>
      {_origin(part.inertial)}
      <mass value="{part.mass!r}"/>
      <inertia{_attributes(inertia_entries(part))}/>
    </inertial>{"".join(_shape(collider, material) for collider in part.colliders)}
  </link>"""


def _shape(collider: Collider, material: str) -> str:
    origin = _origin(collider.frame)
    geometry = f"<geometry><{collider.shape}{_attributes(measures(collider))}/></geometry>"
    return f"""
    <visual>
      {origin}
      {geometry}
      {material}
    </visual>
    <collision{collision_filter(collider)}>
      {origin}
      {geometry}
    </collision>"""


def _joint(mount: Mount, parent: str, child: str) -> str:
    tags: dict[str, Mapping[str, object]] = {}
    if mount.damping or mount.friction:
        tags["dynamics"] = {"damping": mount.damping, "friction": mount.friction}
    if mount.limits:
        # PyBullet reads (0, -1) as no limits. It is written only for joints that must state their limits.
        is_unstated = mount.limits == (0, -1) and mount.kind not in ("revolute", "prismatic")
        lower, upper = (None, None) if is_unstated else mount.limits
        drive = {"effort": mount.effort, "velocity": mount.velocity}
        tags["limit"] = {"lower": lower, "upper": upper, "twist": mount.twist} | drive
    if mount.mimic:
        leader, multiplier, shift = mount.mimic
        tags["mimic"] = {"joint": escape(leader), "multiplier": multiplier, "offset": shift}
    extras = "".join(f"\n    <{tag}{_attributes(values)}/>" for tag, values in tags.items())
    return f"""
  <joint name="{escape(mount.name)}" type="{mount.kind}">
    <parent link="{escape(parent)}"/>
    <child link="{escape(child)}"/>
    {_origin(mount.frame)}
    <axis xyz="{spaced(mount.axis)}"/>{extras}
  </joint>"""
