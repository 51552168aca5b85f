import os
import resource
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import partial

import imageio_ffmpeg
import numpy as np
import psutil
import pytest
from PIL import Image, ImageGrab

import morpho
from morpho.support.quiet_pybullet import pybullet as pb
from morpho.views.ground import ground_faces
from morpho.views.playback import Playback
from morpho.views.recording import recording_of
from morpho.views.scene import Scene
from morpho.views.stage import Stage
from tests.helpers import cli, cli_process, command, wait_for
from tests.views.looking import first_window_frame


def shows_the_scene(picture):
    """Whether there is a green sensor and a yellow target."""
    red, green, blue = np.asarray(picture.convert("RGB"), np.int16).T
    return ((green > red + 50) & (green > blue + 50)).sum() > 200 and (
        np.minimum(red, green) > blue + 80
    ).any()


def wait_for_the_scene(display, replay):
    def is_shown():
        assert replay.poll() is None, "the replay ended before its scene was seen"
        return shows_the_scene(ImageGrab.grab(xdisplay=display))

    wait_for(is_shown, pause=0.2)


@pytest.mark.parametrize("run", ["small_run", "soft_run"])
def test_the_window_shows_the_robot_and_its_target(run, display, request):
    environment = os.environ | {"DISPLAY": display}
    with subprocess.Popen(
        command("replay", request.getfixturevalue(run).champion), env=environment, stdout=subprocess.PIPE
    ) as window:
        wait_for_the_scene(display, window)
        assert window.wait(timeout=60) == 0
        assert window.stdout.read().count(b"\n") == 1


def test_losing_the_window_ends_the_replay_but_not_the_script(small_run, display):
    script = f"import morpho; morpho.replay({str(small_run.folder)!r}); print('still here')"
    environment = os.environ | {"DISPLAY": display}
    with psutil.Popen([sys.executable, "-c", script], env=environment, stdout=subprocess.PIPE) as user:
        wait_for_the_scene(display, user)
        [window] = user.children()
        window.kill()
        assert user.communicate(timeout=20)[0] == b"still here\n"


def test_a_video_that_cannot_be_written_leaves_the_old_one(small_run, tmp_path):
    (tmp_path / "walk.gif").write_bytes(b"old")
    full_disk = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (20_000, 20_000))
    options = ["--steps", 50, "--video", tmp_path / "walk.gif"]
    result = cli_process("replay", small_run.champion, *options, preexec_fn=full_disk)
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_soft_link_is_drawn_where_its_nodes_are(soft_run):
    stage, client = Stage(Playback.legs_of(morpho.load(soft_run))), pb.connect(pb.DIRECT)
    [lane] = stage.lanes
    Scene(client, stage).show(stage.seconds)
    skin = pb.getBodyUniqueId(pb.getNumBodies(client) - 1, client)
    drawn = pb.getMeshData(skin, -1, flags=pb.MESH_DATA_SIMULATION_MESH, physicsClientId=client)[1]
    pb.disconnect(client)
    np.testing.assert_allclose(drawn, lane.vertices(stage.seconds)[-1], atol=1e-3)
    assert np.abs(lane.vertices(stage.seconds) - lane.vertices(0)).max() > 0.1


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("address", ["", ":7777"])
def test_without_a_display_replay_points_to_video(small_run, address):
    result = cli_process("replay", small_run.champion, env=os.environ | {"DISPLAY": address})
    [line] = result.stderr.splitlines()
    assert result.returncode == 1
    assert "--video" in line


def test_a_gif_shows_the_robot_moving_in_real_time(small_run, tmp_path):
    morpho.replay(small_run.folder, lineage=1, generation=4, video=tmp_path / "walk.GIF")
    with Image.open(tmp_path / "walk.GIF") as gif:
        first = gif.convert("RGB")
        assert gif.n_frames * gif.info["duration"] == pytest.approx(1250, abs=50)
        gif.seek(gif.n_frames - 1)
        assert shows_the_scene(first)
        assert gif.convert("RGB") != first


@pytest.mark.usefixtures("small_frames")
def test_a_seeds_folder_shows_each_champion_in_turn(small_run, tmp_path):
    for name in ("seed-1", "seed-2"):
        shutil.copytree(small_run.folder, tmp_path / name)
    assert cli("replay", tmp_path, "--video", tmp_path / "both.mp4").stdout.count("fitness") == 2
    assert imageio_ffmpeg.count_frames_and_secs(tmp_path / "both.mp4")[1] == pytest.approx(2.5, abs=0.15)


