import json
import math
import re
import warnings
from contextlib import closing

import mujoco
import numpy as np
import pytest
from hypothesis import given, strategies

import morpho
from morpho.physics.world import Nudge
from morpho.views.playback import Playback
from tests.anatomy.pyrosim_files import (
    BODY,
    BRAIN,
    PLAIN_NAMES,
    joint,
    link,
    nndf,
    plain_fitness,
    urdf,
    write,
)
from tests.helpers import cli, cli_process, simulate, start_episode

QUARTER = "0 1.5707963267948966 0"
SHAPES = urdf(
    link("ball", "3 -2 2.5", '<sphere radius="0.5"/>'),
    joint("ball", "pill", "3.5 -2 2.5", rpy="0 0 0.3"),
    link("pill", "0.7 0 0", '<capsule radius="0.2" length="1"/>', rpy=f"[{QUARTER.replace(' ', ', ')}]"),
    joint("ball", "can", "2.5 -2 2.5", "continuous", "1 0 0"),
    link("can", "-0.5 0 0", '<cylinder radius="0.3" length="1"/>', rpy=QUARTER, inertial_rpy="0 0 0"),
    joint("can", "lid", "-1 0 0", "fixed", "0 0 0"),
    link("lid", "-0.5 0 0"),
    joint("ball", "idle", "3 -1.5 2.5"),
    link("idle", "0 0.5 0"),
)
SHAPES_BRAIN = nndf(
    ["sensor pill", "sensor lid", "motor ball_pill", "motor ball_can"], [(0, 2, 1), (1, 2, -0.4)]
)


@pytest.mark.parametrize(("body", "brain"), [(BODY, BRAIN), (SHAPES, SHAPES_BRAIN)], ids=["boxes", "shapes"])
def test_the_original_files_score_the_same_in_plain_pybullet(body, brain, tmp_path):
    pair = write(tmp_path / "pair", body, brain, PLAIN_NAMES)
    morpho.export(pair, tmp_path / "out")
    assert morpho.evaluate(pair).fitness == pytest.approx(plain_fitness(pair), abs=1e-9)
    assert morpho.evaluate(tmp_path / "out").fitness == morpho.evaluate(pair).fitness


def test_every_shape_is_drawn_and_exported_where_it_is(tmp_path):
    champion = morpho.load(write(tmp_path, SHAPES, SHAPES_BRAIN), steps=600)
    [playback] = Playback.legs_of(champion)
    start = playback.vertices(0)
    assert np.ptp(start[2], axis=0) == pytest.approx([1, 0.6, 0.6], abs=0.02)
    assert start[1].mean(axis=0) == pytest.approx([3.5 + 0.7 * math.cos(0.3), -2 + 0.7 * math.sin(0.3), 2.5])
    assert playback.vertices(-1)[..., 2].min() == pytest.approx(0, abs=0.03)
    morpho.export(champion, tmp_path / "out")
    data = mujoco.MjData(model := mujoco.MjModel.from_xml_path(str(tmp_path / "out/robot.xml")))
    mujoco.mj_kinematics(model, data)
    assert data.geom_xpos[1:] == pytest.approx(start.mean(axis=1))
    assert abs(data.geom("solid2").xmat[2]) == pytest.approx(1)  # the cylinder lies along x


def test_neurons_update_in_file_order_and_in_place(tmp_path):
    synapses = [(1, 0, 9), (0, 0, 0.5), (1, 0, 2), (0, 1, 5), (0, 2, 1), (1, 77, 1)]
    write(tmp_path, brain=nndf(["hidden", "sensor Torso", "motor Torso_FrontLeg"], synapses))
    with pytest.warns(morpho.MorphoNote, match="1 of its synapses lead to no neuron"):
        champion = morpho.load(tmp_path)
    hidden = sensor = 0
    with closing(start_episode(champion.robot, champion.settings)) as episode:
        for _ in range(5):
            episode.advance(1)
            hidden, sensor = (
                math.tanh(2 * sensor + 0.5 * (2 * sensor)),
                -1,
            )  # a self-synapse reads the sum so far
            assert episode.network.values.tolist() == [hidden, sensor, math.tanh(hidden)]


