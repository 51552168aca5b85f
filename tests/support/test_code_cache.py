import os
import subprocess
import sys
import tempfile
from importlib import import_module, invalidate_caches
from pathlib import Path

import numba
import pytest

from morpho.support import code_cache, source_digest

SOURCES = {
    "__init__.py": "",
    "constants.py": "BASE = 20",
    "derived.py": "from . import constants\nOFFSET = 2 * constants.BASE",
    "view.py": "from sample.kernel import shifted",
    "kernel.py": (
        "from morpho.support.compiling import compiled\n"
        "from sample.derived import OFFSET\n"
        "@compiled(notice='Compiling.')\n"
        "def shifted(number):\n"
        "    return number + OFFSET\n"
    ),
}


@pytest.fixture
def package(tmp_path, monkeypatch):
    """A package with one compiled function, and a home and a temporary folder of its own."""
    for name in ("sample", "home", "temporary"):
        (tmp_path / name).mkdir()
    for name, source in SOURCES.items():
        (tmp_path / "sample" / name).write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    return tmp_path / "sample"


def run_afresh():
    """Call the function as a new process would. Return its result, and where its code came from."""
    invalidate_caches()
    source_digest._read_module.cache_clear()
    try:
        shifted = import_module("sample.kernel").shifted
        return shifted(2), "loaded" if shifted.stats.cache_hits else "compiled"
    finally:
        for name in [name for name in sys.modules if name.partition(".")[0] == "sample"]:
            del sys.modules[name]


def cached_files(folder):
    return list(folder.rglob("sample.kernel.shifted-*"))


def test_only_an_edit_to_what_a_function_imports_compiles_it_again(package):
    assert run_afresh() == (42, "compiled")
    (package / "view.py").write_text("COLOUR = 'red'")
    assert run_afresh() == (42, "loaded")
    (package / "constants.py").write_text("BASE = 30")
    assert [run_afresh(), run_afresh()] == [(62, "compiled"), (62, "loaded")]
    assert len(cached_files(package)) == 1


def test_of_processes_that_start_together_only_one_compiles_and_says_so(package, tmp_path):
    command = [sys.executable, "-c", "from sample.kernel import shifted; print(shifted(2))"]
    paths = os.pathsep.join([str(tmp_path), str(Path.cwd())])
    options = {
        "stdout": subprocess.PIPE,
        "stderr": subprocess.STDOUT,
        "env": os.environ | {"PYTHONPATH": paths},
    }
    processes = [subprocess.Popen(command, text=True, **options) for _ in range(3)]
    assert sorted(each.communicate()[0] for each in processes) == ["42\n", "42\n", "Compiling.\n42\n"]


@pytest.mark.parametrize(
    "damage",
    [lambda whole: b"", lambda whole: whole[:-9], lambda whole: whole.replace(b"\x7fELF", b"junk") + b" "],
    ids=["empty", "cut short", "altered"],
)
def test_damaged_code_is_compiled_again_and_replaced(package, damage):
    run_afresh()
    [file] = cached_files(package)
    file.write_bytes(damage(file.read_bytes()))
    assert [run_afresh(), run_afresh()] == [(42, "compiled"), (42, "loaded")]


def test_an_install_that_cannot_be_written_caches_elsewhere_or_not_at_all(package, tmp_path, monkeypatch):
    (package / "__pycache__").touch()  # a file in its place, since permissions would not stop root
    assert [run_afresh(), run_afresh()] == [(42, "compiled"), (42, "loaded")]
    assert cached_files(tmp_path / "home")

    monkeypatch.setenv("HOME", str(package / "__pycache__"))
    assert [run_afresh(), run_afresh()] == [(42, "compiled"), (42, "loaded")]
    assert cached_files(tmp_path / "temporary")

    monkeypatch.setattr(tempfile, "tempdir", str(package / "__pycache__"))
    assert run_afresh() == (42, "compiled")


def test_the_folder_that_the_user_gave_numba_comes_first(package, tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "chosen"))
    run_afresh()
    assert cached_files(tmp_path) == cached_files(tmp_path / "chosen") != []


@pytest.mark.parametrize("flaw", ["open folder", "open file", "link", "other owner"])
def test_code_that_another_user_could_have_written_is_never_loaded(package, flaw, monkeypatch):
    run_afresh()
    [file] = cached_files(package)
    if flaw == "open folder":
        file.parent.chmod(0o777)
    elif flaw == "open file":
        file.chmod(0o666)
    elif flaw == "link":
        file.parent.symlink_to(file.parent.rename(package / "elsewhere"))
    else:
        monkeypatch.setattr(code_cache, "_USER", os.geteuid() + 1)
    assert run_afresh() == (42, "compiled")


def test_no_function_uses_numba_s_own_cache():
    sources = {path: path.read_text(encoding="utf-8") for path in Path("morpho").rglob("*.py")}
    assert [path for path, source in sources.items() if "jit(cache=True" in source] == []
