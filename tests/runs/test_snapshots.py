import pytest

import morpho
from morpho.evolution.settings import make_settings
from tests.runs.test_moved_runs import MOVED, weighted


@pytest.mark.parametrize("algorithm", ["hill-climber", "afpo", "genetic"])
@pytest.mark.parametrize("rescores", [False, True])
@pytest.mark.usefixtures("in_process")
def test_each_snapshot_holds_the_leaders_of_its_generation(algorithm, rescores, tmp_path, monkeypatch):
    problem = weighted([1, 2])
    settings = {"population": 4, "generations": 10, "snapshot_interval": 3, "algorithm": algorithm}
    monkeypatch.setattr(
        type(make_settings({"problem": problem, **settings}).part("algorithm")), "rescores", rescores
    )
    run = morpho.evolve(problem=problem, seed=1, out=tmp_path, **settings)
    monkeypatch.setenv("PROCESSOR_ERROR", "-100")
    with pytest.warns(morpho.MorphoNote, match=MOVED):
        run = morpho.resume(run, problem=problem, generations=21, same_function=True)
    for generation in range(0, 22, 3):
        saved = map(morpho.load, tmp_path.glob(f"snapshots/generation-{generation:04}/*"))
        leaders = run.leaders(generation)[:4]
        assert {(each.serial, each.fitness) for each in saved} == {
            (row.serial, row.fitness) for row in leaders
        }
