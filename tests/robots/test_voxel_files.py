import re
import tomllib
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest

import morpho
from morpho.robots.formats.robot_toml import read_robot_toml, robot_from_tables
from morpho.robots.formats.voxel_toml import voxel_toml
from morpho.runs.loading import paired
from tests.helpers import cli

DRAWING = "34.\n1..\n\n2..\n...\n"
GRID = np.array([[[1, 0], [3, 2]], [[0, 0], [4, 0]], [[0, 0], [0, 0]]])
BRIEF = {"steps": 30, "retests": 1}


@pytest.mark.parametrize(
    "layers",
    [
        DRAWING,
        "\r\n   3 4 0\r\n\t1 . .  \r\n  \r\n\r\n   2,0,0\r\n   . . .",
        ["34.\n1..", "\n2..\n...\n"],
        [["34.", "1.."], ["2..", "..."]],
        GRID,
    ],
    ids=["plain", "spaced", "layers", "rows", "array"],
)
def test_layers_are_drawn_from_the_bottom_up_as_seen_from_above(layers):
    assert robot_from_tables({"Layers": layers}) == (morpho.voxel_robot(GRID), {})


def test_the_examples_in_the_manual_load():
    page = Path("docs/voxel-files.md").read_text(encoding="utf-8")
    quadruped, other = (
        morpho.load(tomllib.loads(text)) for text in re.findall("```toml\n(.*?)```", page, re.DOTALL)
    )
    assert quadruped.robot.part_count == 16
    assert (other.robot.voxels.phases.max(), other.settings.gravity) == (0.25, 3.7)


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"layers": "11\n11\n\n11\n1"}, "layer 2, row 2, it is 1 wide"),
        ({"layers": "11\n11\n\n11"}, "layer 2 has 1 rows"),
        ({"layers": "1#"}, "layer 1, row 1, '#' is no material"),
        ({"layers": "1A"}, "material 10"),
        ({"layers": ".."}, "empty"),
        ({"layers": " "}, "nothing is drawn"),
        ({"layers": "1" * 33}, "1 to 32"),
        ({"layers": [[[1]]]}, "should be text"),
        ({"layer": "1"}, "did you mean layers"),
        ({"layers": "11", "phases": "0.5"}, "phases have the shape"),
        ({"layers": "11", "phases": "0.5 ."}, "phase is not a finite number"),
        ({"layers": "11", "stiffness": "1 hard"}, "stiffness: in layer 1, row 1, 'hard'"),
        ({"layers": "1", "palette": [{"amplitud": 0.1}]}, "did you mean amplitude"),
        ({"layers": "1", "input_weights": {"voxel-tuch": [1]}, "motor_weights": [1]}, "mean voxel-touch"),
        ({"layers": "1", "input_weights": {"bias": [1, 2]}, "motor_weights": [1]}, "each hidden neuron"),
    ],
)
def test_a_bad_robot_is_refused_with_its_cause(tables, message):
    with pytest.raises(morpho.MorphoError, match=message):
        morpho.load(tables)


def test_a_network_may_read_the_users_own_inputs():
    tables = {"layers": "3", "input_weights": {"Smell": [1], "Neighbour -X": [2]}, "motor_weights": [1]}
    assert robot_from_tables(tables, ["smell"])[0].input_weights == {"smell": (1,), "neighbour-x": (2,)}


def test_the_largest_robot_reads_back_exactly(tmp_path):
    rng, shape = np.random.default_rng(0), (32, 32, 32)
    robot = morpho.voxel_robot(
        rng.integers(0, 36, shape),
        phases=rng.normal(0, 1e-5, shape),
        stiffness=rng.lognormal(size=shape),
        palette=[{"name": f"\"'''\\ é {number}", "density": 1 + number / 3} for number in range(35)],
        delay=0.1,
        input_weights={"neighbour+x": [0.1, 1e-20], "bias": [1, 2]},
        motor_weights=[1 / 3, -1],
    )
    (tmp_path / "robot.toml").write_text(voxel_toml(robot, {"gravity": 2}), encoding="utf-8")
    assert read_robot_toml(tmp_path / "robot.toml") == (robot, {"gravity": 2})


