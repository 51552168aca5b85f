"""Runs that use a user's plug-ins."""

import json
import math
import pickle
import threading
from dataclasses import replace

import numpy as np
import pytest

import morpho
from morpho.runs.groups import find_groups
from tests.helpers import ALGORITHMS, ENGINES, cli, grown
from tests.plugins import Chain, Low, Ramp, flipping

TINY = {"seed": 2, "population": 4, "generations": 4, "steps": 40, "retests": 1, "engine": "mujoco"}
CODE = {
    "encoding": lambda number: {"encoding": Chain(number)},
    "mutation": lambda number: {"encoding": flipping(-number)},
    "task": lambda number: {"task": Low(number)},
    "input": lambda number: {"inputs": [Ramp(number)]},
    "descriptors": lambda number: {"descriptors": lambda path: number * path["centre"][-1, 2]},
}
EACH_KIND = pytest.mark.parametrize("kind", CODE)


def evolve(kind, out, **settings):
    algorithm = "map-elites" if kind == "descriptors" else "genetic"
    return morpho.evolve(out=out, algorithm=algorithm, **TINY | CODE[kind](3) | settings)


@EACH_KIND
@pytest.mark.usefixtures("frequent_checkpoints")
def test_a_run_resumes_with_its_code_and_with_no_other(kind, tmp_path):
    def stop(run, totals):
        if totals.children:
            raise KeyboardInterrupt

    whole, part = evolve(kind, tmp_path / "whole"), tmp_path / "part"
    with pytest.raises(KeyboardInterrupt):
        evolve(kind, part, watch=stop)
    with pytest.raises(morpho.MorphoError, match=r"needs your own .* never stored"):
        morpho.resume(part)
    with pytest.raises(morpho.MorphoError, match="has changed"):
        morpho.resume(part, **CODE[kind](4))
    assert 0 < len(morpho.Run(part).children()) < len(whole.children())
    assert morpho.resume(part, **CODE[kind](3)).children() == whole.children()
    assert (part / "champion.pkl").read_bytes() == whole.champion.read_bytes()


@EACH_KIND
@pytest.mark.usefixtures("quick_reports")
def test_a_champion_opens_replays_and_exports_without_the_code(kind, tmp_path, monkeypatch):
    run, shown = evolve(kind, tmp_path / "run"), []
    champion = morpho.load(run.folder)
    assert any(plugin.is_absent for plugin in champion.settings.plugins)
    assert (champion.robot, champion.fitness) == (run.best().robot, run.best().fitness)
    assert morpho.Run(run.folder).summary() == run.summary()
    monkeypatch.setattr("morpho.views.replay.show_in_window", shown.extend)
    morpho.replay(run.champion)
    assert len(shown) == 1
    assert 'data-name="footfall' in morpho.report(run.folder).read_text()
    morpho.export(run.champion, tmp_path / "out")
    exported = morpho.evaluate(tmp_path / "out/robot.toml") if kind != "input" else morpho.evaluate(run)
    assert exported.metres == run.summary()["metres"]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_an_encoding_works_with_every_algorithm_and_gives_back_every_child(algorithm, tmp_path):
    run = morpho.evolve(out=tmp_path, encoding=Chain(3), algorithm=algorithm, **TINY | {"generations": 6})
    scored = [row for row in run.children() if row.fate != "aborted" and row.fitness is not None]
    for row in scored[-4:]:
        child = run.child(row.serial)
        assert child.score_again().fitness == child.fitness == row.fitness
    assert run.best().genome["sides"].shape == (3, 3)


@pytest.mark.parametrize("engine", ENGINES)
def test_an_input_reaches_the_brain_in_every_engine(engine):
    links = {"a": {"size": [1, 1, 1]}, "b": {"size": [1, 1, 1], "parent": "a", "face": "+x", "axis": "z"}}
    robot = {"links": links, "brain": {"signals": {"ramp": [1]}, "motor": {"b": [1]}}}

    def last_angle(rate):
        settings = {"inputs": [Ramp(rate)], "engine": engine, "steps": 240, "gravity": 0}
        return morpho.evaluate(robot, **settings).trajectory["angles"][-1, 0]

    assert last_angle(0) == pytest.approx(0, abs=1e-3)
    assert last_angle(2) == pytest.approx(-last_angle(-2), rel=0.05)
    assert last_angle(2) > 1.2 * last_angle(0.5) > 0


