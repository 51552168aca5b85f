"""A network that controls a Gymnasium environment, and the setting up of a search for one."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

from morpho.control.settings import ControlRun
from morpho.evolution.retest import Retest
from morpho.evolution.settings import make_settings
from morpho.parallel.dispatch import Share
from morpho.runs.evolved import Evolved
from morpho.settings.layering import Layer, with_proper_names
from morpho.settings.presets import is_settings_file, preset_files, preset_path
from morpho.support.errors import MorphoError
from morpho.support.files import hyphenated, read_toml

if TYPE_CHECKING:
    from morpho.control.problem import Control  # it needs Gymnasium, which is an extra

_EPISODES_IN_A_JOB = 5
_FIRST_SPREAD = 0.7  # of a neuron's summed input
_BUDGET_WITH_A_GOAL = 40_000_000
_NETWORK = ("network", "hidden_layers", "activation", "neurons", "normalise")


@dataclass(frozen=True, eq=False, repr=False)
class Controller(Evolved):
    """An evolved network for a Gymnasium environment. `policy()` gives it as a function."""

    settings: ControlRun

    problem_name = "control"
    noun = "network"
    can_replay = True

    @property
    def problem(self) -> "Control":
        return cast("Control", self.settings.part("problem"))

    def policy(self) -> Callable[[Any], Any]:
        """Return a function from an observation to an action. Take a new one for each episode."""
        return self.problem.layout.policy(self.genome, self.problem.environment.actions)

    @classmethod
    def is_asked_for(cls, names: Collection[str]) -> bool:
        return "control" in names or "env" in names

    @classmethod
    def names_given(cls, layers: Sequence[Layer]) -> list[str]:
        """The settings in a recipe file of the user's count as typed. A preset's do not."""
        files = [layer["control"] for layer in layers if is_settings_file(layer.get("control"))]
        return super().names_given([*layers, *(_recipe(str(file)) for file in files)])

    @classmethod
    def search_settings(cls, layers: Sequence[Layer], start: Any) -> Any:
        if any("task" in layer for layer in layers):
            raise MorphoError(
                "an environment has its own reward; leave the fitness or task out, or wrap the environment"
            )
        sources = [layer["control"] for layer in layers if "control" in layer]
        preset, *given = (
            {name: value for name, value in layer.items() if name != "control"} for layer in layers
        )
        recipe = {"problem": cls.problem_name} | preset | (_recipe(str(sources[-1])) if sources else {})
        given[:0] = [recipe, start.settings.plain(*_NETWORK) if start else {}]
        problem = make_settings(*given).part("problem")
        given.append({"env": problem.environment.spec.id})
        if "algorithm" in recipe:
            return make_settings(*given)
        method = read_toml(Path(__file__).with_name("method.toml"), "preset")
        suited = {"cma_spread": round(_FIRST_SPREAD / problem.layout.inputs**0.5, 3)}
        asked = make_settings(method, *given)
        # Shorter episodes may put the environment's own threshold out of reach.
        if (
            asked.part("algorithm").stops_at_goal
            and problem.goal is not None
            and (asked.goal or not asked.steps)
        ):
            suited["budget"] = _BUDGET_WITH_A_GOAL
        return make_settings(method, suited, *given)

    def as_founder(self, settings: Any) -> Any:
        try:
            return settings.part("problem").from_plain(self.problem.to_plain(self.genome))
        except ValueError as error:
            raise MorphoError(
                f"cannot start from that controller: {error}; keep its environment and network"
            ) from error

    def with_retest(self, pool: Share) -> Self:
        seeds = range(self.settings.retests)
        parts = (seeds[first : first + _EPISODES_IN_A_JOB] for first in seeds[::_EPISODES_IN_A_JOB])
        jobs = [pool.submit(_rewards, self.genome, part) for part in parts]
        return self._retested([reward for job in jobs for reward in job.result()])

    def scores(self) -> dict[str, Any]:
        return super().scores() | {"threshold": self.problem.goal}

    @classmethod
    def score_lines(cls, scores: dict[str, Any], problem: Any) -> list[str]:
        retest, threshold = (
            f"Retest   {scores['retest']:.5g}, on average over unseen episodes",
            scores["threshold"],
        )
        if threshold is not None:
            retest += (
                f"; the threshold of {threshold:g} is {'met' if scores['retest'] >= threshold else 'not met'}"
            )
        return [*super().score_lines(scores, problem), retest]

    def _retested(self, rewards: list[float]) -> Self:
        sound = [reward if math.isfinite(reward) else None for reward in rewards]
        return replace(self, retest=Retest.of(self.problem, sound))


def _rewards(problem: "Control", genome: Any, seeds: range) -> list[float]:
    return problem.retest(genome, seeds)


def _recipe(source: str) -> dict[str, Any]:
    """Return the settings for what is to be controlled: a TOML file, a preset or an environment's id."""
    if is_settings_file(source) or hyphenated(source) in preset_files():
        return with_proper_names(read_toml(preset_path(source), "settings file"))
    if ":" in source:
        raise MorphoError(
            f"a name cannot import a module; import it yourself, and give {source.rpartition(':')[2]}"
        )
    return {"env": source}
