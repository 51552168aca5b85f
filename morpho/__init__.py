"""Evolve the bodies and brains of robots.

Start with `evolve`, which runs a search and returns its `Run`. `load`, `evaluate`, `replay`, `report` and
`export` take what it found. To do research of your own, subclass `Encoding`, `Task`, `BrainInput`,
`Algorithm` or `Problem`, and pass the result to `evolve`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from morpho.anatomy.robot import Joint, Neuron, Robot, Solid
    from morpho.anatomy.voxels.materials import Material
    from morpho.anatomy.voxels.robot import VoxelRobot
    from morpho.control.champion import Controller
    from morpho.evolution.algorithm import Algorithm
    from morpho.evolution.candidate import Candidate, Individual, Outcome
    from morpho.evolution.descriptors import Descriptors
    from morpho.evolution.fitness import Score
    from morpho.evolution.genetics import Mutant
    from morpho.evolution.problem import Problem, Trial
    from morpho.own.problem import OwnProblem
    from morpho.parallel.workers import start_workers
    from morpho.physics.engine import Engine
    from morpho.physics.inputs import BrainInput
    from morpho.physics.trajectory import Trajectory
    from morpho.robots.batch import evaluate_many
    from morpho.robots.champion import Champion
    from morpho.robots.encoding import Encoding
    from morpho.robots.encodings._mutation import Mutation
    from morpho.robots.encodings.tree import Tree
    from morpho.robots.evaluation import Evaluation
    from morpho.robots.exporting import export, make_env
    from morpho.robots.task import Task
    from morpho.robots.voxels.making import voxel_robot
    from morpho.runs.evolving import evolve, resume
    from morpho.runs.loading import evaluate, load
    from morpho.runs.run import Run
    from morpho.runs.seed_sets import evolve_seeds, resume_seeds
    from morpho.settings.section import Section
    from morpho.support.errors import MorphoError, MorphoNote
    from morpho.views.experiment import experiment
    from morpho.views.replay import replay
    from morpho.views.report.page import report
    from morpho.views.show import show

__all__ = [
    "Algorithm",
    "BrainInput",
    "Candidate",
    "Champion",
    "Controller",
    "Descriptors",
    "Encoding",
    "Engine",
    "Evaluation",
    "Individual",
    "Joint",
    "Material",
    "MorphoError",
    "MorphoNote",
    "Mutant",
    "Mutation",
    "Neuron",
    "Outcome",
    "OwnProblem",
    "Problem",
    "Robot",
    "Run",
    "Score",
    "Section",
    "Solid",
    "Task",
    "Trajectory",
    "Tree",
    "Trial",
    "VoxelRobot",
    "evaluate",
    "evaluate_many",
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
    "start_workers",
    "voxel_robot",
]

# Each name is imported when first used, so that `morpho --help` and the workers start quickly.
_HOMES = {
    "anatomy.robot": ("Joint", "Neuron", "Robot", "Solid"),
    "anatomy.voxels.materials": ("Material",),
    "anatomy.voxels.robot": ("VoxelRobot",),
    "control.champion": ("Controller",),
    "evolution.algorithm": ("Algorithm",),
    "evolution.candidate": ("Candidate", "Individual", "Outcome"),
    "evolution.descriptors": ("Descriptors",),
    "evolution.fitness": ("Score",),
    "evolution.genetics": ("Mutant",),
    "evolution.problem": ("Problem", "Trial"),
    "own.problem": ("OwnProblem",),
    "parallel.workers": ("start_workers",),
    "physics.engine": ("Engine",),
    "physics.inputs": ("BrainInput",),
    "physics.trajectory": ("Trajectory",),
    "robots.batch": ("evaluate_many",),
    "robots.champion": ("Champion",),
    "robots.encoding": ("Encoding",),
    "robots.encodings.tree": ("Tree",),
    "robots.encodings._mutation": ("Mutation",),
    "robots.evaluation": ("Evaluation",),
    "robots.exporting": ("export", "make_env"),
    "robots.task": ("Task",),
    "robots.voxels.making": ("voxel_robot",),
    "runs.evolving": ("evolve", "resume"),
    "runs.loading": ("evaluate", "load"),
    "runs.run": ("Run",),
    "runs.seed_sets": ("evolve_seeds", "resume_seeds"),
    "settings.section": ("Section",),
    "support.errors": ("MorphoError", "MorphoNote"),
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
