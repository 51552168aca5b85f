from io import BytesIO

import numpy as np
import pytest
import trimesh

import morpho
from morpho.anatomy.formats.stl import body_stl


def without(shape, *places):
    grid = np.ones(shape, int)
    for place in places:
        grid[place] = 0
    return grid


GRIDS = {
    "one voxel": np.pad([[[1]]], 2),
    "a cavity": without((3, 3, 3), (1, 1, 1)),
    "an edge between two plates": without((2, 2, 3), (0, 0, 1), (1, 1, 1)),
    "cavities that meet at a corner": without((4, 4, 4), (1, 1, 1), (2, 2, 2)),
    "a chequerboard": np.indices((3, 3, 3)).sum(axis=0) % 2,
    "noise": np.random.default_rng(0).random((7, 6, 5)) < 0.6,
}


@pytest.mark.parametrize("name", GRIDS)
def test_the_surface_is_watertight_and_in_millimetres(name):
    voxels = morpho.voxel_robot(GRIDS[name], voxel_size=0.02).voxels
    content = body_stl(voxels)
    mesh = trimesh.load_mesh(BytesIO(content), "stl")
    assert mesh.is_watertight and mesh.is_winding_consistent
    assert mesh.volume == pytest.approx(voxels.count * 20**3, rel=0.003)
    assert mesh.extents == pytest.approx(np.multiply(voxels.box.size, 1000))
    stated_normals = np.ndarray((len(mesh.faces), 3), "<f4", content, 84, (50, 4))
    assert np.allclose(stated_normals, mesh.face_normals)
