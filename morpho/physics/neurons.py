"""The neuron update, which every engine shares."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from morpho.genome.robot import Robot


class Network(NamedTuple):
    """A robot's neurons as arrays. Neuron n's synapses are `first_synapse[n]:first_synapse[n + 1]`."""

    values: NDArray[np.float64]  # (neurons,) the state
    sensed_links: NDArray[np.int64]  # (neurons,) -1 unless the neuron is a sensor
    driven_joints: NDArray[np.int64]  # (neurons,) -1 unless the neuron is a motor
    first_synapse: NDArray[np.int64]  # (neurons + 1,)
    sources: NDArray[np.int64]  # (synapses,)
    weights: NDArray[np.float64]  # (synapses,)


def build_network(robot: Robot) -> Network:
    neurons = robot.neurons
    return Network(
        values=np.zeros(len(neurons)),
        sensed_links=np.array(
            [neuron.part if neuron.kind == "sensor" else -1 for neuron in neurons], np.int64
        ),
        driven_joints=np.array(
            [neuron.part if neuron.kind == "motor" else -1 for neuron in neurons], np.int64
        ),
        first_synapse=np.cumsum([0, *(len(neuron.sources) for neuron in neurons)], dtype=np.int64),
        sources=np.array([source for neuron in neurons for source in neuron.sources], np.int64),
        weights=np.array([weight for neuron in neurons for weight in neuron.weights], np.float64),
    )


@njit(cache=True)
def think(network: Network, touching: NDArray[np.bool_], outputs: NDArray[np.float64]) -> bool:
    """Read `touching` (links,), update the neurons in order and in place, and write `outputs` (joints,).

    Returns whether any neuron but a sensor changed. If none did, thinking again is needless until the
    touch pattern changes.
    """
    values, changed = network.values, False
    for neuron, link in enumerate(network.sensed_links):
        if link >= 0:
            values[neuron] = 1.0 if touching[link] else -1.0
    for neuron in range(len(values)):
        if network.sensed_links[neuron] >= 0:
            continue
        total = 0.0
        for synapse in range(network.first_synapse[neuron], network.first_synapse[neuron + 1]):
            total += network.weights[synapse] * values[network.sources[synapse]]
        value = math.tanh(total)
        changed |= value != values[neuron]
        values[neuron] = value
        if network.driven_joints[neuron] >= 0:
            outputs[network.driven_joints[neuron]] = value
    return changed
