"""The ground.urdf and world.sdf beside a ludobots pair."""

import shutil
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import morpho
from morpho.runs.experiment import run_experiment
from morpho.runs.groups import Conditions
from morpho.runs.seed_sets import SeedSet
from morpho.views.film import film
from morpho.views.ground import ground_faces
from morpho.views.playback import Playback
from morpho.views.stage import Stage
from tests.anatomy.pyrosim_files import (
    BOX,
    PLAIN_NAMES,
    joint,
    link,
    model,
    nndf,
    plain_fitness,
    sdf,
    urdf,
    write,
)
from tests.helpers import start_episode

pytestmark = pytest.mark.filterwarnings("ignore::morpho.MorphoNote")

STORED_RUN = Path(__file__).parents[1] / "stored/format-1/imported"
ROOT_SENSING = nndf(
    ["sensor Torso", "sensor FrontLeg", "motor Torso_Back Leg", "motor Torso_FrontLeg"],
    [(0, 2, 0.9), (1, 2, -0.5), (0, 3, 0.4), (1, 3, 1.2)],
)
FAR_CRATE = sdf(model("8 8 0.5 0 0 0"))
CLUTTER = sdf(
    model("1.6 0.3 4 0 0.2 0", "<sphere><radius>0.6</radius></sphere>"),  # it lands on the robot
    model("3.7 0.3 0.5 0 0 0.3"),
    model("3.7 0.3 1.5 0 0 0"),
    model("-1 0 1 0 1.5 0", "<cylinder><radius>0.4</radius><length>1</length></cylinder>"),
    model("0 5 2 0 0 0", extra="<static>1</static>"),
)


def ground(middle, size, *more):
    return urdf(link("floor", middle, f'<box size="{size}"/>').replace('value="1"', 'value="0"'), *more)


SLAB, PIT = ground("0 0 -1", "60 60 2"), ground("0 0 -4", "9 9 2")
RAMP = ground(
    "0 0 -1", "60 60 2", joint("floor", "ramp", "3 0 -0.3", "fixed"), link("ramp", "0 0 0", BOX, "0 .4 0")
)


def pair_with(folder, files):
    write(folder, brain=ROOT_SENSING, names=PLAIN_NAMES)
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


@pytest.mark.parametrize(
    "files",
    [
        {"ground.urdf": SLAB},
        {"ground.urdf": PIT},
        {"ground.urdf": RAMP},
        {"world.sdf": FAR_CRATE},
        {"world.sdf": CLUTTER, "ground.urdf": RAMP},
    ],
    ids=["slab", "pit", "ramp", "crate", "clutter"],
)
def test_a_pair_and_its_export_move_in_their_scenery_as_in_plain_pybullet(files, tmp_path, capfd):
    pair = pair_with(tmp_path / "pair", files)
    expected = plain_fitness(pair, 500)
    assert expected != plain_fitness(pair_with(tmp_path / "bare", {}), 500)
    assert morpho.evaluate(pair, steps=500).fitness == pytest.approx(expected, abs=1e-9)
    morpho.export(pair, tmp_path / "out")
    assert plain_fitness(tmp_path / "out", 500) == expected
    assert capfd.readouterr().out == ""


def test_a_resting_object_holds_the_root_s_sensor_on_and_that_is_said(tmp_path):
    with pytest.warns(morpho.MorphoNote, match="root link's sensor"):
        champion = morpho.load(pair_with(tmp_path, {"World.SDF": FAR_CRATE}))
    with closing(start_episode(champion.robot, champion.settings)) as episode:
        episode.advance(10)
        assert episode.network.values[0] == 1
        assert episode.read("touch").tolist() == [False, False, True]  # the motor has lifted one leg


def test_options_replace_the_scenery(tmp_path):
    bare = morpho.evaluate(pair_with(tmp_path / "bare", {"world.sdf": sdf()}), steps=300).fitness
    pair = pair_with(tmp_path / "pair", {"ground.urdf": SLAB, "world.sdf": FAR_CRATE})
    stock = {"stock_ground": True, "ground_friction": 1, "world_objects": False}
    assert morpho.evaluate(pair, steps=300, **stock).fitness == bare
    assert morpho.load(pair).settings.ground_friction == 0.5  # PyBullet's, where the file gives none
    scores = {morpho.evaluate(pair, steps=300, ground_friction=friction).fitness for friction in (0.5, 1)}
    assert len(scores) == 2
    assert morpho.evaluate(pair, steps=300, engine="mujoco", world_objects=False).fitness is not None


