"""The neuron update, which every engine shares."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.robot import Robot
from morpho.physics.world import World
from morpho.support.compiling import compiled, inlined

_KINDS = (
    "hidden",
    "motor",
    "sensor",
    "bias",
    "clock-sine",
    "clock-cosine",
    "angle",
    "bearing-x",
    "bearing-y",
)
_HIDDEN, _MOTOR, _SENSOR, _BIAS, _SINE, _COSINE, _ANGLE, _BEARING_X, _BEARING_Y = range(len(_KINDS))


class Pose(NamedTuple):
    """An engine fills this in before each thought, if the network reads it."""

    angles: NDArray[np.float64]  # (joints,) in rad
    place: NDArray[np.float64]  # (2,) the root's x and y
    axes: NDArray[np.float64]  # (2, 2) the level parts of the root's own x and y axes


class Network(NamedTuple):
    """A robot's neurons as arrays. Neuron n's synapses are `first_synapse[n]:first_synapse[n + 1]`."""

    values: NDArray[np.float64]  # (neurons,) the state
    kinds: NDArray[np.int64]  # (neurons,)
    parts: NDArray[np.int64]  # (neurons,) the link or joint of each
    first_synapse: NDArray[np.int64]  # (neurons + 1,)
    sources: NDArray[np.int64]  # (synapses,)
    weights: NDArray[np.float64]  # (synapses,)
    radians_per_step: float  # of the clock
    goal_x: float
    goal_y: float
    reads_pose: bool
    pose: Pose


def build_network(robot: Robot, world: World) -> Network:
    neurons = robot.neurons
    kinds = [_KINDS.index(neuron.kind) for neuron in neurons]
    return Network(
        values=np.zeros(len(neurons)),
        kinds=np.array(kinds, np.int64),
        parts=np.array([neuron.part for neuron in neurons], np.int64),
        first_synapse=np.cumsum([0, *(len(neuron.sources) for neuron in neurons)], dtype=np.int64),
        sources=np.array([source for neuron in neurons for source in neuron.sources], np.int64),
        weights=np.array([weight for neuron in neurons for weight in neuron.weights], np.float64),
        radians_per_step=2 * math.pi * robot.clock_hz / world.steps_per_second,
        goal_x=float(robot.goal[0]),
        goal_y=float(robot.goal[1]),
        reads_pose=any(kind >= _ANGLE for kind in kinds),
        pose=Pose(np.zeros(len(robot.joints)), np.zeros(2), np.zeros((2, 2))),
    )


@inlined
def _input(network: Network, kind: int, part: int, touching: NDArray[np.bool_], step: int) -> float:
    if kind == _SENSOR:
        return 1.0 if touching[part] else -1.0
    if kind == _BIAS:
        return 1.0
    if kind == _SINE:
        return math.sin(network.radians_per_step * step)
    if kind == _COSINE:
        return math.cos(network.radians_per_step * step)
    pose = network.pose
    if kind == _ANGLE:
        return float(pose.angles[part])
    x, y, axis = network.goal_x - pose.place[0], network.goal_y - pose.place[1], kind - _BEARING_X
    return float((x * pose.axes[axis, 0] + y * pose.axes[axis, 1]) / max(math.hypot(x, y), 1e-9))


@compiled()
def think(network: Network, touching: NDArray[np.bool_], step: int, outputs: NDArray[np.float64]) -> bool:
    """Update the neurons in order and in place, and write `outputs` (joints,).

    Returns False if thinking again is needless until the pattern of `touching` (links,) changes.
    """
    values, restless = network.values, False
    for neuron, kind in enumerate(network.kinds):
        if kind >= _SENSOR:
            value = _input(network, kind, network.parts[neuron], touching, step)
            restless |= kind > _BIAS
        else:
            total = 0.0
            for synapse in range(network.first_synapse[neuron], network.first_synapse[neuron + 1]):
                # pyrosim zeroes a neuron and sums in place, so a self-synapse reads the sum so far.
                source = network.sources[synapse]
                total += network.weights[synapse] * (total if source == neuron else values[source])
            value = math.tanh(total)
        restless |= value != values[neuron]
        values[neuron] = value
        if kind == _MOTOR:
            outputs[network.parts[neuron]] = value
    return restless


def thinker(network: Network) -> Callable[[Network, NDArray[np.bool_], int, NDArray[np.float64]], bool]:
    """`think` for a Python loop. It skips Numba's check of the argument types, which is most of a call."""
    if not think.signatures:  # type: ignore[attr-defined]
        think(network._replace(kinds=network.kinds[:0]), np.zeros(0, bool), 0, np.zeros(0))
    return think.get_overload(think.signatures[0])  # type: ignore[attr-defined, no-any-return]
