"""Runs that are resumed where scores differ, or with other functions."""

import heapq
import json
import os
import sqlite3
import warnings
from contextlib import closing
from zlib import crc32

import numpy as np
import pytest

import morpho
from morpho.runs.experiment import run_experiment
from morpho.runs.groups import find_groups
from morpho.runs.run_files import lineage_curves

pytestmark = pytest.mark.usefixtures("in_process")
TINY = {"population": 4, "generations": 3, "snapshot_interval": 2}
ROBOTS = TINY | {"steps": 30, "retests": 1}
MOVED = "may differ from an unbroken run's"


def weighted(weights):
    """The environment variable stands for a processor, which no name can tell."""
    return morpho.OwnProblem(
        create=lambda rng: rng.normal(size=2),
        fitness=lambda genome: genome @ weights + float(os.environ.get("PROCESSOR_ERROR", 0)),
        mutate=lambda genome, rng: genome + rng.normal(size=2),
    )


def height_times(weights):
    return lambda trajectory: weights[0] * trajectory["centre"][-1, 2]


def rewrite(run, entry, **values):
    with closing(sqlite3.connect(run.store.path)) as database, database:
        changed = json.dumps(run.store.get(entry) | values)
        database.execute("UPDATE run SET json = ? WHERE name = ?", (changed, entry))


def name_in_format_1(function):
    """For a closure that holds no plain value."""
    code = function.__code__
    held = [*(each for each in code.co_consts if each is not None), *code.co_names, code.co_code]
    return f"{function.__name__} #{crc32(repr(held).encode()):08x}"


def interrupt(run, totals):
    raise KeyboardInterrupt


@pytest.mark.parametrize("algorithm", ["hill-climber", "afpo", "genetic"])
def test_after_a_move_every_view_of_a_run_has_the_new_scores(algorithm, tmp_path, monkeypatch):
    problem = weighted([1, 2])
    run = morpho.evolve(problem=problem, seed=1, algorithm=algorithm, out=tmp_path, **TINY)
    old_best = run.best()
    snapshots = {path: morpho.load(path).fitness for path in tmp_path.glob("snapshots/*/*")}
    monkeypatch.setenv("PROCESSOR_ERROR", "-100")
    with pytest.raises(morpho.MorphoError, match=r"has changed.*same_function=True"):
        morpho.resume(run, problem=problem, generations=6)  # for all that morpho can tell, a file has changed
    with pytest.warns(morpho.MorphoNote, match=MOVED), pytest.raises(KeyboardInterrupt):
        morpho.resume(run, problem=problem, generations=6, same_function=True, watch=interrupt)
    run = morpho.Run(tmp_path)
    assert not run.is_finished
    assert run.best().fitness == run.best(old_best.origin.lineage).fitness == old_best.fitness - 100
    assert run.best().origin == old_best.origin

    for path in snapshots:
        path.unlink()
    with pytest.warns(morpho.MorphoNote, match=MOVED):
        run = morpho.resume(run, problem=problem)
    assert len(run.moves) == 1
    assert {path: morpho.load(path).fitness for path in snapshots} == snapshots
    assert run.summary()["fitness"] == run.summary()["retest"] == run.leaders(6)[0].fitness < -50
    assert run.best(generation=4).fitness < -50 < run.best(generation=2).fitness
    before, after = ([child.fitness for child in stretch] for stretch in run.store.kept_between_moves())
    assert max(after) == run.totals.best_fitness < -50 < min(before)
    assert run.history().best_fitness.iloc[-1] == run.totals.best_fitness
    curves = lineage_curves(run)
    assert curves[f"lineage {run.best().origin.lineage}"].fitnesses[-1] == run.totals.best_fitness
    assert all(curve.generations == sorted(curve.generations) for curve in curves.values())


@pytest.mark.parametrize(
    "settings",
    [{"algorithm": "map-elites", **ROBOTS}, {"control": "Pendulum-v1", "algorithm": "cma-es", **ROBOTS}],
    ids=["archive", "controller"],
)
@pytest.mark.usefixtures("quick_reports")
def test_a_moved_experiment_goes_on(settings, tmp_path):
    file = tmp_path / "plan.toml"
    file.write_text("\n".join(f"{name} = {value!r}" for name, value in {"seeds": [1, 2], **settings}.items()))
    run_experiment(file, tmp_path / "out", None, None, None)
    runs = [morpho.Run(folder) for folder in sorted(tmp_path.glob("out/*/seed-*"))]
    for run in runs:
        run.champion.unlink()
        with closing(sqlite3.connect(run.store.path)) as database, database:
            database.execute("UPDATE children SET fitness = fitness + 1e-9")
    with pytest.warns(morpho.MorphoNote, match=MOVED):
        run_experiment(file, tmp_path / "out", None, None, None)
    assert [(len(run.moves), run.is_finished) for run in runs] == [(1, True)] * 2
    for run in runs:
        robots = [morpho.load(path) for path in (run.champion, *run.folder.glob("archive/*.pkl"))]
        assert [each.problem.evaluate(each.genome, each.starts).fitness for each in robots] == [
            each.fitness for each in robots
        ]


