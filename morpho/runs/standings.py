"""Who leads a run: each lineage's best, and the Pareto front. Scores from before a move do not count."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from morpho.evolution.fitness import Measure, Numbers, cost
from morpho.evolution.pareto import as_costs, on_front
from morpho.evolution.records import Child
from morpho.runs.store import EVERY_SERIAL, Move, Store


def leaders_at(
    store: Store,
    generation: int,
    measure: Measure,
    rescores: bool,
    serials: range = EVERY_SERIAL,
    earlier: Sequence[Child] = (),
) -> list[Child]:
    """Return each lineage's best robot once `generation` was over, the best first.

    After a move, robots have the scores that they got then, and lineages that had died out come last.
    Only the children with these `serials` are read, and `earlier` gives the leaders among those before them.
    """
    moves = [move for move in store.moves() if move.generation <= generation]
    if rescores:
        rescored = {child.serial: child for move in moves for child in store.rescored_at(move)}
        parents = {child.lineage: child for child in (*earlier, *store.parents_at(generation, serials))}
        rows = [rescored.get(child.serial, child) for child in parents.values()]
    else:
        rows = [*earlier, *(child for move in moves for child in store.rescored_at(move))]
        bounds = [serials.start, *(move.serial for move in moves if move.serial in serials), serials.stop]
        for since, until in pairwise(bounds):
            rows += store.bests_at(generation, measure.lower_is_better, range(since, until))
    rows.sort(key=lambda row: (-moves_before(row, moves), cost(measure, row.fitness), row.serial))
    leaders: dict[int, Child] = {}
    for row in rows:
        leaders.setdefault(row.lineage, row)
    return list(leaders.values())


def moves_before(child: Child, moves: list[Move]) -> int:
    """Count the moves that a run had made when it gave a child this score, at its birth or at a move."""
    for count, move in reversed(list(enumerate(moves, 1))):
        is_its_rescore = (child.serial, child.fitness) in move.fitnesses.items()
        if child.serial >= move.serial or (is_its_rescore and child.generation == move.generation):
            return count
    return 0


def comparable_objectives(store: Store) -> dict[int, Numbers]:
    """Return each child's objectives by its serial number, leaving out scores from before any move."""
    moves, details = store.moves(), store.latest_details()
    return {
        serial: more.objectives
        for serial, more in details.items()
        if more.objectives and (not moves or serial >= moves[-1].serial or serial in moves[-1].fitnesses)
    }


def front_serials(store: Store, measure: Measure) -> list[int]:
    """Return the children that nothing dominates, the best by the first objective first."""
    if not (objectives := comparable_objectives(store)):
        return []
    costs = as_costs(list(objectives.values()), measure.lower_is_better)
    chosen = on_front(costs)
    serials: list[int] = np.array(list(objectives))[chosen][
        np.argsort(costs[chosen, 0], kind="stable")
    ].tolist()
    return serials
