"""Reading a voxel robot from a NumPy array's file."""

from pathlib import Path
from tokenize import TokenError

from numpy.lib.format import open_memmap

from morpho.anatomy.voxels.body import checked_voxels
from morpho.anatomy.voxels.robot import VoxelRobot
from morpho.support.errors import MorphoError


def read_npy(path: Path) -> VoxelRobot:
    """Return the robot whose (x, y, z) grid of the default palette's materials is in a .npy file."""
    try:
        # A map never unpickles, and reads nothing but the header until the shape has been checked.
        grid = open_memmap(path, mode="r")
    except (ValueError, OverflowError, SyntaxError, TokenError) as error:
        raise MorphoError(
            f"{path} is cut short, or is not a plain array of numbers; write one with numpy.save"
        ) from error
    try:
        return VoxelRobot(voxels=checked_voxels(grid))
    except ValueError as error:
        raise MorphoError(f"{path}: {error}") from error