def test_a_mutation_is_used_as_often_as_its_chance_says(tmp_path):
    run = morpho.evolve(out=tmp_path, encoding=flipping(-1), **TINY | {"generations": 50, "steps": 2})
    flips = [row for row in run.children() if row.mutation == "flip-motors"]
    assert len(flips) == pytest.approx(100, abs=25)
    child, parent = run.child(flips[0].serial).genome, run.child(flips[0].parent).genome
    assert child.brain[-1].to_motor == tuple(-weight for weight in parent.brain[-1].to_motor)


def test_a_search_starts_from_a_champion_of_another_encoding(tmp_path):
    chain = evolve("encoding", tmp_path / "chain")
    for encoding in ("tree", "fixed-body"):
        run = morpho.evolve(out=tmp_path / encoding, start=chain.champion, encoding=encoding, **TINY)
        assert run.children()[0].fitness == chain.best().fitness
    with pytest.raises(morpho.MorphoError, match="only from its own champions"):
        morpho.evolve(out=tmp_path / "back", start="snake", encoding=Chain(3), **TINY)


def test_runs_are_pooled_only_if_their_plugins_are_the_same(tmp_path):
    runs = [
        morpho.evolve(out=tmp_path / str(seed), task=Low(scale), **TINY | {"seed": seed, "generations": 0})
        for seed, scale in enumerate([1, 1, 2])
    ]
    same, other = find_groups(run.folder for run in runs)
    assert len(same.runs) == 2
    assert same.task.meaning != other.task.meaning


def test_a_run_holds_only_the_settings_of_the_parts_that_it_uses(tmp_path):
    stored = evolve("encoding", tmp_path, hertz=1.5).store.get("settings")
    assert (stored["problem"], stored["encoding"], stored["hertz"]) == ("robots", "chain", 1.5)
    assert not {"density", "cma_spread", "max_depth", "targets"} & stored.keys()
    assert "def " not in json.dumps(stored)


def test_a_problem_gets_whole_batches_and_may_train_its_genomes(tmp_path):
    class Learner(morpho.Problem):
        batch_size, trains = 8, True

        def create(self, rng):
            return [0, 0]

        def mutate(self, genome, rng, progress):
            return genome

        def evaluate_batch(self, trials):
            return [
                morpho.Score(age + 1, genome=[age + 1, max(most, len(trials))])
                for (age, most), _, _ in trials
            ]

    run = morpho.evolve(out=tmp_path, problem=Learner(), population=32, generations=3, workers=1)
    assert run.best().genome[0] == 4
    assert max(json.loads(row.genome)[1] for row in run.children()) >= 8
    assert morpho.resume(run, generations=5).best().genome[0] == 6


def test_an_engine_gets_batches_and_no_result_depends_on_them():
    sizes = []

    class Grouped(type(morpho.load("walker").scorer.engine)):
        batch_size = 3

        def run(self, requests):
            sizes.append(len(requests))
            return super().run(requests)

    settings = {"steps": 60, "task": "steer"}
    trials = [morpho.Trial(grown(seed), range(1 + seed % 2)) for seed in range(5)]
    grouped = morpho.load("walker", engine=Grouped(), **settings).problem.evaluate_batch(trials)
    assert grouped == [morpho.load("walker", **settings).problem.evaluate(*trial) for trial in trials]
    assert (max(sizes), sum(sizes)) == (3, 3 * 7)


