"""No test runs the benchmarks, so this is what notices when one names code that has moved."""

import ast
import runpy
import sys
from pathlib import Path

import pytest

SCRIPTS = sorted(Path("scripts").resolve().glob("*.py"))


@pytest.fixture
def as_if_run_by_hand(monkeypatch):
    """Let scripts import each other by their bare names, for one test."""
    monkeypatch.syspath_prepend("scripts")
    yield
    for script in SCRIPTS:
        sys.modules.pop(script.stem, None)


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.name)
@pytest.mark.usefixtures("as_if_run_by_hand")
def test_a_script_can_be_imported(script):
    """Every import is tried, even within functions. A script with no main guard is not run beyond that."""
    source = script.read_text(encoding="utf-8")
    imports = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Import | ast.ImportFrom)]
    assert imports, "the search for imports found none"
    exec(compile(ast.Module(imports, type_ignores=[]), script, "exec"), {})
    if 'if __name__ == "__main__":' in source:
        runpy.run_path(str(script), run_name=script.stem)
