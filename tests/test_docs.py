import re
import subprocess
import sys
from pathlib import Path

import pytest

import morpho

PAGES = [Path("README.md"), Path("bodies/README.md"), *sorted(Path("docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)[^)]*\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", ["README.md", "docs/usage.md", "docs/tasks.md", "docs/robots.md"])
def test_python_examples_run(page, tmp_path):
    [example] = re.findall(r"```python\n(.*?)```", Path(page).read_text(encoding="utf-8"), re.DOTALL)
    quick = example.replace("morpho.evolve(", "morpho.evolve(steps=40, population=2, ")
    assert subprocess.run([sys.executable, "-c", quick], cwd=tmp_path, capture_output=True, check=True).stdout


@pytest.mark.parametrize("path", sorted(Path("bodies").glob("*.pkl")), ids=str)
def test_ready_made_robots_are_as_listed(path):
    champion = morpho.load(path)
    result = champion.problem.judge(champion.trajectory, champion.robot)
    [row] = [
        line
        for line in Path("bodies/README.md").read_text(encoding="utf-8").splitlines()
        if f"`{path.name}`" in line
    ]
    assert f"| {len(champion.genome.body)} | {result.metres:.1f} | {champion.retest.metres:.1f} |" in row
    assert result.fitness == champion.fitness
