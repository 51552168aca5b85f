"""Refusing to carry a run on with other functions than those that began it."""

import math
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from morpho.robots.champion import Champion
from morpho.support.marks.function_names import PYTHON, compare, functions_by_setting, names_of
from morpho.runs.kinds import read_evolved
from morpho.runs.libraries import library_versions
from morpho.runs.run import Run
from morpho.support.errors import MorphoError, note
from morpho.runs.moves import changed_versions, restore_algorithm
from morpho.evolution.settings import SearchSettings
from morpho.robots.problem import Locomotion

_MOST_WITNESSES = 10
_DESCRIPTIONS = {"fitness_name": "the fitness function", "operators_name": "create, mutate or crossover"}


def require_same_function(folder: Path, settings: SearchSettings, runs: Iterable[Run], code: object) -> None:
    """Raise MorphoError unless `code` is what the `runs` in a folder, which share `settings`, began with.

    Its names must not have changed, and it must give the scores that it gave, since a name cannot show
    everything: a file that it reads, for one.
    """
    recorded = settings.plain()
    if code is None or not recorded.get("fitness_name"):
        return  # the problem says so, if a function is missing or unwanted
    runs = list(runs)
    python = runs[0].store.get("versions").get("python", "").rpartition(".")[0] if runs else None
    verdicts = {}
    for setting, function in functions_by_setting(code).items():
        names = [recorded.get(setting, ""), *(name for run in runs for name in run.store.aliases(setting))]
        verdicts[setting] = compare(function, names, python) if any(names) else "same"

    def refusal(setting: str) -> MorphoError:
        return MorphoError(
            f"{_DESCRIPTIONS[setting]}, or a value that it reads, has changed since {folder} began with "
            f"{recorded.get(setting) or 'another'}; pass it as it was"
            + (f", with Python {python}" if python and python != PYTHON else "")
            + ", or start a new search; if it really is the same, add same_function=True"
        )

    for setting, verdict in verdicts.items():
        if verdict == "changed":
            raise refusal(setting)
    for run in runs:
        agrees = _scores_as_before(run, code)
        if agrees is None and set(verdicts.values()) == {"same"}:
            note(f"{run.folder} scores differently here, so check that what its function reads is unchanged")
        elif not agrees:
            raise refusal("fitness_name")


def remember_names(run: Run, code: object) -> None:
    """Record the names that a run's own functions have now, where they are new.

    Python may have changed, or a trial call may have added to a log in a way that the mark takes in.
    """
    recorded = run.settings.plain()
    if code is not None and recorded.get("fitness_name"):
        for setting, name in names_of(code).items():
            if name not in (recorded[setting], *run.store.aliases(setting)):
                run.store.add_alias(setting, name)


def _scores_as_before(run: Run, code: object) -> bool | None:
    """Tell whether a function gives a run's scores, or give None if a move may be why it does not."""
    problem = run.problem_with(code)
    _, living = restore_algorithm(problem, run.plan, run.store)
    if all(
        _is_close(
            problem.evaluate(run.store.genome_of(child, problem), child.starts, None).fitness, child.fitness
        )
        for child in living[:_MOST_WITNESSES]
    ):
        return True
    if not isinstance(problem, Locomotion):
        return (
            None if changed_versions(run.store.latest_versions(), library_versions(run.settings)) else False
        )
    try:
        champion = read_evolved(run.champion)
    except (MorphoError, OSError):
        return None
    if not isinstance(champion, Champion) or not champion.trajectory:
        return None
    # A recording tells the function from the physics.
    if np.array_equal(problem.record(champion.genome)["shape"], champion.trajectory["shape"]):
        return False
    return _is_close(problem.judge(champion.trajectory, champion.robot).fitness, champion.fitness)


def _is_close(one: float | None, other: float | None) -> bool:
    """Tell whether two scores differ by no more than rounding explains."""
    if one is None or other is None:
        return one is other
    return math.isclose(one, other, rel_tol=1e-6, abs_tol=1e-9)
