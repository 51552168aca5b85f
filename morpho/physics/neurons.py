"""This module runs a robot's brain during an episode, in the same way on every engine.

After each physics step an engine notes which links touch the ground, and calls the function that
`make_control_step` gave it. That function updates the neurons if they need it, and drives the motors.

`think` is also compiled with lanes in place of numbers, and then runs many brains at once.
"""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.robot import Robot
from morpho.physics.vectors import Number
from morpho.physics.world import World
from morpho.support.compiling import compiled, inlined

# The order matters. Inputs start at _SENSOR, those that change by themselves at _SINE, and those that
# read the pose at _ANGLE.
_HIDDEN, _MOTOR, _SENSOR, _OUTSIDE, _BIAS, _SINE, _COSINE, _ANGLE, _BEARING_X, _BEARING_Y = range(10)
_KINDS = {
    "hidden": _HIDDEN,
    "motor": _MOTOR,
    "sensor": _SENSOR,
    "bias": _BIAS,
    "clock-sine": _SINE,
    "clock-cosine": _COSINE,
    "angle": _ANGLE,
    "bearing-x": _BEARING_X,
    "bearing-y": _BEARING_Y,
}

Array = NDArray[np.float64]
Flags = NDArray[np.bool_]
Body = TypeVar("Body")  # whatever an engine needs in order to read a robot's pose and drive its motors


class Pose(NamedTuple):
    """Holds what the angle and bearing neurons read. The engine fills it in."""

    angles: Array  # (joints,) in rad
    root: Array  # (3, 3) the root link's position, then its own x axis, then its own y axis

    def channel(self, name: str) -> Array:
        """Return a copy of the "angles" channel or of the "root" channel."""
        return self.angles.copy() if name == "angles" else self.root[:, :2].flatten()


class Network(NamedTuple):
    """Holds a robot's neurons as arrays. Neuron n's synapses are `first_synapse[n]:first_synapse[n + 1]`."""

    values: Array  # (neurons,) the present value of each
    kinds: NDArray[np.int64]  # (neurons,)
    parts: NDArray[np.int64]  # (neurons,) the link or joint of each
    first_synapse: NDArray[np.int64]  # (neurons + 1,)
    sources: NDArray[np.int64]  # (synapses,)
    weights: Array  # (synapses,)
    fed_values: Array  # (neurons,) what each outside input was last given
    radians_per_step: float  # of the clock
    goal_x: float
    goal_y: float
    reads_pose: bool
    pose: Pose


class ControllerState(NamedTuple):
    """Holds all that the control step uses. Compiled code can change a flag only if it is in an array."""

    network: Network
    is_sensor: Flags  # (links,) whether a sensor neuron reads it
    touching: Flags  # (links,)
    outputs: Array  # (joints,) the values of the motor neurons
    is_awake: Flags  # (1,) whether the neurons must be updated after the next step
    brain_drives: Flags  # (1,) whether the motors follow the brain, as they do until `act` is called


def build_network(robot: Robot, world: World) -> Network:
    """Return a robot's network with every neuron at 0. A neuron of an unknown kind is an outside input."""
    neurons = robot.neurons
    kinds = [_KINDS.get(neuron.kind, _OUTSIDE) for neuron in neurons]
    return Network(
        values=np.zeros(len(neurons)),
        kinds=np.array(kinds, np.int64),
        parts=np.array([neuron.part for neuron in neurons], np.int64),
        first_synapse=np.cumsum([0, *(len(neuron.sources) for neuron in neurons)], dtype=np.int64),
        sources=np.array([source for neuron in neurons for source in neuron.sources], np.int64),
        weights=np.array([weight for neuron in neurons for weight in neuron.weights], np.float64),
        fed_values=np.zeros(len(neurons)),
        radians_per_step=radians_per_step(robot, world),
        goal_x=float(robot.goal[0]),
        goal_y=float(robot.goal[1]),
        reads_pose=any(kind >= _ANGLE for kind in kinds),
        pose=Pose(np.zeros(len(robot.joints)), np.zeros((3, 3))),
    )


