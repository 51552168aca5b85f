from dataclasses import replace

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image

import morpho
from morpho.views.film import film
from morpho.views.ground import ground_faces
from morpho.views.playback import Playback
from morpho.views.stage import Stage
from tests.views.looking import first_window_frame
from tests.views.voxel_replays import gliding, hues, quadruped

pytestmark = pytest.mark.usefixtures("small_frames")
MUSCLE = np.full((3, 3, 3), 3)


def stage_of(*champions):
    return Stage([Playback.legs_of(champion)[0] for champion in champions])


def first_frame(*champions):
    return next(film([stage_of(*champions)]))


def held_at(activation):
    champion = gliding(morpho.voxel_robot(MUSCLE), seconds=0.1)
    champion.trajectory["activation"][:] = activation
    return champion


def redness(picture):
    """The mean level of the red pixels."""
    return np.asarray(picture.convert("RGB"))[hues(picture)["red"]].mean()


def test_a_muscle_brightens_as_it_swells():
    shrunk, resting, swollen = (redness(first_frame(held_at(level))) for level in (-1, 0, 1))
    assert shrunk + 15 < resting < swollen - 15


def test_the_window_brightens_muscles_and_keeps_materials_apart(display, monkeypatch):
    monkeypatch.setenv("DISPLAY", display)
    champion = gliding(morpho.voxel_robot(quadruped()))
    resting = first_window_frame(stage_of(champion), display)
    champion.trajectory["activation"][:] = champion.robot.voxels.by_voxel("amplitude") > 0
    assert redness(first_window_frame(stage_of(champion), display)) > redness(resting) + 15
    red, green, blue = (np.argwhere(pixels) for pixels in hues(resting).values())
    assert green[:, 1].max() < red[:, 1].min()
    assert np.median(blue[:, 0]) < np.percentile(green[:, 0], 5)  # the bone is on top


@pytest.mark.parametrize("size", [1e-5, 1e-3, 0.5])
def test_a_robot_and_its_ground_look_the_same_at_any_size(size):
    usual, other = (
        first_frame(gliding(morpho.voxel_robot(quadruped(), voxel_size=side), 0.1, 0))
        for side in (0.01, size)
    )
    for name, pixels in hues(usual).items():
        assert pixels.sum() > 100
        assert (pixels != hues(other)[name]).sum() < 0.05 * pixels.sum()
    horizon_row = np.asarray(other.convert("L"), int)[30, :50]
    assert np.count_nonzero(np.abs(np.diff(horizon_row)) > 10) > 1  # there are tiles to judge its speed by


def test_the_surface_follows_its_nodes():
    champion = held_at(0)
    whole = hues(first_frame(champion))["red"].any(axis=1).sum()
    champion.trajectory["shape"][..., 2] /= 4
    assert hues(first_frame(champion))["red"].any(axis=1).sum() < 0.7 * whole


def test_the_ground_hides_what_is_behind_it():
    champion = held_at(0)
    whole = hues(first_frame(champion))["red"].sum()
    champion.trajectory["shape"][..., 2] -= 0.02
    assert 0 < hues(first_frame(champion))["red"].sum() < 0.7 * whole


def test_a_fast_clock_plays_in_slow_motion(tmp_path):
    morpho.replay(gliding(morpho.voxel_robot(MUSCLE, clock_hz=50), 0.06), video=tmp_path / "fast.gif")
    levels = []
    with Image.open(tmp_path / "fast.gif") as gif:
        for frame in range(gif.n_frames):
            gif.seek(frame)
            levels.append(redness(gif))
    is_bright = np.array(levels) > np.mean([min(levels), max(levels)])
    assert np.count_nonzero(is_bright[1:] & ~is_bright[:-1]) == 3  # one for each cycle


def test_small_robots_race_in_their_own_lanes_over_their_own_ground():
    robot = morpho.voxel_robot(quadruped())
    rough = {"terrain": "rough", "block_side": 0.05, "block_height": 0.01}
    stage = stage_of(gliding(robot, lengths=3), gliding(robot, **rough))
    left, right = (lane.vertices(1)[0] for lane in stage.lanes)
    assert left[:, 1].min() > stage.lanes[0].edges[0] > right[:, 1].max()
    corners = np.concatenate(list(ground_faces(stage, stage.focus(0)).values())).reshape(-1, 3)
    heights = corners[:, 2] / np.ptp(right[:, 2]) * 0.06
    assert heights.max() == pytest.approx(0.01, rel=0.1)
    assert heights[corners[:, 1] > stage.lanes[0].edges[0] + 0.1].max() < 0.002


def test_a_voxel_robot_races_rigid_and_soft_trees_at_its_true_size(small_run, soft_run, tmp_path):
    voxels = gliding(morpho.voxel_robot(MUSCLE, voxel_size=0.5), 0.2)
    trees = [morpho.load(run) for run in (small_run, soft_run)]
    assert np.ptp(stage_of(voxels, *trees).lanes[0].vertices(0)[..., 2]) == pytest.approx(1.5)
    assert hues(first_frame(voxels, *trees))["red"].any()
    assert not hues(first_frame(*trees))["red"].any()


def test_a_robot_that_flew_apart_still_has_a_video(tmp_path):
    champion = gliding(morpho.voxel_robot(quadruped()), 0.2)
    shape = champion.trajectory["shape"]
    shape[5:] *= np.random.default_rng(0).normal(0, 1e4, shape[5:].shape)
    shape[10:] = np.nan
    morpho.replay(replace(champion, fitness=None), video=tmp_path / "burst.mp4")
    assert imageio_ffmpeg.count_frames_and_secs(tmp_path / "burst.mp4")[0] == 4
