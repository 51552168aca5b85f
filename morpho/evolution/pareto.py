"""Pareto fronts and their hypervolume, by the `moocore` library. Every array holds costs: lower is better."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Costs = NDArray[np.float64]  # (points, objectives)


def as_costs(objectives: Any, lower_is_better: bool) -> Costs:
    """Return rows of objectives, turned so that lower is better."""
    values = np.asarray(objectives, np.float64)
    return values if lower_is_better else -values


def on_front(costs: Costs) -> NDArray[np.bool_]:
    """Return whether each point is one that no other dominates. Of equal points, only the first counts."""
    import moocore

    first = np.sort(np.unique(costs, axis=0, return_index=True)[1])
    chosen = np.zeros(len(costs), bool)
    chosen[first] = moocore.is_nondominated(costs[first])
    return chosen


def front_numbers(costs: Costs) -> NDArray[np.int64]:
    """Return the front of each point: 0 if nothing dominates it, 1 if only those do, and so on."""
    import moocore

    ranks = moocore.pareto_rank(costs)
    return np.asarray(ranks - ranks.min(), np.int64)


def crowding_distances(front: Costs) -> NDArray[np.float64]:
    """Return how far each point of one front is from its neighbours. The ends are infinitely far."""
    distances = np.zeros(len(front))
    for values in front.T / 2:  # halved, so that no difference overflows
        order = np.argsort(values, kind="stable")
        if span := values[order[-1]] - values[order[0]]:
            distances[order[1:-1]] += (values[order[2:]] - values[order[:-2]]) / span
            distances[order[[0, -1]]] = np.inf
    return distances


def hypervolume(costs: Costs, reference: Any) -> float:
    """Return the volume that the points dominate, up to a reference point."""
    import moocore

    return float(moocore.hypervolume(costs, ref=reference))
