"""The choice of a child's one mutation."""

from numpy.random import Generator

from morpho.robots.encodings.brain_mutations import mutate_brain
from morpho.robots.encodings.sequences import pick_by_odds
from morpho.robots.encodings.tree.body_mutations import BODY_MUTATIONS
from morpho.robots.encodings.tree.genome import AnyGenome, Genome
from morpho.robots.encodings.tree.settings import GenomeSettings


def mutate(
    genome: AnyGenome, settings: GenomeSettings, rng: Generator, progress: float
) -> tuple[AnyGenome | None, str]:
    """A child and the name of its mutation. The child is None if the mutation was aborted."""
    if isinstance(genome, Genome) and rng.random() < settings.body_mutation_chance(progress):
        odds = settings.body_mutation_odds()
        name = pick_by_odds(list(odds), odds.values(), rng)
        return BODY_MUTATIONS[name](genome, settings, rng), name
    return mutate_brain(genome, settings, rng)
