"""Changes to a brain that leave the body alone."""

from collections.abc import Callable

from numpy.random import Generator

from morpho.robots.trees.brain import Weights, hidden_count, random_weights
from morpho.robots.trees.brain_settings import HIDDEN_LIMIT, BrainGenomeSettings
from morpho.robots.trees.genome import Genome
from morpho.robots.trees.sequences import pick, with_item, without_item
from morpho.robots.trees.weights import Brained, layers, weight_rows, with_frequency, with_weight_rows


def mutate_brain(
    genome: Brained,
    settings: BrainGenomeSettings,
    rng: Generator,
    resizing: tuple[float, float] | None = None,
) -> tuple[Brained, str]:
    """Return a child with a changed brain, and the name of the mutation.

    `resizing` is the chance that a tree's hidden layer changes size as well, and the chance that it grows.
    """
    if genome.clock_hz and rng.random() < settings.clock_change_chance:
        return tune_clock(genome, settings, rng)
    return mutate_weights(genome, settings, rng, resizing)


def tune_clock(genome: Brained, settings: BrainGenomeSettings, rng: Generator) -> tuple[Brained, str]:
    """Return a child whose clock runs a little faster or slower, and the name of the mutation."""
    hertz = genome.clock_hz * 2 ** (_step_size(settings, rng) * rng.normal())
    return with_frequency(genome, hertz, settings), "tune-clock"


def mutate_weights(
    genome: Brained,
    settings: BrainGenomeSettings,
    rng: Generator,
    resizing: tuple[float, float] | None = None,
) -> tuple[Brained, str]:
    """Return a child with some weights nudged or redrawn, and the name of the mutation."""
    if settings.small_step_chance and rng.random() < settings.small_step_chance:
        return _nudge(genome, settings, rng)
    return _redraw(genome, settings, rng, resizing)


def _redraw(
    genome: Brained, settings: BrainGenomeSettings, rng: Generator, resizing: tuple[float, float] | None
) -> tuple[Brained, str]:
    """Redraw a weight in each layer, and now and then resize the hidden layer as well."""
    rows = weight_rows(genome)
    for layer in filter(None, layers(genome)):
        index = pick(layer, rng)
        redrawn = with_item(
            rows[index], pick(range(len(rows[index])), rng), *random_weights(1, settings, rng)
        )
        rows = with_item(rows, index, redrawn)

    def resized(edit: Callable[[Weights], Weights]) -> Brained:
        return with_weight_rows(genome, [edit(row) if row else () for row in rows])

    if resizing and isinstance(genome, Genome) and rng.random() < resizing[0]:
        hidden, adding = hidden_count(genome.brain), rng.random() < resizing[1]
        if adding and hidden < HIDDEN_LIMIT:
            return resized(lambda row: row + random_weights(1, settings, rng)), "add-neuron"
        if not adding and hidden > 1:
            removed = pick(range(hidden), rng)
            return resized(lambda row: without_item(row, removed)), "remove-neuron"
    return with_weight_rows(genome, rows), "weights"


def _nudge(genome: Brained, settings: BrainGenomeSettings, rng: Generator) -> tuple[Brained, str]:
    """Take Gaussian steps in the weights of one input or of one motor, or smaller ones in all."""
    (inputs, motors), rows = layers(genome), list(weight_rows(genome))
    options = {"nudge-input": inputs, "nudge-motor": motors, "nudge-all": inputs + motors}
    name = pick([name for name, layer in options.items() if layer], rng)
    chosen = options[name] if name == "nudge-all" else [pick(options[name], rng)]
    most = settings.max_weight
    spread = most * _step_size(settings, rng) / len(chosen) ** 0.5
    for index in chosen:
        rows[index] = tuple([min(max(rng.normal(weight, spread), -most), most) for weight in rows[index]])
    return with_weight_rows(genome, rows), name


def _step_size(settings: BrainGenomeSettings, rng: Generator) -> float:
    """Return a step of a third to twice the setting, since no one size suits a whole run."""
    return float(settings.small_step * 2 ** rng.uniform(-1.5, 1))
