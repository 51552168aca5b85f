"""Evolve the bodies and brains of robots."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from morpho.api.champion import Champion
    from morpho.api.controller import Controller
    from morpho.api.evaluation import Evaluation, evaluate
    from morpho.api.evolving import evolve, resume
    from morpho.api.exporting import export, make_env
    from morpho.api.loading import load
    from morpho.api.run import Run
    from morpho.api.settings import Settings
    from morpho.api.trials import evolve_seeds, resume_seeds
    from morpho.errors import MorphoError, MorphoNote
    from morpho.evolution.own_problem import OwnProblem
    from morpho.physics.trajectory import Trajectory
    from morpho.views.experiment import experiment
    from morpho.views.replay import replay
    from morpho.views.report.page import report
    from morpho.views.show import show

__all__ = [
    "Champion",
    "Controller",
    "Evaluation",
    "MorphoError",
    "MorphoNote",
    "OwnProblem",
    "Run",
    "Settings",
    "Trajectory",
    "evaluate",
    "evolve",
    "evolve_seeds",
    "experiment",
    "export",
    "load",
    "make_env",
    "replay",
    "report",
    "resume",
    "resume_seeds",
    "show",
]

# Each name is imported when first used, so that `morpho --help` and the workers start quickly.
_HOMES = {
    "api.champion": ("Champion",),
    "api.evolving": ("evolve", "resume"),
    "api.evaluation": ("Evaluation", "evaluate"),
    "api.exporting": ("export", "make_env"),
    "api.loading": ("load",),
    "api.run": ("Run",),
    "api.settings": ("Settings",),
    "api.trials": ("evolve_seeds", "resume_seeds"),
    "errors": ("MorphoError", "MorphoNote"),
    "api.controller": ("Controller",),
    "evolution.own_problem": ("OwnProblem",),
    "physics.trajectory": ("Trajectory",),
    "views.experiment": ("experiment",),
    "views.replay": ("replay",),
    "views.report.page": ("report",),
    "views.show": ("show",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"morpho.{module}"), name)
    raise AttributeError(f"module 'morpho' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
