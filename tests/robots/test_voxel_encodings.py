"""Evolving voxel robots."""

import json

import networkx as nx
import numpy as np
import pytest
from scipy.ndimage import label

import morpho
from morpho.robots.encodings.cppn import CppnGenome
from morpho.robots.voxels.cppn import Cppn, outputs_for
from morpho.robots.voxels.cppn_mutations import MUTATIONS, random_cppn
from morpho.runs.setting_up import read_config, set_up
from tests.helpers import ALGORITHMS, cli, robots

TINY = {
    "preset": "voxels",
    "seed": 2,
    "grid": 4,
    "steps": 30,
    "retests": 2,
    "population": 6,
    "generations": 5,
}
ENCODINGS = pytest.mark.parametrize("encoding", ["cppn", "voxels"])


def drawn(*links, **settings):
    cppn = Cppn((*((name, "linear") for name in outputs_for(4)), ("hidden 1", "absolute")), links)
    return (
        robots(encoding="cppn", grid=5, **{"max_fill": 1, "symmetric": False} | settings)
        .phenotype(CppnGenome(cppn))
        .voxels
    )


def test_a_cppn_draws_presence_material_and_phase():
    voxels = drawn(
        ("z", "presence", -1.0), ("bias", "presence", 0.1), ("x", "material 3", 1.0), ("y", "phase", 1.0)
    )
    assert voxels.materials[:, 0].tolist() == [[1, 1, 1, 0, 0]] * 3 + [[3, 3, 3, 0, 0]] * 2
    assert voxels.phases[4, :, 0] == pytest.approx([0.75, 0.88, 0, 0.12, 0.25])
    assert not voxels.phases[:3].any()


def test_a_cppn_s_body_is_its_largest_piece_within_the_most_fill():
    walls = [
        ("x", "hidden 1", 1.0),
        ("hidden 1", "presence", 1.0),
        ("x", "presence", 0.6),
        ("bias", "presence", -0.3),
    ]
    assert drawn(*walls).filled.all(axis=(1, 2)).tolist() == [False, False, False, True, True]
    assert drawn(*walls, max_fill=0.3).filled.any(axis=(1, 2)).tolist() == [False] * 4 + [True]


@pytest.mark.parametrize(
    ("name", "nodes", "links"),
    [
        ("cppn-weight", 0, 0),
        ("cppn-function", 0, 0),
        ("cppn-add-node", 1, 1),
        ("cppn-remove-node", -1, None),
        ("cppn-add-link", 0, 1),
        ("cppn-remove-link", 0, -1),
    ],
)
def test_each_cppn_mutation_does_what_it_says_and_makes_no_cycle(name, nodes, links):
    for rng in map(np.random.default_rng, range(20)):
        parent = random_cppn(4, rng)
        MUTATIONS[name][1](graph := parent.editable_graph(), rng)
        child = Cppn.of(graph)
        assert child != parent and nx.is_directed_acyclic_graph(child.graph)
        assert len(child.nodes) - len(parent.nodes) == nodes
        assert links in (None, len(child.links) - len(parent.links))


@ENCODINGS
@pytest.mark.parametrize("muscle_drive", ["clock", "network"])
def test_every_child_is_a_new_robot_in_one_piece_with_a_muscle(encoding, muscle_drive):
    problem, rng = (
        robots(encoding=encoding, grid=(6, 5, 4), muscle_drive=muscle_drive),
        np.random.default_rng(0),
    )
    genome, names = problem.create(rng), set()
    for _ in range(80):
        child, name = problem.mutate(genome, rng, 0.5)
        robot, parent = problem.phenotype(child), problem.phenotype(genome)
        assert robot != parent
        assert label(robot.voxels.filled)[1] == 1 and (robot.voxels.materials > 2).any()
        assert bool(robot.neurons) == (muscle_drive == "network")
        assert problem.from_plain(json.loads(json.dumps(problem.to_plain(child)))) == child
        genome, names = child, names | {name}
    assert {problem.changes_body(name) for name in names} == {True, False}


def test_a_mutation_that_cannot_change_the_robot_is_not_simulated(tmp_path):
    fixed = {"grid": 1, "palette": [{"amplitude": 0.1}], "phase_spread": 0, "min_clock_hz": 4, "max_fill": 1}
    run = morpho.evolve(
        out=tmp_path, workers=1, **TINY | fixed | {"algorithm": "hill-climber", "generations": 1}
    )
    children = run.history().query("generation > 0")
    assert (set(children.fate), children.steps.sum()) == ({"aborted"}, 0)


@ENCODINGS
def test_any_number_of_workers_and_a_resume_give_the_same_run(encoding, tmp_path):
    settings = TINY | {"encoding": encoding, "algorithm": "afpo", "muscle_drive": "network"}
    whole = morpho.evolve(out=tmp_path / "whole", workers=1, **settings)
    shared = morpho.evolve(out=tmp_path / "shared", workers=3, **settings)
    assert shared.children() == whole.children()
    assert shared.champion.read_bytes() == whole.champion.read_bytes()
    morpho.evolve(out=tmp_path / "part", workers=1, **settings | {"generations": 2})
    assert morpho.resume(tmp_path / "part", generations=5, workers=2).children() == whole.children()