def npy(array):
    np.save(file := BytesIO(), array)
    return file.getvalue()


@pytest.mark.parametrize("array", [GRID, np.asfortranarray(GRID, ">f4")], ids=["plain", "fortran floats"])
def test_an_array_is_read_from_its_file(array, tmp_path):
    (tmp_path / "body.NPY").write_bytes(npy(array))
    assert morpho.load(tmp_path / "body.NPY").design == morpho.voxel_robot(GRID)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (npy(GRID[0]), "three dimensions"),
        (npy(GRID * 2), "material 6"),
        (npy(np.ones((40, 2, 2))), "1 to 32"),
        (npy(GRID.astype(object)), "not a plain array"),
        (npy(GRID).replace(b"(3, 2, 2), }" + b" " * 12, b"(30000, 20000, 20000), }"), "cut short"),
        (b"", "cut short"),
    ],
    ids=["flat", "material", "large", "pickled", "huge", "nothing"],
)
def test_a_bad_array_gets_one_line(content, message, tmp_path):
    (tmp_path / "body.npy").write_bytes(content)
    result = cli("evaluate", tmp_path / "body.npy")
    assert result.returncode and message in result.stderr and len(result.stderr.splitlines()) == 1


def test_a_bare_array_is_pointed_to_voxel_robot():
    with pytest.raises(morpho.MorphoError, match=r"morpho\.voxel_robot"):
        morpho.evaluate(GRID)


def test_loose_voxels_are_left_out_with_one_note(tmp_path):
    (tmp_path / "robot.toml").write_text('layers = "111.22"')
    for source in (tmp_path / "robot.toml", {"layers": "111.22"}):
        with pytest.warns(morpho.MorphoNote, match="2 of the 5 voxels") as notes:
            morpho.export(source, tmp_path / "out")
        assert len(notes) == 1
    assert morpho.load(tmp_path / "out").robot.part_count == 3


def test_a_vxd_and_its_base_are_one_robot():
    assert paired(["base.vxa", "a.VXD", "b.vxd", "c.toml"]) == [("base.vxa", "a.VXD"), "b.vxd", "c.toml"]


class Drawn(morpho.Encoding):
    preset = {"engine": "soft"}  # noqa: RUF012

    def create(self, rng):
        return rng.random()

    def mutate(self, genome, rng, progress):
        return rng.random()

    def develop(self, genome):
        return {"layers": DRAWING, "phases": genome}


@pytest.mark.parametrize("encoding", ["cppn", "voxels", Drawn()], ids=["cppn", "voxels", "own"])
def test_an_exported_champion_scores_the_same(encoding, tmp_path):
    search = {"population": 2, "generations": 1, "seed": 0, "workers": 1, "gravity": 5, **BRIEF}
    champion = morpho.evolve(encoding=encoding, out=tmp_path / "run", **search).best()
    morpho.export(champion, tmp_path / "out")
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"robot.vxa", "robot.toml", "body.stl"}
    assert morpho.evaluate(tmp_path / "out/robot.toml").fitness == champion.fitness
    from_vxa = morpho.load(tmp_path / "out/robot.vxa")
    assert from_vxa.robot.part_count == champion.robot.part_count
    assert (from_vxa.settings.gravity, from_vxa.settings.steps) == (5, 30)


def test_the_command_says_that_vxa_lacks_a_network_and_overwrites_nothing(tmp_path):
    (tmp_path / "a.toml").write_text('layers = "33"\nmotor_weights = [1]\ninput_weights.clock-sine = [1]')
    (tmp_path / "b.toml").write_text('layers = "34"')
    assert "cannot hold this robot's network" in cli("export", "a.toml", "out", cwd=tmp_path).stdout
    assert "another robot's" in cli("export", "b.toml", "out", cwd=tmp_path).stderr
