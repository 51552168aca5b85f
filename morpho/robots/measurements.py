"""The numbers that describe a robot's body and brain."""

import numpy as np

from morpho.anatomy.robot import Robot
from morpho.anatomy.voxels.robot import VoxelRobot


def height_of(robot: Robot) -> float:
    """Return the height of a robot's highest point at the start, in m."""
    return max(link.centre[2] + link.bounds[2] / 2 for link in robot.links)


def extent_of(robot: Robot) -> list[float]:
    """Return the sides of the upright box that holds a robot at the start, in m."""
    centres, sizes = (
        np.array([link.centre for link in robot.links]),
        np.array([link.bounds for link in robot.links]),
    )
    return list(((centres + sizes / 2).max(axis=0) - (centres - sizes / 2).min(axis=0)).tolist())


def measure_body(robot: Robot) -> dict[str, float]:
    """Return a robot's body descriptors, which docs/runs.md defines."""
    extent = extent_of(robot)
    return {
        **(_count_voxels(robot) if isinstance(robot, VoxelRobot) else _count_links(robot)),
        "mass": sum(link.mass for link in robot.links),
        "length": max(extent[:2]),
        "width": min(extent[:2]),
        "height": extent[2],
    }


def _count_voxels(robot: VoxelRobot) -> dict[str, float]:
    return {
        "voxels": robot.voxels.count,
        "muscles": int(robot.voxels.is_muscle.sum()),
        "hidden_neurons": len(robot.motor_weights),
    }


def _count_links(robot: Robot) -> dict[str, float]:
    depths = [0]
    for joint in robot.joints:
        depths.append(depths[joint.parent] + 1)
    return {
        "links": len(robot.links),
        "sensors": sum(link.sensor for link in robot.links),
        "hidden_neurons": sum(neuron.kind == "hidden" for neuron in robot.neurons),
        "limbs": len({joint.child for joint in robot.joints} - {joint.parent for joint in robot.joints}),
        "depth": max(depths),
    }
