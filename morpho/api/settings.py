"""The one settings model behind flags, TOML files, the Python API and the run store."""

import difflib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import cloudpickle
from pydantic import ValidationError, model_validator

from morpho.api.presets import preset_for
from morpho.errors import MorphoError, blamed_on, first_fault
from morpho.evolution.settings import SearchSettings
from morpho.files import proper_name, read_toml
from morpho.genome.settings import BodySettings, BrainSettings
from morpho.locomotion.settings import EPISODE_SETTINGS, RobotSettings

_HERITABLE = EPISODE_SETTINGS | BodySettings.model_fields.keys() | BrainSettings.model_fields.keys()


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
        if self.early_stopping and self.algorithm == "cma-es":
            raise ValueError("cma-es ranks every sample, so it cannot stop any; turn early_stopping off")
        if (self.algorithm, self.mutate) in (("cma-es", "body"), ("map-elites", "brain")):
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

    def plain(self, *names: str) -> dict[str, Any]:
        """The named settings, or all, as data that JSON can hold."""
        return self.model_dump(mode="json", include=set(names) or None)

    def heritage(self) -> dict[str, Any]:
        """What a robot takes along. Plain defaults are left out, so another algorithm's can apply."""
        defaults, chosen = Settings().plain(), preset_for(self.algorithm, self.task)
        return {
            name: value
            for name, value in self.plain(*_HERITABLE).items()
            if value != defaults[name] or name in chosen
        }


def _other_end(name: str) -> str:
    prefix, _, rest = name.partition("_")
    return {"min": "max", "max": "min"}.get(prefix, "") + "_" + rest


def make_settings(*layers: Mapping[str, Any]) -> Settings:
    """Validate settings from several sources, each of which overrides those before it."""
    values: dict[str, Any] = {}
    for layer in map(with_proper_names, layers):
        if layer.get("task", "custom") != "custom":
            values.pop("fitness_name", None)
        if "generations" in layer and "budget" not in layer:
            values.pop("budget", None)
        values |= layer
    try:
        return Settings.model_validate(values)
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
    try:
        cloudpickle.dumps(fitness)
    except Exception as error:  # objects refuse in all kinds of ways
        raise MorphoError(
            f"the fitness function cannot be sent to workers ({error}); keep open files and locks out of it"
        ) from error
    return [*layers, {"task": "custom", "fitness_name": getattr(fitness, "__name__", type(fitness).__name__)}]


def with_proper_names(given: Mapping[str, Any]) -> dict[str, Any]:
    """Accept names in any letter case and with hyphens, and refuse unknown or repeated ones."""
    values: dict[str, Any] = {}
    for typed, value in given.items():
        name = proper_name(typed)
        if name not in Settings.model_fields:
            close = difflib.get_close_matches(name, Settings.model_fields, n=1)
            advice = f"did you mean {close[0]}?" if close else "`morpho settings` lists them all"
            if isinstance(value, dict):
                advice = "settings have no sections, so remove that heading"
            raise MorphoError(f"there is no setting {typed!r}; {advice}")
        if name in values:
            raise MorphoError(f"the setting {name} is given twice; keep one")
        if isinstance(value, bool) and Settings.model_fields[name].annotation is not bool:
            raise MorphoError(f"the setting {name} is not a switch; give it a value other than true or false")
        is_word = isinstance(value, str) and Settings.model_fields[name].annotation is not str
        values[name] = value.strip().lower() if is_word else value
    return values


def read_settings_file(path: Path) -> dict[str, Any]:
    given = read_toml(path, "settings file")
    with blamed_on(path):
        return with_proper_names(given)
