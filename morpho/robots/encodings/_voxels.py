"""What the voxel encodings share: the clock, the network, and mutations that change the robot."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.random import Generator

from morpho.anatomy.robot import Neuron
from morpho.anatomy.voxels.body import Array
from morpho.anatomy.voxels.robot import VOXEL_SENSES, VoxelRobot, shared_network
from morpho.evolution.genetics import Mutant
from morpho.robots.design import Design, is_unviable
from morpho.robots.encoding import Encoding
from morpho.robots.trees.brain import first_weight_scale, random_frequency, random_weights, wanted_signals
from morpho.robots.trees.brain_mutations import mutate_weights, tune_clock
from morpho.robots.trees.weights import brain_vector, with_brain_vector, with_frequency
from morpho.robots.voxels.settings import VoxelSettings
from morpho.settings.plugin import Unread, read_preset
from morpho.settings.presets import preset_path
from morpho.support.errors import MorphoError

_TRIES = 50
_PHASE_DIGITS = 2  # a finer change of phase would make no difference to the gait
# Every voxel robot takes the defaults of `--preset voxels`, apart from these.
_OF_THE_SEARCH = ("encoding", "algorithm", "population", "generations")
_FOR_NETWORKS = (
    "hidden_neurons",
    "max_weight",
    "clock_input",
    "bias_input",
    "bearing_input",
    "inputs",
    "feedback_scale",
    "small_step_chance",
    "network_change_chance",
)


class VoxelEncoding(Encoding[Any]):
    """An encoding of voxel robots. Its genome is a frozen dataclass that has `neurons` and a `clock_hz`."""

    Settings = VoxelSettings
    preset = MappingProxyType(
        {
            name: value
            for name, value in read_preset(preset_path("voxels"), ()).items()
            if name not in _OF_THE_SEARCH
        }
    )
    is_immutable = True

    @abstractmethod
    def random_body(self, rng: Generator) -> Any:
        """Return a random genome, with any clock and no network."""

    @abstractmethod
    def mutate_voxels(self, genome: Any, rng: Generator) -> tuple[Any, str]:
        """Return a child with the same clock and network, and the name of its mutation."""

    @abstractmethod
    def voxel_vector(self, genome: Any) -> Sequence[float]:
        """Return the tunable numbers that `mutate_voxels` acts on."""

    @abstractmethod
    def with_voxel_vector(self, genome: Any, vector: Array) -> Any:
        """Return the genome with the numbers of `voxel_vector` replaced."""

    @cached_property
    def varies_body(self) -> bool:  # type: ignore[override]
        return bool(self.settings.mutate != "brain")

    @property
    def has_network(self) -> bool:
        """Whether a network drives the muscles, and not the clock alone."""
        settings = self.settings
        if settings.muscle_drive == "auto":
            return bool(settings.bearing_input or settings.inputs)
        return bool(settings.muscle_drive == "network")

    def largest_first_genome(self, rng: Generator) -> Any:
        self._require_muscle()
        return self.create(rng)

    def design(self, genome: Any) -> Design:
        return _design(self, genome)

    def create(self, rng: Generator) -> Any:
        """Return a random genome that has a muscle. What the search leaves alone of a founder, it shares."""
        if self.founder is not None and self.settings.mutate == "brain":
            return self._with_new_brain(self.founder, rng)
        for _ in range(_TRIES):
            if self._working_robot(genome := self.random_body(rng)):
                break
        else:
            raise MorphoError("no random body has a muscle; raise grid, or for a CPPN max_fill")
        if self.founder is not None and self.settings.mutate == "body":
            return replace(genome, neurons=self.founder.neurons, clock_hz=self.founder.clock_hz)
        return self._with_new_brain(genome, rng)

    def mutate(self, genome: Any, rng: Generator, progress: float) -> Mutant:
        """Mutate until the robot is another, so that none is simulated twice. Silent mutations are kept."""
        child, parent_robot = genome, self._working_robot(genome)
        for _ in range(_TRIES):
            mutant, name = self._mutate_once(child, rng)
            if robot := self._working_robot(mutant):
                if robot != parent_robot:
                    return Mutant(mutant, name)
                child = mutant
        return Mutant(None, name)

    def changes_body(self, mutation: str) -> bool:
        return mutation.startswith(("cppn-", "voxel-"))

    def vector(self, genome: Any) -> Sequence[float]:
        return *self.voxel_vector(genome), *brain_vector(genome, self.settings)

    def with_vector(self, genome: Any, vector: Sequence[float]) -> Any:
        own, brain = np.split(np.array(vector), [len(self.voxel_vector(genome))])
        return with_brain_vector(self.with_voxel_vector(genome, own), brain.tolist(), self.settings)

    def lacks(self, method: str) -> str | None:
        if method == "vector" and self.settings.mutate == "body":
            return "only the body evolves"
        return super().lacks(method)

    def derived_settings(self, genome: Any) -> dict[str, Any]:
        """Keep the genome's drive, and move the range of frequencies to hold its clock."""
        suited: dict[str, Any] = {}
        if genome.neurons:
            suited = {"muscle_drive": "network", "hidden_neurons": len(genome.neurons[-1].weights)}
        if (
            hertz := genome.clock_hz
        ) and not self.settings.min_clock_hz <= hertz <= self.settings.max_clock_hz:
            suited |= {"min_clock_hz": max(hertz / 2, 1e-3), "max_clock_hz": min(hertz, 1e3)}
        return suited

    def as_founder(self, genome: Any) -> Any:
        """Give a founder the drive that the settings ask for. Whatever is added to it starts out unheeded."""
        self._require_muscle()
        if not (self._working_robot(genome) or self.varies_body):
            raise MorphoError(
                "this robot has no muscle for a brain to work; give it one, or evolve its body too"
            )
        genome = with_frequency(genome, genome.clock_hz, self.settings)
        if not self.has_network:
            return replace(genome, neurons=())
        robot, hidden = self.develop(genome), self.settings.hidden_neurons
        motor = robot.motor_weights or (1.5,)
        if len(motor) > hidden:
            raise MorphoError(
                f"this robot has {len(motor)} hidden neurons; set hidden_neurons to that or more"
            )
        weights = robot.input_weights or {"clock-sine": motor}  # which follows the clock much as it did
        added = (0.0,) * (hidden - len(motor))
        rows = dict.fromkeys(self._input_names(), (0.0,) * hidden) | {
            name: row + added for name, row in weights.items()
        }
        return replace(genome, neurons=shared_network(rows, motor + added))

    def unread(self, genome: Any) -> Iterable[Unread]:
        return [
            Unread(True, ["angle_inputs"], "a voxel robot has no joints"),
            Unread(
                not self.has_network, _FOR_NETWORKS, "the muscles follow the clock; set muscle_drive=network"
            ),
        ]

    def muscle_phases(self, materials: Any, phases: Array) -> Array:
        """Round phases, and make them 0 outside the muscles, so that robots that move alike are equal."""
        is_muscle = np.array([False, *(bool(material.amplitude) for material in self.settings.materials)])
        return np.asarray((phases % 1).round(_PHASE_DIGITS) % 1 * is_muscle[materials])

    def _require_muscle(self) -> None:
        if not any(material.amplitude for material in self.settings.materials):
            raise MorphoError("the palette has no muscle to evolve with; give a material an amplitude")

    def _working_robot(self, genome: Any) -> VoxelRobot | None:
        """Return a genome's robot, or None if it has no voxels or no muscle."""
        try:
            robot: Any = self.design(genome)
        except MorphoError as error:
            if is_unviable(error):
                return None
            raise
        return robot if robot.voxels.is_muscle.any() else None

    def _mutate_once(self, genome: Any, rng: Generator) -> tuple[Any, str]:
        settings = self.settings
        if settings.mutate != "body":
            if settings.min_clock_hz < settings.max_clock_hz and rng.random() < settings.clock_change_chance:
                return tune_clock(genome, settings, rng)
            if genome.neurons and rng.random() < settings.network_change_chance:
                return mutate_weights(genome, settings, rng)
        return self.mutate_voxels(genome, rng)

    def _with_new_brain(self, genome: Any, rng: Generator) -> Any:
        return replace(
            genome, neurons=self._random_network(rng), clock_hz=random_frequency(self.settings, rng)
        )

    def _random_network(self, rng: Generator) -> tuple[Neuron, ...]:
        if not self.has_network:
            return ()
        settings, hidden = self.settings, self.settings.hidden_neurons
        weights = {
            name: random_weights(hidden, settings, rng, first_weight_scale(name, settings))
            for name in self._input_names()
        }
        return shared_network(weights, random_weights(hidden, settings, rng))

    def _input_names(self) -> list[str]:
        senses = [name for name in VOXEL_SENSES if not name.startswith("clock-")]
        return senses + wanted_signals(self.settings)


@lru_cache(maxsize=32)
def _design(encoding: VoxelEncoding, genome: Any) -> Design:
    """Develop a genome once, though mutating, checking and scoring it each ask for its robot."""
    return Encoding.design(encoding, genome)
