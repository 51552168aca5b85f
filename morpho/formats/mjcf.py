"""A rigid robot and its ground as MJCF, MuJoCo's format, matched to PyBullet as far as it goes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from morpho.formats.numbers import offset, spaced
from morpho.genome.body import Vector, made_unique
from morpho.genome.robot import UPRIGHT, Joint, Robot, Solid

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


def robot_mjcf(robot: Robot, conditions: Conditions, blocks: Sequence[Solid] = ()) -> str:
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
    motors = "".join(_motor(joint) for joint in robot.joints if joint.kind != "fixed")
    ground, contacts = _blocks(robot, blocks, on_ground) if blocks else _plane(robot)
    collides = int(conditions.self_collision)
    meets = collides | _BLOCK_BIT * bool(blocks)
    return f"""<mujoco>
  <compiler angle="radian"/>
  <size memory="{1 + len(robot.links) * (len(robot.links) + len(blocks)) // 32}M"/>
  <option timestep="{conditions.step_seconds!r}" gravity="{spaced(conditions.gravity)}" {_OPTIONS}>
    <flag {_UNUSED} limit="{"enable" if any(map(is_limited, robot.joints)) else "disable"}"/>
  </option>
  <default>
    <geom contype="{collides}" conaffinity="{meets}" friction="{on_link!r}" {_CONTACT}/>
    <pair friction="{on_ground!r} {on_ground!r}" {_CONTACT}/>
    <position kp="{stiffness!r}" kv="{damping!r}"{limit}/>
  </default>
  <worldbody>
    {ground}
    {_body(robot, 0, body_names(robot), senses_gap=bool(blocks))}
  </worldbody>
  {contacts}
  <actuator>{motors}</actuator>
</mujoco>
"""


def _plane(robot: Robot) -> tuple[str, str]:
    # Listing what may meet the ground spares MuJoCo a search for it at every step.
    pairs = "".join(f'<pair geom1="ground" geom2="solid{index}"/>' for index in range(len(robot.links)))
    plane = '<geom name="ground" type="plane" size="0 0 1" contype="0" conaffinity="0"/>'
    return plane, f"<contact>{pairs}</contact>"


def _blocks(robot: Robot, blocks: Sequence[Solid], friction: float) -> tuple[str, str]:
    surface = f'contype="{_BLOCK_BIT}" conaffinity="0" priority="1" friction="{friction!r}"'
    geoms = (f'<geom {_shape(block)} pos="{spaced(block.centre)}" {surface}/>' for block in blocks)
    sensors = (
        f'<contact geom1="solid{index}" body2="world" data="found dist" reduce="mindist"/>'
        for index in range(len(robot.links))
    )
    return "".join(geoms), f"<sensor>{''.join(sensors)}</sensor>"


def body_names(robot: Robot) -> list[str]:
    return made_unique(["world", *(link.name for link in robot.links)])[1:]


def is_limited(joint: Joint) -> bool:
    """pyrosim gives every hinge half a turn each way, which is as good as none."""
    lower, upper = joint.limits or (0, 0)
    return lower < upper and not (joint.is_hinge and min(-lower, upper) > 3.14)


def _shape(solid: Solid) -> str:
    halves = [side / 2 for side in solid.size]
    size = {"box": halves, "sphere": halves[:1]}.get(solid.shape, [halves[0], max(halves[2], 1e-6)])
    x, y, z, w = solid.orientation
    turn = "" if solid.orientation == UPRIGHT else f' quat="{spaced((w, x, y, z))}"'
    return f'type="{solid.shape}" size="{spaced(size)}"{turn}'


def _motor(joint: Joint) -> str:
    gear = f' gear="{spaced(joint.axis)}"' if joint.kind == "spherical" else ""
    return f'<position joint="{escape(joint.name)}"{gear}/>'


def _joint(joint: Joint, centre: Vector) -> str:
    if joint.kind == "fixed":
        return ""
    kind = {"spherical": "ball", "prismatic": "slide"}.get(joint.kind, "hinge")
    place = f'pos="{spaced(offset(joint.anchor, centre))}" axis="{spaced(joint.axis)}"'
    limits = f' range="{spaced(joint.limits or ())}"' if is_limited(joint) else ""
    return f'<joint name="{escape(joint.name)}" type="{kind}" {place}{limits}/>'


def _body(robot: Robot, index: int, names: Sequence[str], senses_gap: bool) -> str:
    """In the start pose, with an upright frame at its centre."""
    link = robot.links[index]
    place, joint = link.centre, "<freejoint/>"
    if index:
        mount = robot.joints[index - 1]
        place, joint = offset(link.centre, robot.links[mount.parent].centre), _joint(mount, link.centre)
    gap = f' gap="{RELEASE_SHARE * math.hypot(*link.size) / 2!r}"' if senses_gap else ""
    geom = (
        f'<geom name="solid{index}" {_shape(link)} mass="{link.mass!r}" rgba="{spaced(link.colour)} 1"{gap}/>'
    )
    children = "".join(
        _body(robot, each.child, names, senses_gap) for each in robot.joints if each.parent == index
    )
    return f'<body name="{escape(names[index])}" pos="{spaced(place)}">{joint}{geom}{children}</body>'
