"""Refusing to carry a run on with other code of the user's than that which began it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import cast

from morpho.evolution.fitness import is_close
from morpho.evolution.problem import Trial
from morpho.evolution.records import Details
from morpho.runs.evolved import Evolved
from morpho.runs.kinds import read_evolved
from morpho.runs.moves import restore_algorithm
from morpho.runs.own_code import stored_marks
from morpho.runs.run import Run
from morpho.settings.combined import Settings
from morpho.settings.layering import Layer
from morpho.settings.own_plugins import mark_of
from morpho.support.errors import MorphoError, note
from morpho.support.marks.function_names import PYTHON, Verdict, compare, compare_marks, name_of

_MOST_WITNESSES = 10
_DESCRIPTIONS = {"fitness_name": "the fitness function", "operators_name": "create, mutate or crossover"}


def require_same_function(folder: Path, stored: Layer, settings: Settings, runs: Iterable[Run]) -> None:
    """Raise MorphoError unless the user's code in `settings` is what the `runs` in a folder began with.

    `stored` are the settings that they were stored with. The code's marks must not have changed, and it must
    give the scores that it gave, since a mark cannot show everything: a file that it reads, for one.
    """
    if not settings.own_parts() or any(plugin.is_absent for plugin in settings.plugins):
        return  # a plug-in that is missing says so when it is needed
    runs = list(runs)
    python = runs[0].store.get("versions").get("python", "").rpartition(".")[0] if runs else None

    def refusal(what: str, name: str) -> MorphoError:
        return MorphoError(
            f"{what}, or a value that it reads, has changed since {folder} began with {name}; "
            + "pass it as it was"
            + (f", with Python {python}" if python and python != PYTHON else "")
            + ", or start a new search; if it really is the same, add same_function=True (--same-function)"
        )

    verdicts = list(_verdicts(stored, settings, runs, python))
    for what, name, verdict in verdicts:
        if verdict == "changed":
            raise refusal(what, name)
    for run in runs:
        agrees = _scores_as_before(run)
        if agrees is None and all(verdict == "same" for _, _, verdict in verdicts):
            note(f"{run.folder} scores differently here, so check that what its function reads is unchanged")
        elif not agrees:
            what, name, _ = verdicts[0]
            raise refusal(
                what
                if len({what for what, _, _ in verdicts} - set(_DESCRIPTIONS.values())) < 2
                else "your code",
                name,
            )


def _verdicts(
    stored: Layer, settings: Settings, runs: list[Run], python: str | None
) -> Iterator[tuple[str, str, Verdict]]:
    """Yield each piece of the user's code in words, the name that it had, and whether it is the same."""
    histories = [stored, *(run.store.settings() for run in runs)]
    for role, plugins in settings.parts.items():
        for place, plugin in enumerate(plugins):
            for setting, function in plugin.named_functions().items():
                names = [
                    stored.get(setting, ""),
                    *(name for run in runs for name in run.store.aliases(setting)),
                ]
                verdict = compare(function, names, python) if any(names) else "same"
                yield _DESCRIPTIONS.get(setting, setting), names[0] or "another", verdict
            if mark := mark_of(plugin):
                marks = [
                    each for history in histories for each in stored_marks(history, role)[place : place + 1]
                ]
                yield f"your {plugin.role}", marks[0] if marks else "another", compare_marks(mark, marks)


def remember_names(run: Run) -> None:
    """Record the names that a run's own functions have now, where they are new.

    Python may have changed, or a trial call may have added to a log in a way that the mark takes in.
    """
    for plugin in run.settings.plugins:
        for setting, function in plugin.named_functions().items():
            if function is not None and (name := name_of(function)) not in (
                getattr(run.settings, setting),
                *run.store.aliases(setting),
            ):
                run.store.add_alias(setting, name)


def _scores_as_before(run: Run) -> bool | None:
    """Tell whether the code gives a run's scores, or give None if a move may be why it does not."""
    problem, details = run.problem, run.store.latest_details()
    witnesses = [] if problem.trains else restore_algorithm(problem, run.store)[1][:_MOST_WITNESSES]
    for child in witnesses:
        [score] = problem.scores([Trial(run.store.genome_of(child, problem), child.starts)])
        more = details.get(child.serial, Details())
        before, now = (
            (child.fitness, *more.objectives, *more.descriptors),
            (score.fitness, *score.objectives, *score.descriptors),
        )
        if len(before) != len(now) or not all(map(is_close, before, now)):
            return replace(_latest_champion(run), versions=run.store.latest_versions()).is_scored_alike_by(
                problem
            )
    return True


def _latest_champion(run: Run) -> Evolved:
    """Return any saved champion, which has a recording, or else the best so far."""
    try:
        return read_evolved(run.champion, run.settings)
    except (MorphoError, OSError):
        return cast(Evolved, run.best())
