"""A genome with its settings and score. Robots and controllers extend it, each in a `champion.py`."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import TypeAdapter

from morpho.evolution.fitness import Numbers, Score
from morpho.evolution.problem import VALIDATION_STARTS, Problem, Trial, evaluate_trials
from morpho.evolution.retest import Retest
from morpho.evolution.settings import changed_for_episode, make_settings
from morpho.parallel.dispatch import Dispatcher, InProcess, Share
from morpho.runs.champion_file import ChampionFile, Origin, write_champion
from morpho.runs.libraries import changed_versions, library_versions
from morpho.settings.combined import Settings
from morpho.settings.layering import Layer
from morpho.support.arguments import PathLike, as_path
from morpho.support.errors import MorphoError

_RETEST_STARTS = 2 * VALIDATION_STARTS  # beyond any that a search uses


@dataclass(frozen=True, eq=False, repr=False)
class Evolved:
    """A genome, with the settings that it runs under, and its score if a search made it.

    Attributes:
        genome: The genome itself.
        settings: Every setting of the run that it came from.
        versions: The versions of the libraries that scored it.
        origin: Its serial number, lineage and generation; None if no search scored it under these settings.
        fitness: Its score, or the first of its objectives; None if it has no origin, or diverged.
        starts: The numbers of the episodes that the fitness is the mean of.
        retest: Its score on unseen starts. Only a run's final champion has one.
        objectives: All of its scores, if there are several.
        descriptors: Its values of the user's descriptors, if the run has any.
        judge_retest: Its retest in a second engine, if it is the final champion of a run that has one.
    """

    genome: Any
    settings: Settings
    versions: dict[str, str] = field(default_factory=dict)
    origin: Origin | None = None
    fitness: float | None = None
    starts: range = range(1)
    retest: Retest | None = None
    objectives: Numbers = ()
    descriptors: Numbers = ()
    judge_retest: Retest | None = field(default=None, kw_only=True)

    problem_name: ClassVar[str] = ""  # of the problem whose genomes a subclass holds
    noun: ClassVar[str] = "genome"
    can_replay: ClassVar[bool] = False
    is_default_kind: ClassVar[bool] = (
        False  # whether it is what a search evolves, and a file holds, by default
    )

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self._score_text}>"

    @property
    def _score_text(self) -> str:
        return f"objectives {self.objectives}" if self.objectives else f"fitness {self.fitness}"

    @property
    def serial(self) -> int:
        """Its number in its run, or -1."""
        return self.origin.serial if self.origin else -1

    @property
    def problem(self) -> Problem[Any]:
        """The problem that it is a genome of."""
        problem: Problem[Any] = self.settings.part("problem")
        return problem

    def save(self, path: PathLike) -> None:
        """Write it to a .pkl file, which holds only plain data."""
        contents = ChampionFile(
            genome=self.problem.to_plain(self.genome),
            settings=self.settings.stored(),
            versions=self.versions,
            origin=self.origin,
            fitness=self.fitness,
            starts=(self.starts.start, self.starts.stop),
            retest=asdict(self.retest) if self.retest else None,
            judge_retest=asdict(self.judge_retest) if self.judge_retest else None,
            objectives=self.objectives,
            descriptors=self.descriptors,
            **self._file_extras(),
        )
        write_champion(as_path(path), contents)

    @classmethod
    def from_file(cls, file: ChampionFile, settings: Settings) -> Self:
        """Return the genome in a champion's file, or raise ValueError if the file is damaged."""
        genome = settings.part("problem").from_plain(file.genome)
        retest, judge_retest = (
            TypeAdapter(Retest).validate_python(plain) if plain else None
            for plain in (file.retest, file.judge_retest)
        )
        score = (file.fitness, range(*file.starts), retest, file.objectives, file.descriptors)
        evolved = cls(genome, settings, file.versions, file.origin, *score, judge_retest=judge_retest)
        return evolved._with_file_extras(file)

    @classmethod
    def from_files(cls, paths: list[Path]) -> Self:
        """Return the one in some files that no search made."""
        raise NotImplementedError

    @classmethod
    def reader(cls, settings: Layer) -> Callable[[Any], Self]:
        """Return a function that takes a value in memory as one of these, with these settings."""
        raise NotImplementedError

    def with_settings(self, changes: Layer) -> Self:
        """Return it with some settings of its episode replaced. It then has no score."""
        return self.unscored_with(changed_for_episode(self.settings, changes, self.noun)) if changes else self

    def unscored_with(self, settings: Any) -> Self:
        """Return the same genome, with these settings and no score."""
        return type(self)(self.genome, settings, starts=self.starts)

    def with_phenotype(self, plain: Any) -> Self:
        """Return it with what its problem stored beside its genome, if anything."""
        return self

    def score_again(self) -> Score:
        """Score it here and now, on the same `starts` that gave it its fitness."""
        return self.problem.scores([Trial(self.genome, self.starts)])[0]

    # Setting up a search.

    @classmethod
    def is_asked_for(cls, names: Collection[str]) -> bool:
        """Return whether settings with these names ask for this kind of search."""
        return False

    @classmethod
    def names_given(cls, layers: Sequence[Layer]) -> list[str]:
        """Return the names of the settings that the user gave in these layers."""
        return [name for layer in layers for name in layer]

    @classmethod
    def search_settings(cls, layers: Sequence[Layer], start: Any) -> Any:
        """Return the settings of a new search. The first layer is any preset, and `start` any founder."""
        if any("task" in layer for layer in layers):
            raise MorphoError("a problem of your own has its own fitness; leave fitness= and task= out")
        return make_settings(*layers)

    def as_founder(self, settings: Any) -> Any:
        """Return its genome, made ready for a search with these settings to start from."""
        # Problems that are made of plain functions all have one name, so they cannot be told apart.
        if settings.problem != self.settings.problem or self.problem.named_functions():
            raise MorphoError(
                f"this problem cannot start from a genome of {self.settings.problem}; leave start= out"
            )
        return self.genome

    # Finishing one.

    def check_finish(self) -> None:
        """Raise MorphoError if a search could not finish a champion like this one."""

    def finished(self, pool: Share, workers: Dispatcher) -> Self:
        """Return it as a run's final champion. `pool` is the share of the `workers` that has its problem."""
        return self.with_retest(pool)

    def with_retest(self, pool: Share) -> Self:
        """Return this champion with its retest added, which is its score on as many fresh starts."""
        unseen = range(_RETEST_STARTS, _RETEST_STARTS + len(self.starts))
        again = pool.submit_item(evaluate_trials, Trial(self.genome, unseen)).result().fitness
        return replace(
            self, retest=Retest.of(self.problem.task, [again], idle=self.fitness if again is None else None)
        )

    def scores(self) -> dict[str, Any]:
        """Return a final champion's scores, as `--json` prints them."""
        assert self.retest
        objectives = {"objectives": list(self.objectives)} if self.objectives else {}
        return {"fitness": self.fitness, **objectives, "retest": self.retest.fitness}

    @classmethod
    def score_lines(cls, scores: dict[str, Any], problem: Any) -> list[str]:
        """Return the lines that say those scores in words."""
        return ["Fitness  none" if scores["fitness"] is None else f"Fitness  {scores['fitness']:.5g}"]

    def evaluation(self) -> Any:
        """Return what `morpho.evaluate` does for it."""
        return Rescore(self)

    def is_scored_alike_by(self, problem: Any) -> bool | None:
        """Judge whether the user's code is the same, when a run's scores did not repeat.

        Return None if another processor or library may be the cause.
        """
        return None if changed_versions(self.versions, library_versions(problem.settings)) else False

    def _file_extras(self) -> dict[str, Any]:
        return {}

    def _with_file_extras(self, file: ChampionFile) -> Self:
        return self


class Rescore:
    """The result of `morpho.evaluate` for anything but a robot: its `fitness`, and its `retest`."""

    def __init__(self, evolved: Evolved) -> None:
        score = evolved.score_again()
        self.task = evolved.problem.task
        self.fitness, self.objectives = score.fitness, score.objectives
        self._evolved = replace(evolved, fitness=score.fitness, objectives=score.objectives)

    @cached_property
    def _scores(self) -> dict[str, Any]:
        return self._evolved.with_retest(InProcess(self._evolved.problem)).scores()

    @property
    def retest(self) -> float:
        """The mean fitness over unseen episodes, which are run when this is first read."""
        return float(self._scores["retest"])

    def summary(self) -> dict[str, Any]:
        """Return all the figures, as `--json` prints them."""
        return dict(self._scores)
