"""A run's record as a table."""

import json
from typing import Any

import pandas as pd

from morpho.evolution.problem import Problem
from morpho.evolution.store import Child, Store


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
    best = table.fitness.cummin() if problem.lower_is_better else table.fitness.cummax()
    return table.assign(total_steps=table.steps.cumsum(), best_fitness=best.ffill()).join(sizes)
