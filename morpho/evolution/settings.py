"""The settings that every search has."""

import secrets
from typing import Annotated, Any

from pydantic import Field

from morpho.evolution.algorithm import Algorithm
from morpho.evolution.problem import Problem
from morpho.settings.catalogue import names_in_scope
from morpho.settings.combined import Settings
from morpho.settings.layering import Layer, layered_settings, with_proper_names
from morpho.support.errors import MorphoError


class SearchSettings(Settings):
    """Search"""

    seed: int = Field(
        default_factory=lambda: secrets.randbelow(1_000_000),
        ge=0,
        lt=2**63,
        description="The same seed and settings give the same run.",
    )
    problem: Annotated[str, Problem] = Field(description="What is searched: robots, control, or your own.")
    algorithm: Annotated[str, Algorithm] = Field("hill-climber", description="The search algorithm.")
    population: int = Field(10, ge=1, le=100_000, description="Candidates in a generation.")
    generations: int = Field(500, ge=0, le=100_000_000, description="Generations after the first.")
    episodes: int = Field(1, ge=1, le=10_000, description="Starts that a fitness is the mean of.")
    budget: int | None = Field(
        None, ge=1, lt=2**63, description="Physics steps for the whole run, in place of `generations`."
    )
    earlier_lengths: tuple[Annotated[int, Field(ge=0, lt=2**63)], ...] = Field(
        (), description="The generations or budgets that an extended run had before. `resume` records them."
    )
    snapshot_interval: int = Field(50, ge=1, description="Generations between pickles of every lineage.")
    worker_timeout: float = Field(
        20.0,
        gt=0,
        le=1e6,
        description="Seconds before a worker counts as hung. It grows if episodes are slow.",
    )


def make_settings(*layers: Layer) -> Any:
    """Return the settings of a search, from layers of values that each override those before them."""
    return layered_settings(SearchSettings, layers)


def changed_for_episode(settings: Settings, changes: Layer, noun: str) -> Settings:
    """Return settings with some changes, each of which must be to the episode of what `noun` names."""
    is_plain = all(type(value) in (int, float, bool) for value in changes.values())
    if is_plain and (known := settings.variants.get(repr(changes))):
        return known
    if callable(changes.get("task")) and "task" not in settings.parts:
        raise MorphoError(f"a {noun} has its own fitness; leave fitness= out, or give a robot")
    for name in with_proper_names(changes).keys() & names_in_scope(settings, "search", "genome"):
        raise MorphoError(f"{name} shapes a search, and cannot change a {noun}'s score; leave it out")
    changed: Settings = make_settings(settings.as_layer(), {"budget": None}, changes)
    if is_plain:
        settings.variants.clear()
        settings.variants[repr(changes)] = changed
    return changed
