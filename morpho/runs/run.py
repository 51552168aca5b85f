"""A run's folder, finished or not."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from morpho.support.arguments import as_path, as_whole_number
from morpho.robots.champion import Champion
from morpho.runs.evolved import Evolved
from morpho.runs.kinds import kind_of, read_evolved
from morpho.settings.layering import validate_settings
from morpho.support.errors import MorphoError
from morpho.evolution.algorithms import ALGORITHMS
from morpho.evolution.plan import Plan
from morpho.evolution.problem import Problem, cost
from morpho.evolution.settings import SearchSettings
from morpho.runs.store import Child, Move, Store, Totals
from morpho.runs.champion_file import Origin
from morpho.robots.encodings.weights import is_blank

if TYPE_CHECKING:
    from pandas import DataFrame

STORE_NAME = "run.sqlite"
TRIALS_NAME = "seeds.json"
EXPERIMENT_NAME = "experiment.json"


@dataclass(frozen=True)
class Run:
    folder: Path

    def __post_init__(self) -> None:
        object.__setattr__(self, "folder", as_path(self.folder))
        if (self.folder / TRIALS_NAME).exists():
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

    def __fspath__(self) -> str:
        return str(self.folder)

    @property
    def store(self) -> Store:
        return Store(self.folder / STORE_NAME)

    @property
    def champion(self) -> Path:
        """The champion's pickle, which exists once the run has finished."""
        return self.folder / "champion.pkl"

    @cached_property
    def kind(self) -> type[Evolved]:
        return kind_of(self.store.get("settings"))

    @cached_property
    def settings(self) -> SearchSettings:
        return validate_settings(self.kind.settings_model, self.store.get("settings"))

    @cached_property
    def problem(self) -> Problem[Any]:
        return self.problem_with(None)

    def problem_with(self, code: object) -> Problem[Any]:
        """`code` is the user's own, which the run does not store."""
        founder = self.store.get("founder")
        with self.store.blamed_for_bad_data():
            return self.kind.problem_for(self.settings, code, founder)

    @cached_property
    def plan(self) -> Plan:
        plain = self.store.get("founder")
        with self.store.blamed_for_bad_data():
            founder = None if plain is None else self.problem.from_plain(plain)
        # A robot with no brain gets a random one for each lineage, from the problem.
        is_whole = founder is not None and not (self.kind is Champion and is_blank(founder))
        return Plan(self.settings, self.problem.steps_per_episode, founder if is_whole else None)

    @property
    def rescores(self) -> bool:
        return ALGORITHMS[self.settings.algorithm].rescores

    @property
    def totals(self) -> Totals:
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
            saved = read_evolved(self.champion)
        except MorphoError:
            return False  # `resume` makes it again from the store
        return saved.serial == totals.best_serial and saved.settings == self.settings

    def children(self) -> list[Child]:
        """Every child so far, in order of birth."""
        return self.store.children()

    def history(self) -> "DataFrame":
        """The same as a pandas table, with running totals, and the size of each robot that was kept."""
        from morpho.analysis.history import history_table

        return history_table(self.store, self.problem)

    def ancestry(self, serial: int) -> list[Child]:
        """From the first of a kept robot's line down to itself."""
        kept = {child.serial: child for child in self.store.kept()}
        with self.store.blamed_for_bad_data():
            line = [kept.pop(serial)]
            while (parent := line[-1].parent) is not None:
                line.append(kept.pop(parent))
        return line[::-1]

    def best(self, lineage: int | None = None, generation: int | None = None) -> Evolved:
        """The best robot so far, or the best of one lineage, or the best once a generation was over."""
        lineage, generation = as_whole_number("lineage", lineage), as_whole_number("generation", generation)
        totals = self.totals
        if not totals.children:
            raise MorphoError(f"{self.folder} has scored nothing yet; wait a moment, or resume it")
        if generation is not None and not 0 <= generation <= totals.generation:
            raise MorphoError(
                f"{self.folder} has no generation {generation}; choose from 0 to {totals.generation}"
            )
        if lineage is None and generation in (None, totals.generation) and totals.best_serial is not None:
            [best] = self._revive_living([totals.best_serial])
        else:
            # A move after the latest child may be dated in the next generation.
            parents = self.leaders(totals.generation + 1 if generation is None else generation)
            chosen = [parent for parent in parents if lineage in (None, parent.lineage)]
            if not chosen:
                last = max(parent.lineage for parent in parents)
                raise MorphoError(
                    f"{self.folder} kept no lineage {lineage}; its lineages run from 0 to {last}"
                )
            best = self.revive(chosen[0])
        if best.serial == totals.best_serial and self.is_finished:
            # A champion of format 1 may be dated from its last rescore, and not its birth.
            return replace(read_evolved(self.champion), origin=best.origin)
        return best

    def leaders(self, generation: int) -> list[Child]:
        """Return each lineage's best robot once `generation` was over, the best first.

        After a move, robots have the scores that they got then, and lineages that had died out come last.
        """
        moves = [move for move in self.moves if move.generation <= generation]
        if self.rescores:
            rescored = {child.serial: child for move in moves for child in self.store.rescored_at(move)}
            rows = [rescored.get(child.serial, child) for child in self.store.parents_at(generation)]
        else:
            rows = [child for move in moves for child in self.store.rescored_at(move)]
            for since, until in pairwise([0, *(move.serial for move in moves), None]):
                rows += self.store.bests_at(generation, self.problem.lower_is_better, since or 0, until)
        rows.sort(key=lambda row: (-_moves_before(row, moves), cost(self.problem, row.fitness), row.serial))
        leaders: dict[int, Child] = {}
        for row in rows:
            leaders.setdefault(row.lineage, row)
        return list(leaders.values())

    def archive(self) -> dict[tuple[int, ...], Evolved]:
        """The best robot of each (number of links, height bin), in a `map-elites` run."""
        if self.settings.algorithm != "map-elites":
            raise MorphoError(f"{self.folder} has no archive; only --algorithm map-elites keeps one")
        serials = self.store.get("algorithm") if self.totals.children else []
        elites = self._revive_living(serials)
        return dict(sorted((self.problem.descriptors(elite.genome), elite) for elite in elites))

    def summary(self) -> dict[str, Any]:
        """A finished run's result, as `--json` prints it."""
        champion, totals = self.best(), self.totals
        if champion.retest is None:
            raise MorphoError(f"{self.folder} has not finished; resume it first")
        return {
            "seed": self.settings.seed,
            **champion.scores(),
            "champion": str(self.champion),
            "generations": totals.generation,
            "evaluations": totals.evaluations,
            "steps": totals.steps,
            "wasted_steps": totals.wasted_steps,
            "diverged": totals.diverged,
            "stopped": totals.stopped,
        }

    def revive(self, child: Child) -> Evolved:
        """Return the robot in a row that was kept, with that fitness and the versions that gave it."""
        if child.genome is None:
            raise MorphoError(
                f"child {child.serial} was not kept, so its genome is not stored; choose one that was"
            )
        genome = self.store.genome_of(child, self.problem)
        born = self.store.birth_of(child).generation
        origin = Origin(serial=child.serial, lineage=child.lineage, generation=born)
        moves = self.moves
        versions = [self._first_versions, *(move.versions for move in moves)][_moves_before(child, moves)]
        return self.kind(genome, self.settings, versions, origin, child.fitness, child.starts)

    def _revive_living(self, serials: list[int]) -> list[Evolved]:
        """Return robots that the search still holds, with their latest scores."""
        rescored = {child.serial: child for move in self.moves[-1:] for child in self.store.rescored_at(move)}
        return [self.revive(rescored.get(serial) or self.store.child(serial)) for serial in serials]

    @cached_property
    def _first_versions(self) -> dict[str, str]:
        return dict(self.store.get("versions"))


def _moves_before(child: Child, moves: list[Move]) -> int:
    """Count the moves that a run had made when it gave a child this score, at its birth or at a move."""
    for count, move in reversed(list(enumerate(moves, 1))):
        is_its_rescore = (child.serial, child.fitness) in move.fitnesses.items()
        if child.serial >= move.serial or (is_its_rescore and child.generation == move.generation):
            return count
    return 0


def seed_runs(folder: Path) -> list[Run]:
    """Those begun in a folder that `--seeds` made, in order of seed."""
    stores = [] if (folder / STORE_NAME).exists() else folder.glob(f"seed-*/{STORE_NAME}")
    return sorted((Run(store.parent) for store in stores), key=lambda run: run.settings.seed)
