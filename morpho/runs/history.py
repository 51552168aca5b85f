"""A run's record as a table."""

import json
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from morpho.evolution.fitness import Numbers, as_numbers_returned
from morpho.evolution.problem import Problem
from morpho.evolution.records import Child
from morpho.runs.remaking import Remaker
from morpho.runs.store import Store
from morpho.support.errors import MorphoError


def history_table(
    store: Store, problem: Problem[Any], descriptors: bool | Callable[[Any], Any] = False
) -> pd.DataFrame:
    """Return a row for each child. `Run.history` describes the columns."""
    if not (isinstance(descriptors, bool) or callable(descriptors)):
        raise MorphoError("descriptors must be True, or a function of a robot")
    table = pd.DataFrame(store.children(), columns=Child._fields).astype(
        {"parent": "Int64", "fitness": float}
    )
    genomes = table.pop("genome").dropna()
    phenotypes = store.phenotypes()
    with store.blamed_for_bad_data():
        sizes = pd.DataFrame(
            [
                problem.stored_sizes(phenotypes[serial] if serial in phenotypes else json.loads(text))
                for serial, text in zip(table.serial[genomes.index], genomes, strict=True)
            ],
            genomes.index,
            dtype="Int64",
        )
    scores, stretch = table.fitness.copy(), pd.Series(0, table.index)
    for move in store.moves():
        # The best so far starts again at a move, from the new scores of the genomes that lived through it.
        stretch.iloc[move.serial :] += 1
        if move.serial < len(table):
            rivals = pd.Series([table.fitness[move.serial], *move.fitnesses.values()], dtype=float)
            scores[move.serial] = rivals.min() if problem.lower_is_better else rivals.max()
    stretches = scores.groupby(stretch)
    best = stretches.cummin() if problem.lower_is_better else stretches.cummax()
    table = table.assign(total_steps=table.steps.cumsum(), best_fitness=best.ffill())
    details = {
        serial: _numbered("objective", more.objectives) | _numbered("descriptor", more.descriptors)
        for serial, more in store.details().items()
    }
    table = table.join(pd.DataFrame.from_dict(details, orient="index")) if details else table
    if not descriptors:
        return table.join(sizes)
    described = _descriptors_table(store, problem, descriptors)
    described = described.rename(columns={name: f"body_{name}" for name in table.columns})
    return table.join(sizes.drop(columns=described.columns, errors="ignore")).join(described)


def _descriptors_table(
    store: Store, problem: Problem[Any], descriptors: bool | Callable[[Any], Any]
) -> pd.DataFrame:
    """Describe every child that was made. Whole numbers stay whole, though aborted children have none."""

    def describe(genome: Any) -> Mapping[str, Any]:
        if not callable(descriptors):
            return problem.measurements(genome)
        result = descriptors(problem.phenotype(genome))
        return (
            result
            if isinstance(result, Mapping)
            else _numbered("body", as_numbers_returned(result, "the descriptors function"))
        )

    children = Remaker(problem, store).every_child()
    rows = {row.serial: describe(genome) for row, genome in children if problem.can_develop(genome)}
    table = pd.DataFrame(list(rows.values()), index=list(rows))
    return table.astype(dict.fromkeys(table.select_dtypes("integer").columns, "Int64"))


def _numbered(name: str, numbers: Numbers) -> dict[str, float]:
    return {f"{name}_{place}": number for place, number in enumerate(numbers, 1)}
