import json
import os
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from PIL import Image

import morpho
from morpho.control.problem import _play_with_short_cuts
from morpho.runs.setting_up import set_up
from tests.helpers import cli, cli_process


def problem(source, **settings):
    return set_up([{"control": source, "seed": 1} | settings], None).settings.part("problem")


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    return morpho.evolve(control="cartpole-V1", seed=1, out=tmp_path_factory.mktemp("pole"))


def test_a_bare_id_stops_once_solved_and_the_retest_holds_in_plain_gymnasium(solved):
    assert solved.totals.is_solved
    assert solved.totals.steps < 500_000
    champion, env, rewards = morpho.load(solved.champion), gymnasium.make("CartPole-v1"), []
    for seed in range(100):
        (observation, _), act, total, over = env.reset(seed=seed), champion.policy(), 0, False
        while not over:
            observation, reward, ended, cut, _ = env.step(act(observation))
            total, over = total + reward, ended or cut
        rewards.append(total)
    assert np.mean(rewards) == solved.summary()["retest"] >= 475
    assert morpho.resume(solved).totals == solved.totals


def test_the_shared_commands_take_a_controller(solved, tmp_path):
    scores = json.loads(cli("evaluate", solved.champion, "--json").stdout)
    assert scores.items() <= solved.summary().items()
    morpho.replay(solved, video=tmp_path / "pole.gif", steps=50)
    assert Image.open(tmp_path / "pole.gif").n_frames > 20
    page = morpho.report(solved, out=tmp_path / "page.html").read_text()
    assert all(f'data-name="{name}"' in page for name in ("retests", "generations", "spread"))
    no_screen = os.environ | {"SDL_VIDEODRIVER": "dummy"}
    assert cli_process("replay", solved.folder, "--steps", 5, env=no_screen).returncode == 0
    with pytest.raises(morpho.MorphoError, match="no body"):
        morpho.export(solved, tmp_path)


def test_a_box2d_preset_gives_the_same_run_on_any_workers_and_when_extended(tmp_path):
    small = {"control": "bipedal-walker", "seed": 2, "population": 4, "steps": 60, "retests": 2}
    whole = morpho.evolve(out=tmp_path / "whole", generations=3, **small)
    morpho.evolve(out=tmp_path / "parts", generations=1, workers=2, **small)
    assert morpho.resume(tmp_path / "parts", generations=3).children() == whole.children()


def test_a_copied_preset_runs_from_the_command_line(tmp_path):
    (tmp_path / "mine.toml").write_text(cli("settings", "mountain-car-ctrnn").stdout)
    options = ["--generations", 1, "--steps", 30, "--set", "shaping=true", "--json"]
    summary = json.loads(cli("control", "mine.toml", *options, cwd=tmp_path).stdout)
    assert (summary["evaluations"], summary["steps"]) == (60, 1800)
    assert summary["fitness"] > 0 > summary["retest"]  # only selection is shaped
    assert "metres" not in summary


@pytest.mark.parametrize(
    ("preset", "network"),
    [
        ("cartpole", "4-10-7-1"),
        ("mountain-car", "2-10-7-3"),
        ("mountain-car-ctrnn", "CTRNN of 10"),
        ("bipedal-walker", "24-8-4"),
    ],
)
def test_each_preset_has_its_network(preset, network):
    assert str(problem(preset).layout) == network


def test_shaping_pays_for_the_nearest_approach():
    shaped = problem("MountainCar-v0", shaping=True, short_cuts=False, steps=40)
    genome = shaped.create(np.random.default_rng(3))
    places = [env.unwrapped.state[0] for env in shaped.watch(genome, 7, None)]
    bonus = (1 - (0.5 - np.maximum.accumulate(places)) / 1.8).sum()
    assert shaped.play(genome, 7, is_validation=False)[0] == pytest.approx(-40 + bonus, abs=1e-4)


@pytest.mark.parametrize(
    ("rewards", "expected"),
    [
        ([-1] * 300, (-300, 300)),
        ([-1] * 500, (-400, 400)),
        ([1] * 9 + [0] * 300, (9, 109)),
        ([1] * 9 + [-100], (9, 10)),
        ([1] * 900, (500, 500)),
    ],
    ids=["sparse", "hopeless", "stalled", "fallen", "slow"],
)
def test_short_cuts_spare_a_sparse_reward(rewards, expected):
    steps = iter((0, reward, count == len(rewards), False, {}) for count, reward in enumerate(rewards, 1))
    assert _play_with_short_cuts(lambda action: next(steps), lambda observation: 0, 0, 500, -400) == expected


