"""Writing bodies and the ground as URDF.

The PyBullet engine loads this same text, so an exported robot is the one that was scored.
"""

import math
from collections.abc import Sequence
from html import escape

from morpho.formats.numbers import offset, spaced
from morpho.genome.body import ORIGIN, Vector
from morpho.genome.chassis import Chassis, Frame, Mount, Part, Shape
from morpho.genome.robot import Colour, Robot, Solid

_GROUND_SIDE, _STOCK_SIDE, _GROUND_DEPTH = 100_000.0, 200.0, 10.0
_GROUND_COLOUR: Colour = (0.85, 0.85, 0.85)


def body_urdf(robot: Robot, friction: float) -> str:
    """The start pose is part of the file: load it at the origin."""
    parts = robot.chassis or _chassis_of(robot)
    links = (_link(part, link.colour, friction) for part, link in zip(parts, robot.links, strict=True))
    joints = (_joint(part.mount, parts[part.mount.parent].name, part.name) for part in parts if part.mount)
    return f'<robot name="robot">{"".join((*links, *joints))}\n</robot>\n'


def ground_urdf(friction: float, is_stock: bool, blocks: Sequence[Solid] = ()) -> str:
    """A static slab whose top is at z = 0, or else `blocks`. Robots often freeze on an infinite plane."""
    if not blocks:
        middle = Frame((0.0, 0.0, -_GROUND_DEPTH / 2))
        side, inertial = (_STOCK_SIDE, Frame()) if is_stock else (_GROUND_SIDE, middle)
        slab = Part("ground", "box", (side, side, _GROUND_DEPTH), 0.0, inertial, middle)
        return f'<robot name="ground">{_link(slab, _GROUND_COLOUR, friction)}\n</robot>\n'
    shapes = "".join(
        f"\n    <collision>{_origin(Frame(block.centre, (0, 0, 2 * math.atan2(*block.orientation[2:]))))}"
        f"{_geometry('box', block.size)}</collision>"
        for block in blocks
    )
    return f"""<robot name="ground">
  <link name="ground">
    <contact><lateral_friction value="{friction!r}"/></contact>
    <inertial>
      <mass value="0"/>
      <inertia ixx="0" iyy="0" izz="0" ixy="0" ixz="0" iyz="0"/>
    </inertial>{shapes}
  </link>
</robot>
"""


def _chassis_of(robot: Robot) -> Chassis:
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
        Part(link.name, "box", link.size, link.mass, middle, middle, mount)
        for link, middle, mount in zip(robot.links, middles, (None, *mounts), strict=True)
    )


def _origin(frame: Frame) -> str:
    return f'<origin xyz="{spaced(frame.xyz)}" rpy="{spaced(frame.rpy)}"/>'


def _geometry(shape: Shape, size: Vector) -> str:
    radius = f'radius="{size[0] / 2!r}"'
    measures = {"box": f'size="{spaced(size)}"', "sphere": radius}.get(
        shape, f'{radius} length="{size[2]!r}"'
    )
    return f"<geometry><{shape} {measures}/></geometry>"


def _link(part: Part, colour: Colour, friction: float) -> str:
    """The inertia is a box's. PyBullet works out its own from the shape."""
    name, origin, geometry = escape(part.name), _origin(part.collision), _geometry(part.shape, part.size)
    x, y, z = (part.mass * side**2 / 12 for side in part.size)
    return f"""
  <link name="{name}">
    <contact><lateral_friction value="{friction if part.friction is None else part.friction!r}"/></contact>
    <inertial>
      {_origin(part.inertial)}
      <mass value="{part.mass!r}"/>
      <inertia ixx="{y + z!r}" iyy="{x + z!r}" izz="{x + y!r}" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      {origin}
      {geometry}
      <material name="{name}_colour"><color rgba="{spaced(colour)} 1"/></material>
    </visual>
    <collision>
      {origin}
      {geometry}
    </collision>
  </link>"""


def _joint(mount: Mount, parent: str, child: str) -> str:
    extras = f'\n    <dynamics damping="{mount.damping!r}"/>' if mount.damping else ""
    if mount.limits:
        extras += (
            f'\n    <limit effort="0" lower="{mount.limits[0]!r}" upper="{mount.limits[1]!r}" velocity="0"/>'
        )
    return f"""
  <joint name="{escape(mount.name)}" type="{mount.kind}">
    <parent link="{escape(parent)}"/>
    <child link="{escape(child)}"/>
    {_origin(mount.frame)}
    <axis xyz="{spaced(mount.axis)}"/>{extras}
  </joint>"""
