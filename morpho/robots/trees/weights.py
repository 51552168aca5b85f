"""A genome's weights as rows, each with a weight for every hidden neuron, or as one vector."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from morpho.anatomy.imported import Imported
from morpho.anatomy.robot import Robot
from morpho.robots.trees.brain import Signal, Weights, Wiring
from morpho.robots.trees.brain_settings import BrainSettings
from morpho.robots.trees.genome import Genome

Brained = Genome | Imported | Robot  # whatever has weights

_ROWS_PER_LINK = 3
_MOTOR_ROW = 1


def weight_rows(genome: Brained) -> tuple[Weights, ...]:
    """Return a brain's rows, some of them empty. Outside a tree, each has the weights into one neuron."""
    if not isinstance(genome, Genome):
        return tuple(neuron.weights for neuron in genome.neurons)
    rows: list[Weights] = []
    for wiring in genome.brain:
        rows += wiring.from_sensor, wiring.to_motor, wiring.from_angle
    return (*rows, *[signal.weights for signal in genome.signals])


def with_weight_rows(genome: Brained, rows: Sequence[Weights]) -> Brained:
    """Return the genome with its rows of weights replaced."""
    if not isinstance(genome, Genome):
        pairs = zip(genome.neurons, rows, strict=True)
        return replace(genome, neurons=tuple(replace(neuron, weights=row) for neuron, row in pairs))
    remaining = iter(rows)
    brain = tuple([Wiring(next(remaining), next(remaining), next(remaining)) for _ in genome.brain])
    signals = tuple([Signal(signal.name, next(remaining)) for signal in genome.signals])
    return Genome(genome.body, brain, signals, genome.clock_hz)


def layers(genome: Brained) -> tuple[list[int], list[int]]:
    """Return the indices of the rows into the hidden layer, and of those out of it. Either may be empty."""
    if not isinstance(genome, Genome):
        hidden, motors = (
            [index for index, neuron in enumerate(genome.neurons) if neuron.kind == kind and neuron.weights]
            for kind in ("hidden", "motor")
        )
        return hidden, motors
    motors = [link * _ROWS_PER_LINK + _MOTOR_ROW for link in range(1, len(genome.brain))]
    return [index for index, row in enumerate(weight_rows(genome)) if row and index not in motors], motors


def is_blank(genome: Brained) -> bool:
    """Return whether every weight is 0, so that the robot has a body and no working brain."""
    return not any(map(any, weight_rows(genome)))


def brain_vector(genome: Brained, settings: BrainSettings) -> tuple[float, ...]:
    """Return the weights as shares of `max_weight`, then any clock's frequency in octaves above 1 Hz."""
    weights = (weight / settings.max_weight for row in weight_rows(genome) for weight in row)
    return (*weights, *np.log2([genome.clock_hz] if genome.clock_hz else []).tolist())


def with_brain_vector(genome: Brained, vector: Sequence[float], settings: BrainSettings) -> Brained:
    """Return the genome with the numbers of `brain_vector` replaced. Values out of range are clipped."""
    weights = iter((np.clip(vector, -1, 1) * settings.max_weight).tolist())
    child = with_weight_rows(genome, [tuple(islice(weights, len(row))) for row in weight_rows(genome)])
    return with_frequency(child, 2 ** min(vector[-1], 30), settings) if genome.clock_hz else child


def with_frequency(genome: Brained, hertz: float, settings: BrainSettings) -> Brained:
    """Return the genome with its clock at this frequency, or the nearest that is allowed."""
    return replace(genome, clock_hz=min(max(hertz, settings.min_clock_hz), settings.max_clock_hz))
