"""The choice of a child's one mutation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from numpy.random import Generator

from morpho.evolution.candidate import NOT_MUTATIONS
from morpho.evolution.genetics import Mutant
from morpho.robots.design import as_design, is_unviable
from morpho.robots.trees.body_mutations import BODY_MUTATIONS
from morpho.robots.trees.brain_mutations import mutate_brain
from morpho.robots.trees.genome import Genome
from morpho.robots.trees.sequences import pick_by_odds
from morpho.robots.trees.settings import GenomeSettings
from morpho.support.errors import MorphoError
from morpho.support.files import hyphenated


@dataclass(frozen=True)
class Mutation:
    """A mutation of your own, for `morpho.Tree(mutations=[...])`.

    Args:
        function: Takes a tree genome and a NumPy random generator. It returns the child, or None to abort.
            Genomes are frozen dataclasses, so make the child with `dataclasses.replace`.
        chance: The share of all children that get this mutation.
        changes_body: Whether it changes the body. Some algorithms give a new body time to prove itself.
    """

    function: Callable[[Genome, Generator], Genome | None]
    chance: float = 0.2
    changes_body: bool = True

    @property
    def name(self) -> str:
        """What the history and the report call it."""
        name = hyphenated(getattr(self.function, "__name__", type(self.function).__name__))
        return f"own-{name}" if name in BODY_MUTATIONS or name in (*NOT_MUTATIONS, "weights") else name

    def apply(self, genome: Genome, settings: GenomeSettings, rng: Generator) -> Genome | None:
        """Return the child, or None if it was aborted, has links that intersect, or has too many."""
        if (child := self.function(genome, rng)) is None:
            return None
        try:
            design = as_design(child, settings.inputs)
        except MorphoError as error:
            if is_unviable(error):
                return None
            raise MorphoError(f"the mutation {self.name} went wrong: {error}") from error
        if not isinstance(design, Genome):
            raise MorphoError(f"the mutation {self.name} returned a {type(child).__name__}; return a genome")
        return design if len(design.body) <= max(settings.max_links, len(genome.body)) else None


def mutate(
    genome: Genome, settings: GenomeSettings, rng: Generator, progress: float, own: Sequence[Mutation] = ()
) -> Mutant:
    """Return a child and the name of its mutation, which is one of the user's `own` or a built-in one."""
    if own:
        chances = [each.chance for each in own]
        if chosen := pick_by_odds([*own, None], [*chances, max(1 - sum(chances), 0)], rng):
            return Mutant(chosen.apply(genome, settings, rng), chosen.name)
    if rng.random() < settings.body_mutation_chance(progress):
        odds = settings.body_mutation_odds()
        name = pick_by_odds(list(odds), odds.values(), rng)
        return Mutant(BODY_MUTATIONS[name](genome, settings, rng), name)
    return Mutant(
        *mutate_brain(genome, settings, rng, (settings.hidden_change_chance, settings.hidden_add_chance))
    )
