"""What the built-in encodings share: a genome that is its own design, with a brain of weights and a clock."""

from collections.abc import Iterable, Sequence
from typing import Any

from morpho.robots.design import Design, as_design, design_from_plain, design_to_plain
from morpho.robots.encoding import Encoding
from morpho.robots.trees.brain_settings import BrainMutationSettings
from morpho.robots.trees.weights import brain_vector, is_blank, layers, weight_rows, with_brain_vector
from morpho.settings.plugin import Unread
from morpho.support.errors import MorphoError


class BrainEncoding(Encoding[Any]):
    """An encoding whose genomes are designs already, and need no developing."""

    is_immutable = True

    def develop(self, genome: Design) -> Design:
        return genome

    def design(self, genome: Design) -> Design:
        # A subclass of the user's may develop its genomes further.
        return (
            genome
            if (developed := self.develop(genome)) is genome
            else as_design(developed, self.settings.inputs)
        )

    def is_complete(self, founder: Design) -> bool:
        return not is_blank(founder)

    def vector(self, genome: Design) -> Sequence[float]:
        return brain_vector(genome, self.settings)

    def with_vector(self, genome: Design, vector: Sequence[float]) -> Design:
        return with_brain_vector(genome, vector, self.settings)

    def to_plain(self, genome: Design) -> Any:
        return design_to_plain(genome)

    def from_plain(self, plain: Any) -> Design:
        return design_from_plain(plain)

    def derived_settings(self, genome: Design) -> dict[str, Any]:
        """Widen the range of weights to hold the genome's, so that a mutation is a change and not a leap."""
        largest = max((abs(weight) for row in weight_rows(genome) for weight in row), default=0)
        return {"max_weight": min(largest, 1e3)} if largest > self.settings.max_weight else {}

    def as_founder(self, genome: Design) -> Design:
        if not layers(genome)[1]:
            raise MorphoError(
                "this robot has no motor for a brain to work; give it a joint, with a synapse into its motor"
            )
        return genome

    def has_clock(self, genome: Design | None) -> bool:
        """Return whether the brains of a job have a clock."""
        return bool(self.settings.clock_input or (genome and genome.clock_hz))

    def unread(self, genome: Design | None) -> Iterable[Unread]:
        algorithm = self.settings.part("algorithm")
        mutations = BrainMutationSettings.model_fields.keys() - {"mutate"}
        return [
            Unread(
                not self.has_clock(genome),
                ["min_clock_hz", "max_clock_hz", "clock_change_chance"],
                "clock_input is off",
            ),
            Unread(not algorithm.mutates, mutations, f"{algorithm.name} makes no mutations"),
        ]
