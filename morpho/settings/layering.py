"""The one settings model behind flags, TOML files, the Python API and the run store."""

import difflib
from collections.abc import Mapping, Sequence
from typing import Any, Self, TypeVar

from pydantic import ValidationError, model_validator

from morpho.evolution.settings import SearchSettings
from morpho.robots.encodings.tree.settings import BodySettings, BrainSettings
from morpho.robots.settings import EPISODE_SETTINGS, RobotSettings
from morpho.settings.presets import preset_for
from morpho.support.errors import MorphoError, first_fault
from morpho.support.files import proper_name
from morpho.support.marks.function_names import name_of

Model = TypeVar("Model", bound=SearchSettings)

HERITABLE = EPISODE_SETTINGS | BodySettings.model_fields.keys() | BrainSettings.model_fields.keys()


class Settings(RobotSettings, SearchSettings):
    """Every setting of a run. docs/settings.md lists them."""

    @model_validator(mode="before")
    @classmethod
    def _add_presets(cls, given: dict[str, Any]) -> dict[str, Any]:
        preset = preset_for(given.get("algorithm"), given.get("task"))
        # A preset end of a range must not clash with the end that the user gave.
        free = {name: value for name, value in preset.items() if _other_end(name) not in given}
        return free | given

    @model_validator(mode="after")
    def _check_algorithm(self) -> Self:
        if self.early_stopping and self.algorithm.startswith("cma"):
            raise ValueError(
                f"{self.algorithm} ranks every sample, so it cannot stop any; turn early_stopping off"
            )
        if (self.algorithm, self.mutate) in (
            ("cma-es", "body"),
            ("cma-restarts", "body"),
            ("map-elites", "brain"),
        ):
            raise ValueError(
                f"{self.algorithm} cannot evolve only the {self.mutate}; choose another algorithm"
            )
        return self

    @model_validator(mode="after")
    def _check_budget(self) -> Self:
        first_generation = self.population * self.episodes * self.steps_per_episode
        if self.budget is not None and self.budget < first_generation:
            raise ValueError(
                f"budget must be at least population × episodes × steps, which is {first_generation}"
            )
        if self.algorithm == "halving" and self.budget is None and self.generations + 1 < self.episodes:
            raise ValueError(f"halving needs at least {self.episodes - 1} generations for so many episodes")
        return self

    def heritage(self) -> dict[str, Any]:
        """What a robot takes along. Plain defaults are left out, so another algorithm's can apply."""
        defaults, chosen = Settings().plain(), preset_for(self.algorithm, self.task)
        return {
            name: value
            for name, value in self.plain(*HERITABLE).items()
            if value != defaults[name] or name in chosen
        }


def _other_end(name: str) -> str:
    prefix, _, rest = name.partition("_")
    return {"min": "max", "max": "min"}.get(prefix, "") + "_" + rest


def make_settings(*layers: Mapping[str, Any]) -> Settings:
    return validate_settings(Settings, *layers)


def validate_settings(model: type[Model], *layers: Mapping[str, Any]) -> Model:
    """From several sources, each of which overrides those before it."""
    values: dict[str, Any] = {}
    for layer in (with_proper_names(each, model) for each in layers):
        if layer.get("task", "custom") != "custom":
            values.pop("fitness_name", None)
        if "generations" in layer and "budget" not in layer:
            values.pop("budget", None)
        values |= layer
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise MorphoError(f"bad setting: {first_fault(error)}") from error


def with_custom_task(layers: Sequence[Mapping[str, Any]], fitness: object) -> list[Mapping[str, Any]]:
    """The layers, then what records that `fitness` is the task, if it is given."""
    if fitness is None:
        return list(layers)
    if not callable(fitness):
        raise MorphoError("fitness must be a function of a trajectory; to choose a task by name, use task=")
    if any(layer.get("task", "custom") != "custom" for layer in layers):
        raise MorphoError("give either a task or a fitness function, not both")
    return [*layers, {"task": "custom", "fitness_name": name_of(fitness)}]


def with_proper_names(given: Mapping[str, Any], model: type[SearchSettings] = Settings) -> dict[str, Any]:
    """Accept names in any letter case and with hyphens, and refuse unknown or repeated ones."""
    values: dict[str, Any] = {}
    for typed, value in given.items():
        name = proper_name(typed)
        if name not in model.model_fields:
            close = difflib.get_close_matches(name, model.model_fields, n=1)
            advice = (
                f"did you mean {close[0]}?"
                if close
                else f"`morpho settings{' control' * ('env' in model.model_fields)}` lists them all"
            )
            if isinstance(value, dict):
                advice = "settings have no sections, so remove that heading"
            raise MorphoError(f"there is no setting {typed!r}; {advice}")
        if name in values:
            raise MorphoError(f"the setting {name} is given twice; keep one")
        if isinstance(value, bool) and model.model_fields[name].annotation is not bool:
            raise MorphoError(f"the setting {name} is not a switch; give it a value other than true or false")
        is_word = isinstance(value, str) and model.model_fields[name].annotation is not str
        values[name] = value.strip().lower() if is_word else value
    return values
