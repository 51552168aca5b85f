"""Checking a developed robot that morpho did not develop itself."""

import math

from morpho.anatomy.chassis import NO_SCENERY
from morpho.anatomy.geometry import LINK_LIMIT, check_name, check_size
from morpho.anatomy.imported import check_brain
from morpho.anatomy.robot import Robot, Solid


def check_robot(robot: Robot) -> Robot:
    """Raise ValueError unless a robot is a tree of plain boxes and hinges, with a brain that fits it."""
    links, joints = robot.links, robot.joints
    if not 1 <= len(links) <= LINK_LIMIT or len(joints) != len(links) - 1:
        raise ValueError(f"a body needs 1 to {LINK_LIMIT} links, and a joint for each but the first")
    if robot.chassis or robot.scenery != NO_SCENERY:
        raise ValueError("only a robot from a URDF can have a chassis or scenery")
    for link in links:
        check_name(link.name)
        check_size(link.name, link.size)
        is_plain = link == Solid(link.name, link.size, link.centre, link.mass, link.sensor, link.stiffness)
        if not (is_plain and link.mass > 0 and link.stiffness > 0 and all(map(math.isfinite, link.centre))):
            raise ValueError(
                f"link {link.name!r} must be an upright box, with a mass and a stiffness above 0"
            )
    for child, joint in enumerate(joints, 1):
        check_name(joint.name)
        if joint.child != child or joint.parent not in range(child):
            raise ValueError(f"joint {joint.name!r} must join link {child} to an earlier one")
        if (joint.kind, joint.limits) != ("continuous", None):
            raise ValueError(f"joint {joint.name!r} must be a hinge with no limits; write others as URDF")
    if len({link.name for link in links}) < len(links) or len({joint.name for joint in joints}) < len(joints):
        raise ValueError("two links or two joints share a name")
    check_brain(robot.neurons, robot.clock_hz, len(links))
    if any(neuron.kind == "sensor" and not links[neuron.part].sensor for neuron in robot.neurons):
        raise ValueError("a sensor neuron reads a link that is no sensor")
    return robot
