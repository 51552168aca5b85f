import resource
import sys

import pytest

import morpho
from morpho.analysis.charts import as_svg
from morpho.analysis.curves import Curve, curves_chart
from morpho.analysis.renderer import shared_renderer
from morpho.runs.run_files import plot_lineages, warm_up_plots
from tests.helpers import cli_process

STORED_RUN = "tests/stored/format-1/rigid"


def limit_address_space():
    resource.setrlimit(resource.RLIMIT_AS, (64 * 2**30,) * 2)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_an_experiment_ends_in_its_conclusions_and_a_report_under_a_limit_on_address_space(tmp_path):
    (tmp_path / "study.toml").write_text(
        'seeds = [1]\ncontrol = "cartpole"\ngenerations = 0\npopulation = 2\nretests = 1\n'
        "[conditions]\nshort = { steps = 5 }\nlonger = { steps = 6 }\n"
    )
    result = cli_process(
        "experiment", "study.toml", "--workers", 1, cwd=tmp_path, preexec_fn=limit_address_space
    )
    assert result.returncode == 0, result.stderr
    is_drawn = (tmp_path / "runs/study/short/fitness.png").exists()
    assert result.stderr.count("Note: fitness.png was not drawn") == (0 if is_drawn else 1)
    assert "Fatal" not in result.stderr
    assert len(list(tmp_path.rglob("champion.pkl"))) == 2
    reason = "“short” has episodes of up to 5 steps."
    assert reason in result.stdout
    assert reason in (tmp_path / "runs/study/report.html").read_text()


def test_a_plot_that_cannot_be_saved_is_only_a_note(monkeypatch):
    def fill_the_disk(path, content):
        raise OSError("No space left on device")

    monkeypatch.setattr("morpho.runs.run_files.write_output", fill_the_disk)
    with pytest.warns(morpho.MorphoNote, match="fitness.png was not drawn: No space"):
        plot_lineages(morpho.Run(STORED_RUN))


def test_the_renderer_draws_on_after_a_failure():
    with pytest.raises(morpho.MorphoError, match="renderer failed"):
        shared_renderer().call("vegalite_to_svg", "not a chart")
    warm_up_plots()
    assert b">Title</text>" in as_svg(curves_chart({}, "Fitness"), "Title")


def test_the_axis_of_a_flat_curve_has_its_value():
    assert b">0.4</text>" in as_svg(curves_chart({"flat": Curve([0, 1], [0.4, 0.4])}, "Fitness"), "")
