"""Writing a rigid robot and its ground as MJCF, MuJoCo's format, to behave as in PyBullet where it can."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

import numpy as np

from morpho.anatomy.formats.numbers import offset, spaced
from morpho.anatomy.geometry import Vector, made_unique
from morpho.anatomy.inertia import inertia_tensor
from morpho.anatomy.pybullet_constants import RELEASE_SHARE, SHARE_CLOSED_EACH_STEP
from morpho.anatomy.robot import UPRIGHT, Joint, Piece, Robot, Solid

# PyBullet's motor gets the speed that it asks for unless the torque runs out. Here it uses all its torque
# when it is this far short of that speed, in rad/s.
_SHORTFALL_AT_FULL_TORQUE = 0.5
# PyBullet's kind of friction cone, and contacts nearly as hard as its own.
_OPTIONS = 'integrator="implicitfast" cone="elliptic"'
_CONTACT = 'solref="0.01 1" solimp="0.99 0.99 0.001"'
# A joint's limits and locks are as hard as PyBullet's.
_HARD_CONSTRAINT = 'solref{0}="0.01 1" solimp{0}="0.9999 0.9999 0.001"'
# MuJoCo refuses a size, a mass or an inertia of 0.
_SMALLEST, _LEAST_INERTIA = 1e-6, 1e-12
_BLOCK_BIT = 2
_ROWS_FOR_A_BLOCK = 8 * 3  # two boxes meet in up to 8 contacts, each a normal and two frictions
_MOST_BLOCKS_FOR_PGS, _MOST_BLOCKS_A_LINK_FOR_PGS = 200, 25  # that the robot could touch at once
_UNUSED = " ".join(
    f'{feature}="disable"'
    for feature in (
        "autoreset",
        "island",
        "midphase",
        "frictionloss",
        "spring",
        "damper",
    )
)


@dataclass(frozen=True)
class Conditions:
    """The physical settings that an MJCF model is written with, in SI units."""

    step_seconds: float
    gravity: Vector
    motor_torque: float
    link_friction: float
    ground_friction: float
    self_collision: bool


def robot_mjcf(robot: Robot, conditions: Conditions, blocks: Sequence[Piece] = ()) -> str:
    """Return the MJCF text of a robot on its ground.

    Actuators take target angles, in the order of the robot's joints. Air drag is not in the file. The ground
    is a plane unless `blocks` are given, and then each link has a sensor of its distance from them.
    """
    torque = conditions.motor_torque
    damping = torque / _SHORTFALL_AT_FULL_TORQUE
    stiffness = damping * SHARE_CLOSED_EACH_STEP / conditions.step_seconds
    limit = f' forcerange="{-torque!r} {torque!r}"' if torque else ""
    # PyBullet multiplies two surfaces' frictions.
    on_ground, on_link = (
        conditions.link_friction * other for other in (conditions.ground_friction, conditions.link_friction)
    )
    motors = "".join(_motor(joint) for joint in robot.joints if joint.kind != "fixed")
    locks = "".join(map(_lock, robot.joints))
    ground, contacts = _blocks(robot, blocks, on_ground) if blocks else _plane(robot)
    solver, megabytes = _solver_and_arena(robot, blocks)
    collides = int(conditions.self_collision)
    affinity = collides | _BLOCK_BIT * bool(blocks)
    return f"""<mujoco>
  <compiler angle="radian"/>
  <size memory="{megabytes}M"/>
  <option timestep="{conditions.step_seconds!r}" gravity="{spaced(conditions.gravity)}"
          solver="{solver}" {_OPTIONS}>
    <flag {_UNUSED} limit="{_switch(any(map(_has_stops, robot.joints)))}" equality="{_switch(bool(locks))}"/>
  </option>
  <default>
    <geom contype="{collides}" conaffinity="{affinity}" friction="{on_link!r}" {_CONTACT}/>
    <pair friction="{on_ground!r} {on_ground!r}" {_CONTACT}/>
    <position kp="{stiffness!r}" kv="{damping!r}"{limit}/>
  </default>
  <worldbody>
    {ground}
    {_body(robot, 0, body_names(robot), senses_gap=bool(blocks))}
  </worldbody>
  {contacts}
  <equality>{locks}</equality>
  <actuator>{motors}</actuator>
