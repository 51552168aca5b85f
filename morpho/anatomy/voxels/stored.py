"""A voxel robot as data that JSON can hold, for runs and champions to store."""

from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict

from morpho.anatomy.voxels.body import check_grid_shape, checked_voxels
from morpho.anatomy.voxels.materials import DEFAULT_PALETTE, SYMBOLS, Palette
from morpho.anatomy.voxels.robot import VoxelRobot, check_voxel_robot, shared_network

_SYMBOL_CODES = np.frombuffer(SYMBOLS.encode(), np.uint8)


class _Stored(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, extra="forbid", defer_build=True)

    voxels: str  # a symbol for each place in the grid, with z changing fastest
    grid: tuple[int, int, int]
    voxel_size: float
    palette: Palette = DEFAULT_PALETTE
    phases: list[float] = []  # of the filled voxels, unless all are 0
    stiffness: list[float] = []  # of the filled voxels, unless all are 1
    clock_hz: float
    delay: float = 0.0
    input_weights: list[tuple[str, list[float]]] = []
    motor_weights: list[float] = []


def voxel_robot_to_plain(robot: VoxelRobot) -> dict[str, Any]:
    """Return a voxel robot as data that JSON can hold."""
    voxels = robot.voxels
    phases, stiffness = voxels.phases[voxels.filled], voxels.stiffness[voxels.filled]
    stored = _Stored(
        voxels=_SYMBOL_CODES[voxels.materials].tobytes().decode(),
        grid=voxels.materials.shape,
        voxel_size=voxels.size,
        palette=voxels.palette,
        phases=phases.tolist() if phases.any() else [],
        stiffness=stiffness.tolist() if (stiffness != 1).any() else [],
        clock_hz=robot.clock_hz,
        delay=robot.delay,
        input_weights=list(robot.input_weights.items()),
        motor_weights=robot.motor_weights,
    )
    plain = stored.model_dump(mode="json", exclude_defaults=True)
    if "palette" in plain:  # in full, so that it does not depend on a later release's defaults
        plain["palette"] = [material.model_dump(mode="json") for material in voxels.palette]
    return plain


def voxel_robot_from_plain(plain: Any) -> VoxelRobot:
    """Return the robot that `voxel_robot_to_plain` stored, or raise ValueError if it cannot be built."""
    stored = _Stored.model_validate(plain)
    check_grid_shape(stored.grid)
    materials = np.reshape(list(map(SYMBOLS.index, stored.voxels)), stored.grid)
    phases, stiffness = np.zeros(stored.grid), np.ones(stored.grid)
    phases[materials > 0], stiffness[materials > 0] = stored.phases or 0, stored.stiffness or 1
    robot = VoxelRobot(
        voxels=checked_voxels(materials, phases, stiffness, stored.palette, stored.voxel_size),
        neurons=shared_network(dict(stored.input_weights), stored.motor_weights),
        clock_hz=stored.clock_hz,
        delay=stored.delay,
    )
    return check_voxel_robot(robot)


def plain_voxel_sizes(plain: Any) -> dict[str, int]:
    """Return the numbers of voxels and of hidden neurons in a stored robot, unchecked."""
    empty = plain["voxels"].count(SYMBOLS[0])
    return {"voxels": len(plain["voxels"]) - empty, "hidden_neurons": len(plain.get("motor_weights", ()))}
