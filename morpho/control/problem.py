"""A Gymnasium environment, as a problem that `evolution` can search."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import asdict, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.random import Generator, default_rng
from numpy.typing import NDArray

from morpho.control.networks import Layout, Network
from morpho.control.settings import ControlRun
from morpho.evolution.fitness import Score
from morpho.evolution.genetics import Mutant
from morpho.evolution.problem import VALIDATION_STARTS, Problem
from morpho.settings.plugin import Unread
from morpho.support.errors import MorphoError, require_extra

if TYPE_CHECKING:
    from morpho.control.environment import Environment

_FIRST_HORIZON, _PATIENCE = 500, 100  # in steps


class Control(Problem[Network]):
    """Networks for a Gymnasium environment. Retests use its seeds from 0 up, and a search those from 2³²."""

    Settings = ControlRun
    settings: ControlRun
    environment: "Environment"
    layout: Layout
    is_immutable = True
    unit = "reward"

    def bound_to(self, settings: Any) -> Self:
        require_extra("gymnasium", "control")
        from morpho.control.environment import Environment

        bound = super().bound_to(settings)
        options = settings.env_options
        bound.environment = environment = Environment.find(settings.env, settings.steps, options)
        bound.layout = Layout(settings, environment.inputs, environment.outputs)
        bound.steps_per_episode = environment.steps
        bound.goal = environment.spec.reward_threshold if settings.goal is None else settings.goal
        bound.measure = f"Reward in {environment.spec.id}" + (f" {options}" if options else "")
        bound.libraries = ("gymnasium", "numba", "llvmlite", *environment.libraries)
        return bound

    def check(self) -> None:
        if getattr(self.settings, "crossover", None) == "own":
            raise MorphoError(
                "a controller's crossover is none, single-point or uniform; choose one of those"
            )
        if self.settings.shaping and not self.environment.spec.name.startswith("MountainCar"):
            raise MorphoError("shaping is for the mountain cars only; turn it off")

    def unread(self, genome: Any) -> Iterable[Unread]:
        settings, algorithm = self.settings, self.settings.part("algorithm")
        is_ctrnn, mutation = (
            self.layout.is_ctrnn,
            ["mutation", "mutation_rate", "mutation_scale", "by_neuron"],
        )
        return [
            Unread(not settings.hidden_layers, ["activation"], "the network has no hidden_layers"),
            Unread(is_ctrnn, ["hidden_layers", "activation"], "the network is a ctrnn"),
            Unread(
                not is_ctrnn, ["neurons"], "it is for network=ctrnn, and a feed-forward one has hidden_layers"
            ),
            Unread(settings.mutation == "redraw", ["mutation_scale"], "the mutation is redraw"),
            Unread(not algorithm.mutates, mutation, f"{algorithm.name} makes no mutations"),
        ]

    @property
    def meaning(self) -> tuple[str, ...]:
        # Shaping and short cuts are left out, since they never apply in a retest.
        options = self.settings.env_options
        return (
            f"the environment {self.environment.spec.id}",
            f"episodes of up to {self.environment.steps:,} steps",
            f"env_options {json.dumps(options, sort_keys=True)}" if options else "no env_options",
        )

    def rehearse(self) -> tuple[Network, None]:
        return self.founder or self.create(default_rng(0)), None

    def create(self, rng: Generator) -> Network:
        return Network(self._as_genes(rng.uniform(-1, 1, self.layout.genes)), *self._normaliser)

    def mutate(self, genome: Network, rng: Generator, progress: float) -> Mutant:
        settings, values = self.settings, np.array(self.vector(genome))
        is_chosen = rng.random(len(self._units)) < settings.mutation_rate
        is_chosen[rng.integers(len(is_chosen))] |= not is_chosen.any()
        if settings.mutation == "redraw":
            changed = rng.uniform(-1, 1, len(values))
        else:
            changed = rng.normal(values, settings.mutation_scale)
        return Mutant(self._mixed(genome, self._as_genes(changed), is_chosen), settings.mutation)

    def crossover(self, genome: Network, mate: Network, rng: Generator) -> Network:
        units = len(self._units)
        if self.settings.crossover == "single-point":
            return self._mixed(genome, mate.genes, np.arange(units) >= rng.integers(1, max(units, 2)))
        return self._mixed(genome, mate.genes, rng.random(units) < 0.5)

    def evaluate(
        self, genome: Network, starts: range = range(1), fitness_to_beat: float | None = None
    ) -> Score:
        first = (self.settings.seed + 1) << 32
        rewards, steps = zip(
            *(self.play(genome, first + n, n >= VALIDATION_STARTS) for n in starts), strict=True
        )
        return Score.mean_of([(reward,) for reward in rewards], sum(steps))

    def retest(self, genome: Network, seeds: range) -> list[float]:
        """Return the reward of an episode on each of these seeds."""
        return [self.play(genome, seed, is_validation=True)[0] for seed in seeds]

    def play(self, genome: Network, seed: int, is_validation: bool) -> tuple[float, int]:
        """Return an episode's reward and steps. For validation, it has no shaping and no short cuts."""
        with nullcontext(self._env) if self.environment.forgets_on_reset else self.environment.make() as env:
            step, act = env.step, self.layout.policy(genome, self.environment.actions)
            if self.settings.shaping and not is_validation:
                step = _shaped(env)
            observation, _ = env.reset(seed=seed)
            if self.settings.short_cuts and not is_validation:
                floor = 2 * self.goal if self.goal and self.goal < 0 else -math.inf
                return _play_with_short_cuts(
                    step, act, observation, _FIRST_HORIZON + 2 * (seed % 2**32), floor
                )
            total, steps, ended, cut = 0.0, 0, False, False
            while not (ended or cut):
                observation, reward, ended, cut, _ = step(act(observation))
                total += float(reward)
                steps += 1
        return total, steps

    def watch(self, genome: Network, seed: int, render_mode: str) -> Iterator[Any]:
        """Yield the environment after each step of an episode."""
        with self.environment.make(render_mode) as env:
            act, is_over = self.layout.policy(genome, self.environment.actions), False
            observation, _ = env.reset(seed=seed)
            while not is_over:
                observation, _, ended, cut, _ = env.step(act(observation))
                is_over = ended or cut
                yield env

    def vector(self, genome: Network) -> tuple[float, ...]:
        return tuple(2 * gene - 1 for gene in genome.genes) if self.layout.is_ctrnn else genome.genes

    def with_vector(self, genome: Network, vector: Sequence[float]) -> Network:
        return replace(genome, genes=self._as_genes(np.array(vector)))

    def to_plain(self, genome: Network) -> Any:
        return asdict(genome)

    def from_plain(self, plain: Any) -> Network:
        genes, mean, spread = (tuple(map(float, plain[name])) for name in ("genes", "mean", "spread"))
        if (len(genes), len(mean), len(spread)) != (
            self.layout.genes,
            self.layout.inputs,
            self.layout.inputs,
        ):
            raise ValueError(f"its network does not fit a {self.layout} one for {self.settings.env}")
        if not all(map(math.isfinite, genes + mean + spread)) or min(spread) <= 0:
            raise ValueError("its network has numbers out of range")
        return Network(genes, mean, spread)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_env"}

    @cached_property
    def _env(self) -> Any:
        return self.environment.make()

    @cached_property
    def _normaliser(self) -> tuple[tuple[float, ...], tuple[float, ...]]:
        if not self.settings.normalise:
            return (0.0,) * self.layout.inputs, (1.0,) * self.layout.inputs
        mean, spread = self.environment.usual_observations()
        return tuple(mean.tolist()), tuple(spread.tolist())

    @property
    def _units(self) -> NDArray[np.int64]:
        """The number of genes in each thing that mutation and crossover keep whole."""
        return self.layout.neuron_genes if self.settings.by_neuron else np.ones(self.layout.genes, np.int64)

    def _as_genes(self, values: NDArray[np.float64]) -> tuple[float, ...]:
        return tuple(((values.clip(-1, 1) + 1) / 2 if self.layout.is_ctrnn else values).tolist())

    def _mixed(self, genome: Network, others: tuple[float, ...], is_taken: NDArray[np.bool_]) -> Network:
        return replace(
            genome, genes=tuple(np.where(is_taken.repeat(self._units), others, genome.genes).tolist())
        )


