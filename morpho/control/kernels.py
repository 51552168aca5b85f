"""A network's step, compiled, so that it is the environment that takes the time."""

import math

from morpho.control.networks import CTRNN, RELU, Array
from morpho.support.compiling import compiled, inlined

_EULER_STEP = 0.1


@inlined
def _sigmoid(value: float) -> float:
    return 0.5 + 0.5 * math.tanh(value / 2)


@inlined
def _feed_forward(kind: int, sizes: Array, weights: Array, values: Array) -> int:
    """Returns where the outputs end in `values`."""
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
    """`values` has the inputs, the states, and the firing rates. The rates are left unsquashed."""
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
def _think(observation: Array, memory: Array) -> tuple[int, int]:
    """Where in `memory` the outputs are, before any squashing."""
    kind, outputs, inputs, first = int(memory[0]), int(memory[1]), len(observation), 3 + int(memory[2])
    sizes, weights, room = memory[3:first], memory[first + 2 * inputs :], 0
    for size in sizes:
        room += 3 * int(size)
    values = memory[len(memory) - room :]
    for place in range(inputs):
        values[place] = (observation[place] - memory[first + place]) / memory[first + inputs + place]
    if kind == CTRNN:
        end = _ctrnn(int(sizes[0]), inputs, weights, values)
    else:
        end = _feed_forward(kind, sizes, weights, values)
    return len(memory) - room + end - outputs, len(memory) - room + end


@compiled()
def choose(observation: Array, memory: Array) -> int:
    """The likeliest action under a softmax, or under a sigmoid where there is one output."""
    first, end = _think(observation, memory)
    outputs, best = memory[first:end], 0
    for action in range(1, len(outputs)):
        best = action if outputs[action] > outputs[best] else best
    return int(outputs[0] > 0) if len(outputs) == 1 else best


@compiled()
def steer(observation: Array, memory: Array, bounds: Array, action: Array) -> None:
    first, steepness = _think(observation, memory)[0], 1 if memory[0] == CTRNN else 2  # 2 makes it a tanh
    for place in range(len(action)):
        low, high = bounds[0, place], bounds[1, place]
        action[place] = low + (high - low) * _sigmoid(steepness * memory[first + place])
