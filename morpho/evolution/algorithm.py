"""The ask/tell interface of every search algorithm."""

import copy
import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from types import MappingProxyType
from typing import Any, Self

import numpy as np
from pydantic import PositiveInt

from morpho.evolution.candidate import Candidate, Individual, Outcome, choice_stream
from morpho.evolution.descriptors import CellAxis
from morpho.evolution.fitness import Score, cost
from morpho.evolution.plan import Plan
from morpho.evolution.problem import Problem
from morpho.settings.lookup import all_classes
from morpho.settings.plugin import Plugin
from morpho.support.errors import MorphoError

Finder = Callable[[int], Individual]

_NEEDS = {"cell": "descriptors"}  # as users know them


class Algorithm(Plugin):
    """Chooses which candidates to try, and which to keep.

    Define `ask`, `tell`, `best`, `state` and `restore`, and set the state up in `start`. The search loop
    does the rest: workers, budgets, the store and resuming. docs/extending.md has an example.

    Attributes:
        problem: What is searched.
        plan: The run's length, and any genome that it starts from.
        starts: The numbers of the episodes that a candidate is usually scored on.
    """

    role = "algorithm"
    home = "evolution/algorithms/*.py"
    recorded = MappingProxyType(
        {"rescores": bool, "needs_budget": bool, "most_episodes": PositiveInt, "keeps_every_child": bool}
    )

    # What it is like. The loop and the other plug-ins ask these, and never its name.
    population_range = (1, 100_000)
    takes_several_objectives = False
    needs_budget = False  # whether it shares out steps, so that its length is a budget and cannot be extended
    rescores = False  # whether a lineage's later rows overrule its earlier, luckier ones
    revises = True  # whether `ask` may give another candidate for a serial once more has been told
    mutates = True
    inherits = True  # whether its children come from parents
    draws_newcomers = False  # whether it creates random genomes even in a search that has a founder
    gives_rivals = True  # whether a child must beat a rival, and so may be stopped early
    keeps_archive = False
    stops_at_goal = False
    keeps_every_child = False  # whether it selects later, so that being kept is no success
    note_on_keeping = ""  # for the report, if it keeps children that have beaten nothing

    is_solved = False  # whether it has met the problem's goal, which ends the run
    is_restored_exactly = True  # false if `restore` had to compute the state, and it came out otherwise here

    problem: Problem[Any]
    plan: Plan
    starts: range

    def start(self) -> None:
        """Set up the state of a search in which nothing has been told yet."""

    @abstractmethod
    def ask(self, serial: int, progress: float) -> Candidate | None:
        """Return the candidate numbered `serial` if all untold ones before it lose, or None if too soon.

        Asking must change nothing. The loop asks ahead as a guess, and again when the candidate's turn comes.
        """

    @abstractmethod
    def tell(self, candidate: Candidate, outcome: Outcome) -> bool:
        """Take the next outcome in serial order, and return whether its genome is kept."""

    @abstractmethod
    def best(self) -> Individual:
        """Return the champion, were the run to end now."""

    @abstractmethod
    def state(self) -> Any:
        """Return everything that `tell` has changed, as data that JSON can hold."""

    @abstractmethod
    def restore(self, state: Any, find: Finder) -> None:
        """Go back to a `state`. `find` returns any kept individual, given its serial number."""

    def forget_old_scores(self, next_serial: int) -> None:
        """Drop any figures that the state holds from before the run moved to where numbers differ.

        `restore` has just given every individual its new fitness, which is all that most algorithms need.
        """

    def needs(self) -> list[str]:
        """Return the names of the problem's optional methods that it calls, such as "vector"."""
        return []

    @property
    def most_episodes(self) -> int:
        """The most episodes that any one candidate gets."""
        return int(self.settings.episodes)

    def archive(self) -> dict[tuple[int, ...], Individual]:
        """Return the best individual of each cell, if it `keeps_archive`."""
        return {}

    @property
    def cell_axes(self) -> Sequence[CellAxis]:
        """The dimensions of its archive."""
        return ()

    def derived_settings(self, problem: Problem[Any]) -> dict[str, Any]:
        """Return any settings that it works out from the problem, once, before the run is made."""
        return {}

    def check(self) -> None:
        least, most = self.population_range
        if not least <= self.settings.population <= most:
            raise MorphoError(f"{self.name} needs a population of {least} to {most}")

    def check_problem(self, problem: Problem[Any], genome: Any, score: Score | None) -> None:
        """Raise MorphoError if it cannot search a problem, given a typical genome and perhaps its score."""
        for need in self.needs():
            if reason := problem.lacks(need):
                fix = "set crossover to none" if need == "crossover" else "choose another algorithm"
                raise MorphoError(
                    f"{self.name} needs the {_NEEDS.get(need, need)} of a genome, but {reason}; {fix}"
                )
        if score:
            self.check_objectives(score)

    def check_objectives(self, score: Score) -> None:
        """Raise MorphoError if a score has several objectives, and it can weigh only one."""
        if score.objectives and not self.takes_several_objectives:
            able = _names_with("takes_several_objectives", True)
            raise MorphoError(
                f"the fitness is {len(score.objectives)} objectives, and {self.name} takes one; "
                f"return one number, or use the algorithm {' or '.join(able)}"
            )

    def check_extension(self) -> None:
        """Raise MorphoError if its runs cannot be made longer."""
        if self.needs_budget:
            raise MorphoError(
                f"{self.name} shares out its whole budget from the start, so its runs cannot be extended; "
                "start a new search --from this one. These algorithms can be extended: "
                f"{', '.join(_names_with('needs_budget', False))}"
            )

    def started(self, problem: Problem[Any], plan: Plan) -> Self:
        """Return a copy that is ready to search a problem, and shares no state with this one."""
        fresh = copy.deepcopy(self, {id(self.settings): self.settings})
        fresh.problem, fresh.plan, fresh.starts = problem, plan, range(self.settings.episodes)
        fresh.start()
        return fresh

    # Helpers for subclasses.

    def rng(self, serial: int) -> np.random.Generator:
        """Return a random stream for its choices about one candidate, which is the same whenever it asks."""
        return choice_stream(self.settings.seed, serial)

    def cost(self, individual: Individual) -> float:
        """Return an individual's fitness turned so that lower is better. Divergence is infinitely bad."""
        return cost(self.problem, individual.fitness)

    def rank(self, individual: Individual) -> tuple[float, float]:
        """Return a key that sorts the best individual first, and of equals the eldest."""
        age = -math.inf if individual.serial is None else individual.serial
        return self.cost(individual), age

    def best_of(self, individuals: Iterable[Individual]) -> Individual:
        """Return the individual that ranks first."""
        return min(individuals, key=self.rank)

    def first_of_line(self, serial: int, lineage: int) -> Candidate:
        """Return a candidate that is the run's founder if it has one, or else a random genome."""
        founder = None if self.plan.founder is None else Individual(None, lineage, self.plan.founder, None)
        return Candidate(serial, lineage, self.starts, founder, recipe="repeat")

    def child_of(
        self, parent: Individual, serial: int, progress: float, spares_new_bodies: bool = False
    ) -> Candidate:
        """Return a candidate that is a mutant of a parent, and must beat it."""
        return Candidate(
            serial,
            parent.lineage,
            self.starts,
            parent,
            progress=progress,
            rival=parent,
            spares_new_bodies=spares_new_bodies,
        )


def _names_with(trait: str, value: bool) -> list[str]:
    """Return the names of the algorithms in which a trait has this value."""
    return [kind.name for kind in all_classes(Algorithm) if getattr(kind, trait) == value]
