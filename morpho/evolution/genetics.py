"""How genomes are created, mutated and stored. Problems and robot encodings share this interface."""

import copy
import json
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from types import MappingProxyType
from typing import Any, Generic, NamedTuple, Self, TypeVar

import numpy as np
from numpy.random import Generator

from morpho.settings.plugin import Plugin, is_built_in
from morpho.support.errors import MorphoError

Genome = TypeVar("Genome")

_ARRAY, _ITEMS = "__array__", "__items__"
_PLAIN = (str, int, float, bool, type(None))
_TRIES_FOR_A_CHILD = 200
_STORABLE = "use numbers, text, lists, dicts and NumPy arrays"


class Mutant(NamedTuple):
    """A child with the name of the mutation that made it, which the history and the report show."""

    genome: Any  # None if the mutation was aborted
    mutation: str


class Genetics(Plugin, Generic[Genome]):
    """The operators on one kind of genome.

    A genome is data that JSON can hold, and may contain NumPy arrays. The methods are given copies, so they
    may edit them. They must draw every random number from `rng`, which is how a child can be made again.
    """

    founder: Genome | None = None  # the genome that the search starts from, if it was given one
    is_immutable = False  # whether its genomes cannot be edited, and so need no copying
    varies_body = False  # whether any mutation changes a body

    # Without the user's own way to store genomes, a genome stays as it was stored.
    fallbacks = MappingProxyType(
        {
            "to_plain": lambda self, genome: genome,
            "from_plain": lambda self, plain: plain,
        }
    )

    @abstractmethod
    def create(self, rng: Generator) -> Genome:
        """Return a random genome."""

    @abstractmethod
    def mutate(self, genome: Genome, rng: Generator, progress: float) -> Genome | Mutant | None:
        """Return a child, or None to abort. Return a `Mutant` to give the mutation a name as well.

        `progress` is the share of the run that is over, from 0 to 1.
        """

    # These three are optional. An algorithm that needs one that is missing is refused by name.

    def crossover(self, genome: Genome, mate: Genome, rng: Generator) -> Genome:
        """Return a child of two parents."""
        raise NotImplementedError

    def vector(self, genome: Genome) -> Sequence[float]:
        """Return the genome's tunable numbers, each of about -1 to 1. CMA-ES needs this and `with_vector`."""
        raise NotImplementedError

    def with_vector(self, genome: Genome, vector: Sequence[float]) -> Genome:
        """Return the genome with its tunable numbers replaced."""
        raise NotImplementedError

    def changes_body(self, mutation: str) -> bool:
        """Return whether a mutation changes the body, which takes the brain some time to catch up with."""
        return self.varies_body

    def lacks(self, method: str) -> str | None:
        """Return why an optional method cannot be used, or None if it can."""
        is_defined = getattr(type(self), method) is not getattr(Genetics, method, None)
        return None if is_defined else f"the {self.role} {self.name} has none"

    def defaults_beside(self, others: Iterable[Plugin]) -> dict[str, Any]:
        has_crossover = type(self).crossover is not Genetics.crossover and not is_built_in(type(self))
        return ({"crossover": "own"} if has_crossover else {}) | super().defaults_beside(others)

    def with_founder(self, founder: Genome | None) -> Self:
        """Return a copy for a search that starts from this genome."""
        started = copy.copy(self)
        started.founder = founder
        return started

    def is_complete(self, founder: Genome) -> bool:
        """Return whether a founder is fit to be scored as it is. If not, `create` must complete it."""
        return True

    def to_plain(self, genome: Genome) -> Any:
        """Return a genome as data that JSON can hold."""
        return _packed(genome)

    def from_plain(self, plain: Any) -> Genome:
        """Return the genome that `to_plain` stored."""
        genome: Genome = _unpacked(plain)
        return genome

    def as_stored(self, genome: Genome) -> Genome:
        """Return a copy of a genome as it would come back from the store: with lists for tuples, say.

        Every genome passes through here, so a resumed run sees the very same ones as an unbroken run.
        """
        if self.is_immutable:
            return genome
        if genome is None:
            raise MorphoError(
                f"the {self.role} {self.name} returned nothing for a genome; return the new one"
            )
        try:
            return self.from_plain(self.to_plain(genome))
        except (AttributeError, TypeError, ValueError) as error:
            raise MorphoError(f"a genome cannot be stored ({error}); {_STORABLE}") from error

    def copy_of(self, genome: Genome) -> Genome:
        """Return a genome that the user's code may edit."""
        return genome if self.is_immutable else copy.deepcopy(genome)

    def vary(self, genome: Genome, rng: Generator, progress: float) -> Mutant:
        """Mutate a copy of a genome, and return the child with the name of its mutation."""
        result = self.mutate(self.copy_of(genome), rng, progress)
        child, mutation = result if isinstance(result, Mutant) else (result, "mutate")
        return Mutant(None if child is None else self.as_stored(child), str(mutation))

    def rehearse_mutation(self, genome: Genome, rng: Generator) -> None:
        """Raise MorphoError if mutation never gives a child, as when `mutate` forgets to return it."""
        for attempt in range(_TRIES_FOR_A_CHILD):
            if self.vary(genome, rng, attempt / _TRIES_FOR_A_CHILD).genome is not None:
                return
            genome = self.as_stored(self.create(rng))
        raise MorphoError(
            f"all of {_TRIES_FOR_A_CHILD} mutations were aborted; check that `mutate` returns the child, "
            "and that it keeps to the rules"
        )


def _packed(value: Any) -> Any:
    """Return JSON-like data in which arrays, and dicts with keys other than text, are marked as such."""
    if type(value) in _PLAIN:
        return value
    if isinstance(value, list | tuple):
        return [item if type(item) in _PLAIN else _packed(item) for item in value]
    if isinstance(value, dict):
        if all(type(key) is str for key in value) and not value.keys() & {_ARRAY, _ITEMS}:
            return {key: _packed(item) for key, item in value.items()}
        return {_ITEMS: _packed(list(value.items()))}
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufU":
        return {_ARRAY: value.tolist(), "dtype": value.dtype.str, "shape": list(value.shape)}
    if isinstance(value, np.ndarray | np.generic):
        return _packed(value.tolist())
    if isinstance(value, _PLAIN):  # such as a member of an IntEnum
        return json.loads(json.dumps(value))
    raise TypeError(f"it holds a {type(value).__name__}")


def _unpacked(value: Any) -> Any:
    if isinstance(value, list):
        return [_unpacked(item) if isinstance(item, list | dict) else item for item in value]
    if not isinstance(value, dict):
        return value
    if _ITEMS in value:
        return {_as_key(key): item for key, item in _unpacked(value[_ITEMS])}
    if _ARRAY not in value:
        return {key: _unpacked(item) for key, item in value.items()}
    return np.array(value[_ARRAY], value["dtype"]).reshape(value["shape"])


def _as_key(key: Any) -> Any:
    return tuple(map(_as_key, key)) if isinstance(key, list) else key
