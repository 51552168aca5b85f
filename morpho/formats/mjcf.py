"""A rigid robot and its ground as MJCF, MuJoCo's format, matched to PyBullet as far as it goes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from morpho.formats.numbers import spaced, spaced_offset
from morpho.genome.body import Vector
from morpho.genome.robot import Box, Robot

# PyBullet's motor asks for the speed that closes a tenth of its error in a step, and gets it unless the
# torque runs out. Here it uses all its torque when it is this far short of that speed, in rad/s.
_SHARE_CLOSED_EACH_STEP = 0.1
_SHORTFALL_AT_FULL_TORQUE = 0.5
# PyBullet's kind of solver and friction cone, and contacts nearly as hard as its own.
_OPTIONS = 'integrator="implicitfast" solver="PGS" cone="elliptic"'
_CONTACT = 'solref="0.01 1" solimp="0.99 0.99 0.001"'
# PyBullet keeps a contact until the link has risen by this share of the radius of a sphere round it.
RELEASE_SHARE = 0.02
_BLOCK_BIT = 2
_UNUSED = " ".join(
    f'{feature}="disable"'
    for feature in (
        "autoreset",
        "island",
        "midphase",
        "equality",
        "frictionloss",
        "limit",
        "spring",
        "damper",
    )
)


@dataclass(frozen=True)
class Conditions:
    step_seconds: float
    gravity: Vector
    motor_torque: float
    link_friction: float
    ground_friction: float
    self_collision: bool


def robot_mjcf(robot: Robot, conditions: Conditions, blocks: Sequence[Box] = ()) -> str:
    """Actuators take target angles, in the order of the robot's joints. Air drag is not in the file.

    The ground is a plane unless `blocks` are given. Each link then has a sensor of its distance from them.
    """
    torque = conditions.motor_torque
    damping = torque / _SHORTFALL_AT_FULL_TORQUE
    stiffness = damping * _SHARE_CLOSED_EACH_STEP / conditions.step_seconds
    limit = f' forcerange="{-torque!r} {torque!r}"' if torque else ""
    # PyBullet multiplies two surfaces' frictions.
    on_ground, on_link = (
        conditions.link_friction * other for other in (conditions.ground_friction, conditions.link_friction)
    )
    motors = "".join(f'<position joint="{escape(joint.name)}"/>' for joint in robot.joints)
    ground, contacts = _blocks(robot, blocks, on_ground) if blocks else _plane(robot)
    collides = int(conditions.self_collision)
    meets = collides | _BLOCK_BIT * bool(blocks)
    return f"""<mujoco>
  <size memory="{1 + len(robot.links) * (len(robot.links) + len(blocks)) // 32}M"/>
  <option timestep="{conditions.step_seconds!r}" gravity="{spaced(conditions.gravity)}" {_OPTIONS}>
    <flag {_UNUSED}/>
  </option>
  <default>
    <geom contype="{collides}" conaffinity="{meets}" friction="{on_link!r}" {_CONTACT}/>
    <pair friction="{on_ground!r} {on_ground!r}" {_CONTACT}/>
    <position kp="{stiffness!r}" kv="{damping!r}"{limit}/>
  </default>
  <worldbody>
    {ground}
    {_body(robot, 0, senses_gap=bool(blocks))}
  </worldbody>
  {contacts}
  <actuator>{motors}</actuator>
</mujoco>
"""


def _plane(robot: Robot) -> tuple[str, str]:
    # Listing what may meet the ground spares MuJoCo a search for it at every step.
    pairs = "".join(f'<pair geom1="ground" geom2="{escape(link.name)}"/>' for link in robot.links)
    plane = '<geom name="ground" type="plane" size="0 0 1" contype="0" conaffinity="0"/>'
    return plane, f"<contact>{pairs}</contact>"


def _blocks(robot: Robot, blocks: Sequence[Box], friction: float) -> tuple[str, str]:
    surface = f'contype="{_BLOCK_BIT}" conaffinity="0" priority="1" friction="{friction!r}"'
    geoms = (f'<geom {_box(block)} pos="{spaced(block.centre)}" {surface}/>' for block in blocks)
    sensors = (
        f'<contact geom1="{escape(link.name)}" body2="world" data="found dist" reduce="mindist"/>'
        for link in robot.links
    )
    return "".join(geoms), f"<sensor>{''.join(sensors)}</sensor>"


def _box(box: Box) -> str:
    return f'type="box" size="{spaced(side / 2 for side in box.size)}"'


def _body(robot: Robot, index: int, senses_gap: bool) -> str:
    """In the start pose, with its frame at its centre of mass."""
    link = robot.links[index]
    place, joint = spaced(link.centre), "<freejoint/>"
    if hinge := next((hinge for hinge in robot.joints if hinge.child == index), None):
        place = spaced_offset(link.centre, robot.links[hinge.parent].centre)
        anchor = spaced_offset(hinge.anchor, link.centre)
        joint = f'<joint name="{escape(hinge.name)}" pos="{anchor}" axis="{spaced(hinge.axis)}"/>'
    gap = f' gap="{RELEASE_SHARE * math.hypot(*link.size) / 2!r}"' if senses_gap else ""
    geom = f'<geom name="{escape(link.name)}" {_box(link)} mass="{link.mass!r}"{gap}/>'
    children = "".join(
        _body(robot, hinge.child, senses_gap) for hinge in robot.joints if hinge.parent == index
    )
    return f'<body name="{escape(link.name)}" pos="{place}">{joint}{geom}{children}</body>'
