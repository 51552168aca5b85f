"""This module runs one step of a controller's network in compiled code.

A network arrives as one array, `packed`, which holds in order: its kind, its number of outputs, its number
of layers, each layer's size, the observations' means and spreads, the weights, and room for neuron values.

A robot's brain, in `physics/neurons.py`, is a different model: a sparse graph of tanh neurons that follows
pyrosim's update rule. These networks are dense, and also have ReLU, linear and continuous-time neurons.
"""

import math

from morpho.control.network_kinds import CTRNN, RELU, Array
from morpho.support.compiling import compiled, inlined

_EULER_STEP = 0.1


@inlined
def _sigmoid(value: float) -> float:
    return 0.5 + 0.5 * math.tanh(value / 2)


@inlined
def _feed_forward(kind: int, sizes: Array, weights: Array, values: Array) -> int:
    """Update each layer from the one below, and return the index in `values` at which the outputs end."""
    gene = first = 0
    for layer in range(1, len(sizes)):
        below, size = int(sizes[layer - 1]), int(sizes[layer])
        for neuron in range(first + below, first + below + size):
            total = weights[gene + below]
            for source in range(below):
                total += weights[gene + source] * values[first + source]
            gene += below + 1
            is_output = layer == len(sizes) - 1
            values[neuron] = total if is_output else max(total, 0.0) if kind == RELU else math.tanh(total)
        first += below
    return first + int(sizes[-1])


@inlined
def _ctrnn(count: int, inputs: int, weights: Array, values: Array) -> int:
    """Take one Euler step of a CTRNN, and return the index in `values` at which the outputs end.

    `values` holds the inputs, the states and the firing rates. The rates are left without their sigmoid.
    """
    states, rates, row = values[count : 2 * count], values[2 * count :], count + 3
    for neuron in range(count):
        bias, gain = weights[neuron * row + count], weights[neuron * row + count + 2]
        rates[neuron] = _sigmoid(gain * (states[neuron] + bias))
    for neuron in range(count):
        total = (values[neuron] if neuron < inputs else 0.0) - states[neuron]
        for source in range(count):
            total += weights[neuron * row + source] * rates[source]
        states[neuron] += _EULER_STEP * total / weights[neuron * row + count + 1]
    for neuron in range(count):
        rates[neuron] = weights[neuron * row + count + 2] * (states[neuron] + weights[neuron * row + count])
    return len(values)


@inlined
def _run_network(observation: Array, packed: Array) -> tuple[int, int]:
    """Run the network, and return where its outputs start and end in `packed`. They are not squashed."""
    kind, outputs, inputs, first = int(packed[0]), int(packed[1]), len(observation), 3 + int(packed[2])
    sizes, weights, room = packed[3:first], packed[first + 2 * inputs :], 0
    for size in sizes:
        room += 3 * int(size)
    values = packed[len(packed) - room :]
    for place in range(inputs):
        values[place] = (observation[place] - packed[first + place]) / packed[first + inputs + place]
    if kind == CTRNN:
        end = _ctrnn(int(sizes[0]), inputs, weights, values)
    else:
        end = _feed_forward(kind, sizes, weights, values)
    return len(packed) - room + end - outputs, len(packed) - room + end


@compiled()
def discrete_action(observation: Array, packed: Array) -> int:
    """Return the likeliest action under a softmax, or under a sigmoid where there is one output."""
    first, end = _run_network(observation, packed)
    outputs, best = packed[first:end], 0
    for action in range(1, len(outputs)):
        best = action if outputs[action] > outputs[best] else best
    return int(outputs[0] > 0) if len(outputs) == 1 else best


@compiled()
def continuous_action(observation: Array, packed: Array, bounds: Array, action: Array) -> None:
    """Write into `action` the network's outputs, squashed to lie between the two rows of `bounds`."""
    first = _run_network(observation, packed)[0]
    steepness = 1 if packed[0] == CTRNN else 2  # 2 makes the sigmoid a rescaled tanh
    for place in range(len(action)):
        low, high = bounds[0, place], bounds[1, place]
        action[place] = low + (high - low) * _sigmoid(steepness * packed[first + place])
