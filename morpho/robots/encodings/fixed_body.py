"""A fixed body, whose brain's weights evolve."""

import operator
from collections.abc import Iterable
from dataclasses import replace
from types import MappingProxyType

from numpy.random import Generator, default_rng

from morpho.anatomy.assembly import assemble
from morpho.anatomy.imported import Imported
from morpho.anatomy.robot import Neuron, Robot
from morpho.evolution.genetics import Mutant
from morpho.robots.design import Design, build
from morpho.robots.encodings._brain import BrainEncoding
from morpho.robots.trees.brain import (
    first_weight_scale,
    random_frequency,
    random_weights,
    wanted_signals,
)
from morpho.robots.trees.brain_mutations import mutate_brain
from morpho.robots.trees.brain_settings import BrainGenomeSettings, BrainSettings
from morpho.robots.trees.genome import Genome
from morpho.robots.trees.weights import is_blank
from morpho.settings.plugin import Unread
from morpho.support.errors import MorphoError

Fixed = Imported | Robot


class FixedBody(BrainEncoding):
    """The body and the wiring of the robot that a search starts from, with evolving weights."""

    Settings = BrainGenomeSettings
    preset = MappingProxyType({"mutate": "brain"})
    varies_body = False
    design_types = (Imported, Robot)

    def check(self) -> None:
        if self.settings.mutate != "brain":
            raise MorphoError(
                "a fixed or URDF body cannot be mutated; evolve only its brain, or write the robot as TOML"
            )

    def create(self, rng: Generator) -> Fixed:
        """Return the founder with random weights."""
        founder, settings = self.founder, self.settings
        if founder is None:
            raise MorphoError("the encoding fixed-body has no body of its own; give one with --from")

        def redrawn(neuron: Neuron) -> Neuron:
            scales = [first_weight_scale(founder.neurons[source].kind, settings) for source in neuron.sources]
            drawn = random_weights(len(scales), settings, rng)
            return replace(neuron, weights=tuple(map(operator.mul, scales, drawn)))

        hertz = random_frequency(settings, rng) if founder.clock_hz else 0.0
        newcomer: Fixed = replace(founder, neurons=tuple(map(redrawn, founder.neurons)), clock_hz=hertz)
        return newcomer

    def mutate(self, genome: Fixed, rng: Generator, progress: float) -> Mutant:
        return Mutant(*mutate_brain(genome, self.settings, rng))

    def genome_from(self, design: Design) -> Fixed:
        return build(design, self.settings) if isinstance(design, Genome) else design

    def as_founder(self, genome: Design) -> Design:
        return super().as_founder(
            with_wanted_neurons(self.genome_from(genome), self.settings, default_rng(0))
        )

    def unread(self, genome: Design | None) -> Iterable[Unread]:
        takes_small_steps = self.has_clock(genome) or self.settings.small_step_chance
        has_brain = genome is not None and not is_blank(genome)
        return [
            Unread(not takes_small_steps, ["small_step"], "small_step_chance is 0"),
            Unread(has_brain, ["hidden_neurons"], "the robot to start from has a brain already"),
            Unread(True, ["link_mass"], "this body gives each link its own mass"),
            *super().unread(genome),
        ]


def with_wanted_neurons(genome: Fixed, settings: BrainSettings, rng: Generator) -> Fixed:
    """Add, with weights of 0, the inputs that the settings ask for, and layers if it has no synapses."""
    neurons, placed = genome.neurons, genome if isinstance(genome, Robot) else assemble(genome)
    movable = [index for index, joint in enumerate(placed.joints) if joint.kind != "fixed"]
    if not any(neuron.sources for neuron in neurons):
        links = tuple(index for index, link in enumerate(placed.links) if link.sensor or placed.chassis)
        hidden = tuple(range(len(links), len(links) + settings.hidden_neurons))
        neurons = (
            *(Neuron("sensor", link) for link in links),
            *(Neuron("hidden", -1, tuple(range(len(links))), (0.0,) * len(links)) for _ in hidden),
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

    hertz = genome.clock_hz or (random_frequency(settings, rng) if settings.clock_input else 0.0)
    return replace(genome, neurons=(*added, *map(rewired, neurons)), clock_hz=hertz)
