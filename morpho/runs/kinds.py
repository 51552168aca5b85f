"""The kinds of champion, told apart by their settings."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from morpho.robots.champion import Champion
from morpho.control.controller import Controller
from morpho.runs.evolved import Evolved
from morpho.parallel.dispatch import Share
from morpho.evolution.own_problem import Adapter, OwnSettings
from morpho.evolution.retest import Retest
from morpho.runs.champion_file import read_champion


@dataclass(frozen=True, eq=False, repr=False)
class Solution(Evolved):
    """A genome of the user's own."""

    settings_model = OwnSettings
    noun = "genome"

    @classmethod
    def problem_for(cls, settings: OwnSettings, code: Any = None, founder: Any = None) -> Adapter:
        return Adapter(settings, code)

    def crowned(self, pool: Share) -> Self:
        again = pool.submit(Adapter.evaluate, self.genome, self.starts, None).result().fitness
        return replace(self, retest=Retest((self.fitness or 0.0) if again is None else again))

    def scores(self) -> dict[str, Any]:
        assert self.retest
        return {"fitness": self.fitness, "retest": self.retest.fitness}


def kind_of(settings: Mapping[str, Any]) -> type[Evolved]:
    return Controller if "env" in settings else Solution if "lower_is_better" in settings else Champion


def read_evolved(path: Path) -> Evolved:
    file = read_champion(path)
    return kind_of(file.settings).from_file(file, path)