@pytest.mark.usefixtures("in_process")
def test_a_run_keeps_its_scenery_and_shows_it(tmp_path):
    pair = pair_with(tmp_path / "pair", {"ground.urdf": RAMP, "world.sdf": CLUTTER})
    small = {"seed": 1, "population": 2, "generations": 1, "steps": 240, "retests": 1}
    run = morpho.evolve(start=pair, out=tmp_path / "run", workers=1, **small)
    assert run.children()[0].fitness == pytest.approx(plain_fitness(pair, 240), abs=1e-9)
    shutil.rmtree(pair)
    champion = morpho.load(run.champion)
    assert morpho.evaluate(champion).fitness == champion.fitness

    stage = Stage(Playback.legs_of(champion))
    start, end = (stage.lanes[0].playback.vertices(frame)[3:].mean(axis=1) for frame in (0, -1))
    assert start[0] == pytest.approx([1.6, 0.3, 4], abs=1e-6)
    assert end[0, 2] < 3  # the ball has fallen,
    assert end[-1] == pytest.approx([0, 5, 2])  # and the static box has not
    highest = max(quads[..., 2].max() for quads in ground_faces(stage, stage.focus(0)).values())
    assert highest == pytest.approx(-0.3 + (np.sin(0.4) + np.cos(0.4)) / 2)  # the top of the ramp
    red, green, blue = np.asarray(next(film([Stage([_first_frame(stage.lanes[0].playback)])])), int).T
    assert ((red > green + 20) & (green > blue + 20) & (blue > 40)).mean() > 0.02  # objects are tan


def _first_frame(playback):
    trajectory = playback.trajectory
    channels = {name: values[:1] for name, values in trajectory.channels.items()}
    return Playback(
        playback.champion, morpho.Trajectory(trajectory.steps[:1], channels, False), playback.goal
    )


def test_a_stored_run_keeps_the_wide_ground_that_it_was_scored_on():
    champion = morpho.load(STORED_RUN / "champion.pkl")
    assert not champion.settings.stock_ground
    assert not champion.robot.scenery.ground


@pytest.mark.usefixtures("in_process")
def test_an_experiment_of_format_1_goes_on_without_the_scenery_that_it_never_had(tmp_path):
    old = morpho.Run(shutil.copytree(STORED_RUN, tmp_path / "out/old/seed-1"))
    trials = SeedSet(seeds=[1], settings=old.store.get("settings"), founder=old.store.get("founder"))
    trials.save(tmp_path / "out/old")
    Conditions(folders={"old": "old"}).save(tmp_path / "out")
    (write(tmp_path / "pair") / "world.sdf").write_text(FAR_CRATE)
    settings = "population = 3\ngenerations = 3\nsteps = 12\nretests = 2"
    (tmp_path / "study.toml").write_text(f'seeds = [1, 2]\nfrom = "pair"\n{settings}\n[conditions.old]')
    run_experiment(tmp_path / "study.toml", tmp_path / "out", None, None, None)
    added = morpho.load(tmp_path / "out/old/seed-2")
    assert (added.settings.stock_ground, added.robot.scenery.props) == (False, ())


def test_a_jump_does_not_depend_on_the_height_of_a_ground_of_its_own(tmp_path):
    def jump(top):
        body = urdf(
            link("a", f"0 0 {top + 0.5}"), joint("a", "b", f"0.5 0 {top + 0.5}"), link("b", "0.5 0 0")
        )
        write(tmp_path, body, nndf(["sensor b", "motor a_b"], [(0, 1, 9)]))
        (tmp_path / "ground.urdf").write_text(ground(f"0 0 {top - 1}", "60 60 2"))
        return morpho.evaluate(tmp_path, task="jump", steps=120, motor_torque=500, motor_range=1).fitness

    assert jump(-1) == pytest.approx(jump(0), abs=0.01)
    assert jump(0) > 0.1


def test_a_plane_urdf_that_is_left_out_is_named(tmp_path):
    with pytest.warns(morpho.MorphoNote, match=r"plane\.urdf is left out.*ground\.urdf"):
        morpho.load(pair_with(tmp_path, {"plane.urdf": RAMP}))


def test_walking_off_the_stock_plane_is_a_fall_and_no_divergence(tmp_path):
    pair = write(tmp_path, urdf(link("a", "103 0 1")), nndf([], []), PLAIN_NAMES)
    assert morpho.evaluate(pair, steps=500).fitness == pytest.approx(np.hypot(203, 100))


@pytest.mark.parametrize(
    ("files", "settings", "message"),
    [
        ({"world.sdf": FAR_CRATE}, {"engine": "mujoco"}, "world_objects=false"),
        ({"world.sdf": FAR_CRATE}, {"terrain": "slope"}, "world_objects=false"),
        ({"ground.urdf": RAMP}, {"engine": "mujoco"}, "level slab"),
        ({"ground.urdf": urdf(link("floor", "0 0 -1"))}, {}, r"ground\.urdf: this ground would move"),
        (
            {"world.sdf": sdf(model("0 0 0 0 0 0", "<mesh/>"))},
            {},
            r'world\.sdf: in <model name="Box">.*<mesh>',
        ),
        ({"world.sdf": sdf(model("0 0"))}, {}, "6 finite numbers"),
        ({"world.sdf": sdf(*[model("0 0 0 0 0 0")] * 1001)}, {}, "1001 objects"),
        ({"world.sdf": FAR_CRATE[:-9]}, {}, r"world\.sdf is cut short.*move that file away"),
    ],
    ids=range(8),
)
def test_scenery_that_cannot_be_run_is_refused_by_name(files, settings, message, tmp_path):
    with pytest.raises(morpho.MorphoError, match=message):
        morpho.evaluate(pair_with(tmp_path, files), **settings)
