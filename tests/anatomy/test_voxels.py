"""Voxel bodies: what bonds them, and what is refused."""

import itertools
import json
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from scipy.ndimage import label

import morpho
from morpho.robots.design import design_from_plain, design_to_plain
from tests.helpers import SEEDS


def random_grid(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 6, 3)
    grid = rng.integers(1, 5, shape) * (rng.random(shape) < rng.uniform(0.3, 0.9))
    grid.flat[0] = 3
    return grid


@given(SEEDS)
@settings(max_examples=30, deadline=None, derandomize=True)
def test_voxels_share_a_node_only_where_faces_join_them_round_it(seed):
    grid = random_grid(seed)
    mesh, padded = morpho.voxel_robot(grid).voxels.mesh, np.pad(grid > 0, 1)
    corners, names = np.indices((2, 2, 2)).reshape(3, -1).T, {}
    for (voxel, place), (corner, offset) in itertools.product(enumerate(mesh.places), enumerate(corners)):
        point, node = place + offset, mesh.corners[voxel, corner]
        pieces, _ = label(padded[tuple(slice(at, at + 2) for at in point)])
        assert names.setdefault((*point, pieces[tuple(1 - offset)]), node) == node
        assert mesh.node_places[node].tolist() == point.tolist()
    assert sorted(names.values()) == list(range(len(mesh.node_places)))


@given(SEEDS)
@settings(max_examples=30, deadline=None, derandomize=True)
def test_the_surface_faces_outward_and_holds_the_volume(seed):
    voxels = morpho.voxel_robot(random_grid(seed)).voxels
    a, b, c, d = voxels.mesh.node_places[voxels.mesh.faces].swapaxes(0, 1)
    assert (a * np.cross(c - a, d - b)).sum() / 6 == voxels.count


def test_a_body_stands_with_its_centre_of_mass_over_the_origin():
    grid = np.zeros((9, 9, 9))
    grid[5:7, 2, 4] = 1, 2
    robot = morpho.voxel_robot(grid, palette=[{"density": 1000}, {"density": 3000}])
    nodes, [box] = robot.voxels.rest_nodes, robot.links
    assert [*nodes.min(axis=0), *nodes.max(axis=0)] == pytest.approx(
        [-0.0125, -0.005, 0, 0.0075, 0.005, 0.01]
    )
    assert (box.mass, *box.size) == pytest.approx((0.004, 0.02, 0.01, 0.01))


def test_a_robot_is_its_largest_piece_and_an_edge_is_no_bond():
    grid = np.zeros((4, 4, 1))
    grid[0, 0], grid[1:, 1], grid[3, 3] = 1, 3, 2
    with pytest.warns(morpho.MorphoNote, match="2 of the 5 voxels"):
        assert morpho.load(morpho.voxel_robot(grid)).robot.voxels.materials.sum() == 9


@given(SEEDS)
@settings(max_examples=20, deadline=None, derandomize=True)
def test_a_robot_comes_back_whole_from_the_store_and_from_a_worker(seed):
    grid, rng = random_grid(seed), np.random.default_rng(seed)
    robot = morpho.voxel_robot(
        grid,
        phases=rng.normal(size=grid.shape),
        stiffness=rng.uniform(0.5, 2, grid.shape),
        palette=[{"density": density} for density in rng.uniform(500, 2000, 4)],
        delay=0.1,
        input_weights={"voxel-touch": [1, 2], "bias": [3, 4]},
        motor_weights=[5, 6],
    )
    assert design_from_plain(json.loads(json.dumps(design_to_plain(robot)))) == robot
    assert pickle.loads(pickle.dumps(robot)) == robot
    assert robot != morpho.voxel_robot(grid)


@pytest.mark.parametrize(
    ("materials", "options", "cause"),
    [
        (np.ones((3, 3)), {}, "three dimensions"),
        (np.ones((33, 1, 1)), {}, "1 to 32"),
        (np.ones((0, 1, 1)), {}, "1 to 32"),
        (np.zeros((2, 2, 2)), {}, "empty"),
        ([[[5]]], {}, "material 5"),
        ([[[-1]]], {}, "material -1"),
        ([[[1.5]]], {}, "material 1.5"),
        ([[[np.nan]]], {}, "material nan"),
        ([[["1"]]], {}, "not all numbers"),
        ([[[1, 1], [1]]], {}, "differ in length"),
        ([[[1]]], {"phases": [1, 2]}, "shape"),
        ([[[1]]], {"phases": np.inf}, "phase"),
        ([[[1]]], {"stiffness": 0}, "stiffness"),
        ([[[1]]], {"voxel_size": 0}, "wide"),
        ([[[1]]], {"clock_hz": -1}, "clock_hz"),
        ([[[1]]], {"palette": []}, "palette"),
        ([[[1]]], {"palette": [{"amplitude": 2}]}, "amplitude"),
        ([[[1]]], {"palette": [{"friction": 1, "static_friction": 0.5}]}, "static_friction"),
        ([[[1]]], {"input_weights": {"bias": [1, 2]}, "motor_weights": [1]}, "each hidden neuron"),
    ],
)
def test_a_bad_grid_gets_one_line(materials, options, cause):
    with pytest.raises(morpho.MorphoError, match=cause) as refusal:
        morpho.voxel_robot(materials, **options)
    assert "\n" not in str(refusal.value)