def test_crossover_and_mutation_keep_to_their_units():
    rng = np.random.default_rng(0)
    walker, pole, car = (problem(name) for name in ("bipedal-walker", "cartpole", "mountain-car-ctrnn"))
    for each in (walker, pole):
        zeros, ones = (replace(each.create(rng), genes=(value,) * each.layout.genes) for value in (0.0, 1.0))
        mixed, mutant = (
            np.array(each.crossover(zeros, ones, rng).genes),
            np.array(each.vary(zeros, rng, 0)[0].genes),
        )
        assert 0 < mixed.mean() < 1
        if each is pole:
            assert np.count_nonzero(np.diff(mixed)) == 1
            continue
        for genes in (mixed, mutant):
            assert all(
                len(set(part != 0)) == 1 for part in np.split(genes, np.cumsum(each.layout.neuron_genes)[:-1])
            )
    parent = car.create(rng)
    children = np.array([car.vary(parent, rng, 0)[0].genes for _ in range(200)])
    assert (children != parent.genes).mean() == pytest.approx(0.05, abs=0.01)
    assert 0 <= children.min() < children.max() <= 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"control": "BipedalWalker-v2"}, "current version, BipedalWalker-v3"),
        ({"control": "acrobot"}, "Acrobot-v1"),
        ({"control": "CartPoel-v1"}, "did you mean CartPole-v1"),
        ({"control": "FrozenLake-v1"}, "a Discrete space; use .* CartPole-v1"),
        ({"control": "CarRacing-v3"}, "observes a vector"),
        ({"control": "cartpole", "algorithm": "map-elites"}, "map-elites needs the descriptors"),
        ({"control": "cartpole", "shaping": True}, "mountain cars only"),
        ({"control": "cartpole", "start": "walker"}, "not a network"),
        ({"env": "this:Env-v0"}, "env"),
        ({"algorithm": "genetic", "crossover": "uniform"}, "needs the crossover"),
    ],
)
@pytest.mark.usefixtures("in_process")
def test_what_cannot_work_is_refused_by_name(settings, message, tmp_path):
    with pytest.raises(morpho.MorphoError, match=message):
        morpho.evolve(out=tmp_path / "run", workers=1, **settings)
    assert not list(tmp_path.iterdir())


@pytest.mark.usefixtures("quick_reports")
def test_a_user_s_own_genomes_evolve_resume_and_report(tmp_path):
    def mutate(genome, rng):
        genome[rng.integers(len(genome))] += rng.normal()
        return genome

    own = morpho.OwnProblem(
        create=lambda rng: rng.normal(size=4),
        fitness=lambda genome: ((genome - 3) ** 2).sum(),
        mutate=mutate,
        crossover=lambda one, other, rng: (one + other) / 2,
        lower_is_better=True,
    )
    whole = morpho.evolve(problem=own, seed=1, generations=40, out=tmp_path / "whole")
    assert morpho.load(whole.champion).genome == pytest.approx([3] * 4, abs=0.2)
    part = morpho.evolve(problem=own, seed=1, generations=5, out=tmp_path / "part", workers=1)
    with pytest.raises(morpho.MorphoError, match="problem="):
        morpho.resume(part.folder, generations=40)
    assert morpho.resume(part, generations=40, problem=own).children() == whole.children()
    assert 'data-name="generations"' in morpho.report(whole).read_text()


@pytest.mark.usefixtures("in_process")
def test_with_an_exact_fitness_the_champion_is_the_best_ever_found(tmp_path):
    own = morpho.OwnProblem(
        lambda rng: rng.normal(size=3), lambda x: (x**2).sum(), lambda x, rng: x + rng.normal(0, 0.3, 3)
    )
    run = morpho.evolve(problem=own, lower_is_better=True, seed=19, generations=10, workers=1, out=tmp_path)
    assert run.summary()["fitness"] == run.history().fitness.min()


@pytest.mark.usefixtures("in_process")
def test_starting_from_a_champion_validates_it_first_and_keeps_to_the_budget(solved, tmp_path):
    run = morpho.evolve(control="CartPole-v1", start=solved, budget=6000, workers=1, out=tmp_path)
    assert morpho.load(run).genome == morpho.load(solved).genome
    assert 3000 < run.totals.steps <= 6000


def test_a_user_s_own_environment_works_from_the_command_line(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import gymnasium\ngymnasium.register('Mine-v0', 'morpho.life.environment:LifeEnv')"
    )
    options = ["--set", "env_options={size = 3}", "--set", "retests=2", "--generations", 1, "--out", "run"]
    # Each is a new process, which has not yet imported the environment.
    assert cli_process("control", "mine:Mine-v0", *options, "--workers", 1, cwd=tmp_path).returncode == 0
    assert "--import" in cli_process("evaluate", "run", cwd=tmp_path).stderr
    assert "Retest" in cli_process("--import", "mine", "evaluate", "run", cwd=tmp_path).stdout
