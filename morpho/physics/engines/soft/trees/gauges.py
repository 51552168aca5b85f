"""This module picks the nodes from which a soft robot's joint angles and root pose are measured."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.robot import Robot


class Gauges(NamedTuple):
    """Holds the addresses of those nodes. A line is given by the nodes at its two ends."""

    root: NDArray[np.int64]  # (5,) its centre, then lines along its x and y
    joints: NDArray[np.int64]  # (joints, 3, 2) the axis, then a line across it on the link's near and far end


def build_gauges(robot: Robot, addresses: NDArray[np.int64]) -> Gauges:
    """Return a robot's gauges. A joint's angle is how far its link's far end has turned from its near end."""
    half = addresses.shape[1] // 2

    def line(link: int, direction: NDArray[np.int64], through: NDArray[np.int64] | int = 0) -> list[int]:
        return [addresses[link][tuple(half * (1 + through + sign * direction))] for sign in (-1, 1)]

    units, joints = np.eye(3, dtype=np.int64), []
    for joint in robot.joints:
        axis, outward = np.array(joint.axis, np.int64), np.array(robot.outward(joint), np.int64)
        across = units[np.argmin(np.abs(axis) + np.abs(outward))]
        joints.append(
            [line(joint.child, axis), *(line(joint.child, across, end) for end in (-outward, outward))]
        )
    return Gauges(
        root=np.array([addresses[0, half, half, half], *line(0, units[0]), *line(0, units[1])]),
        joints=np.array(joints, np.int64).reshape(-1, 3, 2),
    )


NO_GAUGES = Gauges(np.zeros(0, np.int64), np.zeros((0, 3, 2), np.int64))
