"""A run's record as a table."""

import json
from typing import Any

import pandas as pd

from morpho.evolution.problem import Problem
from morpho.runs.store import Child, Store


def history_table(store: Store, problem: Problem[Any]) -> pd.DataFrame:
    """A row for each child."""
    table = pd.DataFrame(store.children(), columns=Child._fields).astype(
        {"parent": "Int64", "fitness": float}
    )
    genomes = table.pop("genome").dropna()
    with store.blamed_for_bad_data():
        sizes = pd.DataFrame(
            [problem.sizes(json.loads(text)) for text in genomes], genomes.index, dtype="Int64"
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
    return table.assign(total_steps=table.steps.cumsum(), best_fitness=best.ffill()).join(sizes)
