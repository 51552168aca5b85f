import re
import shlex
import shutil
import sys
from dataclasses import replace
from itertools import chain, pairwise
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest

import morpho
from morpho.life.compare import compare
from morpho.life.sarsa import Training, train
from morpho.runs.setting_up import set_up
from tests.anatomy.pyrosim_files import write
from tests.helpers import cli

ROOT = Path.cwd()
OUTPUT_OPTIONS = ("--out", "--video", "--picture", "--figures", "--history")
PAGES = [Path("README.md"), Path("bodies/README.md"), *sorted(Path("docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)[^)]*\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def commands(page):
    lines = (line for block in blocks(page, "sh") for line in block.splitlines())
    named = (re.sub(r"^python (-m morpho\.|scripts/run\.py )", "morpho ", line) for line in lines)
    return [shlex.split(line, comments=True)[1:] for line in named if line.startswith("morpho ")]


@pytest.fixture
def small_world(small_run, tmp_path, monkeypatch, quick_reports):
    """A folder with the files that the docs assume, in which every search is tiny and no window opens."""
    for folder in ("examples", "bodies"):
        shutil.copytree(folder, tmp_path / folder)
    (tmp_path / "robot.toml").write_text("\n".join(blocks(Path("docs/robots.md"), "toml")))
    (tmp_path / "my.toml").write_text("gravity = 5")
    for names in (("body.urdf", "brain.nndf"), ("body0.urdf", "brain0.nndf")):
        write(tmp_path, names=names)
    write(tmp_path / "mybots")
    monkeypatch.chdir(tmp_path)

    def shrunk(given, start, code=None):
        search = set_up(given, start, code)
        tiny = {"budget": None, "population": 4, "generations": 20, "steps": 8, "retests": 1, "episodes": 1}
        update = {name: tiny[name] for name in search.settings.plain(*tiny)}
        return replace(search, settings=search.settings.model_copy(update=update))

    for module in ("evolving", "seed_sets", "experiment"):
        monkeypatch.setattr(f"morpho.runs.{module}.set_up", shrunk)
    monkeypatch.setattr("morpho.runs.seed_sets.islice", lambda seeds, most: list(seeds)[:1])
    monkeypatch.setattr("morpho.views.replay.show_in_window", list)
    monkeypatch.setattr("morpho.life.window.Window", Mock())
    monkeypatch.setattr("morpho.life.agents.train", lambda *parts: train(*parts[:2], Training(99), 0))
    monkeypatch.setattr("morpho.life.compare.compare", lambda player, *rest: compare(player, 2))
    yield lambda name: Path(name).exists() or shutil.copytree(small_run, name)
    for example in Path("examples").glob("*.py"):
        sys.modules.pop(example.stem, None)  # which --import may have brought in


def is_written(name):
    path = Path(name)
    return any(path.iterdir()) if path.is_dir() else path.is_file() and path.stat().st_size > 0


def finished_runs():
    return {path.parent for path in Path().rglob("run.sqlite") if morpho.Run(path.parent).is_finished}


def check_command(arguments):
    """Run a command, and check that it succeeds and makes all that it was asked to or claims to."""
    runs_before = finished_runs()
    result = cli(*arguments)
    assert result.returncode == 0, (arguments, result.stderr)
    assert result.stdout or arguments[:2] == ["life", "play"], arguments  # that one only opens a window
    asked_for = [value for option, value in pairwise(arguments) if option in OUTPUT_OPTIONS]
    claimed = re.findall(r"^Wrote ([^\s,]+)", result.stdout, re.MULTILINE)
    assert [name for name in asked_for + claimed if not is_written(name)] == [], arguments
    if arguments[0] in ("search", "control", "experiment"):
        assert finished_runs() > runs_before, arguments
    if arguments[0] in ("report", "export"):
        assert claimed, arguments


def check_example(example):
    """Run a Python example, and check what it prints, the run that it makes and the files that it names."""
    printed, runs_before = [], finished_runs()
    exec(example, {"morpho": morpho, "print": lambda *values: printed.append(values)})
    assert len(printed) == example.count("print("), example
    for value in chain(*printed):
        assert value is not None and not callable(value), example
        assert not isinstance(value, float | np.ndarray) or np.isfinite(value).all(), example
    assert (finished_runs() > runs_before) == ("morpho.evolve(" in example), example
    named = re.findall(r'(?:out=|video=|export\(\w+, )"(.*?)"', example)
    assert [name for name in named if not is_written(name)] == [], example


@pytest.mark.filterwarnings("ignore::morpho.MorphoNote")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if commands(page) or blocks(page, "python")], ids=str
)
def test_commands_and_examples_do_what_they_say(page, small_world):
    for arguments in commands(ROOT / page):
        inputs = arguments[1 : arguments.index("--out") if "--out" in arguments else None]
        for name in filter(re.compile(r"runs/[\w-]+$").match, inputs):
            small_world(name)
        check_command(arguments)
    for example in blocks(ROOT / page, "python"):
        check_example(example)


@pytest.mark.parametrize(
    "path", [Path(f"bodies/{name}.pkl") for name in ("walker", "wobbler", "runner")], ids=str
)
def test_ready_made_robots_are_as_listed(path):
    champion = morpho.load(path)
    result = champion.scorer.judge(champion.trajectory)
    [row] = [
        line
        for line in Path("bodies/README.md").read_text(encoding="utf-8").splitlines()
        if f"`{path.name}`" in line
    ]
    assert f"| {len(champion.genome.body)} | {result.metres:.1f} | {champion.retest.metres:.1f} |" in row
    assert result.fitness == champion.fitness
