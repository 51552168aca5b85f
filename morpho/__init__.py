"""Evolve the bodies and brains of robots."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from morpho.control.champion import Controller
    from morpho.own.problem import OwnProblem
    from morpho.physics.trajectory import Trajectory
    from morpho.robots.champion import Champion
    from morpho.robots.evaluation import Evaluation
    from morpho.robots.exporting import export, make_env
    from morpho.runs.evolving import evolve, resume
    from morpho.runs.loading import evaluate, load
    from morpho.runs.run import Run
    from morpho.runs.seed_sets import evolve_seeds, resume_seeds
    from morpho.settings.combined import Settings
    from morpho.support.errors import MorphoError, MorphoNote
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
    "robots.champion": ("Champion",),
    "runs.evolving": ("evolve", "resume"),
    "robots.evaluation": ("Evaluation", "evaluate"),
    "robots.exporting": ("export", "make_env"),
    "runs.loading": ("load",),
    "runs.run": ("Run",),
    "settings.layering": ("Settings",),
    "runs.seed_sets": ("evolve_seeds", "resume_seeds"),
    "support.errors": ("MorphoError", "MorphoNote"),
    "control.controller": ("Controller",),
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
