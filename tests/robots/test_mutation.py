from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings

from morpho.robots.encodings._mutation import mutate
from morpho.robots.trees.body import link_centres
from morpho.robots.trees.body_mutations import (
    BODY_MUTATIONS,
    add_links,
    add_sensor,
    change_stiffness,
    mirror_limb,
    remove_link,
    remove_sensor,
    resize_link,
)
from morpho.robots.trees.genome import check_genome, random_genome
from morpho.robots.trees.sequences import pick_by_odds
from morpho.robots.trees.settings import GenomeSettings
from morpho.robots.trees.weights import brain_vector, with_brain_vector
from tests.helpers import DEFAULTS, SEEDS, built, grown, link, robot_settings
from tests.robots.rules import assert_legal, branch

CUBE = (1, 1, 1)


def changed(old, new):
    return [index for index, (before, after) in enumerate(zip(old, new, strict=True)) if before != after]


def layer(genome, name):
    return [weight for wiring in genome.brain for weight in getattr(wiring, name)]


@settings(max_examples=15)
@given(SEEDS)
def test_long_lines_of_descent_obey_every_rule(seed):
    genome, rng = grown(seed), np.random.default_rng(seed)
    for _ in range(80):
        genome = mutate(genome, DEFAULTS, rng, progress=0)[0] or genome
        assert_legal(check_genome(genome))


def test_mutation_frequencies():
    genome, rng, draws = grown(1), np.random.default_rng(0), 20_000
    counts = Counter(mutate(genome, DEFAULTS, rng, progress=0)[1] for _ in range(draws))
    expected = {"remove-sensor": 0.12, "add-sensor": 0.12, "add-links": 0.06, "remove-link": 0.06}
    expected |= {"resize-link": 0.24, "weights": 0.36, "add-neuron": 0.02, "remove-neuron": 0.02}
    assert counts.keys() == expected.keys()
    for name, share in expected.items():
        assert counts[name] == pytest.approx(share * draws, abs=4 * (share * draws) ** 0.5), name


def test_one_two_or_three_links_are_added_at_60_30_10():
    cubes = GenomeSettings(max_side=1)  # which seldom intersect
    genome, rng = built(link(CUBE, sensor=True), link(CUBE, 0)), np.random.default_rng(0)
    children = [add_links(genome, cubes, rng) for _ in range(3000)]
    shares = np.bincount([len(child.body) - 2 for child in children if child]) / 3000
    assert shares == pytest.approx([0, 0.6, 0.3, 0.1], abs=0.03)


@pytest.mark.parametrize(
    ("generation", "chance"), [(0, 0.6), (200, 0.525), (300, 0.346875), (400, 0), (500, 0)]
)
def test_default_schedule(generation, chance):
    assert DEFAULTS.body_mutation_chance(generation / 500) == pytest.approx(chance, rel=1e-12, abs=0)


def test_own_schedules():
    assert GenomeSettings(body_schedule=0.3).body_mutation_chance(0.95) == 0.3
    ramp = GenomeSettings(body_schedule=[[0.2, 0], [0.6, 1]])
    assert [ramp.body_mutation_chance(share) for share in (0, 0.3, 1)] == pytest.approx([0, 0.25, 1])


def test_bodies_stop_changing_when_the_schedule_ends():
    genome, rng = grown(1), np.random.default_rng(0)
    assert all(mutate(genome, DEFAULTS, rng, progress=0.8)[0].body == genome.body for _ in range(500))


@given(SEEDS)
def test_a_brain_mutation_redraws_one_weight_in_each_layer(seed):
    genome = grown(seed)
    rules = GenomeSettings(body_chance=0, hidden_change_chance=0)
    child, _ = mutate(genome, rules, np.random.default_rng(seed + 1), 0)
    assert child.body == genome.body
    for name in ("from_sensor", "to_motor"):
        assert len(changed(layer(genome, name), layer(child, name))) == 1


@pytest.mark.parametrize(("hidden", "add_chance", "expected"), [(4, 1, 5), (4, 0, 3), (1, 0, 1)])
@given(SEEDS)
def test_hidden_neurons_come_and_go_fully_connected(hidden, add_chance, expected, seed):
    genome = grown(seed, hidden_neurons=hidden)
    rules = GenomeSettings(body_chance=0, hidden_change_chance=1, hidden_add_chance=add_chance)
    child, _ = mutate(genome, rules, np.random.default_rng(seed + 1), 0)
    assert_legal(child)
    assert len(child.brain[1].to_motor) == expected
    inherited = min(hidden, expected)
    motors = [set(weights[:inherited]) for weights in (wiring.to_motor for wiring in child.brain)]
    assert len(set().union(*motors) - set(layer(genome, "to_motor"))) <= 1


@pytest.mark.parametrize(("mutation", "becomes"), [(add_sensor, True), (remove_sensor, False)])
@given(SEEDS)
def test_a_sensor_mutation_concerns_one_link(mutation, becomes, seed):
    genome = built(link(CUBE, sensor=True), link(CUBE, 0), link(CUBE, 1, sensor=True), link(CUBE, 2))
    child = mutation(genome, DEFAULTS, np.random.default_rng(seed))
    [index] = changed(genome.body, child.body)
    assert child.body[index].sensor == becomes
    assert changed(genome.brain, child.brain) == [index]
    assert layer(child, "to_motor") == layer(genome, "to_motor")