def broken(base, **members):
    return type("Broken", (base,), members)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"encoding": broken(Chain, create=lambda self, rng: None)(3)}, "returned nothing"),
        ({"encoding": broken(Chain, create=lambda self, rng: {1, 2})(3)}, "cannot be stored"),
        ({"encoding": broken(Chain, develop=lambda self, genome: 5)(3)}, "int is not a robot"),
        ({"encoding": broken(Chain, develop=lambda self, genome: {"linsk": {}})(3)}, "did you mean links"),
        ({"encoding": broken(morpho.Encoding)}, "define every method"),
        ({"encoding": Chain}, "pass an instance"),
        ({"encoding": Low(1)}, "subclass of Encoding"),
        ({"encoding": Chain(3), "max_depth": 2}, "it is for the encoding tree, and this one is chain"),
        ({"encoding": "tre"}, "did you mean tree"),
        ({"encoding": "fixed-body"}, "give one with --from"),
        ({"encoding": morpho.Tree([morpho.Mutation(len, 2)])}, "adding up to 1"),
        ({"task": broken(Low, fitness=lambda self, path: path["center"])(1)}, "no channel 'center'"),
        ({"task": broken(Low, Settings=broken(morpho.Section, __annotations__={"steps": int}))(1)}, "taken"),
        ({"task": Low(threading.Lock())}, "cannot be sent"),
        ({"inputs": [broken(Ramp, read=lambda self, moment: moment["centre"])(1)]}, "return one number"),
        ({"inputs": [Ramp(1), Ramp(2)]}, "same name"),
        ({"encoding": broken(Chain, mutate=lambda self, genome, rng, progress: None)(3)}, "were aborted"),
        ({"encoding": broken(Chain, mutate=lambda self, genome, rng: genome)(3)}, "must take .*progress"),
        ({"task": broken(Low, __init__=lambda self: setattr(self, "metres", 2))}, "sets self.metres"),
        ({"task": broken(Low, goals=[(1, 2, 3)])(1)}, "bad goals"),
        ({"task": broken(Low, Settings=broken(morpho.Section, __annotations__={"out": int}))(1)}, "taken"),
        ({"descriptors": len}, "it is for the algorithm map-elites"),
        ({"preset": "cartpoel"}, "did you mean cartpole"),
    ],
)
def test_a_plugin_that_cannot_work_is_refused_before_anything_is_written(settings, message, tmp_path):
    with pytest.raises(morpho.MorphoError, match=message):
        morpho.evolve(out=tmp_path / "run", **TINY | settings)
    assert not list(tmp_path.iterdir())


def test_a_class_cannot_take_the_name_of_a_built_in_one(tmp_path):
    class Jump(Low):
        pass

    run = morpho.evolve(out=tmp_path, task=Jump(1), **TINY)
    assert morpho.load(run.folder).settings.task == "own-jump"


def test_a_preset_lies_beneath_every_other_setting(tmp_path):
    (tmp_path / "moon.toml").write_text("gravity = 1.6\nsteps = 5\ngenerations = 0\ncma_spread = 0.5")
    result = cli("search", "--preset", "moon.toml", "--steps", 7, "--out", "run", cwd=tmp_path)
    settings = morpho.Run(tmp_path / "run").settings
    assert (result.returncode, settings.gravity, settings.steps) == (0, 1.6, 7)


def test_a_genome_comes_back_from_the_store_with_its_arrays():
    genome = {"grid": np.ones((2, 0, 3), np.uint8), "rows": [(np.float32(0.5), np.array([True]))]}
    genome["by place"] = {(0, 1): "a", 2: "b"}
    stored = Chain(1).from_plain(json.loads(json.dumps(Chain(1).to_plain(genome))))
    assert stored["by place"] == genome["by place"]
    assert (stored["grid"].shape, stored["grid"].dtype) == ((2, 0, 3), np.uint8)
    assert (stored["rows"][0][0], stored["rows"][0][1].dtype) == (0.5, bool)


@pytest.mark.usefixtures("quick_reports")
def test_every_kept_robot_can_be_shown_without_its_encoding(tmp_path):
    options = {"algorithm": "nsga2", "fitness": lambda path: path["centre"][-1, :2]}
    run = morpho.evolve(out=tmp_path, encoding=Chain(3), **options | TINY)
    bare = morpho.Run(tmp_path)
    assert [each.robot for each in bare.front()] == [each.robot for each in run.front()]
    assert set(bare.history().links.dropna()) == {3}
    assert 'data-name="ancestry"' in morpho.report(tmp_path).read_text()


def test_genomes_of_an_encoding_are_robots_beside_that_encoding(tmp_path):
    champion = evolve("encoding", tmp_path / "first").best()
    settings = {"encoding": Chain(3), "engine": "mujoco", "steps": 40}
    assert morpho.evaluate(champion.genome, **settings).fitness == champion.fitness
    assert morpho.evaluate(champion.genome, hertz=9, **settings).fitness != champion.fitness
    run = morpho.evolve(out=tmp_path / "next", start=champion.genome, **TINY | settings)
    assert run.children()[0].fitness == champion.fitness
    other = champion.genome | {"sides": np.ones((3, 3))}
    assert replace(champion, genome=other).robot.links[0].size == (1, 1, 1)


