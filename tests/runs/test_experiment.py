import re
from pathlib import Path

import pytest

import morpho
from morpho.runs.experiment import run_experiment
from morpho.runs.groups import find_groups
from tests.helpers import SMALL, cli

SHARED = "".join(f"{name} = {value}\n" for name, value in SMALL.items() if name != "seed")
STUDY = f'seeds = "2-3"\n{SHARED}[conditions.plain]\n[conditions."weak / ../motors"]\nmotor_torque = 1\n'


def run(tmp_path, text, watch=None, workers=None):
    (tmp_path / "study.toml").write_bytes(text.encode())
    return run_experiment(tmp_path / "study.toml", tmp_path / "out", workers, None, watch)


def interrupt(run, totals):
    if totals.children:
        raise KeyboardInterrupt


@pytest.mark.usefixtures("quick_reports")
def test_an_experiment_resumes_skips_and_grows(small_run, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, STUDY, interrupt, workers=2)
    plain, weak = find_groups([run(tmp_path, STUDY)])
    assert (plain.name, weak.name, weak.settings.motor_torque) == ("plain", "weak / ../motors", 1)
    assert weak.runs[0].folder.parent.parent == tmp_path / "out"
    assert plain.runs[1].children() == small_run.children()

    written = {each: each.champion.stat().st_mtime_ns for each in plain.runs + weak.runs}
    messy = "\ufeff" + STUDY.replace('seeds = "2-3"', "Seeds=[ 2,3, 4 ]").replace("motor_t", "Motor-T")
    groups = find_groups([run(tmp_path, messy.replace("\n", "\r\n"))])
    assert [list(group.retests) for group in groups] == [[2, 3, 4]] * 2
    assert written == {each: each.champion.stat().st_mtime_ns for each in written}
    with pytest.raises(morpho.MorphoError, match=r"begun with motor_torque = 1\.0, not 2\.0"):
        run(tmp_path, STUDY.replace("torque = 1", "torque = 2"))
    with pytest.raises(morpho.MorphoError, match="another experiment"):
        run(tmp_path, "seeds = [1]\n[conditions.other]")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[conditions.a]", "name the seeds"),
        ("seeds = 5", "name the seeds"),
        ("seeds = [1]\nseed = 2", "no `seed`"),
        ("seeds = [1]\n[conditions.a]\ngravty = 1", "condition 'a': .*did you mean gravity"),
        ("seeds = [1]\n[soft]\nengine = 'soft'", r"\[conditions.NAME\]"),
        ("seeds = [1]\nconditions = ['a']", "heading"),
        ("seeds = [1]\n[conditions.a]\n[conditions.A]", "share a folder"),
        ("seeds = [1]\nfrom = 'missing.pkl'", "does not exist"),
        ("seeds = 20-29", "not valid TOML"),
    ],
)
def test_a_bad_file_is_refused_before_anything_runs(tmp_path, text, message):
    with pytest.raises(morpho.MorphoError, match=message):
        run(tmp_path, text)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("example", sorted(Path("examples").glob("*.toml")), ids=str)
@pytest.mark.usefixtures("in_process")
def test_each_example_gets_under_way(example, tmp_path):
    def stop(run, totals):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_experiment(example, tmp_path, 1, None, stop)


def test_the_command_ends_in_a_report(tmp_path):
    example = Path("examples/rigid-or-soft.toml")
    text = re.sub(r"(?m)^(seeds|budget) = .*", "", example.read_text())
    (tmp_path / example.name).write_text(f"seeds = [1]\nsteps = 40\nbudget = 2000\nretests = 1\n{text}")
    result = cli("experiment", example.name, cwd=tmp_path)
    assert result.stdout.endswith(f"Wrote {Path('runs', example.stem, 'report.html')}\n"), result.stderr
    assert "too few seeds" in result.stdout


@pytest.mark.usefixtures("in_process")
def test_seeds_pool_across_folders_and_count_once(tmp_path):
    shared = {name: value for name, value in SMALL.items() if name != "seed"} | {"generations": 0}
    for name, seeds in (("a", [1, 2]), ("b", [3])):
        morpho.evolve_seeds(seeds, out=tmp_path / name, workers=1, **shared)
    [group] = find_groups([tmp_path / "a", tmp_path / "b", tmp_path / "a/seed-1"])
    assert (group.name, list(group.retests)) == ("a and 1 like it", [1, 2, 3])
