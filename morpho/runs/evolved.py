"""What every kind of champion shares. Each kind also tells the run how to make and finish its problem."""

from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import TypeAdapter, ValidationError

from morpho.support.arguments import PathLike, as_path
from morpho.settings.layering import validate_settings
from morpho.support.errors import MorphoError, first_fault
from morpho.parallel.dispatch import Share
from morpho.evolution.problem import Problem
from morpho.evolution.retest import Retest
from morpho.evolution.settings import SearchSettings
from morpho.runs.champion_file import ChampionFile, Origin, PackedArray, write_champion


@dataclass(frozen=True, eq=False, repr=False)
class Evolved(ABC):
    genome: Any
    settings: SearchSettings
    versions: dict[str, str] = field(default_factory=dict)  # of the libraries that scored it
    origin: Origin | None = None  # None if no search scored it under these settings
    fitness: float | None = None  # None then too, or if it diverged
    starts: range = range(1)  # that the fitness is the mean of
    retest: Retest | None = None  # a run's final champion has one; its snapshots do not

    settings_model: ClassVar[type[SearchSettings]]
    noun: ClassVar[str]

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of fitness {self.fitness}>"

    @classmethod
    @abstractmethod
    def problem_for(cls, settings: Any, code: Any = None, founder: Any = None) -> Problem[Any]:
        """`code` is the user's own, which is never stored. `founder` is a genome as plain data."""

    @abstractmethod
    def crowned(self, pool: Share) -> Self:
        """As a run's final champion."""

    @abstractmethod
    def scores(self) -> dict[str, Any]:
        """A final champion's, as `--json` prints them."""

    @property
    def serial(self) -> int:
        """In its run, or -1."""
        return self.origin.serial if self.origin else -1

    @cached_property
    def problem(self) -> Problem[Any]:
        return self.problem_for(self.settings)

    def save(self, path: PathLike) -> None:
        contents = ChampionFile(
            genome=self.problem.to_plain(self.genome),
            settings=self.settings.plain(),
            versions=self.versions,
            origin=self.origin,
            fitness=self.fitness,
            starts=(self.starts.start, self.starts.stop),
            retest=asdict(self.retest) if self.retest else None,
            trajectory=self._packed_trajectory(),
        )
        write_champion(as_path(path), contents)

    @classmethod
    def from_file(cls, file: ChampionFile, path: Path) -> Self:
        damaged = f"{path} is damaged or comes from a newer morpho"
        try:
            settings = validate_settings(cls.settings_model, file.settings)
        except MorphoError as error:
            raise MorphoError(f"{damaged}: {error}") from error
        try:
            genome = cls.problem_for(settings).from_plain(file.genome)
            retest = TypeAdapter(Retest).validate_python(file.retest) if file.retest else None
            evolved = cls(
                genome, settings, file.versions, file.origin, file.fitness, range(*file.starts), retest
            )
            return evolved._with_trajectory(file.trajectory) if file.trajectory is not None else evolved
        except ValidationError as error:
            raise MorphoError(f"{damaged}: {first_fault(error)}") from error
        except (ValueError, TypeError, LookupError) as error:
            raise MorphoError(f"{damaged}: {error}") from error

    def _packed_trajectory(self) -> dict[str, PackedArray] | None:
        return None

    def _with_trajectory(self, packed: dict[str, PackedArray]) -> Self:
        return self