def radians_per_step(robot: Robot, world: World) -> float:
    """Return how far a robot's clock turns in a step."""
    return 2 * math.pi * robot.clock_hz / world.steps_per_second


@inlined
def input_value(network: Network, neuron: int, kind: int, touching: Flags, step: Number) -> Number:
    """Return the value of an input neuron."""
    if kind == _SENSOR:
        return 2.0 * touching[network.parts[neuron]] - 1.0
    if kind == _OUTSIDE:
        return network.fed_values[neuron]
    if kind == _BIAS:
        return 1.0
    if kind == _SINE:
        return math.sin(network.radians_per_step * step)
    if kind == _COSINE:
        return math.cos(network.radians_per_step * step)
    if kind == _ANGLE:
        return network.pose.angles[network.parts[neuron]]
    root = network.pose.root
    place, axis = root[0], root[1] if kind == _BEARING_X else root[2]
    x, y = network.goal_x - place[0], network.goal_y - place[1]
    return (x * axis[0] + y * axis[1]) / max(math.hypot(x, y), 1e-9)


@inlined
def think(network: Network, touching: Flags, step: Number, outputs: Array) -> bool:
    """Update the neurons in order and in place, and write the motor neurons' values into `outputs`.

    Return False if the brain is at rest: no value will change until a sensor or an outside input does.
    """
    values, is_awake = network.values, False
    for neuron, kind in enumerate(network.kinds):
        if kind >= _SENSOR:
            value = input_value(network, neuron, kind, touching, step)
            is_awake |= kind >= _SINE
        else:
            total = 0.0
            for synapse in range(network.first_synapse[neuron], network.first_synapse[neuron + 1]):
                # pyrosim zeroes a neuron and sums in place, so a self-synapse reads the sum so far.
                source = network.sources[synapse]
                total += network.weights[synapse] * (total if source == neuron else values[source])
            value = math.tanh(total)
        is_awake |= value != values[neuron]
        values[neuron] = value
        if kind == _MOTOR:
            outputs[network.parts[neuron]] = value
    return is_awake


_compiled_think = compiled()(think)
Think = Callable[[Network, Flags, int, Array], bool]


def unchecked_think(network: Network) -> Think:
    """Return `think` compiled for calls from Python. It skips Numba's type check, which is most of a call."""
    if not _compiled_think.signatures:  # type: ignore[attr-defined]
        _compiled_think(network._replace(kinds=network.kinds[:0]), np.zeros(0, bool), 0, np.zeros(0))
    return _compiled_think.get_overload(_compiled_think.signatures[0])  # type: ignore[attr-defined, no-any-return]


@inlined
def note_touch(controller: ControllerState, link: int, touches: bool) -> None:
    """Record whether a link touches the ground, and wake the brain if that changes a sensor."""
    controller.is_awake[0] |= controller.is_sensor[link] & (touches != controller.touching[link])
    controller.touching[link] = touches


def make_control_step(
    read_pose: Callable[[Body, Pose], None], drive: Callable[[Body, Array], None], think: Think = think
) -> Callable[[ControllerState, Body, int], None]:
    """Return the function with which an engine senses, thinks and acts after each physics step.

    `read_pose(body, pose)` fills in the pose, and `drive(body, outputs)` sets the motors' targets. The
    result runs as plain Python, or in compiled code if it and both of those are `inlined`.
    """

    def control_step(controller: ControllerState, body: Body, step: int) -> None:
        if not controller.is_awake[0]:
            return
        network = controller.network
        if network.reads_pose:
            read_pose(body, network.pose)
        is_awake = think(network, controller.touching, step, controller.outputs)
        controller.is_awake[0] = is_awake
        # A motor keeps its target, so it needs a new one only at the start or when the outputs may differ.
        if (is_awake or step == 1) and controller.brain_drives[0]:
            drive(body, controller.outputs)

    return control_step
