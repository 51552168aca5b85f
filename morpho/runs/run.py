"""A run's folder, finished or not."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from morpho.evolution.algorithm import Algorithm
from morpho.evolution.pareto import as_costs, hypervolume
from morpho.evolution.plan import Plan
from morpho.evolution.problem import Problem
from morpho.evolution.records import Child, Details, Totals
from morpho.evolution.settings import make_settings
from morpho.runs.champion_file import Origin
from morpho.runs.evolved import Evolved
from morpho.runs.kinds import kind_of, read_evolved
from morpho.runs.moves import restore_algorithm
from morpho.runs.own_code import settings_with_code, stored_marks
from morpho.runs.remaking import Remaker
from morpho.runs.standings import comparable_objectives, front_serials, leaders_at, moves_before
from morpho.runs.store import Move, Store
from morpho.settings.combined import Settings
from morpho.settings.own_plugins import mark_of
from morpho.support.arguments import PathLike, as_generation, as_path, as_whole_number
from morpho.support.errors import MorphoError
from morpho.support.marks.function_names import compare_marks

if TYPE_CHECKING:
    from pandas import DataFrame

STORE_NAME = "run.sqlite"
SEEDS_NAME = "seeds.json"
EXPERIMENT_NAME = "experiment.json"


class Run:
    """A search, as its folder holds it, whether or not it has finished. It serves as a path, too.

    Args:
        folder: The run's folder.
        **code: Any plug-ins of your own that it used and that are not known by name, as in
            `Run(folder, encoding=Snake(6))`. Only what has to develop or score a genome needs them.

    Example:
        run = morpho.Run("runs/seed-20")
        print(run.summary(), run.best().genome, run.history())
    """

    def __init__(self, folder: PathLike, **code: Any) -> None:
        self.folder = as_path(folder)
        self._remaker: Remaker | None = None
        if (self.folder / SEEDS_NAME).exists():
            raise MorphoError(f"{self.folder} holds several seeds; give one of its seed-N folders")
        if (self.folder / EXPERIMENT_NAME).exists():
            raise MorphoError(
                f"{self.folder} holds an experiment; give one of its conditions' folders, "
                "or carry it on by running `morpho experiment` again"
            )
        if not self.folder.exists():
            raise MorphoError(f"{self.folder} does not exist; check the path")
        if not self.store.path.is_file():
            raise MorphoError(
                f"{self.folder} is not a run: it has no {STORE_NAME}; give a folder that a search made, "
                "or search again if it was stopped before it began"
            )
        if code:
            stored = self.store.settings()
            self.settings = settings_with_code(stored, code)
            for role in self.settings.parts:
                for plugin, mark in zip(self.settings.chosen(role), stored_marks(stored, role), strict=False):
                    if compare_marks(mark_of(plugin) or mark, [mark]) == "changed":
                        raise MorphoError(
                            f"{self.folder} was made with another {plugin.role}, {mark}; pass it as it was"
                        )

    @classmethod
    def with_settings(cls, folder: PathLike, settings: Settings) -> Self:
        """Open a run whose settings are at hand, with any of the user's code in them."""
        run = cls(folder)
        run.settings = settings
        return run

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_remaker": None}  # which is midway through a generator

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Run) and self.folder == other.folder

    def __hash__(self) -> int:
        return hash(self.folder)

    def __fspath__(self) -> str:
        return str(self.folder)

    @property
    def store(self) -> Store:
        """Its SQLite file."""
        return Store(self.folder / STORE_NAME)

    @property
    def champion(self) -> Path:
        """The path of the champion's pickle, which exists once the run has finished."""
        return self.folder / "champion.pkl"

    @cached_property
    def settings(self) -> Settings:
        """Its settings, as attributes."""
        settings: Settings = make_settings(self.store.settings())
        return settings

    @cached_property
    def problem(self) -> Problem[Any]:
        """What it searches."""
        problem: Problem[Any] = self.settings.part("problem")
        with self.store.blamed_for_bad_data():
            plain = self.store.get("founder")
            return problem.with_founder(None if plain is None else problem.from_plain(plain))

    @property
    def algorithm(self) -> Algorithm:
        """Its algorithm, with no state."""
        algorithm: Algorithm = self.settings.part("algorithm")
        return algorithm

    @cached_property
    def kind(self) -> type[Evolved]:
        """The class of its champions."""
        return kind_of(self.problem)

    @cached_property
    def plan(self) -> Plan:
        """Its length, and any genome that it started from."""
        return Plan.of(self.problem)

    @property
    def totals(self) -> Totals:
        """Its counts and best score, as of the last checkpoint."""
        return self.store.totals()

    @property
    def moves(self) -> list[Move]:
        """Each point at which the run was resumed under other libraries, or where scores differed."""
        return self.store.moves()

    @property
    def is_finished(self) -> bool:
        """Whether the search has ended and saved its champion."""
        totals = self.totals
        if (
            self.plan.allows(totals.children, totals.steps) and not totals.is_solved
        ) or not self.champion.exists():
            return False
        try:
            saved = read_evolved(self.champion, self.settings)
        except MorphoError:
            return False  # `resume` makes it again from the store
        return saved.serial == totals.best_serial and saved.settings == self.settings

    def children(self) -> list[Child]:
        """Return the row of every child so far, in order of birth."""
        return self.store.children()

    def child(self, serial: int | None) -> Any:
        """Return any child of the run, by its serial number. One that lost is made again from its seed."""
        number = as_whole_number("serial", serial)
        if number is None or not 0 <= number <= self.store.last_serial():
            raise MorphoError(
                f"{self.folder} has no child {serial}; choose from 0 to {self.store.last_serial()}"
            )
        return self.from_row(self.store.child(number))

    def history(self, descriptors: bool | Callable[[Any], Any] = False) -> "DataFrame":
        """Return a pandas table with a row for every child, running totals, and the sizes of those kept.

        Args:
            descriptors: True adds body descriptors for every child, the losers too. A function of the
                developed robot adds what it returns instead: a number, a tuple or a dict of columns.
        """
        from morpho.runs.history import history_table

        return history_table(self.store, self.problem, descriptors)

    def ancestry(self, serial: int) -> list[Child]:
        """Return the rows of a child's ancestors, from the first of its line down to itself."""
        kept = {child.serial: child for child in self.store.kept()}
        with self.store.blamed_for_bad_data():
            line = [kept.pop(serial, None) or self.store.child(serial)]
            while (parent := line[-1].parent) is not None:
                line.append(kept.pop(parent))
        return line[::-1]

    def best(self, lineage: int | None = None, generation: int | str | None = None) -> Any:
        """Return the best robot so far: overall, of one lineage, or once a generation was over.

        The generation "last" is the latest so far, as is none at all.
        """
        lineage, generation = as_whole_number("lineage", lineage), as_generation(generation)
        if isinstance(generation, str):
            generation = None
        totals = self.totals
        if not totals.children:
            raise MorphoError(f"{self.folder} has scored nothing yet; wait a moment, or resume it")
        if generation is not None and not 0 <= generation <= totals.generation:
            raise MorphoError(
                f"{self.folder} has no generation {generation}; choose from 0 to {totals.generation}"
            )
        if lineage is None and generation in (None, totals.generation) and totals.best_serial is not None:
            [best] = self._living([totals.best_serial])
        else:
            # A move after the latest child may be dated in the next generation.
            parents = self.leaders(totals.generation + 1 if generation is None else generation)
            chosen = [parent for parent in parents if lineage in (None, parent.lineage)]
            if not chosen:
                last = max(parent.lineage for parent in parents)
                raise MorphoError(
                    f"{self.folder} kept no lineage {lineage}; its lineages run from 0 to {last}"
                )
            best = self.from_row(chosen[0])
        if best.serial == totals.best_serial and self.is_finished:
            # A champion of format 1 may be dated from its last rescore, and not its birth.
            return replace(read_evolved(self.champion, self.settings), origin=best.origin)
        return best

    def leaders(self, generation: int) -> list[Child]:
        """Return the row of each lineage's best robot once `generation` was over, the best first."""
        return leaders_at(self.store, generation, self.problem, self.algorithm.rescores)

    def archive(self) -> dict[tuple[int, ...], Any]:
        """Return the best robot of each cell, in a run whose algorithm keeps an archive.

        A cell is the number of links and the bin of height, or else the bin of each of your descriptors.
        """
        if not self.algorithm.keeps_archive:
            raise MorphoError(f"{self.folder} has no archive; --algorithm map-elites keeps one")
        elites = dict(sorted(restore_algorithm(self.problem, self.store)[0].archive().items()))
        serials: list[Any] = [elite.serial for elite in elites.values()]
        return dict(zip(elites, self._living(serials), strict=True))

    def front(self) -> list[Any]:
        """Return the champions that no other child dominates, the best by the first objective first.

        Each has its scores in `objectives`. With only one objective, the front is just the best.
        """
        return self._living(front_serials(self.store, self.problem)) or [self.best()]

    def hypervolume(self, reference: Sequence[float]) -> float:
        """Return the volume that the front dominates, up to a point that is worse in every objective."""
        objectives = list(comparable_objectives(self.store).values())
        point = np.asarray(reference, float)
        if not objectives or point.shape != (len(objectives[0]),) or not np.isfinite(point).all():
            raise MorphoError(
                "a hypervolume needs a run with several objectives, and a reference with a number for each"
            )
        return hypervolume(
            *(as_costs(each, self.problem.lower_is_better) for each in (objectives, reference))
        )

    def summary(self) -> dict[str, Any]:
        """Return a finished run's result, as `--json` prints it."""
        champion, totals = self.best(), self.totals
        if champion.retest is None:
            raise MorphoError(f"{self.folder} has not finished; resume it first")
        return {
            "seed": self.settings.seed,
            **champion.scores(),
            **({"front": len(front_serials(self.store, self.problem))} if champion.objectives else {}),
            "champion": str(self.champion),
            "generations": totals.generation,
            "evaluations": totals.evaluations,
            "steps": totals.steps,
            "wasted_steps": totals.wasted_steps,
            "diverged": totals.diverged,
            "stopped": totals.stopped,
        }

    def from_row(self, child: Child) -> Any:
        """Return the robot in a row, with that fitness and the versions that gave it."""
        return self._from_rows([child])[0]

    def _from_rows(self, children: list[Child]) -> list[Any]:
        serials, moves, champions = [child.serial for child in children], self.moves, []
        at_birth, phenotypes = self.store.details(serials), self.store.phenotypes(serials)
        for child in children:
            born = self.store.birth_of(child).generation
            origin = Origin(serial=child.serial, lineage=child.lineage, generation=born)
            count = moves_before(child, moves)
            versions = [self._first_versions, *(move.versions for move in moves)][count]
            is_rescored = count and child.serial < moves[count - 1].serial
            details = (moves[count - 1].details if is_rescored else at_birth).get(child.serial, Details())
            evolved = self.kind(
                self._genome_of(child),
                self.settings,
                versions,
                origin,
                child.fitness,
                child.starts,
                None,
                *details,
            )
            with self.store.blamed_for_bad_data():
                champions.append(evolved.with_phenotype(phenotypes.get(child.serial)))
        return champions

    def _genome_of(self, child: Child) -> Any:
        if child.genome is not None:
            return self.store.genome_of(child, self.problem)
        if child.fate == "aborted":
            raise MorphoError(
                f"child {child.serial} was never made, as its mutation was aborted; choose another"
            )
        if self._remaker is None or len(self._remaker.rows) <= child.serial:
            self._remaker = Remaker(self.problem, self.store)
        return self._remaker.genome(child.serial)

    def _living(self, serials: list[int]) -> list[Any]:
        """Return robots that the search still holds, with their latest scores."""
        rescored = {child.serial: child for move in self.moves[-1:] for child in self.store.rescored_at(move)}
        return self._from_rows([rescored.get(serial) or self.store.child(serial) for serial in serials])

    @cached_property
    def _first_versions(self) -> dict[str, str]:
        return dict(self.store.get("versions"))


def seed_runs(folder: Path) -> list[Run]:
    """Return the runs that have begun in a folder that `--seeds` made, in order of seed."""
    stores = [] if (folder / STORE_NAME).exists() else folder.glob(f"seed-*/{STORE_NAME}")
    return sorted((Run(store.parent) for store in stores), key=lambda run: run.settings.seed)


def as_run(source: PathLike) -> Run:
    """Return the run in a folder. A `Run` stays as it is, with any of the user's code that it carries."""
    return source if isinstance(source, Run) else Run(source)
