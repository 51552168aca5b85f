"""URDFs that PyBullet runs, beyond what pyrosim writes, and what their exports keep."""

import math
import re
from contextlib import closing
from pathlib import Path
from xml.etree.ElementTree import parse

import mujoco
import numpy as np
import pybullet_data
import pytest
from scipy.spatial.transform import Rotation

import morpho
from morpho.anatomy.inertia import inertia_tensor
from morpho.anatomy.robot import Piece
from morpho.views.playback import Playback
from tests.anatomy.pyrosim_files import (
    BODY,
    BRAIN,
    LIMIT,
    PLAIN_NAMES,
    joint,
    link,
    nndf,
    plain_fitness,
    urdf,
    write,
)
from tests.helpers import start_episode

TOE = re.search("<collision>.*</collision>", link("toe", "1 0.4 -0.8", '<sphere radius="0.3"/>', "0.3 0 0"))[
    0
]
MARK = joint("Torso", "Mark", "0 0 3", "fixed") + re.sub(
    "<collision>.*</collision>", "", link("Mark", "0 0 0")
)
SURFACE = (
    '<contact><friction_anchor/><lateral_friction value="0.9"/><rolling_friction value="0.02"/>'
    '<spinning_friction value="0.1"/><restitution value="0.5"/><stiffness value="30000"/>'
    '<damping value="1000"/><inertia_scaling value="3"/><contact_cfm value="0"/></contact>'
)


def with_front_leg(extra):
    return BODY.replace('<link name="FrontLeg">', f'<link name="FrontLeg">{extra}')


BODIES = {
    "no size": BODY.replace("1 1 1", "0 0 0", 1),
    "no shape": BODY.replace("</robot>", MARK + "</robot>"),
    "two shapes": with_front_leg(TOE),
    "contact tags": with_front_leg(SURFACE),
    "collision filter": BODY.replace(
        '<collision><origin xyz="-', '<collision group="0" mask="0"><origin xyz="-'
    ),
    "fixed root": BODY.replace('<mass value="1"', '<mass value="0"', 1),
    "narrow limits": BODY.replace("3.14159", "0.1"),  # PyBullet holds a continuous joint's target in them too
}


@pytest.mark.parametrize("kind", BODIES)
def test_a_body_and_its_export_move_as_in_plain_pybullet(kind, tmp_path):
    pair = write(tmp_path / "pair", BODIES[kind], BRAIN, PLAIN_NAMES)
    expected = plain_fitness(pair, 400)
    assert expected != plain_fitness(write(tmp_path / "usual", names=PLAIN_NAMES), 400)
    assert morpho.evaluate(pair, steps=400).fitness == pytest.approx(expected, abs=1e-9)
    morpho.export(pair, tmp_path / "out")
    assert plain_fitness(tmp_path / "out", 400) == expected
    model = mujoco.MjModel.from_xml_path(str(tmp_path / "out/robot.xml"))
    assert model.ngeom == 1 + BODIES[kind].count("<collision")
    assert model.nq == (2 if kind == "fixed root" else 9)


@pytest.mark.filterwarnings("ignore::morpho.MorphoNote")
@pytest.mark.parametrize(
    "name", ["humanoid/humanoid", "a1/a1", "quadruped/minitaur", "biped/biped2d_pybullet", "racecar/racecar"]
)
def test_pybullet_s_own_robots_run(name):
    path = Path(pybullet_data.getDataPath(), f"{name}.urdf")
    assert morpho.evaluate(path, steps=250).fitness == pytest.approx(math.hypot(100, 100), abs=1.5)


def test_a_retest_leaves_a_fixed_root_where_it_is(tmp_path):
    evaluation = morpho.evaluate(write(tmp_path, BODIES["fixed root"]), steps=50, retests=2)
    assert evaluation.retests.fitnesses == (evaluation.fitness,) * 2


def test_each_shape_of_a_link_is_drawn_where_it_is(tmp_path):
    body = with_front_leg(TOE).replace("</robot>", MARK + "</robot>")
    champion = morpho.load(write(tmp_path, body), steps=480)
    [playback] = Playback.legs_of(champion)
    middles = [(1.5, 0.3, 1.5), (0.5, 0.3, 0.5), (3, 0.7, 0.2), (2.5, 0.3, 0.5)]
    assert playback.vertices(0).mean(axis=1) == pytest.approx(np.array(middles), abs=1e-6)
    assert playback.vertices(-1)[..., 2].min() == pytest.approx(0, abs=0.03)
    described = morpho.show(champion, picture=tmp_path / "robot.png")
    assert "FrontLeg: 2 shapes within" in described
    assert "Mark: no shape" in described


def arm(lower, upper):
    """A heavy base, and an arm whose motor aims for 0.4 rad."""
    limit = f'<limit lower="{lower}" upper="{upper}" effort="30" velocity="2"/>'
    base = link("base", "0 0 1", '<box size="2 2 2"/>').replace('value="1"', 'value="50"')
    body = urdf(base, joint("base", "arm", "1 0 1.5").replace(LIMIT, limit), link("arm", "0.5 0 0"))
    return body, nndf(["sensor base", "motor base_arm"], [(0, 1, 9)])


@pytest.mark.parametrize("engine", ["pybullet", "mujoco", "rigid"])
@pytest.mark.parametrize(
    ("torque", "lower", "upper"),
    [(0, 0, 0), (100, 0, 0), (100, -0.2, -0.2), (0, -0.1, 0.1), (100, -0.1, 0.1)],
)
def test_a_joint_stays_within_its_limits(engine, torque, lower, upper, tmp_path):
    champion = morpho.load(write(tmp_path, *arm(lower, upper)), engine=engine, motor_torque=torque)
    with closing(start_episode(champion.robot, champion.settings)) as episode:
        episode.advance(240)
        base, swung = Rotation.from_quat(episode.read("shape")[:, 3:])
    assert (base.inv() * swung).as_rotvec()[1] == pytest.approx(upper, abs=0.002)


