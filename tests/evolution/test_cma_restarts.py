"""When `cma-restarts` starts again, and with what population."""

from collections import Counter
from dataclasses import dataclass
from itertools import groupby

import pytest

from morpho.evolution.fitness import Score
from morpho.evolution.problem import VALIDATION_STARTS
from tests.evolution.toy import Toy, new_store, saved_checkpoints, set_up
from tests.in_process import Inline

POPULATION = 4
# A climb has stalled when its last 11 generations, for two genes, are no better than the 11 before.
PATIENCE = 11


@dataclass
class Plateau(Toy):
    """Each start scores better than the last until `edge`, and then the search can gain nothing more."""

    edge: int = 0

    def evaluate(self, genome, starts, fitness_to_beat):
        # The genome's small part keeps a generation's scores from being all alike.
        return Score(-min(starts[0], self.edge) + genome % 2 / 1000, 10 * len(starts))


def carry_on(store, problem, generations, until=None):
    """Search to the end, or to the first checkpoint with `until` children. Return the rows so far."""
    problem = set_up(problem, algorithm="cma-restarts", population=POPULATION, generations=generations)
    for totals in saved_checkpoints(problem, store, Inline(problem)):
        if until is not None and totals.children >= until:
            break
    return store.children()


def batches(rows, lineage):
    """Return the rows that were scored together, without the first genome or the validation trials."""
    own = [row for row in rows[1:] if row.lineage == lineage and row.first_start < VALIDATION_STARTS]
    return [list(batch) for _, batch in groupby(own, lambda row: row.first_start)]


@pytest.mark.parametrize("edge", [60, 150])
def test_a_climb_goes_on_while_it_gains_and_a_new_lineage_begins_once_it_stalls(edge, tmp_path):
    rows = carry_on(new_store(tmp_path / "run"), Plateau(edge=edge), generations=220)
    lineages = [row.lineage for row in rows]
    assert lineages == sorted(lineages)
    assert 1 in lineages
    on_the_plateau = [batch for batch in batches(rows, 0) if batch[0].first_start >= edge]
    assert PATIENCE < len(on_the_plateau) <= 2 * PATIENCE + 1


def test_the_population_doubles_at_a_restart_but_only_twice(tmp_path):
    rows = carry_on(new_store(tmp_path / "run"), Plateau(), generations=500)
    for lineage, size in enumerate([POPULATION, 2 * POPULATION, 4 * POPULATION, 4 * POPULATION]):
        # Random vectors come first. Each generation of the climb scores its mean as well as its samples.
        assert list(Counter(map(len, batches(rows, lineage)))) == [size, size + 1]


@pytest.mark.usefixtures("frequent_checkpoints")
def test_a_search_that_is_resumed_around_its_restarts_gives_the_same_rows(tmp_path):
    whole = carry_on(new_store(tmp_path / "whole"), Plateau(), generations=140)
    restarts = [next(row.serial for row in whole if row.lineage == lineage) for lineage in (1, 2)]
    broken = new_store(tmp_path / "broken")
    for restart in restarts:
        before = carry_on(broken, Plateau(), generations=140, until=restart - 7)
        after = carry_on(broken, Plateau(), generations=140, until=restart + 1)
        assert len(before) <= restart < len(after) < len(whole)
    assert carry_on(broken, Plateau(), generations=140) == whole
