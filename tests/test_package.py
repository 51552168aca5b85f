import json
import os
import shutil
import subprocess
import sys
from pathlib import Path


def test_a_built_wheel_runs_a_search_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for name in ("morpho", "bodies"):
        shutil.copytree(name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(name, source)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, source], check=True)
    subprocess.run([*pip, "install", "--no-deps", "--target", site, *tmp_path.glob("*.whl")], check=True)

    def output_of(*command):
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout

    assert str(site) in output_of(sys.executable, "-c", "import morpho; print(morpho.__file__)")
    summary = json.loads(
        output_of(site / "bin" / "morpho", "search", "--generations=1", "--steps=50", "--workers=1", "--json")
    )
    assert (tmp_path / summary["champion"]).exists()
    assert "front_left_leg" in output_of(site / "bin" / "morpho", "show", "hexapod")
    shipped = {path.relative_to(site) for path in site.rglob("*")}
    assert {path.relative_to(source) for path in (source / "morpho").rglob("*")} <= shipped
    assert Path("morpho/bodies/snake.toml") in shipped