def test_a_locked_joint_holds_in_the_mjcf_export(tmp_path):
    morpho.export(write(tmp_path / "pair", *arm(0, 0)), tmp_path)
    data = mujoco.MjData(model := mujoco.MjModel.from_xml_path(str(tmp_path / "robot.xml")))
    data.ctrl[:], data.qfrc_applied[-1] = 1, 200
    mujoco.mj_step(model, data, 240)
    assert data.joint("base_arm").qpos == pytest.approx(0, abs=0.002)


def test_an_export_keeps_what_pybullet_ignores_and_gives_a_sphere_its_inertia(tmp_path):
    extras = (
        '<limit lower="-1" upper="1" effort="30" velocity="2"/><dynamics friction="5"/><mimic joint="a_b"/>'
    )
    ball = '<sphere radius="0.25"/>'
    links = (link(name, "0 0 0", ball) for name in "abc")
    body = urdf(*links, joint("a", "b", "1 0 0"), joint("b", "c", "1 0 0").replace(LIMIT, extras))
    with pytest.warns(morpho.MorphoNote, match=r"<mimic> \(joint 'b_c'\) and friction \(joint 'b_c'\)"):
        morpho.export(write(tmp_path / "pair", body, None), tmp_path)
    exported = parse(tmp_path / "body.urdf")
    kept = {each.tag: each.attrib for each in exported.find("joint[@name='b_c']")}
    assert (kept["limit"]["effort"], kept["limit"]["velocity"]) == ("30.0", "2.0")
    assert (kept["dynamics"]["friction"], kept["mimic"]["joint"]) == ("5.0", "a_b")
    assert float(exported.find("link/inertial/inertia").get("ixx")) == pytest.approx(2 / 5 * 0.25**2)


def test_the_inertia_of_any_shapes_is_what_mujoco_makes_of_them():
    turn = tuple(Rotation.from_euler("xyz", [0.3, 0.5, 0.7]).as_quat())
    pieces = [
        Piece("box", (1, 2, 3), (1, 0, 0), turn),
        Piece("sphere", (1, 1, 1), (0, 2, 0)),
        Piece("cylinder", (1, 1, 2), (0, 0, -1), turn),
        Piece("capsule", (0.6, 0.6, 3), (-2, 1, 1), turn),
    ]
    sizes = [".5 1 1.5", ".5", ".5 1", ".3 1.5"]
    geoms = "".join(
        '<geom type="{}" size="{}" pos="{} {} {}" quat="{} {} {} {}"/>'.format(
            piece.shape, size, *piece.centre, *np.roll(piece.orientation, 1)
        )
        for piece, size in zip(pieces, sizes, strict=True)
    )
    body = mujoco.MjModel.from_xml_string(
        f"<mujoco><worldbody><body>{geoms}</body></worldbody></mujoco>"
    ).body(1)
    axes = Rotation.from_quat(np.roll(body.iquat, -1)).as_matrix()
    expected = axes @ np.diag(body.inertia) @ axes.T
    assert inertia_tensor(body.mass[0], pieces) == pytest.approx(expected, rel=1e-4)


@pytest.mark.filterwarnings("ignore::morpho.MorphoNote")
def test_a_body_may_have_all_of_pybullet_s_coordinates_and_no_more(tmp_path):
    def chain(kinds):
        links = (link(f"l{n}", "0 0 0.5") for n in range(len(kinds) + 1))
        joints = (joint(f"l{n}", f"l{n + 1}", "1 0 0", kind) for n, kind in enumerate(kinds))
        return write(tmp_path, urdf(*links, *joints), None)

    fullest = morpho.load(chain(["spherical"] * 30 + ["revolute"]), steps=20)  # 7 + 30 × 4 + 1
    places = fullest.scorer.record(fullest.robot)["shape"][-1, :, :3]
    assert places == pytest.approx(np.array([(n, 0, 0.5) for n in range(32)]), abs=0.01)
    with pytest.raises(morpho.MorphoError, match=r"129 coordinates.*128"):
        morpho.load(chain(["spherical"] * 30 + ["revolute"] * 2))


@pytest.mark.parametrize(
    ("name", "content", "named"),
    [
        ("blob.xml", '<?xml version="1.0"?>\n<VXA Version="1.1"/>', "Voxelyze"),
        ("grid.json", '{"grid_width": 1}', "EvoGym"),
        ("body.xml", BODY, "must end in .urdf"),
        ("arm.urdf", "<mujoco/>", "MJCF"),
        ("wide.txt", "<mujoco/>".encode("utf-16"), "MJCF"),
        ("leg.STL", "solid leg", "3D mesh"),
        ("notes", "Monday", "not a morpho champion"),
    ],
)
def test_another_format_is_named_with_those_that_are_read(name, content, named, tmp_path):
    write(tmp_path, content, None, (name, "none"))
    with pytest.raises(morpho.MorphoError, match=rf"{named}.*reads a champion's \.pkl.*\.toml.*\.urdf"):
        morpho.load(tmp_path / name)


def test_morpho_s_own_mjcf_is_named_as_that(tmp_path):
    morpho.export("snake", tmp_path)
    with pytest.raises(morpho.MorphoError, match=r"robot\.xml is a MuJoCo model"):
        morpho.load(tmp_path / "robot.xml")
