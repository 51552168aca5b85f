import json
import subprocess
import sys

import pytest

import morpho
from tests.helpers import SMALL, cli, cli_process, set_flags


def test_python_m_morpho_search_prints_one_json_object(small_run, tmp_path):
    command = [sys.executable, "-m", "morpho.search", *set_flags(SMALL), "--out", tmp_path, "--json"]
    summary = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert summary["champion"] == str(tmp_path / "champion.pkl")
    for name in ("fitness", "metres", "retest", "retest_metres", "evaluations", "steps"):
        assert summary[name] == small_run.summary()[name]
    assert (
        json.loads(cli_process("evaluate", summary["champion"], "--json").stdout).items() <= summary.items()
    )


@pytest.mark.usefixtures("with_plots")
def test_seeds_get_a_folder_each_and_a_shared_plot(small_run, tmp_path):
    shared = {name: value for name, value in SMALL.items() if name != "seed"}
    result = cli("search", "--seeds", "2-3", *set_flags(shared), "--out", tmp_path)
    assert result.stdout.endswith(f"report {tmp_path}\n")
    assert "scored/s" in result.stderr
    assert sorted(path.name for path in tmp_path.glob("[!.]*")) == [
        "fitness.png",
        "seed-2",
        "seed-3",
        "seeds.json",
    ]
    assert morpho.Run(tmp_path / "seed-3").children() == small_run.children()
    extended = json.loads(cli("resume", tmp_path, "--generations", 14, "--json").stdout)
    assert [(run["seed"], run["generations"]) for run in extended["runs"]] == [(2, 14), (3, 14)]


def test_flags_override_set_which_overrides_the_file(tmp_path):
    (tmp_path / "my.toml").write_text("steps = 7\npopulation = 7\ngenerations = 7\nretests = 1")
    options = ["--set", "population=2", "--set", "generations=2", "--generations", 1, "--set", "target=5, -6"]
    result = cli("search", "--config", "my.toml", *options, "--out", "my run", cwd=tmp_path)
    settings = morpho.Run(tmp_path / "my run").settings
    assert (settings.steps, settings.population, settings.generations, settings.target) == (7, 2, 1, (5, -6))
    assert "replay 'my run/champion.pkl'\n" in result.stdout


def test_export(small_run, tmp_path):
    assert "motor_torque=100" in cli("export", small_run.champion, tmp_path).stdout
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "body.urdf",
        "brain.nndf",
        "ground.urdf",
        "robot.toml",
        "robot.xml",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("search --generations -1", "generations is -1"),
        ("search --steps many", "not a valid integer"),
        ("search --steps 1000000000", "less than or equal to 1000000"),
        ("search --workers 0", "workers is 0"),
        ("search --engine havok", "use one of mujoco, pybullet, rigid, soft"),
        ("search --set gravty=1", "did you mean gravity"),
        ("search --set gravity", "KEY=VALUE"),
        ("search --set max_depth=1", "do not fit"),
        ("search --preset voxels --engine pybullet", "cannot run a voxel robot"),
        ("search --preset voxels --set grid=33", "less than or equal to 32"),
        ("search --preset voxels --set youngs_modulus=1e5", "in its palette"),
        ("search --preset voxels --set hidden_neurons=7", "muscle_drive=network"),
        ("search --preset voxels --set palette=[{density=900}]", "no muscle"),
        ("search --preset voxels --set palette=[{amplitude=0.1,youngs_modulus=1e12}]", "substeps"),
        ("search --preset voxels --set grid=1", "raise grid"),
        ("search --preset voxels --from snake", "only from its own champions"),
        ("search --engine soft --set youngs_modulus=1e12", "substeps"),
        ("search --seeds 29-20", "such as 20-29"),
        ("search --seeds 0-99999999999", "10000 numbers"),
        ("search --seeds 1-2 --seed 1", "not both"),
        ("search --generations 5 --budget 1000000", "not both"),
        ("search --config missing.toml", "missing.toml"),
        ("resume .", "not a run"),
        ("evaluate missing.pkl", "does not exist"),
        ("serach", "No such command"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing_behind(tmp_path, arguments, message):
    result = cli(*arguments.split(), cwd=tmp_path)
    assert result.returncode != 0
    [line] = result.stderr.splitlines()
    assert message in line
    assert not result.stdout
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("arguments", "status"), [("search --generations -1", 1), ("serach", 2)])
def test_a_refusal_is_all_that_the_process_prints_and_sets_its_exit_status(tmp_path, arguments, status):
    """Only a real process shows what libraries and workers print as they start and end."""
    result = cli_process(*arguments.split(), cwd=tmp_path)
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (status, "", 1)


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "morpho", "search", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--seed" in result.stdout
    assert not [name for name in ("numpy", "pydantic", "pybullet", "rich") if name in result.stderr]
