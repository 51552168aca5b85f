"""How a genome describes a robot."""

from abc import abstractmethod
from types import MappingProxyType
from typing import Any

from numpy.random import Generator

from morpho.evolution.genetics import Genetics, Genome
from morpho.physics.engine import Extremes
from morpho.robots.design import Design, as_design, in_one_piece
from morpho.support.errors import MorphoError


class Encoding(Genetics[Genome]):
    """A way to write robots as genomes. Define `create`, `mutate` and `develop`.

    A genome is data that JSON can hold, and may contain NumPy arrays. Engines, views and exports see only
    the robot that it develops into. A champion stores that too, so it replays without the encoding's code.

    Example:
        class Pair(morpho.Encoding):
            def create(self, rng):
                return rng.uniform(1, 3, 3)

            def mutate(self, genome, rng, progress):
                return (genome + rng.normal(0, 0.2, 3)).clip(1, 3)

            def develop(self, genome):
                tail = {"size": genome, "parent": "head", "face": "+x", "axis": "y"}
                brain = {"clock_hz": 1, "signals": {"clock-sine": [1]}, "motor": {"tail": [1]}}
                return {"links": {"head": {"size": [1, 1, 1]}, "tail": tail}, "brain": brain}

        run = morpho.evolve(encoding=Pair())
    """

    role = "encoding"
    home = "robots/encodings/*.py"
    scope = "genome"
    varies_body = True
    design_types: tuple[type, ...] = ()  # of its genomes, if they are robots already, as a tree's are
    fallbacks = MappingProxyType(
        {
            **Genetics.fallbacks,
            "changes_body": lambda self, mutation: True,
            "body_mutation_chance": lambda self, progress: None,
        }
    )

    @abstractmethod
    def develop(self, genome: Genome) -> Any:
        """Return the robot that a genome describes: a dict shaped like a TOML robot, or a `morpho.Robot`.

        `morpho.voxel_robot` makes one of voxels, of which only the largest connected piece is kept. If its
        links intersect or its grid is empty, a child is aborted, and a random genome is drawn again.
        """

    def design(self, genome: Genome) -> Design:
        """Return the checked result of `develop`."""
        return in_one_piece(as_design(self.develop(self.copy_of(genome)), self.settings.inputs))

    def genome_from(self, design: Design) -> Genome:
        """Return a genome for a robot of another encoding, so that a search can start from it."""
        raise MorphoError(
            f"the encoding {self.name} can start only from its own champions; give one of those"
        )

    def derived_settings(self, genome: Genome) -> dict[str, Any]:
        """Return settings that suit a search from this genome. Any that the user gives override them."""
        return {}

    def as_founder(self, genome: Genome) -> Genome:
        """Return a genome made ready for a search to start from, or raise MorphoError if none can."""
        return genome

    def largest_first_genome(self, rng: Generator) -> Genome | None:
        """Return a random genome of the largest size, if it can tell, to check the settings against."""
        return None

    @property
    def extremes(self) -> Extremes:
        """The furthest that mutation can take a body, if it can tell."""
        return Extremes()

    def body_mutation_chance(self, progress: float) -> float | None:
        """Return the chance of a body mutation so far through the run, if it follows a schedule."""
        return None
