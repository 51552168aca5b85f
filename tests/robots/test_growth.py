from collections import Counter
from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given

from morpho.anatomy.geometry import mean_by_mass
from morpho.anatomy.robot import Joint
from morpho.robots.design import build, build_all, design_to_plain
from morpho.robots.trees.body import branches, intersects_itself, limb
from morpho.robots.trees.development import develop
from morpho.robots.trees.genome import check_genome, with_new_brain
from morpho.robots.trees.growth import open_faces
from morpho.support.errors import MorphoError
from tests.helpers import DEFAULTS, SEEDS, built, grown, link, robot_settings
from tests.robots.rules import assert_legal, branch


@given(SEEDS)
def test_random_genomes_obey_every_rule(seed):
    genome = grown(seed)
    assert_legal(genome)
    assert check_genome(genome) is genome
    assert 4 <= len(genome.body) <= 9
    assert max(len(branch(genome.body, index)) for index in range(len(genome.body))) <= 3
    assert len(genome.brain[1].to_motor) == 4


def test_random_bodies_cover_sizes_faces_axes_and_sensors():
    bodies = [grown(seed).body for seed in range(1200)]
    links = [link for body in bodies for link in body[1:]]
    assert Counter(map(len, bodies)) == pytest.approx(dict.fromkeys(range(4, 10), 200), abs=45)
    assert {link.attachment.face for link in links} == {"+x", "-x", "+y", "-y", "+z"}
    axes = Counter(link.attachment.axis for link in links)
    assert axes == pytest.approx(dict.fromkeys("xyz", len(links) / 3), rel=0.07)
    assert np.mean([link.sensor for link in links]) == pytest.approx(0.505, abs=0.02)
    assert any(len(branch(body, len(body) - 1)) == 3 for body in bodies)


@given(SEEDS)
def test_first_link_at_the_depth_limit_senses_if_none_does_yet(seed):
    body = grown(seed, sensor_chance=0).body
    sensors = [index for index, link in enumerate(body) if link.sensor]
    deepest = [index for index in range(len(body)) if len(branch(body, index)) == 3]
    assert len(sensors) == 1
    assert not deepest or sensors == deepest[:1]


def test_a_branch_never_turns_back_on_any_earlier_direction():
    body = (link((1, 1, 1)), link((1, 1, 1), 0, "+x"), link((1, 1, 1), 1, "-y"), link((1, 1, 1), 2, "+z"))
    assert {face for index, face in open_faces(body) if index == 3} == {"+x", "-y", "+z"}
    assert {face for index, face in open_faces(body) if index == 0} == {"-x", "+y", "-y", "+z"}
    assert {index for index, _ in open_faces(body, max_depth=3)} == {0, 1, 2}


def test_branches_and_limbs_follow_parents_however_the_links_are_ordered():
    places = [(0, "+x"), (0, "+y"), (1, "+z"), (2, "+y"), (3, "-y")]
    body = (link((1, 1, 1)), *(link((1, 1, 1), *place) for place in places))
    assert branches(body) == [(), ("+x",), ("+y",), ("+x", "+z"), ("+y", "+y"), ("+x", "+z", "-y")]
    assert [limb(body, base) for base in (1, 2, 5)] == [[1, 3, 5], [2, 4], [5]]


@pytest.mark.parametrize(("width", "intersects"), [(1, False), (1.001, True)])
def test_touching_is_not_intersecting(width, intersects):
    body = (link((1, 1, 1)), link((1, width, 1), 0, "+x"), link((3, 1, 1), 0, "+y"))
    assert intersects_itself(body) == intersects


def test_a_size_that_cannot_fit_is_refused():
    with pytest.raises(MorphoError, match="max_depth"):
        grown(0, max_depth=1, min_initial_links=7)


@given(SEEDS)
def test_a_robot_starts_on_the_ground_above_the_origin(seed):
    genome = grown(seed)
    masses = list(range(1, len(genome.body) + 1))
    links = develop(genome, masses).links
    assert min(link.centre[2] - link.size[2] / 2 for link in links) == pytest.approx(0, abs=1e-12)
    centre = np.average([link.centre for link in links], axis=0, weights=masses)
    assert centre[:2] == pytest.approx([0, 0], abs=1e-12)


@pytest.mark.parametrize("count", [1, 7, 8, 9, 100])
def test_the_mean_by_mass_rounds_as_numpys_average_does(count):
    rng = np.random.default_rng(count)
    vectors, masses = rng.normal(size=(count, 3)), rng.random(count).tolist()
    assert mean_by_mass(vectors, masses).tolist() == np.average(vectors, axis=0, weights=masses).tolist()


def test_siblings_share_their_developed_body_and_keep_their_own_brains():
    parent, settings = grown(0), robot_settings(target=(3, 4))
    child = replace(with_new_brain(parent.body, DEFAULTS, np.random.default_rng(1)), clock_hz=2.0)
    genomes = [parent, grown(1), child]
    first, _, last = robots = build_all(genomes, settings)
    assert robots == [build(genome, settings) for genome in genomes]
    assert last.links is first.links
    assert last.joints is first.joints


def test_a_brain_without_inputs_keeps_its_hidden_neurons():
    neurons = develop(built(link((1, 1, 1)), link((1, 1, 1), 0), hidden=2), [1, 1]).neurons
    assert [(neuron.kind, neuron.sources) for neuron in neurons] == [
        ("hidden", ()),
        ("hidden", ()),
        ("motor", (0, 1)),
    ]


def test_a_plain_design_has_every_field():
    genome = grown(0, clock_input=True)
    for design in (genome, build(genome, robot_settings())):
        assert design_to_plain(design) == asdict(design)


def test_sensors_are_green_and_the_rest_blue():
    sensing, plain = develop(built(link((1, 1, 1), sensor=True), link((1, 1, 1), 0)), [1, 1]).links
    assert (np.argmax(sensing.colour), np.argmax(plain.colour)) == (1, 2)


def test_joint_axes_are_normalised():
    assert Joint("joint", 0, 1, (0, 0, 0), (3, 4, 0)).axis == pytest.approx((0.6, 0.8, 0))