@pytest.mark.parametrize(
    ("kind", "axis", "said"), [("revolute", "1 1 0", "normalised"), ("spherical", "0 0 1", "spherical")]
)
def test_odd_joints_get_a_note_turn_as_asked_and_make_no_momentum(kind, axis, said, tmp_path):
    body = urdf(link("a", "0 0 9"), joint("a", "b", "0.5 0 9", kind, axis), link("b", "0.5 0 0"))
    with pytest.warns(morpho.MorphoNote, match=said):
        champion = morpho.load(write(tmp_path, body, nndf(["sensor a", "motor a_b"], [(0, 1, 9)])), gravity=0)
    trajectory = simulate(champion.robot, champion.settings, channels=("centre", "shape", "work"))
    assert trajectory["work"][-1] > 0.15
    assert math.dist(*trajectory["centre"]) < 0.05
    assert 2 * math.acos(abs(np.dot(*trajectory["shape"][-1, :, 3:]))) == pytest.approx(0.4, abs=0.01)


def test_a_nudge_keeps_an_imported_start(tmp_path):
    champion = morpho.load(write(tmp_path, SHAPES, SHAPES_BRAIN), steps=1)
    plain, nudged = (
        simulate(champion.robot, champion.settings, n)["centre"][0] for n in (Nudge(), Nudge(0.01, 0.005))
    )
    assert nudged == pytest.approx(plain, abs=0.03)


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.encode("utf-16"),
        lambda text: text + "\r\n\0",
        lambda text: text.replace("<robot ", '<robot xmlns="urn:a" xacro:undeclared="1" '),
        lambda text: '\n<?xml version="1.0"?>\n<!-- mine -->' + text.replace('"', "'") + "\n\n",
        lambda text: (
            text.replace("revolute", "Revolute").replace('"motor', '"MOTOR').replace("linkName", "linkname")
        ),
        lambda text: text.replace("0.3 1", "3e-1\t 1"),
    ],
)
def test_files_as_people_save_them_read_the_same(respell, tmp_path):
    messy = write(tmp_path / "messy", respell(BODY), respell(BRAIN), ("Body.URDF", "b.nndf"))
    assert morpho.load(messy).genome == morpho.load(write(tmp_path / "clean")).genome


BOMB = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))


@pytest.mark.parametrize(
    ("body", "brain", "message"),
    [
        (
            BODY.replace('"0 1 0"', '"[1 0 1]"'),
            BRAIN,
            r'body0.urdf: in <joint name="Torso_Back Leg">, <axis .* write 3',
        ),
        (BODY.replace('"0 1 0"', '"0 0 0"'), BRAIN, "no direction"),
        (BODY.replace("1.5 0.3", "nan 0.3"), BRAIN, "finite"),
        (BODY.replace('"1 1 1"', '"1 -1 1"'), BRAIN, "link 'Torso' has the size"),
        (BODY.replace('value="1"', 'value="0"'), BRAIN, "mass of 0"),
        (BODY.replace("<box size", "<mesh filename"), BRAIN, "cannot simulate a <mesh>"),
        (BODY.replace("continuous", "planar"), BRAIN, "joint type 'planar'"),
        (BODY.replace("</robot>", joint("FrontLeg", "Torso", "0 0 0") + "</robot>"), BRAIN, "own ancestor"),
        (BODY.replace("</robot>", link("spare", "0 0 0") + "</robot>"), BRAIN, "'spare' has a parent"),
        (re.sub("<collision>.*</collision>", "", BODY), BRAIN, "0 <collision> shapes"),
        (BODY[:500], BRAIN, "cut short"),
        (f'<!DOCTYPE r [<!ENTITY e0 "x">{BOMB}]><robot name="&e10;"/>', BRAIN, "not XML"),
        (urdf(*(link(n, "0 0 0") for n in range(101))), BRAIN, "101 links"),
        (BODY, " " * 21_000_000, "over 20 MB"),
        (
            BODY,
            BRAIN.replace('"FrontLeg', '"Frontleg'),
            r'brain12.nndf: in <neuron name="1".*did you mean FrontLeg',
        ),
        (BODY, BRAIN.replace("Torso_FrontLeg", "Neck"), "no joint in the body named 'Neck'"),
        (BODY, BRAIN.replace("1.4", "inf"), "finite"),
        (BODY, BODY, "starts with <robot>"),
        (None, BRAIN, "one .urdf"),
    ],
    ids=range(19),
)
def test_a_bad_pair_is_refused_by_file_and_element(body, brain, message, tmp_path):
    with pytest.raises(morpho.MorphoError, match=message):
        morpho.load(write(tmp_path, body, brain))