class Line(morpho.Problem):
    def __init__(self, score):
        self.score = score

    def create(self, rng):
        return rng.normal()

    def mutate(self, genome, rng, progress):
        return genome + rng.normal()

    def evaluate(self, genome, starts, fitness_to_beat):
        return self.score(genome)


@pytest.mark.parametrize(
    "score",
    [
        lambda x: morpho.Score(math.nan if x > 0 else x),
        lambda x: morpho.Score(np.float32(x), np.int64(1)) if x <= 0 else morpho.Score(None),
        lambda x: x if x <= 0 else math.inf,
    ],
)
def test_a_score_is_taken_as_people_write_it_and_gets_its_descriptors(score, tmp_path):
    options = {"algorithm": "map-elites", "descriptors": abs, "cell_sizes": 1}
    run = morpho.evolve(out=tmp_path, problem=Line(score), seed=2, generations=9, **options)
    assert run.best().fitness == run.history().fitness.max() <= 0
    assert run.totals.diverged
    assert [cell for (cell,) in run.archive()] == [int(-each.genome) for each in run.archive().values()] != []


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"tell": lambda self, candidate, outcome: None}, "`tell` must return"),
        ({"best": lambda self: None}, "`best` must return"),
        ({"state": lambda self: None}, "`state` must return"),
        ({"state": lambda self: {self}}, "cannot be stored"),
        ({"ask": lambda self, serial, progress: self.first_of_line(0, 0)}, "`ask` must return"),
        ({"ask": lambda self, serial, progress: None}, "when its turn came"),
    ],
)
def test_a_slip_in_an_algorithm_is_named(members, message, tmp_path):
    algorithm = broken(type(morpho.load("walker").settings.part("algorithm")), **members)
    with pytest.raises(morpho.MorphoError, match=message):
        morpho.evolve(out=tmp_path, problem=Line(float), algorithm=algorithm, generations=1)


def test_a_changing_number_of_objectives_is_named(tmp_path):
    with pytest.raises(morpho.MorphoError, match="as many every time"):
        morpho.evolve(
            out=tmp_path, problem=Line(lambda x: (x, -x) if x > 0 else -1), algorithm="nsga2", seed=1
        )


def test_a_retest_that_wholly_diverges_is_no_better_than_the_fitness():
    def fitness(self, path):
        return 5.0 if path["shape"][0, 0, 3] == 0 else math.nan  # only the plain start is upright

    evaluation = morpho.evaluate("snake", task=broken(Low, fitness=fitness)(1), steps=5, retests=2)
    assert (evaluation.fitness, evaluation.retest) == (5, 5)


def test_settings_of_one_name_do_not_leak_between_plugins(tmp_path, monkeypatch):
    def weighing(name, default):
        section = broken(morpho.Section, __annotations__={"density": int}, density=default)
        members = {"Settings": section, "fitness": lambda self, path: self.settings.density}
        return type(name, (morpho.Task,), members | {"__module__": __name__})

    run = morpho.evolve(out=tmp_path, task=weighing("Light", 1), **TINY | {"generations": 0})
    assert morpho.evaluate(run, task=weighing("Heavy", 5)).fitness == 5
    monkeypatch.setitem(globals(), "Heavy", weighing("Heavy", 5))  # now known by name, but not in use
    assert morpho.load("tests/stored/format-1/rigid/champion.pkl").settings.unused == {}


def test_a_founder_s_settings_for_another_engine_last_through_a_search(tmp_path):
    start = morpho.load(morpho.load("snake", engine="soft", density=500), engine="mujoco")
    run = morpho.evolve(out=tmp_path, start=start, **TINY | {"generations": 0})
    assert morpho.load(run.champion, engine="soft").settings.density == 500


@pytest.mark.parametrize(
    "edit", [{"settings": ["model_dump"]}, {"traits": {"goals": []}}, {"extends": "os"}, {"mark": 1}]
)
def test_an_edited_record_of_a_plugin_opens_or_is_refused_in_words(edit, tmp_path):
    path = evolve("task", tmp_path, generations=0).champion
    plain = pickle.loads(path.read_bytes())
    plain["settings"]["own_code"]["task low"] |= edit
    path.write_bytes(pickle.dumps(plain))
    with pytest.raises(morpho.MorphoError, match="never stored" if "extends" in edit else "damaged"):
        morpho.evaluate(path)