def test_an_episode_other_than_the_scored_one_comes_with_a_note(small_run):
    champion = morpho.load(small_run.champion)
    assert recording_of(champion) is champion.trajectory
    unrecorded = replace(champion, trajectory=None)
    np.testing.assert_array_equal(recording_of(unrecorded)["shape"], champion.trajectory["shape"])
    with pytest.warns(morpho.MorphoNote, match="moves differently"):
        recording_of(replace(unrecorded, fitness=champion.fitness + 1e-9))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lineage": 3}, "from 0 to 2"),
        ({"generation": 13}, "from 0 to 12"),
        ({"generation": [0, "latest"]}, "a whole number, or 'last'"),
        ({"generation": range(33)}, "up to 32 robots"),
        ({"video": "walk.avi"}, ".gif or .mp4"),
    ],
)
def test_bad_choices_are_named(small_run, options, message):
    with pytest.raises(morpho.MorphoError, match=message):
        morpho.replay(small_run.folder, **options)


@pytest.mark.usefixtures("small_frames")
def test_generations_race_in_lanes_that_never_overlap(small_run, soft_run, tmp_path):
    result = cli("replay", small_run.folder, "--generation", "0,6,12", "--video", tmp_path / "race.mp4")
    assert result.stdout.count("fitness") == 3
    assert imageio_ffmpeg.count_frames_and_secs(tmp_path / "race.mp4")[1] == pytest.approx(1.25, abs=0.1)

    champions = [small_run.best(generation=0), morpho.load(soft_run), morpho.load("bodies/runner.pkl")]
    stage = Stage([leg for champion in champions for leg in Playback.legs_of(champion)])
    for seconds in (0, 1, 8):
        spans = [lane.vertices(seconds)[..., 1] for lane in stage.lanes]
        assert spans[0].min() > spans[1].max() > spans[1].min() > spans[2].max()
    assert stage.lanes[2].focus(8)[0] > 25  # the stage's x is toward the target


def test_the_last_generation_is_the_champion_once_there_is_one(small_run, tmp_path, monkeypatch):
    stages = []
    monkeypatch.setattr("morpho.views.replay.show_in_window", stages.extend)
    assert cli("replay", small_run.folder, "--generation", "0-1, Last").returncode == 0
    unfinished = shutil.copytree(small_run, tmp_path / "run", ignore=shutil.ignore_patterns("champion.pkl"))
    morpho.replay(unfinished, generation=[0, "last"])
    labels = [[lane.playback.label for lane in stage.lanes] for stage in stages]
    assert labels == [["gen 0", "gen 1", "champion"], ["gen 0", "last gen"]]
    assert {stage.lanes[-1].playback.champion.serial for stage in stages} == {small_run.totals.best_serial}


def test_a_race_plays_in_the_window(small_run, soft_run, display):
    environment = os.environ | {"DISPLAY": display}
    with subprocess.Popen(command("replay", small_run.folder, soft_run.folder), env=environment) as window:
        wait_for_the_scene(display, window)
        assert window.wait(timeout=60) == 0


def test_a_race_cannot_be_over_before_the_display_has_drawn_it(small_run, soft_run, display, monkeypatch):
    monkeypatch.setenv("DISPLAY", display)
    stage = Stage([leg for run in (small_run, soft_run) for leg in Playback.legs_of(morpho.load(run))])
    assert shows_the_scene(first_window_frame(stage, display))


@pytest.mark.parametrize("terrain", ["flat", "slope", "steps", "rough"])
def test_the_ground_that_is_drawn_is_the_one_that_was_walked_on(small_run, terrain):
    settings = small_run.settings.model_copy(update={"terrain": terrain, "steps": 600, "block_height": 1})
    champion = replace(morpho.load("bodies/runner.pkl"), settings=settings)
    champion = replace(champion, trajectory=champion.scorer.record(champion.robot))
    stage = Stage(Playback.legs_of(champion) * 2)
    faces = np.concatenate(list(ground_faces(stage, stage.focus(0)).values()))
    low, high = faces[..., :2].min(axis=1), faces[..., :2].max(axis=1)
    lane, gaps = stage.lanes[1], []
    for point in np.concatenate(
        [lane.vertices(seconds).reshape(-1, 3) for seconds in np.arange(0, 2.5, 0.2)]
    )[::5]:
        top = faces[((low < point[:2]) & (point[:2] < high)).all(axis=1)][0]
        gaps.append(point[2] - np.interp(point[0], top[:2, 0], top[:2, 2]))
    assert min(gaps) == pytest.approx(0, abs=0.05)