def altered(problem, **functions):
    return morpho.OwnProblem(**problem._functions | functions, lower_is_better=problem.lower_is_better)


def test_seeds_move_together_and_refuse_a_changed_function_before_they_grow(tmp_path, monkeypatch):
    morpho.evolve_seeds([1, 2], problem=weighted([1, 2]), out=tmp_path, **TINY)
    monkeypatch.setenv("PROCESSOR_ERROR", "1e-12")
    with pytest.raises(morpho.MorphoError, match=r"fitness function.* has changed"):
        morpho.resume_seeds(tmp_path, problem=weighted([1, 3]), generations=9)
    with pytest.warns(morpho.MorphoNote, match=MOVED):
        runs = morpho.resume_seeds(tmp_path, problem=weighted([1, 2]), generations=5)
    assert [(len(run.moves), run.totals.generation) for run in runs] == [(1, 5)] * 2


def test_a_changed_function_is_refused_though_it_gives_the_same_scores(tmp_path):
    problem = weighted([1, 2])
    run = morpho.evolve(problem=problem, seed=1, out=tmp_path, **TINY)
    for change, culprit in [
        ({"fitness": lambda genome: problem.fitness(genome) + (genome[0] > 99)}, "the fitness function"),
        ({"mutate": lambda genome, rng: genome + 1}, "create, mutate or crossover"),
    ]:
        with pytest.raises(morpho.MorphoError, match=f"^{culprit}.* has changed"):
            morpho.resume(run, problem=altered(problem, **change), generations=5)
    assert (morpho.Run(tmp_path).settings.generations, run.moves) == (3, [])


def test_a_function_s_data_may_move_but_not_change(tmp_path):
    def reading(folder, weight):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "weight").write_text(str(weight))
        path = str(tmp_path / folder / "weight")
        return altered(weighted([1, 2]), fitness=lambda genome: genome[0] * float(np.loadtxt(path)))

    run = morpho.evolve(problem=reading("laptop", 1), seed=1, out=tmp_path / "run", **TINY)
    with pytest.raises(morpho.MorphoError, match="has changed"):
        morpho.resume(run, problem=reading("laptop", -5), generations=4)
    assert morpho.resume(run, problem=reading("cluster", 1), generations=4).totals.generation == 4


def test_morpho_s_own_trial_call_does_not_change_a_function(tmp_path):
    def fitness(genome):
        heapq.heappush(scores, genome[0])
        return genome[0]

    scores, problem = [], altered(weighted([1, 2]), fitness=fitness)
    run = morpho.evolve(problem=problem, seed=1, out=tmp_path, **TINY)
    assert len(scores) == 1
    assert morpho.resume(run, problem=problem, generations=4).totals.generation == 4


def test_runs_are_pooled_only_if_their_functions_are_the_same(tmp_path):
    problems = [weighted([1, 2]), weighted([1, 2]), weighted([1, 3])]
    problems.append(altered(problems[0], mutate=lambda genome, rng: genome + 1))
    runs = [
        morpho.evolve(problem=problem, seed=seed, out=tmp_path / str(seed), **TINY)
        for seed, problem in enumerate(problems)
    ]
    same, reweighted, other_mutation = find_groups(runs)
    assert len(same.runs) == 2
    assert other_mutation.task.fitness_label == same.task.fitness_label != reweighted.task.fitness_label


def test_under_another_python_a_function_is_known_by_its_outline_and_scores(tmp_path):
    run = morpho.evolve(problem=weighted([1, 2]), seed=1, out=tmp_path, **TINY)
    names = run.settings.plain("fitness_name", "operators_name")
    rewrite(
        run, "settings", **{key: f"{name.partition('-')[0]}-00000000-py3.9" for key, name in names.items()}
    )
    rewrite(run, "versions", python="3.9.1")
    with pytest.raises(morpho.MorphoError, match=r"has changed.* Python 3\.9"):
        morpho.resume(run, problem=weighted([1, 3]), generations=4)
    with pytest.warns(morpho.MorphoNote, match=r"python 3\.9\.1 to"):
        assert morpho.resume(run, problem=weighted([1, 2]), generations=4).is_finished
    assert run.store.aliases("fitness_name") == [names["fitness_name"]]


@pytest.mark.parametrize("has_moved", [False, True])
def test_a_run_of_format_1_takes_only_its_own_function(has_moved, tmp_path):
    run = morpho.evolve(fitness=height_times([1]), seed=1, out=tmp_path, **ROBOTS)
    assert name_in_format_1(height_times([1])) == name_in_format_1(height_times([2]))
    rewrite(run, "settings", fitness_name=name_in_format_1(height_times([1])))
    if has_moved:
        rewrite(run, "settings", gravity=4)
    for changed in (height_times([2]), lambda trajectory: trajectory["centre"][-1, 2]):
        with pytest.raises(morpho.MorphoError, match="has changed"):
            morpho.resume(run, fitness=changed, generations=4)
    with warnings.catch_warnings(record=True, action="always") as notes:
        assert morpho.resume(run, fitness=height_times([1]), generations=4).is_finished
    assert len(notes) == len(run.moves) == has_moved
