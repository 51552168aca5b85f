"""Bodies and the ground as URDF.

The PyBullet engine loads this same text, so an exported robot is the one that was scored. Numbers are
written in full, because a gait is chaotic enough to amplify the last digit.
"""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement

from morpho.formats.xml_text import xml_text
from morpho.genome.body import Vector
from morpho.genome.robot import Box, Colour, Robot

ORIGIN: Vector = (0.0, 0.0, 0.0)
# A box, because robots freeze more often on PyBullet's infinite plane; wide, so that none reaches the edge.
GROUND_SIZE: Vector = (100_000.0, 100_000.0, 10.0)
GROUND_COLOUR: Colour = (0.85, 0.85, 0.85)


def body_urdf(robot: Robot, friction: float) -> str:
    """The start pose is part of the file: load it at the origin."""
    frames = {0: ORIGIN} | {joint.child: joint.anchor for joint in robot.joints}
    root = Element("robot", name="robot")
    for index, link in enumerate(robot.links):
        _add_link(root, link, _offset(link.centre, frames[index]), link.colour, friction)
    for joint in robot.joints:
        element = SubElement(root, "joint", name=joint.name, type="continuous")
        SubElement(element, "parent", link=robot.links[joint.parent].name)
        SubElement(element, "child", link=robot.links[joint.child].name)
        SubElement(element, "origin", xyz=_offset(joint.anchor, frames[joint.parent]))
        SubElement(element, "axis", xyz=_numbers(joint.axis))
    return xml_text(root)


def ground_urdf(friction: float) -> str:
    """A static slab whose top is at z = 0."""
    slab = Box("ground", GROUND_SIZE, (0.0, 0.0, -GROUND_SIZE[2] / 2), mass=0.0, sensor=False)
    root = Element("robot", name="ground")
    _add_link(root, slab, _numbers(slab.centre), GROUND_COLOUR, friction)
    return xml_text(root)


def _add_link(root: Element, link: Box, origin: str, colour: Colour, friction: float) -> None:
    element = SubElement(root, "link", name=link.name)
    SubElement(SubElement(element, "contact"), "lateral_friction", value=repr(friction))

    inertial, visual, collision = (SubElement(element, tag) for tag in ("inertial", "visual", "collision"))
    for part in (inertial, visual, collision):
        SubElement(part, "origin", xyz=origin)
    for part in (visual, collision):
        SubElement(SubElement(part, "geometry"), "box", size=_numbers(link.size))
    material = SubElement(visual, "material", name=f"{link.name}_colour")
    SubElement(material, "color", rgba=_numbers((*colour, 1.0)))

    x, y, z = (link.mass * side**2 / 12 for side in link.size)
    SubElement(inertial, "mass", value=repr(link.mass))
    SubElement(
        inertial, "inertia", ixx=repr(y + z), iyy=repr(x + z), izz=repr(x + y), ixy="0", ixz="0", iyz="0"
    )


def _offset(point: Vector, frame: Vector) -> str:
    return _numbers(a - b for a, b in zip(point, frame, strict=True))


def _numbers(values: Iterable[float]) -> str:
    return " ".join(map(repr, values))