</mujoco>
"""


def _solver_and_arena(robot: Robot, blocks: Sequence[Piece]) -> tuple[str, int]:
    """Choose a solver, and the megabytes that hold every contact that the robot can make with the blocks.

    PGS is PyBullet's kind, but its time and memory grow with the square of the contacts, and Newton's do not.
    """
    links, touched = len(robot.links), []
    for link in robot.links if blocks else ():
        spanned = math.prod(math.ceil(math.hypot(*link.size) / side) + 1 for side in blocks[0].size[:2])
        touched.append(min(spanned, len(blocks)))
    is_pgs = sum(touched) <= _MOST_BLOCKS_FOR_PGS and max(touched, default=0) <= _MOST_BLOCKS_A_LINK_FOR_PGS
    rows = _ROWS_FOR_A_BLOCK * sum(touched)
    # These are generous, as memory that is never touched costs nothing.
    bytes_for_a_row = 1000 + 64 * links + (16 * rows if is_pgs else 0)
    for_blocks = rows * bytes_for_a_row + 1000 * links * len(blocks)
    return "PGS" if is_pgs else "Newton", 1 + links**2 // 32 + math.ceil(for_blocks / 2**20)


def _switch(is_on: bool) -> str:
    return "enable" if is_on else "disable"


def _plane(robot: Robot) -> tuple[str, str]:
    # Listing what may meet the ground spares MuJoCo a search for it at every step.
    names = (name for index in range(len(robot.links)) for name in _geom_names(robot, index))
    pairs = "".join(f'<pair geom1="ground" geom2="{name}"/>' for name in names)
    plane = '<geom name="ground" type="plane" size="0 0 1" contype="0" conaffinity="0"/>'
    return plane, f"<contact>{pairs}</contact>"


def _blocks(robot: Robot, blocks: Sequence[Piece], friction: float) -> tuple[str, str]:
    surface = f'contype="{_BLOCK_BIT}" conaffinity="0" priority="1" friction="{friction!r}"'
    geoms = (f'<geom {_shape(block)} pos="{spaced(block.centre)}" {surface}/>' for block in blocks)
    sensors = (
        f'<contact geom1="solid{index}" body2="world" data="found dist" reduce="mindist"/>'
        for index, link in enumerate(robot.links)
        if link.pieces
    )
    return "".join(geoms), f"<sensor>{''.join(sensors)}</sensor>"


def body_names(robot: Robot) -> list[str]:
    """Return a unique MuJoCo body name for each link, avoiding the reserved name "world"."""
    return made_unique(["world", *(link.name for link in robot.links)])[1:]


def _has_stops(joint: Joint) -> bool:
    """Tell whether a joint has limits with room between them."""
    lower, upper = joint.stops or (0, 0)
    return lower < upper


def _shape(piece: Piece) -> str:
    halves = [max(side / 2, _SMALLEST) for side in piece.size]
    size = {"box": halves, "sphere": halves[:1]}.get(piece.shape, [halves[0], halves[2]])
    x, y, z, w = piece.orientation
    turn = "" if piece.orientation == UPRIGHT else f' quat="{spaced((w, x, y, z))}"'
    return f'type="{piece.shape}" size="{spaced(size)}"{turn}'


def _motor(joint: Joint) -> str:
    extras = f' gear="{spaced(joint.axis)}"' if joint.kind == "spherical" else ""
    if joint.target_range:
        lower, upper = joint.target_range
        # MuJoCo takes no empty range.
        extras += f' ctrlrange="{lower!r} {max(upper, lower + _SMALLEST)!r}"'
    return f'<position joint="{escape(joint.name)}"{extras}/>'


def _lock(joint: Joint) -> str:
    """Return the constraint that holds a joint whose limits are equal, which a range cannot do in MuJoCo."""
    lower, upper = joint.stops or (0, 1)
    if lower != upper:
        return ""
    return (
        f'<joint joint1="{escape(joint.name)}" polycoef="{lower!r} 0 0 0 0" {_HARD_CONSTRAINT.format("")}/>'
    )


def _joint(joint: Joint, centre: Vector) -> str:
    if joint.kind == "fixed":
        return ""
    kind = {"spherical": "ball", "prismatic": "slide"}.get(joint.kind, "hinge")
    place = f'pos="{spaced(offset(joint.anchor, centre))}" axis="{spaced(joint.axis)}"'
    limits = (
        f' range="{spaced(joint.limits or ())}" {_HARD_CONSTRAINT.format("limit")}'
        if _has_stops(joint)
        else ""
    )
    return f'<joint name="{escape(joint.name)}" type="{kind}" {place}{limits}/>'


def _inertial(link: Solid) -> str:
    mass = max(link.mass, _SMALLEST)
    tensor = inertia_tensor(mass, link.pieces) + _LEAST_INERTIA * np.eye(3)
    entries = spaced(tensor[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]].tolist())
    centre = spaced(offset(link.mass_centre, link.centre))
    return f'<inertial pos="{centre}" mass="{mass!r}" fullinertia="{entries}"/>'


def _geom_names(robot: Robot, index: int) -> list[str]:
    count = len(robot.links[index].pieces)
    return [f"solid{index}" + (f"_{number}" if number else "") for number in range(count)]


def _body(robot: Robot, index: int, names: Sequence[str], senses_gap: bool) -> str:
    """Return the <body> of a link and its descendants in the start pose, with upright, centred frames."""
    link = robot.links[index]
    place, joint = link.centre, "" if robot.is_fixed else "<freejoint/>"
    if index:
        mount = robot.joints[index - 1]
        place, joint = offset(link.centre, robot.links[mount.parent].centre), _joint(mount, link.centre)
    shared = f'rgba="{spaced(link.colour)} 1"'
    if senses_gap:
        shared += f' gap="{RELEASE_SHARE * math.hypot(*link.size) / 2!r}"'
    if link.is_plain_box:
        inside = f'<geom name="solid{index}" {_shape(link.pieces[0])} mass="{link.mass!r}" {shared}/>'
    else:
        inside = _inertial(link)
        for name, piece in zip(_geom_names(robot, index), link.pieces, strict=True):
            position = spaced(offset(piece.centre, link.centre))
            inside += f'<geom name="{name}" {_shape(piece)} pos="{position}" {shared}/>'
    children = "".join(
        _body(robot, each.child, names, senses_gap) for each in robot.joints if each.parent == index
    )
    return f'<body name="{escape(names[index])}" pos="{spaced(place)}">{joint}{inside}{children}</body>'