def _play_with_short_cuts(
    step: Callable[[Any], Any], act: Callable[[Any], Any], observation: Any, horizon: int, floor: float
) -> tuple[float, int]:
    """Where progress is paid as it is made, end an episode that stalls or passes the horizon.

    A fine for falling teaches a beginner to stand still, so it is forgiven. Where nothing has been paid, the
    reward may yet come, so it goes on until the total sinks to `floor`.
    """
    total, peak, steps, give_up = 0.0, -math.inf, 0, math.inf
    while steps < give_up and total > floor:
        observation, reward, ended, cut, _ = step(act(observation))
        steps += 1
        if ended or cut:
            return total + (0.0 if ended and reward < 0 and peak > -math.inf else float(reward)), steps
        total += float(reward)
        if total > peak and reward > 0:
            peak, give_up = total, steps + _PATIENCE
            if steps >= horizon:
                break
    return total, steps


def _shaped(env: Any) -> Callable[[Any], Any]:
    car, nearest = env.unwrapped, math.inf

    def step(action: Any) -> Any:
        nonlocal nearest
        observation, reward, *rest = env.step(action)
        nearest = min(nearest, max(car.goal_position - float(observation[0]), 0))
        return observation, reward + 1 - nearest / (car.max_position - car.min_position), *rest

    return step
