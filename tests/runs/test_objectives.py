"""Several objectives, and descriptors of the user's own."""

import csv
import math

import numpy as np
import pytest

import morpho
from morpho.evolution.pareto import crowding_distances, front_numbers

pytestmark = pytest.mark.usefixtures("quick_reports")
ROBOTS = {"seed": 1, "population": 6, "generations": 5, "steps": 60, "retests": 1, "engine": "mujoco"}


class Parabolas(morpho.Problem):
    """Schaffer's problem: the front is every x from 0 to 2, and encloses 40/3 up to (4, 4)."""

    def __init__(self, sign=1, offset=0):
        self.sign, self.offset, self.lower_is_better = sign, offset, sign > 0

    def create(self, rng):
        return rng.uniform(-10, 10)

    def mutate(self, genome, rng, progress):
        return genome + rng.normal(0, 0.3)

    def fitness(self, x):
        return (math.nan, 0) if x < -8 else (self.sign * x**2 + self.offset, self.sign * (x - 2) ** 2)


@pytest.mark.parametrize("sign", [1, -1])
def test_nsga2_spreads_over_the_true_front(sign, tmp_path):
    run = morpho.evolve(
        problem=Parabolas(sign), algorithm="nsga2", seed=1, population=20, generations=30, out=tmp_path
    )
    places = [champion.genome for champion in run.front()]
    assert (places[0], places[-1]) == pytest.approx((0, 2), abs=0.02)
    assert abs(np.diff(places)).max() < 0.05
    assert run.hypervolume([4 * sign] * 2) == pytest.approx(40 / 3, rel=0.01)
    assert run.best().objectives == run.front()[0].objectives


def test_fronts_and_crowding_are_as_defined():
    assert front_numbers(np.array([[0, 3], [1, 1], [2, 2], [3, 3.0]])).tolist() == [0, 0, 1, 2]
    assert crowding_distances(np.array([[0, 4], [1, 2], [3, 1], [4, 0.0]])).tolist() == [
        np.inf,
        1.5,
        1.25,
        np.inf,
    ]


def test_the_front_of_robots_is_exactly_those_that_nothing_dominates(tmp_path):
    def goals(path):
        return path["centre"][-1, 0], -path["work"][-1]

    run = morpho.evolve(fitness=goals, algorithm="nsga2", clock_input=True, out=tmp_path, **ROBOTS)
    scores = {tuple(row) for row in run.history()[["objective_1", "objective_2"]].dropna().to_numpy()}
    best = {
        one
        for one in scores
        if not any(other != one and min(np.subtract(other, one)) >= 0 for other in scores)
    }
    front = morpho.Run(tmp_path).front()
    assert [champion.objectives for champion in front] == sorted(best, reverse=True)
    assert morpho.evaluate(front[-1], fitness=goals).objectives == front[-1].objectives
    with (tmp_path / "front.csv").open() as table:
        assert [int(row["serial"]) for row in csv.DictReader(table)] == [each.serial for each in front]
    page = morpho.report(tmp_path).read_text()
    assert 'data-name="front"' in page and 'data-name="hypervolume"' in page


def test_a_front_holds_no_score_from_before_a_move(tmp_path):
    morpho.evolve(problem=Parabolas(), algorithm="nsga2", seed=1, generations=6, out=tmp_path)
    with pytest.warns(morpho.MorphoNote, match="scored again"):
        run = morpho.resume(tmp_path, problem=Parabolas(offset=50), same_function=True, generations=8)
    assert [each.objectives[0] for each in run.front()] == [each.genome**2 + 50 for each in run.front()]


def test_an_algorithm_of_one_objective_refuses_several(tmp_path):
    with pytest.raises(morpho.MorphoError, match=r"2 objectives, and hill-climber takes one.*nsga2"):
        morpho.evolve(fitness=lambda path: (1, 2), out=tmp_path, **ROBOTS)


@pytest.mark.parametrize("sizes", [{}, {"cell_sizes": (1, 0.002)}])
def test_an_archive_holds_the_best_of_each_cell_of_the_user_s_descriptors(sizes, tmp_path):
    def describe(path):
        return len(path.robot.links), path["centre"][-1, 0]

    run = morpho.evolve(algorithm="map-elites", descriptors=describe, out=tmp_path, **ROBOTS | sizes)
    history = run.history().dropna(subset="descriptor_1")
    cells = [
        (history[f"descriptor_{n + 1}"] // size).astype(int) for n, size in enumerate(run.settings.cell_sizes)
    ]
    archive = morpho.Run(tmp_path).archive()
    assert {cell: elite.fitness for cell, elite in archive.items()} == history.groupby(
        cells
    ).fitness.min().to_dict()
    assert len(archive) == len(list(tmp_path.glob("archive/*.pkl"))) > 3
    assert all(describe(morpho.evaluate(each).trajectory) == each.descriptors for each in archive.values())
    assert 'data-name="archive"' in morpho.report(tmp_path).read_text()
