"""Finding a Gymnasium environment, and checking that a network can drive it."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.spaces import Box, Discrete, flatdim

import morpho.support.gym_ids  # noqa: F401
from morpho.support.errors import MissingCode, MorphoError, did_you_mean

_DEFAULT_STEPS = 1000
_RANDOM_STEPS = 1000
_SIMULATORS = {"gymnasium.envs.box2d": "box2d", "gymnasium.envs.mujoco": "mujoco"}


def find_spec(typed: str) -> EnvSpec:
    """Return the registered environment with an id, in any letter case."""
    known = {name.lower(): spec for name, spec in gymnasium.registry.items()}
    if spec := known.get(wanted := typed.strip().lower()):
        return spec
    family = [
        spec
        for spec in known.values()
        if wanted.rpartition("-v")[0] in _names(spec) or wanted in _names(spec)
    ]
    if family:
        latest = max(family, key=lambda spec: spec.version or 0)
        raise MorphoError(f"Gymnasium has no {typed}; use its current version, {latest.id}")
    guess = did_you_mean(wanted, gymnasium.registry) or "give an id such as CartPole-v1."
    raise MissingCode(
        f"there is no preset or environment {typed!r}; {guess} If it is your own, import the module that "
        "registers it: `morpho --import MODULE ...`"
    )


def _names(spec: EnvSpec) -> set[str]:
    return {spec.id.lower().rpartition("-v")[0]} - {""}


@dataclass(frozen=True)
class Environment:
    """A Gymnasium environment. It holds the whole spec, so workers can make one that a script registered."""

    spec: EnvSpec
    steps: int
    inputs: int
    actions: Any
    own_libraries: tuple[str, ...] = ()  # those that the environment says it uses, as morpho's robots do

    @classmethod
    def find(cls, name: str, steps: int | None, options: dict[str, Any]) -> "Environment":
        """Return the environment with an id, having checked that a network can drive it."""
        spec = find_spec(name)
        spec = replace(spec, kwargs=spec.kwargs | options)
        limit = steps or spec.max_episode_steps or _DEFAULT_STEPS
        with _make(spec, limit) as env:
            seen, actions = env.observation_space, env.action_space
            libraries = getattr(env.unwrapped, "morpho_libraries", ())
        if not isinstance(seen, Box) or len(seen.shape) != 1:
            raise MorphoError(
                f"{spec.id} observes {_described(seen)}; use an environment that observes a vector, such as "
                "CartPole-v1, or register this one wrapped in FlattenObservation"
            )
        is_bounded = isinstance(actions, Box) and len(actions.shape) == 1 and actions.is_bounded()
        if not (isinstance(actions, Discrete) or is_bounded):
            raise MorphoError(
                f"{spec.id} acts by {_described(actions)}; use one with Discrete actions, or a bounded vector"
            )
        return cls(spec, limit, flatdim(seen), actions, libraries)

    @property
    def outputs(self) -> int:
        """The number of a network's outputs. A choice between two actions needs only one."""
        return 1 if isinstance(self.actions, Discrete) and self.actions.n == 2 else flatdim(self.actions)

    @property
    def forgets_on_reset(self) -> bool:
        """Whether it is known that no episode sways the next. Box2D, for one, keeps its world."""
        return str(self.spec.entry_point).startswith("gymnasium.envs.classic_control")

    @property
    def libraries(self) -> list[str]:
        """The package that defines it, and any simulator that it is known to use."""
        entry = self.spec.entry_point
        module = entry if isinstance(entry, str) else entry.__module__
        simulators = [simulator for family, simulator in _SIMULATORS.items() if module.startswith(family)]
        return [module.partition(":")[0].partition(".")[0], *simulators, *self.own_libraries]

    def make(self, render_mode: str | None = None) -> gymnasium.Env[Any, Any]:
        """Return a new instance of it."""
        return _make(self.spec, self.steps, render_mode)

    def usual_observations(self) -> tuple[Any, Any]:
        """Return the mean and spread of its observations under random play, the same for every run."""
        seen = []
        with self.make() as env:
            env.action_space.seed(0)
            env.reset(seed=2**32 - 1)
            for _ in range(_RANDOM_STEPS):
                observation, _, ended, cut, _ = env.step(env.action_space.sample())
                seen.append(np.array(observation, float))
                if ended or cut:
                    env.reset()
        spread = np.std(seen, axis=0)
        return np.mean(seen, axis=0), np.where(spread > 1e-6, spread, 1.0)


def _make(spec: EnvSpec, steps: int, render_mode: str | None = None) -> gymnasium.Env[Any, Any]:
    drawing: dict[str, Any] = {"render_mode": render_mode} if render_mode else {}
    try:
        with warnings.catch_warnings(action="ignore"):
            return gymnasium.make(spec, max_episode_steps=steps, disable_env_checker=True, **drawing)
    except (gymnasium.error.Error, ImportError, TypeError, ValueError) as error:
        versions = [
            each
            for each in gymnasium.registry.values()
            if (each.namespace, each.name) == (spec.namespace, spec.name)
        ]
        latest = max(versions, key=lambda each: each.version or 0, default=spec).id
        advice = "check env_options and what it needs installed" if latest == spec.id else f"use {latest}"
        raise MissingCode(
            f"Gymnasium cannot make {spec.id} ({str(error).partition('. ')[0]}); {advice}"
        ) from error


def _described(space: Any) -> str:
    return f"a {type(space).__name__} space" + f" of shape {space.shape}" * bool(space.shape)
