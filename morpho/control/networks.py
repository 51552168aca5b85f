"""Networks as a flat row of genes, a neuron after another."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morpho.control.settings import ControlSettings
from morpho.errors import MorphoError
from morpho.physics.compiling import compiled, inlined

Array = NDArray[np.float64]

MAX_GENES = 1_000_000
_EULER_STEP = 0.1
_TANH, _RELU, _CTRNN = range(3)


@dataclass(frozen=True)
class Network:
    """The genome. A feed-forward network's genes are its weights, and a CTRNN's lie in [0, 1]."""

    genes: tuple[float, ...]
    mean: tuple[float, ...]  # taken from each observation
    spread: tuple[float, ...]  # which then divides it


class Layout:
    def __init__(self, settings: ControlSettings, inputs: int, outputs: int) -> None:
        self.is_ctrnn, self.inputs, self.outputs = settings.network == "ctrnn", inputs, outputs
        if self.is_ctrnn:
            if settings.neurons < inputs + outputs:
                raise MorphoError(
                    f"a CTRNN for {settings.env} needs {inputs + outputs} neurons or more; raise neurons"
                )
            # Each has a weight from every neuron, a bias, a time constant and a gain.
            self.sizes, self.neuron_genes = (
                [settings.neurons],
                np.full(settings.neurons, settings.neurons + 3),
            )
        else:
            self.sizes = [inputs, *settings.hidden_layers, outputs]
            self.neuron_genes = np.concatenate(
                [np.full(size, below + 1) for below, size in pairwise(self.sizes)]
            )
        self.genes = int(self.neuron_genes.sum())
        if self.genes > MAX_GENES:
            raise MorphoError(
                f"this network has {self.genes} weights, and {MAX_GENES} is the most; make it smaller"
            )
        self._kind = _CTRNN if self.is_ctrnn else _RELU if settings.activation == "relu" else _TANH

    def __str__(self) -> str:
        return f"CTRNN of {self.sizes[0]}" if self.is_ctrnn else "-".join(map(str, self.sizes))

    def policy(self, network: Network, actions: Any) -> Callable[[Any], Any]:
        """For one episode, since a CTRNN has a state."""
        weights = np.array(network.genes)
        if self.is_ctrnn:
            rows = weights.reshape(self.sizes[0], -1)
            weights = np.column_stack(
                [6 * rows[:, :-2] - 3, 0.05 + 0.9 * rows[:, -2], 2 * rows[:, -1] - 1]
            ).ravel()
        # Numba's cost for a call grows with its arguments, so everything that stays the same is in one array.
        header = [self._kind, self.outputs, len(self.sizes), *self.sizes]
        memory = np.concatenate(
            [header, network.mean, network.spread, weights, np.zeros(3 * sum(self.sizes))]
        )
        if not actions.shape:
            first = int(actions.start)
            return lambda observation: first + _choose(observation, memory)
        bounds = np.array([actions.low, actions.high], float)

        def act(observation: Any) -> Any:
            action = np.empty(self.outputs, actions.dtype)
            _steer(observation, memory, bounds, action)
            return action

        return act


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
            values[neuron] = total if is_output else max(total, 0.0) if kind == _RELU else math.tanh(total)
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
    if kind == _CTRNN:
        end = _ctrnn(int(sizes[0]), inputs, weights, values)
    else:
        end = _feed_forward(kind, sizes, weights, values)
    return len(memory) - room + end - outputs, len(memory) - room + end


@compiled()
def _choose(observation: Array, memory: Array) -> int:
    """The likeliest action under a softmax, or under a sigmoid where there is one output."""
    first, end = _think(observation, memory)
    outputs, best = memory[first:end], 0
    for action in range(1, len(outputs)):
        best = action if outputs[action] > outputs[best] else best
    return int(outputs[0] > 0) if len(outputs) == 1 else best


@compiled()
def _steer(observation: Array, memory: Array, bounds: Array, action: Array) -> None:
    first, steepness = _think(observation, memory)[0], 1 if memory[0] == _CTRNN else 2  # 2 makes it a tanh
    for place in range(len(action)):
        low, high = bounds[0, place], bounds[1, place]
        action[place] = low + (high - low) * _sigmoid(steepness * memory[first + place])
