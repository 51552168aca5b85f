"""A genome's weights as rows, each with a weight for every hidden neuron, or as one vector."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from morpho.genome.brain import Signal, Weights, Wiring
from morpho.genome.genome import Genome
from morpho.genome.settings import BrainSettings

_ROWS_PER_LINK = 3
_MOTOR_ROW = 1


def weight_rows(genome: Genome) -> tuple[Weights, ...]:
    """Some are empty."""
    links = (
        row for wiring in genome.brain for row in (wiring.from_sensor, wiring.to_motor, wiring.from_angle)
    )
    return (*links, *(signal.weights for signal in genome.signals))


def with_weight_rows(genome: Genome, rows: Sequence[Weights]) -> Genome:
    remaining = iter(rows)
    brain = tuple(Wiring(*islice(remaining, _ROWS_PER_LINK)) for _ in genome.brain)
    signals = tuple(Signal(signal.name, next(remaining)) for signal in genome.signals)
    return replace(genome, brain=brain, signals=signals)


def layers(genome: Genome) -> tuple[list[int], list[int]]:
    """The numbers of the rows into the hidden layer, and of those out of it."""
    motors = [link * _ROWS_PER_LINK + _MOTOR_ROW for link in range(1, len(genome.brain))]
    return [index for index, row in enumerate(weight_rows(genome)) if row and index not in motors], motors


def brain_vector(genome: Genome, settings: BrainSettings) -> tuple[float, ...]:
    """Weights as shares of `max_weight`, then any clock's frequency in octaves above 1 Hz."""
    weights = (weight / settings.max_weight for row in weight_rows(genome) for weight in row)
    return (*weights, *np.log2([genome.clock_hz] if genome.clock_hz else []).tolist())


def with_brain_vector(genome: Genome, vector: Sequence[float], settings: BrainSettings) -> Genome:
    """Values out of range are clipped."""
    weights = iter((np.clip(vector, -1, 1) * settings.max_weight).tolist())
    child = with_weight_rows(genome, [tuple(islice(weights, len(row))) for row in weight_rows(genome)])
    return with_frequency(child, 2 ** min(vector[-1], 30), settings) if genome.clock_hz else child


def with_frequency(genome: Genome, hertz: float, settings: BrainSettings) -> Genome:
    return replace(genome, clock_hz=min(max(hertz, settings.min_clock_hz), settings.max_clock_hz))
