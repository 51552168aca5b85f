"""Changes to a brain that leave the body alone."""

from collections.abc import Callable
from dataclasses import replace

from numpy.random import Generator

from morpho.genome.brain import Brain, Weights, Wiring, hidden_count, random_weights
from morpho.genome.sequences import pick, with_item, without_item
from morpho.genome.settings import HIDDEN_LIMIT, GenomeSettings


def mutate_brain(brain: Brain, settings: GenomeSettings, rng: Generator) -> tuple[Brain, str]:
    """Redraw a weight in each layer, and now and then resize the hidden layer as well."""
    hidden = hidden_count(brain)
    for layer in ("from_sensor", "to_motor"):
        link = pick([index for index, wiring in enumerate(brain) if getattr(wiring, layer)], rng)
        weights = with_item(
            getattr(brain[link], layer), pick(range(hidden), rng), *random_weights(1, settings, rng)
        )
        brain = with_item(brain, link, replace(brain[link], **{layer: weights}))

    if rng.random() < settings.hidden_change_chance:
        adding = rng.random() < settings.hidden_add_chance
        if adding and hidden < HIDDEN_LIMIT:
            return _edit_weights(brain, lambda old: old + random_weights(1, settings, rng)), "add-neuron"
        if not adding and hidden > 1:
            removed = pick(range(hidden), rng)
            return _edit_weights(brain, lambda old: without_item(old, removed)), "remove-neuron"
    return brain, "weights"


def _edit_weights(brain: Brain, edit: Callable[[Weights], Weights]) -> Brain:
    return tuple(
        Wiring(
            edit(wiring.from_sensor) if wiring.from_sensor else (),
            edit(wiring.to_motor) if wiring.to_motor else (),
        )
        for wiring in brain
    )
