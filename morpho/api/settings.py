"""The one settings model behind flags, TOML files, the Python API and the run store."""

import difflib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError, model_validator

from morpho.api.presets import PRESETS
from morpho.errors import MorphoError, blamed_on, first_fault
from morpho.evolution.settings import SearchSettings
from morpho.files import proper_name, read_toml
from morpho.locomotion.settings import RobotSettings


class Settings(RobotSettings, SearchSettings):
    """Every setting of a run. docs/settings.md lists them."""

    @model_validator(mode="before")
    @classmethod
    def _add_presets(cls, given: dict[str, Any]) -> dict[str, Any]:
        preset = PRESETS.get(str(given.get("algorithm")), {})
        # A preset end of a range must not clash with the end that the user gave.
        free = {name: value for name, value in preset.items() if _other_end(name) not in given}
        return free | given

    @model_validator(mode="after")
    def _check_stopping(self) -> Self:
        if self.early_stopping and self.algorithm == "cma-es":
            raise ValueError("cma-es ranks every sample, so it cannot stop any; turn early_stopping off")
        return self

    @model_validator(mode="after")
    def _check_budget(self) -> Self:
        first_generation = self.population * self.episodes * self.steps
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


def _other_end(name: str) -> str:
    prefix, _, rest = name.partition("_")
    return {"min": "max", "max": "min"}.get(prefix, "") + "_" + rest


def make_settings(*layers: Mapping[str, Any]) -> Settings:
    """Validate settings from several sources, each of which overrides those before it."""
    values: dict[str, Any] = {}
    for layer in map(with_proper_names, layers):
        if "generations" in layer and "budget" not in layer:
            values.pop("budget", None)
        values |= layer
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise MorphoError(f"bad setting: {first_fault(error)}") from error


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
        values[name] = value.strip().lower() if isinstance(value, str) else value
    return values


def read_settings_file(path: Path) -> dict[str, Any]:
    given = read_toml(path, "settings file")
    with blamed_on(path):
        return with_proper_names(given)
