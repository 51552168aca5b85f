"""Bodies and the ground as URDF.

The PyBullet engine loads this same text, so an exported robot is the one that was scored.
"""

import math
from collections.abc import Sequence
from html import escape

from morpho.formats.numbers import spaced, spaced_offset
from morpho.genome.body import Vector
from morpho.genome.robot import Box, Colour, Hinge, Robot

ORIGIN: Vector = (0.0, 0.0, 0.0)
# A box, because robots freeze more often on PyBullet's infinite plane; wide, so that none reaches the edge.
GROUND_SIZE: Vector = (100_000.0, 100_000.0, 10.0)
GROUND_COLOUR: Colour = (0.85, 0.85, 0.85)


def body_urdf(robot: Robot, friction: float) -> str:
    """The start pose is part of the file: load it at the origin."""
    frames = {0: ORIGIN} | {joint.child: joint.anchor for joint in robot.joints}
    links = (_link(link, frames[index], link.colour, friction) for index, link in enumerate(robot.links))
    joints = (_joint(joint, frames[joint.parent], robot) for joint in robot.joints)
    return f'<robot name="robot">{"".join((*links, *joints))}\n</robot>\n'


def ground_urdf(friction: float, blocks: Sequence[Box] = (), turn: float = 0.0) -> str:
    """A static slab whose top is at z = 0, or else `blocks`, all turned about z by `turn` radians."""
    if not blocks:
        slab = Box("ground", GROUND_SIZE, (0.0, 0.0, -GROUND_SIZE[2] / 2), mass=0.0, sensor=False)
        return f'<robot name="ground">{_link(slab, ORIGIN, GROUND_COLOUR, friction)}\n</robot>\n'
    cosine, sine = math.cos(turn), math.sin(turn)
    shapes = []
    for block in blocks:
        x, y, z = block.centre
        origin = (
            f'<origin xyz="{spaced((x * cosine - y * sine, x * sine + y * cosine, z))}" rpy="0 0 {turn!r}"/>'
        )
        shapes.append(f"\n    <collision>{origin}{_geometry(block)}</collision>")
    return f"""<robot name="ground">
  <link name="ground">
    <contact><lateral_friction value="{friction!r}"/></contact>
    <inertial>
      <mass value="0"/>
      <inertia ixx="0" iyy="0" izz="0" ixy="0" ixz="0" iyz="0"/>
    </inertial>{"".join(shapes)}
  </link>
</robot>
"""


def _geometry(box: Box) -> str:
    return f'<geometry><box size="{spaced(box.size)}"/></geometry>'


def _link(link: Box, frame: Vector, colour: Colour, friction: float) -> str:
    name = escape(link.name)
    origin = f'<origin xyz="{spaced_offset(link.centre, frame)}"/>'
    geometry = _geometry(link)
    x, y, z = (link.mass * side**2 / 12 for side in link.size)
    return f"""
  <link name="{name}">
    <contact><lateral_friction value="{friction!r}"/></contact>
    <inertial>
      {origin}
      <mass value="{link.mass!r}"/>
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


def _joint(joint: Hinge, parent_frame: Vector, robot: Robot) -> str:
    return f"""
  <joint name="{escape(joint.name)}" type="continuous">
    <parent link="{escape(robot.links[joint.parent].name)}"/>
    <child link="{escape(robot.links[joint.child].name)}"/>
    <origin xyz="{spaced_offset(joint.anchor, parent_frame)}"/>
    <axis xyz="{spaced(joint.axis)}"/>
  </joint>"""