@given(strategies.data())
def test_a_mangled_pair_runs_or_is_refused(tmp_path_factory, data):
    texts = [SHAPES, SHAPES_BRAIN]
    which = data.draw(strategies.integers(0, 1))
    spot = data.draw(
        strategies.sampled_from(list(re.finditer(r'(?<=")[^"<>=]+(?=")|<[^<]*/>', texts[which])))
    )
    junk = data.draw(
        strategies.sampled_from(["", "0", "-1", "1e300", "1e-300", "ball", "fixed", "0 0 0", "9 9 9", "é"])
    )
    texts[which] = texts[which][: spot.start()] + junk + texts[which][spot.end() :]
    try:
        with warnings.catch_warnings(action="ignore", category=morpho.MorphoNote):
            fitness = morpho.evaluate(write(tmp_path_factory.mktemp("pair"), *texts), steps=20).fitness
    except morpho.MorphoError as error:
        assert re.match(r".*(urdf|nndf)\b[^\n]*$", str(error))
    else:
        assert fitness is None or math.isfinite(fitness)


@pytest.mark.parametrize(
    ("brain", "algorithm"),
    [(BRAIN, "hill-climber"), (None, "afpo"), (BRAIN, "halving"), (None, "cma-es")],
    ids=range(4),
)
@pytest.mark.usefixtures("in_process")
def test_a_search_evolves_only_the_brain(brain, algorithm, tmp_path):
    pair = write(tmp_path / "pair", brain=brain)
    small = {"seed": 1, "population": 4, "generations": 8, "steps": 200, "retests": 1}
    run = morpho.evolve(start=pair, algorithm=algorithm, out=tmp_path / "run", workers=1, **small)
    founder, champion = morpho.load(pair).genome, morpho.load(run.champion)
    assert {run.from_row(child).genome.body for child in run.store.kept()} == {founder.body}
    assert len({child.fitness for child in run.children()}) > 5
    assert len({child.fitness for child in run.children()[:2]}) == (1 if brain else 2)
    if algorithm == "hill-climber":
        assert [each.sources for each in champion.genome.neurons] == [
            each.sources for each in founder.neurons
        ]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"engine": "soft"}, "URDF body"),
        ({"engine": "mujoco"}, "link 'ball'"),
        ({"mutate": "both"}, "only its brain"),
    ],
)
@pytest.mark.usefixtures("in_process")
def test_what_cannot_take_an_imported_body_says_so(settings, message, tmp_path):
    with pytest.raises(morpho.MorphoError, match=message):
        morpho.evolve(start=write(tmp_path / "pair", SHAPES, SHAPES_BRAIN), out=tmp_path / "run", **settings)
    assert not (tmp_path / "run").exists()


def test_the_commands_take_two_paths_and_say_what_they_ran_with(tmp_path):
    write(tmp_path, BODY.replace('"0 1 0"', '"0 2 0"'))
    (tmp_path / "body1.urdf").write_text(BODY)
    assert "one .urdf" in cli("evaluate", ".", cwd=tmp_path).stderr
    pair, options = ["body0.urdf", "brain12.nndf"], ["--steps", 20, "--force", 50, "--range", 1]
    # In a process of its own, so that anything PyBullet prints from C would be seen.
    result = cli_process("evaluate", *pair, *options, "--json", cwd=tmp_path)
    assert json.loads(result.stdout)["settings"] == {"steps": 20, "motor_torque": 50, "motor_range": 1}
    assert re.fullmatch("Note: body0.urdf: normalised .*\n", result.stderr)
    for command in (["replay", *pair, "--video", "a.gif"], ["search", "--from", *pair, "--generations", 1]):
        assert "steps=20, motor_torque=50, motor_range=1" in cli(*command, *options, cwd=tmp_path).stdout
    assert cli("report", *pair[::-1], *options, cwd=tmp_path).returncode == 0
    assert "motor_torque=50" in (tmp_path / "report.html").read_text()
