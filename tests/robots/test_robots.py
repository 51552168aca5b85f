import subprocess
import sys
from dataclasses import replace

import pytest

import morpho
from tests.helpers import grown


def test_evaluate_repeats_the_recorded_scores(small_run):
    evaluation, summary = morpho.evaluate(morpho.load(small_run.champion)), small_run.summary()
    assert evaluation.fitness == small_run.totals.best_fitness
    assert evaluation.summary().items() <= summary.items()
    assert evaluation.retest != evaluation.fitness
    assert evaluation.metres + evaluation.fitness == pytest.approx(100 * 2**0.5)


def test_evaluate_takes_other_settings(small_run):
    assert morpho.evaluate(small_run.champion, gravity=0, motor_range=0).metres == pytest.approx(0, abs=1e-3)


def test_exports_score_the_same_in_plain_pybullet(small_run, tmp_path):
    robots = [replace(morpho.load(small_run.champion), genome=grown(seed)) for seed in range(6)]
    folders = [morpho.export(robot, tmp_path / str(index))[0].parent for index, robot in enumerate(robots)]
    script = (
        "import pathlib, sys, pybullet; from scripts.plain_loop import run\n"
        "pybullet.connect(pybullet.DIRECT)\n"
        "for folder in sys.argv[1:]: print(run(pathlib.Path(folder))['fitness'])"
    )
    printed = subprocess.run([sys.executable, "-c", script, *folders], capture_output=True, check=True).stdout
    ours = [morpho.evaluate(robot, steps=2000).fitness for robot in robots]
    assert list(map(float, printed.split())) == pytest.approx(ours, abs=1e-9)


def test_export_does_not_replace_another_robot(small_run, tmp_path):
    (tmp_path / "brain.nndf").write_text("mine")
    with pytest.raises(morpho.MorphoError, match=r"brain\.nndf exists"):
        morpho.export(small_run.champion, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_evaluate_refuses_settings_that_it_would_ignore(small_run):
    with pytest.raises(morpho.MorphoError, match="max_side shapes a search"):
        morpho.evaluate(small_run, max_side=2)
