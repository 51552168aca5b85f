"""What a report says of runs whose rows are written here, so that the right values are known."""

import json
import re
from dataclasses import replace

import pytest
from PIL import Image

import morpho
from morpho.analysis.charts import as_svg
from morpho.evolution.loop import Checkpoint
from morpho.evolution.records import Child, Totals
from morpho.runs.champion_file import Origin
from morpho.runs.store import Store
from morpho.views.report.parts import Section
from tests.helpers import robot_settings

# The mutation, and the distance left to the target. Each row is the parent of the next.
LINE = [
    ("random", 130.0),
    ("rescore", 138.0),
    ("weights", 128.0),
    ("rescore", 137.0),
    ("weights", 136.5),
    ("weights", 120.0),
    ("rescore", 125.0),
    ("rescore", 129.0),
]


@pytest.fixture(autouse=True)
def without_the_slow_parts(monkeypatch):
    monkeypatch.setattr("morpho.views.report.page.vega_script", str)
    monkeypatch.setattr("morpho.views.report.page.champion_section", lambda _, *words: Section(*words))
    monkeypatch.setattr(
        "morpho.views.report.ancestry.portraits",
        lambda robots, side: [Image.new("RGB", (1, 1))] * len(robots),
    )


def run_of(folder, line, algorithm="halving", losers=0):
    """Write a finished run with two rows to a generation."""
    stored = morpho.Run("tests/stored/format-1/rigid")
    genome = stored.store.kept()[0].genome
    rows = [
        Child(serial, serial // 2, 0, serial - 1 if serial else None, *row, "kept", 1, 0, 1, genome)
        for serial, row in enumerate(line)
    ]
    best = rows[-1]
    rows += [
        Child(serial, serial // 2, 0, best.serial, "weights", 141.0, "lost", 1, 0, 1, None)
        for serial in range(len(line), len(line) + losers)
    ]
    settings = robot_settings(
        seed=1, algorithm=algorithm, population=2, generations=3, episodes=1, steps=20, retests=1
    )
    totals = Totals(
        len(rows), rows[-1].generation, steps=10**9, best_serial=best.serial, best_fitness=best.fitness
    )
    Store.create(folder / "run.sqlite", settings.plain(), {}).checkpoint(
        Checkpoint(rows, {}, totals, json.dumps([best.serial]))
    )
    return morpho.Run(folder)


def chart_in(page, name):
    return json.loads(re.search(rf'data-name="{name}">\s*<script[^>]*>(.*?)</script>', page.read_text())[1])


def gains_in(page):
    return [row["gain"] for row in chart_in(page, "ancestry")["layer"][0]["data"]["values"]]


@pytest.mark.parametrize("algorithm", ["halving", "genetic"])
@pytest.mark.usefixtures("quick_reports")
def test_a_rescore_is_no_birth_and_no_win(tmp_path, algorithm):
    run = run_of(tmp_path, LINE, algorithm)
    assert run.best().origin == Origin(serial=7, lineage=0, generation=2)
    # An older champion.pkl has the generation of the last rescore.
    replace(run.best(), origin=Origin(serial=7, lineage=0, generation=3)).save(run.champion)
    assert run.is_finished

    page = morpho.report(run)
    assert "born in generation 2." in page.read_text()
    assert "<dd>4<small>0 diverged; 4 rescores besides" in page.read_text()
    assert sum(row["kept"] for row in chart_in(page, "wins")["layer"][0]["data"]["values"]) == 3
    assert gains_in(page) == ["-8 when rescored", "+1", "+0.5", "+7.5"]
    assert "the line gained 1." in page.read_text()


@pytest.mark.usefixtures("quick_reports")
def test_the_gains_add_up_when_ancestors_are_left_out(tmp_path, monkeypatch):
    monkeypatch.setattr("morpho.views.report.ancestry._MOST_PICTURES", 3)
    assert gains_in(morpho.report(run_of(tmp_path, LINE))) == ["-8 when rescored", "+1", "+8 in 2 mutations"]


@pytest.mark.usefixtures("quick_reports")
def test_a_line_that_began_by_diverging_gains_from_its_first_score(tmp_path):
    run = run_of(tmp_path, [("random", None), ("weights", 140.0), ("weights", 138.0)], "hill-climber")
    assert gains_in(morpho.report(run)) == ["first of its line", "+0", "+2"]


@pytest.mark.usefixtures("quick_reports")
def test_colours_keep_their_meaning_when_all_cells_are_alike(tmp_path):
    page = morpho.report(run_of(tmp_path, LINE[:1], "map-elites", losers=5))

    def fills(name):
        svg = as_svg(chart_in(page, name), "").decode()
        return set(re.findall(r'aria-roledescription="rect mark"[^>]* fill="(.*?)"', svg))

    assert fills("wins") == {"rgb(241, 244, 249)"}
    assert fills("archive") == {"#fde725"}


@pytest.mark.usefixtures("quick_reports")
def test_a_report_replaces_only_morpho_s_own_page_unless_it_is_named(tmp_path):
    run, theirs = run_of(tmp_path, LINE), tmp_path / "report.html"
    theirs.write_text("<!doctype html>\n<h1>My morpho report</h1>")
    for _ in range(2):
        with pytest.warns(morpho.MorphoNote, match="report-2.html"):
            assert morpho.report(run) == tmp_path / "report-2.html"
    assert "My morpho report" in theirs.read_text()
    assert morpho.report(run, out=theirs) == theirs
    assert morpho.report(run) == theirs


def test_the_page_and_history_survive_figures_that_cannot_be_drawn(tmp_path, monkeypatch):
    def crash(spec, title):
        raise morpho.MorphoError("the chart renderer crashed")

    monkeypatch.setattr("morpho.views.report.page.as_png", crash)
    with pytest.raises(morpho.MorphoError, match=r"wrote .*report\.html, but cannot save its figures"):
        morpho.report(run_of(tmp_path, LINE), figures=tmp_path / "figures", history=tmp_path / "all.csv")
    assert {"report.html", "all.csv"} <= {path.name for path in tmp_path.iterdir()}
