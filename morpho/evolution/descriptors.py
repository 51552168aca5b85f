"""Descriptors: the numbers that say what kind a genome is, and so which cell of an archive it falls in."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from morpho.evolution.fitness import Numbers, as_numbers_returned
from morpho.settings.plugin import Plugin


class CellAxis(NamedTuple):
    """One dimension of an archive."""

    name: str  # for files and columns
    label: str  # for a chart
    cell_size: float | None = None  # None for a count, where each whole number is a cell

    def lower_edge(self, index: int) -> float:
        """Return the least value that falls in the cell with this index."""
        return index if self.cell_size is None else index * self.cell_size


class Descriptors(Plugin):
    """Describes a robot's body or behaviour with a few numbers, for MAP-Elites to sort robots by.

    A plain function serves as well, as in `evolve(algorithm="map-elites", descriptors=function)`. A subclass
    can also be chosen by name, and can label its numbers in `labels`.
    """

    role = "descriptors"
    recorded = MappingProxyType({"labels": tuple[str, ...]})
    labels: Sequence[str] = ()

    @abstractmethod
    def describe(self, trajectory: Any) -> Any:
        """Return one number, or a tuple of them. For a problem other than robots, it is given the genome."""

    def numbers(self, subject: Any) -> Numbers:
        """Return the checked result of `describe`."""
        return as_numbers_returned(self.describe(subject), "the descriptors function")

    @classmethod
    def from_function(cls, function: Callable[..., Any]) -> Plugin:
        return _Function(function)


class _Function(Descriptors):
    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function

    def describe(self, trajectory: Any) -> Any:
        return self._function(trajectory)

    def held_functions(self) -> Mapping[str, object]:
        return {"describe": self._function}
