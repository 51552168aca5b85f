"""This module turns a flat row of genes into a network that maps observations to actions."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from morpho.control.network_kinds import CTRNN, RELU, TANH
from morpho.control.settings import ControlSettings
from morpho.support.errors import MorphoError

MAX_GENES = 1_000_000


@dataclass(frozen=True)
class Network:
    """Holds a controller's genome, with the genes of one neuron after another.

    A feed-forward network's genes are its weights. A CTRNN's lie in [0, 1] and are scaled when it is built.
    """

    genes: tuple[float, ...]
    mean: tuple[float, ...]  # subtracted from each observation
    spread: tuple[float, ...]  # divides each observation after that


class Layout:
    """Describes the shape of a run's networks: their kind, their layer sizes and their number of genes."""

    def __init__(self, settings: ControlSettings, inputs: int, outputs: int) -> None:
        self.is_ctrnn, self.inputs, self.outputs = settings.network == "ctrnn", inputs, outputs
        if self.is_ctrnn:
            if settings.neurons < inputs + outputs:
                raise MorphoError(
                    f"a CTRNN for {settings.env} needs {inputs + outputs} neurons or more; raise neurons"
                )
            # Each neuron has a weight from every neuron, a bias, a time constant and a gain.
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
        self._kind = CTRNN if self.is_ctrnn else RELU if settings.activation == "relu" else TANH

    def __str__(self) -> str:
        return f"CTRNN of {self.sizes[0]}" if self.is_ctrnn else "-".join(map(str, self.sizes))

    def policy(self, network: Network, actions: Any) -> Callable[[Any], Any]:
        """Return a function from an observation to an action in the Gymnasium space `actions`.

        Take a new one for each episode, since a CTRNN has a state.
        """
        if len(self.sizes) == 2 and not actions.shape:
            return _linear_choice(network, self.outputs, int(actions.start))
        # Imported here, so that only a process that runs episodes loads Numba.
        from morpho.control.kernels import continuous_action, discrete_action

        weights = np.array(network.genes)
        if self.is_ctrnn:
            rows = weights.reshape(self.sizes[0], -1)
            weights = np.column_stack(
                [6 * rows[:, :-2] - 3, 0.05 + 0.9 * rows[:, -2], 2 * rows[:, -1] - 1]
            ).ravel()
        # Numba's cost for a call grows with its arguments, so everything that stays the same is in one array.
        header = [self._kind, self.outputs, len(self.sizes), *self.sizes]
        packed = np.concatenate(
            [header, network.mean, network.spread, weights, np.zeros(3 * sum(self.sizes))]
        )
        if not actions.shape:
            first = int(actions.start)
            return lambda observation: first + discrete_action(observation, packed)
        bounds = np.array([actions.low, actions.high], float)

        def act(observation: Any) -> Any:
            action = np.empty(self.outputs, actions.dtype)
            continuous_action(observation, packed, bounds, action)
            return action

        return act


def _linear_choice(network: Network, outputs: int, first: int) -> Callable[[Any], int]:
    """Return the policy of a network that has no hidden layer and discrete actions.

    It uses NumPy alone, since such searches are so short that loading Numba would be most of their time.
    """
    rows = np.reshape(network.genes, (outputs, -1))
    weights = rows[:, :-1] / network.spread
    biases = rows[:, -1] - weights @ network.mean
    if outputs == 1:
        weigh, least = weights[0].dot, -float(biases[0])
        return lambda observation: first + 1 if weigh(observation) > least else first
    return lambda observation: first + int((weights.dot(observation) + biases).argmax())
