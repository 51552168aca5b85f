"""The encoding of a fixed body."""

from dataclasses import replace

from numpy.random import Generator

from morpho.anatomy.imported import Imported
from morpho.anatomy.robot import Neuron
from morpho.robots.encodings.tree.brain import random_frequency, wanted_signals
from morpho.robots.encodings.tree.settings import BrainSettings


def with_a_brain(imported: Imported, settings: BrainSettings, rng: Generator) -> Imported:
    """Add, with weights of 0, the inputs that the settings ask for, and layers if it has no synapses."""
    neurons = imported.neurons
    movable = [
        joint for joint, part in enumerate(imported.body[1:]) if part.mount and part.mount.kind != "fixed"
    ]
    if not any(neuron.sources for neuron in neurons):
        links = tuple(range(len(imported.body)))
        hidden = tuple(range(len(links), len(links) + settings.hidden_neurons))
        neurons = (
            *(Neuron("sensor", link) for link in links),
            *(Neuron("hidden", -1, links, (0.0,) * len(links)) for _ in hidden),
            *(Neuron("motor", joint, hidden, (0.0,) * len(hidden)) for joint in movable),
        )
    wanted = [Neuron(name) for name in wanted_signals(settings)]
    wanted += [Neuron("angle", joint) for joint in movable if settings.angle_inputs]
    added = [new for new in wanted if new not in neurons]
    fed = "hidden" if any(neuron.kind == "hidden" for neuron in neurons) else "motor"

    def rewired(neuron: Neuron) -> Neuron:
        new = tuple(range(len(added) * (neuron.kind == fed)))
        sources = (*new, *(source + len(added) for source in neuron.sources))
        return replace(neuron, sources=sources, weights=(0.0,) * len(new) + neuron.weights)

    hertz = imported.clock_hz or (random_frequency(settings, rng) if settings.clock_input else 0.0)
    return replace(imported, neurons=(*added, *map(rewired, neurons)), clock_hz=hertz)
