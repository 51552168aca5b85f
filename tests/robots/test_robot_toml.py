import re

import mujoco
import numpy as np
import pytest
import yourdfpy
from hypothesis import given, settings, strategies
from PIL import Image

import morpho
from morpho.robots.encodings._mutation import mutate
from morpho.robots.formats.robot_toml import read_robot_toml, robot_toml
from morpho.robots.trees.genome import check_genome, with_new_brain
from tests.helpers import SEEDS, SMALL, cli, grown, robot_settings

CRAB = """
[links."left <foot>"]
parent = "world"
face = "-z"
axis = "x"
size = [0.3, 0.3, 0.6]
offset = [0.2, 0.4, 0]
sensor = true

[links.world]
size = [1, 1.2, 0.3]

[links.claw]
parent = "world"
face = "+x"
axis = "z"
size = [0.8, 0.2, 0.2]
offset = [0, -0.5, 0]
stiffness = 0.5
"""
BRAIN = """
[brain]
clock_hz = 1.5
signals.clock-sine = [2]
motor.claw = [1]
"""


def saved(folder, text):
    (folder / "robot.toml").write_bytes(text.encode())
    return folder / "robot.toml"


def test_links_sit_where_the_file_says(tmp_path):
    root, foot, claw = morpho.load(saved(tmp_path, CRAB)).robot.links
    assert np.subtract(foot.centre, root.centre) == pytest.approx([0.2, 0.4, -0.45])
    assert np.subtract(claw.centre, root.centre) == pytest.approx([0.9, -0.5, 0])
    assert (foot.centre[2], foot.sensor, claw.stiffness) == (pytest.approx(0.3), True, 0.5)


@pytest.mark.parametrize("engine", ["pybullet", "mujoco", "soft"])
def test_a_hand_built_robot_moves_on_every_engine(engine, tmp_path):
    moved = morpho.evaluate(saved(tmp_path, CRAB + BRAIN), engine=engine, steps=500).fitness
    with pytest.warns(morpho.MorphoNote, match="no working brain"):
        limp = morpho.evaluate(saved(tmp_path, CRAB), engine=engine, steps=500).fitness
        lone = morpho.evaluate(
            saved(tmp_path, "links.a = {size = [1, 1, 1], sensor = true}"), engine=engine, steps=50
        )
    assert abs(moved - limp) > 1e-3
    assert lone.metres == pytest.approx(0, abs=1e-3)


@given(SEEDS, strategies.booleans())
def test_any_descendant_is_legal_and_comes_back_from_toml_exactly(tmp_path_factory, seed, is_hand_built):
    folder, rng = tmp_path_factory.getbasetemp(), np.random.default_rng(seed)
    inputs = {"clock_input": True, "angle_inputs": bool(seed % 2)}
    odds = {"mirror_limb_odds": 30, "stretch_link_odds": 30, "small_step_chance": 0.5}
    rules = robot_settings(engine="soft", **inputs, **odds)
    genome = (
        with_new_brain(read_robot_toml(saved(folder, CRAB))[0].body, rules, rng)
        if is_hand_built
        else grown(seed, **inputs)
    )
    for _ in range(15):
        genome = check_genome(mutate(genome, rules, rng, 0)[0] or genome)
    assert read_robot_toml(saved(folder, robot_toml(genome, {"target": [1, 2]}))) == (
        genome,
        {"target": [1, 2]},
    )


@pytest.mark.parametrize("name", ["runner", "wobbler"])
def test_an_export_scores_the_same_as_toml_and_loads_elsewhere(name, tmp_path):
    champion = morpho.load(name, terrain="rough" if name == "runner" else "slope")
    morpho.export(champion, tmp_path)
    assert morpho.evaluate(tmp_path / "robot.toml").fitness == morpho.evaluate(champion).fitness
    data = mujoco.MjData(model := mujoco.MjModel.from_xml_path(str(tmp_path / "robot.xml")))
    mujoco.mj_step(model, data, 240)
    assert model.nu == len(champion.robot.joints)
    assert data.ncon
    assert abs(data.subtree_com[1, 2] - champion.scorer.record(champion.robot)["centre"][0, 2]) < 1.5
    parsed = yourdfpy.URDF.load(str(tmp_path / "body.urdf"))
    assert parsed.validate()
    assert parsed.scene.bounds[0, 2] == pytest.approx(0, abs=1e-9)


