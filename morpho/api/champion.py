"""A robot with its settings, and its score if a search made it."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import TypeAdapter, ValidationError

from morpho.api.arguments import PathLike, as_path
from morpho.api.settings import Settings, make_settings
from morpho.errors import MorphoError, first_fault
from morpho.formats.champion import ChampionFile, Origin, PackedArray, read_champion, write_champion
from morpho.genome.genome import AnyGenome
from morpho.genome.robot import Robot
from morpho.locomotion.problem import Locomotion
from morpho.locomotion.retest import Retest
from morpho.physics.trajectory import ALL_CHANNELS, Trajectory


@dataclass(frozen=True, eq=False, repr=False)
class Champion:
    genome: AnyGenome
    settings: Settings
    versions: dict[str, str] = field(default_factory=dict)  # of the libraries that scored it
    origin: Origin | None = None  # None if no search scored it under these settings
    fitness: float | None = None  # None then too, or if it diverged
    starts: range = range(1)  # that the fitness is the mean of
    # A run's final champion has these two; its snapshots do not.
    retest: Retest | None = None
    trajectory: Trajectory | None = None

    def __repr__(self) -> str:
        return f"<Champion of {len(self.genome.body)} links, fitness {self.fitness}>"

    @property
    def serial(self) -> int:
        """In its run, or -1."""
        return self.origin.serial if self.origin else -1

    @property
    def problem(self) -> Locomotion:
        return Locomotion(self.settings)

    @property
    def robot(self) -> Robot:
        return self.problem.robot(self.genome)

    def save(self, path: PathLike) -> None:
        packed = None
        if self.trajectory is not None:
            arrays = [("steps", self.trajectory.steps), *self.trajectory.channels.items()]
            packed = {name: PackedArray.pack(array) for name, array in arrays}
        contents = ChampionFile(
            genome=self.genome,
            settings=self.settings.plain(),
            versions=self.versions,
            origin=self.origin,
            fitness=self.fitness,
            starts=(self.starts.start, self.starts.stop),
            retest=asdict(self.retest) if self.retest else None,
            trajectory=packed,
        )
        write_champion(as_path(path), contents)

    @classmethod
    def read(cls, path: Path) -> Self:
        file = read_champion(path)
        try:
            settings = make_settings(file.settings)
            trajectory = _unpack_trajectory(file, settings)
            retest = TypeAdapter(Retest).validate_python(file.retest) if file.retest else None
        except ValidationError as error:
            raise MorphoError(f"{path} is damaged in its retest: {first_fault(error)}") from error
        except (MorphoError, ValueError) as error:
            raise MorphoError(f"{path} is damaged or comes from a newer morpho: {error}") from error
        return cls(
            file.genome,
            settings,
            file.versions,
            file.origin,
            file.fitness,
            range(*file.starts),
            retest,
            trajectory,
        )


def _unpack_trajectory(file: ChampionFile, settings: Settings) -> Trajectory | None:
    if file.trajectory is None:
        return None
    arrays = {name: packed.unpack() for name, packed in file.trajectory.items()}
    steps = arrays.pop("steps", np.empty(0))
    samples, links = steps.size, len(file.genome.body)
    link_shape = (*[settings.resolution + 1] * 3, 3) if settings.is_soft else (7,)
    expected = {"centre": (samples, 3), "touch": (samples, links), "shape": (samples, links, *link_shape)}
    expected |= {"work": (samples,)} if "work" in arrays else {}
    if steps.ndim != 1 or not samples or {name: array.shape for name, array in arrays.items()} != expected:
        raise ValueError("its trajectory does not fit its body")
    channels = {name: arrays[name] for name in ALL_CHANNELS if name in arrays}
    return Trajectory(steps, channels, file.fitness is None, steps_per_second=settings.steps_per_second)