@pytest.mark.parametrize("algorithm", sorted(set(ALGORITHMS) - {"afpo", "nsga2"}))
def test_every_algorithm_evolves_voxels(algorithm, tmp_path):
    encoding = "voxels" if algorithm in ("cma-es", "genetic") else "cppn"
    run = morpho.evolve(out=tmp_path, workers=1, **TINY | {"algorithm": algorithm, "encoding": encoding})
    champion, history = morpho.load(run.champion), run.history(descriptors=True)
    assert morpho.evaluate(champion).fitness == champion.fitness
    assert history.voxels[champion.serial] == champion.robot.voxels.count
    assert history.fitness.nunique() > 5


@pytest.mark.parametrize("task", ["travel", "jump", "efficiency", "steer"])
def test_every_task_scores_voxels(task):
    problem = robots(encoding="cppn", grid=5, steps=60, task=task, terrain="rough")
    genomes = [problem.create(rng) for rng in map(np.random.default_rng, range(3))]
    assert all(np.isfinite(problem.evaluate(genome).fitness) for genome in genomes)
    assert ("bearing-x" in problem.phenotype(genomes[0]).input_weights) == (task == "steer")


def test_a_search_from_a_grid_keeps_its_palette_and_can_evolve_its_brain_alone(tmp_path):
    robot = morpho.voxel_robot(np.ones((4, 2, 2)), palette=[{"amplitude": 0.2}], voxel_size=0.02, clock_hz=8)
    settings = {name: TINY[name] for name in ("seed", "steps", "retests", "population", "generations")}
    run = morpho.evolve(
        start=robot,
        mutate="brain",
        muscle_drive="network",
        out=tmp_path,
        workers=1,
        **settings,
    )
    evolved = run.best().robot
    assert evolved.neurons and evolved.clock_hz > 4
    assert np.array_equal(evolved.voxels.materials, robot.voxels.materials)
    assert (evolved.voxels.palette, evolved.voxels.size) == (robot.voxels.palette, 0.02)


def test_a_founder_takes_the_clock_and_the_network_that_the_settings_ask_for():
    robot = morpho.voxel_robot([[[3]]], input_weights={"bias": [1, 2]}, motor_weights=[3, 4])
    encoding = robots(encoding="voxels", muscle_drive="network", min_clock_hz=2, max_clock_hz=2).encoding
    founder = encoding.as_founder(robot)
    assert (founder.clock_hz, founder.motor_weights, founder.input_weights["bias"]) == (
        2,
        (3, 4, 0),
        (1, 2, 0),
    )
    assert founder.input_weights["voxel-touch"] == (0, 0, 0)


class Speckles(morpho.Encoding):
    def create(self, rng):
        return rng.integers(0, 5, (3, 3, 2))

    def mutate(self, genome, rng, progress):
        return genome * 0 if rng.random() < 0.3 else rng.permutation(genome)

    def develop(self, genome):
        return morpho.voxel_robot(genome)


def test_a_user_s_encoding_can_develop_voxels_and_its_empty_children_are_aborted(tmp_path):
    settings = {name: value for name, value in TINY.items() if name != "grid"}
    run = morpho.evolve(encoding=Speckles(), out=tmp_path, workers=1, **settings)
    assert "aborted" in set(run.history().fate)
    assert label(morpho.load(run.champion).robot.voxels.filled)[1] == 1
    with pytest.raises(morpho.MorphoError, match="density would change nothing"):
        morpho.evolve(encoding=Speckles(), out=tmp_path / "other", density=5, **settings)


def test_a_file_of_every_default_does_not_undo_the_preset(tmp_path):
    (tmp_path / "my.toml").write_text(cli("settings").stdout)
    settings = set_up([{"preset": "voxels"}, read_config(tmp_path / "my.toml")], None).settings
    assert (settings.encoding, settings.algorithm, settings.self_collision) == ("cppn", "halving", True)


@pytest.mark.parametrize(("task", "distance"), [("reach", "metres"), ("travel", "fitness")])
def test_body_lengths_are_the_task_s_distance_over_the_longest_side(task, distance, tmp_path):
    np.save(tmp_path / "worm.npy", [[[3, 3]], [[3, 0]], [[4, 0]], [[4, 0]], [[4, 2]]])
    printed = cli("evaluate", tmp_path / "worm.npy", "--steps", 120, "--task", task, "--json").stdout
    scores = json.loads(printed)
    assert abs(scores[distance]) > 1e-4
    assert scores["body_lengths"] == pytest.approx(scores[distance] / 0.05)
    assert scores["retest_body_lengths"] == pytest.approx(
        scores[{"metres": "retest_metres"}.get(distance, "retest")] / 0.05
    )