@given(SEEDS)
def test_link_mutations_leave_other_links_and_weights_alone(seed):
    genome, rng = grown(seed), np.random.default_rng(seed + 1)
    count = len(genome.body)
    if child := resize_link(genome, DEFAULTS, rng):
        [index] = changed(genome.body, child.body)
        assert len(changed(genome.body[index].size, child.body[index].size)) == 3
        assert child.brain == genome.brain
    if child := add_links(genome, DEFAULTS, rng):
        assert (child.body[:count], child.brain[:count]) == (genome.body, genome.brain)
    if child := remove_link(genome, DEFAULTS, rng):

        def parts(of):
            return {(link.size, *branch(of.body, i), of.brain[i]) for i, link in enumerate(of.body)}

        assert parts(child) < parts(genome)
        assert len(child.body) == count - 1


def test_added_links_may_pass_the_depth_limit_but_not_the_link_limit():
    genome, rng, cubes = grown(0, max_side=1), np.random.default_rng(0), GenomeSettings(max_side=1)
    for _ in range(600):
        genome = add_links(genome, cubes, rng) or genome
    assert_legal(genome)
    assert len(genome.body) == 64
    assert max(len(branch(genome.body, index)) for index in range(64)) > 3


@pytest.mark.parametrize(
    ("mutation", "genome"),
    [
        (remove_sensor, built(link(CUBE, sensor=True), link(CUBE, 0))),
        (add_sensor, built(link(CUBE, sensor=True), link(CUBE, 0, sensor=True))),
        (remove_link, built(link(CUBE, sensor=True), link(CUBE, 0))),
        (remove_link, built(link(CUBE), link(CUBE, 0), link(CUBE, 1, sensor=True))),
    ],
    ids=["last sensor", "no plain link", "last joint", "last sensor is the leaf"],
)
def test_a_mutation_that_would_break_a_rule_is_aborted(mutation, genome):
    assert mutation(genome, DEFAULTS, np.random.default_rng(0)) is None


@given(SEEDS)
def test_only_soft_bodies_have_stiffness_genes_and_they_span_16_fold(seed):
    soft, rng = robot_settings(engine="soft"), np.random.default_rng(seed)
    assert {part.stiffness for part in grown(seed).body} == {1}
    genome = random_genome(soft, rng)
    child = change_stiffness(genome, soft, rng)
    assert len(changed(genome.body, child.body)) == 1
    assert child.brain == genome.brain
    assert all(1 / 4 <= part.stiffness <= 4 and part.stiffness != 1 for part in child.body)


def test_soft_searches_mutate_stiffness():
    soft, rng = robot_settings(engine="soft", body_schedule=1), np.random.default_rng(0)
    counts = Counter(mutate(grown(1), soft, rng, progress=0)[1] for _ in range(1200))
    assert counts["change-stiffness"] == pytest.approx(200, abs=50)


EVERYTHING = GenomeSettings(
    clock_input=True,
    bias_input=True,
    angle_inputs=True,
    bearing_input=True,
    small_step_chance=0.5,
    stretch_link_odds=20,
    turn_axis_odds=20,
    mirror_limb_odds=60,
)


@settings(max_examples=15)
@given(SEEDS)
def test_small_steps_and_mirrors_obey_every_rule_too(seed):
    rng = np.random.default_rng(seed)
    genome = random_genome(EVERYTHING, rng)
    for _ in range(120):
        child, name = mutate(genome, EVERYTHING, rng, progress=0)
        if child:
            assert (child.body != genome.body) == (name in BODY_MUTATIONS)
            assert_legal(check_genome(child))
            assert 0.4 <= child.clock_hz <= 2.5
            assert len(child.signals) == 5
            assert all(wiring.from_angle for wiring in child.brain[1:])
            genome = child


@given(SEEDS)
def test_a_mirrored_limb_is_the_mirror_image_and_moves_with_or_against_it(seed):
    arm = built(link((2, 2, 2), sensor=True), link((3, 1, 1), 0, "+x", "x"), link((1, 2, 1), 1, "+y", "z"))
    arm = replace(arm, body=(*arm.body, link((1, 2, 1), 1, "-y", "z")), brain=(*arm.brain, arm.brain[2]))
    child = mirror_limb(arm, DEFAULTS, np.random.default_rng(seed))
    centres = np.array(link_centres(child.body))
    np.testing.assert_allclose(centres[4:], centres[1:4] * (-1, 1, 1))
    signs = [child.brain[copy].to_motor[0] / child.brain[copy - 3].to_motor[0] for copy in (4, 5, 6)]
    assert signs in ([1, -1, -1], [-1, 1, 1])


@given(SEEDS)
def test_new_links_can_start_inert(seed):
    genome = grown(seed)
    if child := add_links(genome, GenomeSettings(new_weight_scale=0), np.random.default_rng(seed)):
        assert not any(
            any(wiring.from_sensor + wiring.to_motor) for wiring in child.brain[len(genome.body) :]
        )


@given(SEEDS)
def test_a_brain_is_its_vector(seed):
    first, second = (random_genome(EVERYTHING, np.random.default_rng(seed)) for _ in range(2))
    vector = np.array(brain_vector(first, EVERYTHING))
    halved = with_brain_vector(second, vector / 2, EVERYTHING)
    assert halved.body == first.body
    assert halved.clock_hz == pytest.approx(first.clock_hz**0.5)
    assert brain_vector(halved, EVERYTHING) == pytest.approx(vector / 2)
    assert_legal(with_brain_vector(first, vector * 1e6, EVERYTHING))


@pytest.mark.parametrize("odds", [(1,), (0, 3, 0), (60, 30, 10), (5, 0, 7.3, 10, 15, 0, 40, 8, 0.1)])
def test_picking_by_odds_draws_what_numpy_would(odds):
    ours, numpys, chances = np.random.default_rng(0), np.random.default_rng(0), np.divide(odds, sum(odds))
    for _ in range(500):
        assert pick_by_odds(range(len(odds)), odds, ours) == numpys.choice(len(odds), p=chances)
