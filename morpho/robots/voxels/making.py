"""Making a voxel robot from arrays."""

from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike
from pydantic import BaseModel, ConfigDict, ValidationError

from morpho.anatomy.voxels.body import VOXEL_SIZE, checked_voxels
from morpho.anatomy.voxels.materials import DEFAULT_PALETTE, Material, Palette
from morpho.anatomy.voxels.robot import CLOCK_HZ, VoxelRobot, check_voxel_robot, shared_network
from morpho.support.errors import MorphoError, first_fault


class _Options(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)

    palette: Palette
    voxel_size: float
    clock_hz: float
    delay: float
    input_weights: dict[str, list[float]]
    motor_weights: list[float]


def voxel_robot(
    materials: ArrayLike,
    *,
    phases: ArrayLike = 0.0,
    stiffness: ArrayLike = 1.0,
    palette: Sequence[Material | Mapping[str, Any]] = DEFAULT_PALETTE,
    voxel_size: float = VOXEL_SIZE,
    clock_hz: float = CLOCK_HZ,
    delay: float = 0.0,
    input_weights: Mapping[str, ArrayLike] | None = None,
    motor_weights: ArrayLike = (),
) -> VoxelRobot:
    """Return a soft robot of voxels, to evaluate, replay, export or evolve from.

    Args:
        materials: An (x, y, z) array of up to 32³, with z up. 0 is empty. In the default palette, 1 is soft
            tissue, 2 is bone, and 3 and 4 are muscles in antiphase.
        phases: An array of the same shape, which is added to each material's phase, in cycles.
        stiffness: An array of the same shape, which multiplies each material's modulus.
        palette: The materials 1, 2 and so on, each a `morpho.Material` or a dict of its fields.
        voxel_size: The side of a voxel, in m.
        clock_hz: The frequency at which the muscles swell and shrink.
        delay: The seconds for which the muscles rest at the start.
        input_weights: For a network that drives the muscles in place of the clock, the weights from each
            input, by its name, to each hidden neuron. docs/soft.md lists the inputs.
        motor_weights: The weight from each hidden neuron to the muscle.

    Example:
        grid = np.zeros((6, 3, 3), int)
        grid[:3], grid[3:] = 3, 4
        grid[2:4, :, :2] = 0
        print(morpho.evaluate(morpho.voxel_robot(grid)).metres)
    """
    try:
        given = _Options(
            palette=palette,
            voxel_size=voxel_size,
            clock_hz=clock_hz,
            delay=delay,
            input_weights=input_weights or {},
            motor_weights=motor_weights,
        )
        robot = VoxelRobot(
            voxels=checked_voxels(materials, phases, stiffness, given.palette, given.voxel_size),
            neurons=shared_network(given.input_weights, given.motor_weights),
            clock_hz=given.clock_hz,
            delay=given.delay,
        )
        return check_voxel_robot(robot)
    except ValueError as error:
        cause = first_fault(error) if isinstance(error, ValidationError) else error
        raise MorphoError(f"that voxel robot cannot be built: {cause}") from error
