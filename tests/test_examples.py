"""Each example of a plug-in works as a script, and by name in a process that imports it."""

import json
import re
import runpy
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import morpho
from morpho.runs.setting_up import set_up
from tests.helpers import quick_command

EXAMPLES = Path("examples").resolve()
TINY = {"seed": 1, "population": 4, "steps": 24, "retests": 1}
PRINTS = {
    "own_encoding": r"[\d.]+ m at [\d.]+ Hz; see .*report.html",
    "own_mutation": r"aborted +\d+",
    "own_task": r"[\d.]+ m off, with Brain .* 1 altitude",
    "own_algorithm": r"-?[\d.]+ m gained",
    "own_problem": r"[\d.]+ long: \[",
    "with_pymoo": r"[\d.]+ m, with a mean torque of [1-9]",
    "trade_offs": r"child \d+: [\d.]+ m/s for \d+ W",
    "own_descriptors": r"[1-9]\d* cells are filled",
    "every_child": r"scored ([\d.]+), and scores \1 again",
}


def test_every_python_example_is_run():
    assert {path.stem for path in EXAMPLES.glob("*.py")} == {*PRINTS, "life_studies"}


@pytest.mark.parametrize("name", PRINTS)
@pytest.mark.usefixtures("quick_reports")
def test_an_example_runs_as_a_script(name, tmp_path, monkeypatch, capsys):
    def shrunk(given, start, fitness):
        search = set_up(given, start, fitness)
        update = {name: TINY[name] for name in search.settings.plain(*TINY)} | {"generations": 8}
        return replace(search, settings=search.settings.model_copy(update=update))

    monkeypatch.setattr("morpho.runs.evolving.set_up", shrunk)
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
    assert re.search(PRINTS[name], capsys.readouterr().out)


def printed_by(*arguments):
    return subprocess.check_output(quick_command(*arguments, "--workers", 1), timeout=120)


def test_imported_plugins_serve_experiments_and_resume_and_are_never_run_from_the_store(tmp_path):
    imports = [
        word
        for name in ("encoding", "task", "algorithm")
        for word in ("--import", EXAMPLES / f"own_{name}.py")
    ]
    settings = TINY | {"encoding": "Snake", "segments": 3, "task": "hold_height", "algorithm": "annealing"}
    lines = [f"{name} = {json.dumps(value)}" for name, value in settings.items() if name != "seed"]
    (tmp_path / "study.toml").write_text("\n".join([*lines, "seeds = [1]", "generations = 2"]))
    printed_by("experiment", tmp_path / "study.toml", "--out", tmp_path / "study", *imports)
    folder = tmp_path / "study/study/seed-1"

    assert (
        json.loads(printed_by("resume", folder, "--generations", 3, "--json", *imports))["generations"] == 3
    )

    # This process has never imported them.
    champion = morpho.load(folder)
    assert (len(champion.robot.links), champion.settings.segments) == (3, 3)
    assert champion.problem.task.lower_is_better
    with pytest.raises(morpho.MorphoError, match=r"your own algorithm annealing.*--import"):
        morpho.resume(folder, generations=4)
    assert not {"own_encoding", "own_task", "own_algorithm"} & sys.modules.keys()
