"""This module runs the one network that all the voxels of a robot share, for a row of voxels at a time."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.voxels.robot import VOXEL_SENSES, VoxelRobot
from morpho.physics.engines.soft.rows import load, store
from morpho.physics.engines.soft.voxels.lattice import Lattice, Muscles
from morpho.physics.neurons import ControllerState, input_value
from morpho.physics.simd.functions import tanh
from morpho.physics.simd.lanes import WIDTH, Rows, aligned_rows
from morpho.physics.vectors import Number
from morpho.support.compiling import inlined

_SHARED, _TOUCH, _STRAIN, _SINE, _COSINE, _FIRST_NEIGHBOUR = range(-1, 5)  # places in `VOXEL_SENSES`


class Brain(NamedTuple):
    """Holds the network and its values in every voxel. With no inputs, the muscles follow the clock."""

    senses: NDArray[np.int64]  # (inputs,) each one's place in `VOXEL_SENSES`, or -1 if all voxels share it
    hidden_weights: NDArray[np.float32]  # (hidden, inputs)
    motor_weights: NDArray[np.float32]  # (hidden,)
    neighbours: NDArray[np.intp]  # (voxels, 6)
    inputs: Rows  # for each input, a row for each row of cells
    outputs: Rows


def build_brain(robot: VoxelRobot, cell_rows: int) -> Brain:
    """Return a robot's brain, with every value at 0."""
    weights, hidden = robot.input_weights, len(robot.motor_weights)
    senses = [VOXEL_SENSES.index(kind) if kind in VOXEL_SENSES else _SHARED for kind in weights]
    return Brain(
        np.array(senses, np.int64),
        np.array(list(weights.values()), np.float32).reshape(len(senses), hidden).T.copy(),
        np.array(robot.motor_weights, np.float32),
        robot.voxels.mesh.neighbours,
        aligned_rows(np.zeros((len(senses) * cell_rows, WIDTH))),
        aligned_rows(np.zeros((cell_rows, WIDTH))),
    )


@inlined
def clock_reading(muscles: Muscles, row: int, sine: float, cosine: float) -> Number:
    """Return the sine of the clock at each voxel's own phase, given the clock's sine and cosine."""
    return load(muscles.phases, 2 * row) * sine + load(muscles.phases, 2 * row + 1) * cosine


@inlined
def think(brain: Brain, lattice: Lattice, controller: ControllerState, step: int) -> None:
    """Update every voxel's output. A voxel reads what its neighbours gave at the tick before."""
    rows = len(brain.outputs)
    for neuron in range(len(brain.senses)):
        _sense(brain, neuron, lattice, controller, step)
    for row in range(rows):
        nothing = motor = load(brain.outputs, row) * 0
        for hidden in range(len(brain.motor_weights)):
            total = nothing
            for neuron in range(len(brain.senses)):
                total = total + brain.hidden_weights[hidden, neuron] * load(brain.inputs, neuron * rows + row)
            motor = motor + brain.motor_weights[hidden] * tanh(total)
        store(brain.outputs, row, tanh(motor))


@inlined
def _sense(brain: Brain, neuron: int, lattice: Lattice, controller: ControllerState, step: int) -> None:
    """Fill in one input's value for every voxel."""
    sense, network, first = brain.senses[neuron], controller.network, neuron * len(brain.outputs)
    values, outputs = brain.inputs.flat, brain.outputs.flat
    if sense == _TOUCH:
        for voxel, touches in enumerate(controller.touching):
            values[first * WIDTH + voxel] = 1 if touches else -1
    elif sense >= _FIRST_NEIGHBOUR:
        for voxel in range(len(brain.neighbours)):
            neighbour = brain.neighbours[voxel, sense - _FIRST_NEIGHBOUR]
            values[first * WIDTH + voxel] = outputs[max(neighbour, 0)] * (neighbour >= 0)
    elif sense == _STRAIN:
        for row in range(len(brain.outputs)):
            store(brain.inputs, first + row, load(lattice.cells.volumes, row) - 1)
    elif sense == _SHARED:
        value = input_value(network, neuron, network.kinds[neuron], controller.touching, step)
        for row in range(len(brain.outputs)):
            store(brain.inputs, first + row, value)
    else:
        angle = network.radians_per_step * step + (math.pi / 2 if sense == _COSINE else 0)
        sine, cosine = math.sin(angle), math.cos(angle)
        for row in range(len(brain.outputs)):
            store(brain.inputs, first + row, clock_reading(lattice.muscles, row, sine, cosine))