def test_a_file_as_people_type_it_reads_the_same(tmp_path):
    clean = morpho.load(saved(tmp_path, CRAB + BRAIN)).genome
    messy = (CRAB + BRAIN).replace("face", " Face").replace('"+x"', '"+X "').replace("[links", "[Links")
    assert (
        morpho.load(saved(tmp_path, "\ufeff" + messy.replace("_hz", "-Hz").replace("\n", "\r\n"))).genome
        == clean
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"+x"', '"front"', r"links.claw.face is 'front'"),
        ('axis = "z"', "", "links.claw: .*needs a face and an axis"),
        ("stiffness", "stifness", "links.claw: .*did you mean stiffness"),
        ("[0, -0.5, 0]", "[0, -0.7, 0]", "link 'claw' has an offset that is off"),
        ("[0, -0.5, 0]", "[0.1, 0, 0]", "link 'claw' has an offset that is off"),
        ("[0.8, 0.2, 0.2]", "[0.8, nan, 0.2]", "links.claw.size.1 is nan"),
        ("[0.8, 0.2, 0.2]", "[0.8, 0, 0.2]", "link 'claw' has the size"),
        (
            '"+x"\naxis = "z"\nsize = [0.8, 0.2,',
            '"-z"\naxis = "z"\nsize = [0.8, 2,',
            "'left <foot>' and 'claw' intersect",
        ),
        ('"world"\nface = "+x"', '"wrold"\nface = "+x"', "link 'claw' named 'wrold'; did you mean world"),
        (
            "[links.world]",
            '[links.world]\nparent = "claw"\nface = "+z"\naxis = "x"',
            "'claw' is its own ancestor",
        ),
        ("motor.claw", "touch.claw", r"no link for \[brain.touch\] named 'claw'"),
        ("[2]", "[2, 1]", r"\[brain.motor\] claw has too few weights"),
        ("clock_hz = 1.5", "", "clock_hz"),
        ("[brain]", "[settings]\ngravty = 1\n[brain]", "did you mean gravity"),
    ],
)
def test_a_fault_is_reported_by_link_name(old, new, message, tmp_path):
    with pytest.raises(morpho.MorphoError, match=f"robot.toml: .*{message}"):
        morpho.load(saved(tmp_path, (CRAB + BRAIN).replace(old, new)))


@settings(max_examples=150)
@given(strategies.data())
def test_a_mangled_file_runs_or_is_refused(tmp_path_factory, data):
    text = CRAB + BRAIN
    spot = data.draw(
        strategies.sampled_from(list(re.finditer(r'(?<== ).*|[\d.]+|"[^"]*"|\n[^\[].*|(?s:\n.*)', text)))
    )
    junk = data.draw(
        strategies.sampled_from(["", "0", "[]", "{}", "true", "inf", "1e300", '"claw"', '""', "[[1]]"])
    )
    try:
        robot = morpho.load(
            saved(tmp_path_factory.getbasetemp(), text[: spot.start()] + junk + text[spot.end() :]), steps=5
        )
    except morpho.MorphoError as error:
        assert re.match(r".*robot.toml[^\n]*$", str(error))
    else:
        assert robot.scorer.result(robot.robot).steps == 5


@pytest.mark.parametrize("part", ["brain", "body", "both"])
@pytest.mark.usefixtures("in_process")
def test_a_search_evolves_the_part_that_is_asked_for(part, tmp_path):
    founder = morpho.load(saved(tmp_path, CRAB + BRAIN * (part != "both")))
    run = morpho.evolve(
        start=founder, mutate=part, out=tmp_path / "run", engine="mujoco", algorithm="afpo", **SMALL
    )
    kinds = {run.problem.changes_body(child.mutation) for child in run.children() if child.parent is not None}
    assert kinds == {"brain": {False}, "body": {True}, "both": {False, True}}[part]
    for child in run.store.kept():
        genome = run.from_row(child).genome
        assert genome.body[0].name == "world"
        assert max(max(link.size) for link in genome.body) <= 1.2
        assert genome.body == founder.genome.body or part != "brain"


def test_show_prints_the_tree_and_saves_a_picture(tmp_path):
    lines = cli("show", saved(tmp_path, CRAB + BRAIN), "--picture", tmp_path / "crab.png").stdout.splitlines()
    assert lines[1] == "├── left <foot>: box 0.3 × 0.3 × 0.6 m, hinge about x, sensor"
    assert (
        lines[4] == "Brain  5 neurons (1 sensor, 1 clock, 1 hidden, 2 motor), 4 synapses, a clock of 1.5 Hz"
    )
    red, green, _ = np.asarray(Image.open(tmp_path / "crab.png").convert("RGB"), int).T
    assert 0.05 < (green > red + 30).mean() < 0.6


def test_an_unscored_robot_can_be_pickled(tmp_path):
    robot = morpho.load(saved(tmp_path, CRAB + BRAIN))
    robot.save(tmp_path / "crab.pkl")
    assert morpho.load(tmp_path / "crab.pkl").genome == robot.genome
