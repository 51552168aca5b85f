import pickle
from importlib.metadata import version

import pytest

from morpho.evolution.settings import make_settings
from morpho.parallel.remote import run_batch
from morpho.runs.libraries import library_versions
from morpho.support.versions import installed_version
from tests.helpers import robot_settings


def control(**settings):
    return make_settings({"problem": "control"}, settings)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (robot_settings(), {"pybullet", "llvmlite"}),
        (robot_settings(engine="soft"), {"llvmlite"}),
        (robot_settings(engine="mujoco", algorithm="cma-es"), {"mujoco", "llvmlite", "cmaes"}),
        (control(env="CartPole-v1"), {"gymnasium", "llvmlite"}),
        (control(env="LunarLander-v3"), {"gymnasium", "llvmlite", "box2d"}),
        (control(env="InvertedPendulum-v5"), {"gymnasium", "llvmlite", "mujoco"}),
        (
            control(env="morpho/Robot-v0", env_options={"robot": "quadruped"}),
            {"gymnasium", "llvmlite", "pybullet"},
        ),
        (make_settings({"problem": "own", "fitness_name": "sum"}), set()),
    ],
)
def test_a_run_records_the_libraries_that_decide_it(settings, expected):
    versions = library_versions(settings)
    assert versions.keys() & {"pybullet", "mujoco", "box2d", "gymnasium", "llvmlite", "cmaes"} == expected
    assert versions["numpy"] == version("numpy")


def test_a_module_s_version_is_that_of_whatever_distribution_provides_it(tmp_path, monkeypatch):
    (record := tmp_path / "box9d_py-2.3.5.dist-info").mkdir()
    (record / "METADATA").write_text("Name: box9d-py\nVersion: 2.3.5\n")
    (record / "top_level.txt").write_text("Box9D\n")
    monkeypatch.setattr("sys.path", [str(tmp_path)])
    assert (installed_version("box9d"), installed_version("box10d")) == ("2.3.5", None)
    refusal, _ = run_batch(pickle.dumps(({"box9d": "2.3.10"}, 1, b"", [])))
    assert "has box9d 2.3.5, not 2.3.10" in refusal
