"""Finding which parts of a body a mutation changed."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_dilation

from morpho.anatomy.robot import Robot
from morpho.anatomy.voxels.body import Voxels
from morpho.anatomy.voxels.robot import VoxelRobot
from morpho.views.report.parts import counted


class Change(NamedTuple):
    """What tells a body from its parent's."""

    marked: list[int]  # the child's links or voxels to highlight
    words: str = ""  # for a voxel robot, whose changes may be hidden inside it


def change_between(parent: Robot, child: Robot) -> Change:
    """Return what a mutation changed in a body."""
    if isinstance(parent, VoxelRobot) and isinstance(child, VoxelRobot):
        return _changed_voxels(parent.voxels, child.voxels)
    return Change(_changed_links(parent, child) if parent.part_name == child.part_name else [])


def _changed_links(parent: Robot, child: Robot) -> list[int]:
    """Return the indices of the links that a mutation added or changed, or none if it removed a link."""

    def traits(robot: Robot) -> list[object]:
        mounts = [None, *((joint.parent, joint.axis) for joint in robot.joints)]
        return [
            (link.size, link.sensor, link.stiffness, mount)
            for link, mount in zip(robot.links, mounts, strict=True)
        ]

    before, after = traits(parent), traits(child)
    if len(after) < len(before):
        return []
    return [index for index, link in enumerate(after) if before[index : index + 1] != [link]]


def _changed_voxels(parent: Voxels, child: Voxels) -> Change:
    """Mark the voxels of a new material and those beside a removed one, or else those that were retuned.

    A mutation of a CPPN may shift every phase a little, which would hide a change of shape.
    """
    if parent.materials.shape != child.materials.shape:
        return Change([], "a new grid")
    verb, differs = "changed", parent.materials != child.materials
    if not differs.any():
        verb = "retuned"
        differs = child.filled & ((parent.phases != child.phases) | (parent.stiffness != child.stiffness))
    is_marked = differs | binary_dilation(differs & ~child.filled)
    words = f"{counted(int(differs.sum()), 'voxel')} {verb}" if differs.any() else "the same body"
    return Change(np.flatnonzero(is_marked[child.filled]).tolist(), words)
