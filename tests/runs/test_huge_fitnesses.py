"""A fitness may be any finite number, such as the 1e308 that people return as a penalty."""

import re

import pytest

import morpho

pytestmark = [pytest.mark.usefixtures("in_process"), pytest.mark.filterwarnings("error")]


@pytest.mark.parametrize("huge", [1e308, -1.7e308])
@pytest.mark.parametrize("algorithm", ["hill-climber", "halving", "cma-es", "cma-restarts"])
def test_a_robot_s_huge_fitness_survives_episodes_and_retests(huge, algorithm, tmp_path):
    small = {"seed": 1, "population": 4, "generations": 12, "steps": 2, "episodes": 2, "retests": 3}
    summary = morpho.evolve(
        fitness=lambda trajectory: huge, algorithm=algorithm, out=tmp_path, **small
    ).summary()
    assert (summary["fitness"], summary["retest"], summary["diverged"]) == (huge, huge, 0)


@pytest.mark.parametrize("selection", ["truncation", "weighted", "softmax"])
def test_breeding_prefers_the_greater_of_huge_fitnesses(selection, tmp_path):
    def draw(*arguments):
        return arguments[-1].uniform(-1, 1)

    problem = morpho.OwnProblem(create=draw, mutate=draw, fitness=lambda share: share * 1.7e308)
    options = {"seed": 1, "generations": 3, "episodes": 2, "survivors": 0.9, "parent_selection": selection}
    run = morpho.evolve(problem=problem, out=tmp_path, **options)
    assert run.best().fitness == max(child.fitness for child in run.children()) > 1.5e308


def test_a_report_of_huge_fitnesses_has_their_median(tmp_path, monkeypatch):
    monkeypatch.setattr("morpho.views.report.page.vega_script", str)
    problem = morpho.OwnProblem(lambda rng: 1, lambda genome: 1.5e308, lambda genome, rng: 1)
    for size in (4, 5):
        morpho.evolve_seeds([1, 2], problem=problem, population=size, generations=2, out=tmp_path / str(size))
    page = morpho.report(tmp_path / "4", tmp_path / "5", out=tmp_path / "page.html").read_text()
    assert re.search(r"2 of 2</td>(\s*<td>1\.5e\+308</td>){3}", page)  # the median, best and worst


def test_an_integer_that_no_float_can_hold_is_named():
    with pytest.raises(morpho.MorphoError, match="scale it down"):
        morpho.evaluate("snake", steps=2, fitness=lambda trajectory: 10**400)
