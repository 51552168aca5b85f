"""The default encoding: a tree of boxes, with a small neural network."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator, default_rng

from morpho.physics.engine import Extremes
from morpho.robots.design import Design, as_design
from morpho.robots.encodings._brain import BrainEncoding
from morpho.robots.encodings._mutation import Mutation, mutate
from morpho.robots.trees.body_mutations import BODY_MUTATIONS
from morpho.robots.trees.genome import Genome, random_genome, with_new_brain, with_wanted_inputs
from morpho.robots.trees.settings import BodySettings, GenomeSettings, MutationSettings
from morpho.robots.trees.weights import is_blank, layers
from morpho.settings.plugin import Unread, is_built_in
from morpho.support.errors import MorphoError

_LEAST_SIDE_RATIO = 4  # as in the default range
_BODY_CURVE = ("body_chance", "body_chance_end", "body_chance_power")
_BODY_ODDS = [name for name in MutationSettings.model_fields if name.endswith("_odds")]
_BRAIN_MUTATIONS = ("hidden_change_chance", "hidden_add_chance", "clock_change_chance", "small_step_chance")
_FIRST_BODIES = ("min_initial_links", "max_initial_links", "max_depth")


class Tree(BrainEncoding):
    """A tree of boxes with touch sensors and motors, and a network with one hidden layer.

    Args:
        mutations: Mutations of your own, to add to the built-in ones. Each is a `morpho.Mutation`, or just
            its function. A subclass may list them in a class attribute instead, and is then known by name.

    Example:
        def slow_clock(genome, rng):
            return dataclasses.replace(genome, clock_hz=genome.clock_hz / 2)

        slower = morpho.Mutation(slow_clock, chance=0.1, changes_body=False)
        run = morpho.evolve(encoding=morpho.Tree(mutations=[slower]), clock_input=True)
    """

    Settings = GenomeSettings
    settings: GenomeSettings
    design_types = (Genome,)
    mutations: Sequence[Mutation | Callable[..., Any]] = ()

    def __init__(self, mutations: Iterable[Mutation | Callable[..., Any]] | None = None) -> None:
        if mutations is not None:
            self.mutations = tuple(mutations)

    @property
    def _own_mutations(self) -> list[Mutation]:
        return [each if isinstance(each, Mutation) else Mutation(each) for each in self.mutations]

    def held_functions(self) -> Mapping[str, object]:
        own = [(each.function, each.chance, each.changes_body) for each in self._own_mutations]
        return {"mutate": own} if own else {}

    @cached_property
    def varies_body(self) -> bool:  # type: ignore[override]
        return self.settings.mutate != "brain"

    def check(self) -> None:
        own, only = self._own_mutations, self.settings.mutate
        if not any(self.settings.body_mutation_odds().values()):
            raise MorphoError("give some body mutation odds above 0; body_chance=0 turns them all off")
        if (
            not all(callable(each.function) and each.chance >= 0 for each in own)
            or sum(each.chance for each in own) > 1 + 1e-9
        ):
            raise MorphoError(
                "give each mutation a function and a chance, with the chances adding up to 1 at most"
            )
        for each in own:
            if only == ("brain" if each.changes_body else "body"):
                raise MorphoError(
                    f"only the {only} evolves, but {each.name} has changes_body={each.changes_body}; "
                    "correct that, or set mutate to both"
                )

    def create(self, rng: Generator) -> Genome:
        """Return a random genome. What the search leaves alone of a founder, every newcomer shares."""
        founder: Genome | None = self.founder
        if founder and (self.settings.mutate == "brain" or is_blank(founder)):
            return with_new_brain(founder.body, self.settings, rng)
        return founder if founder and self.settings.mutate == "body" else random_genome(self.settings, rng)

    def mutate(self, genome: Genome, rng: Generator, progress: float) -> Any:
        return mutate(genome, self.settings, rng, progress, self._own_mutations)

    def as_stored(self, genome: Any) -> Any:
        """Check what a subclass of the user's has made. morpho's own operators keep to the rules."""
        return (
            genome if is_built_in(type(self)) else self.genome_from(as_design(genome, self.settings.inputs))
        )

    def changes_body(self, mutation: str) -> bool:
        return mutation in BODY_MUTATIONS or any(
            each.changes_body and each.name == mutation for each in self._own_mutations
        )

    def body_mutation_chance(self, progress: float) -> float:
        return self.settings.body_mutation_chance(progress)

    def lacks(self, method: str) -> str | None:
        if method == "vector" and self.settings.mutate == "body":
            return "only the body evolves"
        return super().lacks(method)

    def genome_from(self, design: Design) -> Genome:
        if not isinstance(design, Genome):
            raise MorphoError(
                "this body is no tree genome; use the encoding fixed-body, or write the robot as TOML"
            )
        return design

    def derived_settings(self, genome: Any) -> dict[str, Any]:
        """Move the range of sides to hold the genome's, and give a clock to a brain that has no inputs."""
        suited, sides = (
            super().derived_settings(genome),
            np.clip([link.size for link in genome.body], 0.01, 100),
        )
        if sides.min() < self.settings.min_side or sides.max() > self.settings.max_side:
            room = max(_LEAST_SIDE_RATIO * sides.min() / sides.max(), 1) ** 0.5
            suited["min_side"] = max(float(sides.min() / room), 0.01)
            suited["max_side"] = min(float(sides.max() * room), 100)
        return suited if layers(genome)[0] else suited | {"clock_input": True}

    def as_founder(self, genome: Any) -> Design:
        founder = super().as_founder(with_wanted_inputs(genome, self.settings, default_rng(0)))
        algorithm = self.settings.part("algorithm")
        if self.settings.mutate == "body" and is_blank(founder):
            raise MorphoError("this robot has no brain yet; evolve both, or its brain first")
        if not algorithm.inherits and self.settings.mutate != "brain":
            raise MorphoError(
                f"{algorithm.name} search inherits nothing, so it cannot start from a robot; "
                "choose another algorithm"
            )
        return founder

    def largest_first_genome(self, rng: Generator) -> Genome:
        return random_genome(
            self.settings.model_copy(update={"min_initial_links": self.settings.max_initial_links}), rng
        )

    @property
    def extremes(self) -> Extremes:
        return Extremes(self.settings.min_side, self.settings.stiffness_span**0.5, self.settings.max_links)

    def unread(self, genome: Any) -> Iterable[Unread]:
        settings, algorithm = self.settings, self.settings.part("algorithm")
        only, defaults = f"only the {settings.mutate} evolves", BodySettings()
        takes_small_steps = self.has_clock(genome) or settings.small_step_chance or settings.stretch_link_odds
        # Each end of the order of these settings may have to move just to make room for the other.
        grows_no_first_bodies = (
            genome is not None
            and not (algorithm.draws_newcomers and settings.mutate == "both")
            and settings.max_links >= defaults.max_initial_links
        )
        adds_no_links = (
            settings.mutate == "brain" or not algorithm.mutates
        ) and settings.max_initial_links <= defaults.max_links
        keeps_brain = (
            genome is not None
            and not is_blank(genome)
            and not (algorithm.draws_newcomers and settings.mutate != "body")
        )
        keeps_body = genome is not None and (
            settings.mutate == "brain" or ("vector" in algorithm.needs() and not algorithm.mutates)
        )
        rigid = f"it is for soft robots, and the engine is {settings.engine}"
        return [
            Unread(not settings.has_stiffness, ["stiffness_span", "change_stiffness_odds"], rigid),
            Unread(not takes_small_steps, ["small_step"], "small_step_chance and stretch_link_odds are 0"),
            Unread(
                grows_no_first_bodies,
                _FIRST_BODIES,
                "the search starts from a robot, and grows no random ones",
            ),
            Unread(adds_no_links, ["max_links"], "no mutation here adds links"),
            Unread(bool(settings.body_schedule), _BODY_CURVE, "body_schedule replaces it"),
            Unread(settings.mutate != "both", [*_BODY_CURVE, "body_schedule"], only),
            Unread(settings.mutate == "brain", [*_BODY_ODDS, "new_weight_scale"], only),
            Unread(settings.mutate == "body", _BRAIN_MUTATIONS, only),
            Unread(keeps_body, BodySettings.model_fields, "the search keeps the body that it starts from"),
            Unread(keeps_brain, ["hidden_neurons"], "the robot to start from has a brain already"),
            Unread(
                not algorithm.mutates, MutationSettings.model_fields, f"{algorithm.name} makes no mutations"
            ),
            *super().unread(genome),
        ]
