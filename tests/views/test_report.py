import shutil
from xml.etree import ElementTree

import pandas as pd
import pytest
from PIL import Image
from selenium.webdriver.common.by import By

import morpho
from tests.helpers import SMALL, cli, wait_for
from tests.views.looking import charts_in, viewer_picture

NAME = "<script>document.title='x'<!-- \"&amp;"
GAIT = ["path", "footfalls", "air", "retests", "body", "brain"]
SEARCH = ["fitness", "ancestry", "wins", "win-rates", "schedule", "size"]


def wait_until_the_robot_moves(browser):
    [frame] = [frame for frame in browser.find_elements(By.TAG_NAME, "iframe") if frame.is_displayed()]
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", frame)
    seen = set()

    def has_moved():
        picture = viewer_picture(browser, frame)
        middle = picture.crop([round(side * share) for share in (0.4, 0.75) for side in picture.size])
        if any(max(green, blue) > red + 70 for _, (red, green, blue) in middle.getcolors(10**6)):
            seen.add(middle.tobytes())
        return len(seen) > 2

    wait_for(has_moved, pause=0.1)


def test_a_comparison_works_offline_on_a_phone_and_keeps_names_as_text(
    browser, small_run, soft_run, tmp_path
):
    shutil.copytree(small_run, tmp_path / NAME)
    browser.execute_cdp_cmd(
        "Emulation.setDeviceMetricsOverride",
        {"width": 390, "height": 500, "deviceScaleFactor": 1, "mobile": False},
    )
    browser.get(morpho.report(tmp_path / NAME, soft_run, out=tmp_path / "page.html").as_uri())
    assert browser.title == f"{NAME}, run · morpho"
    assert "too few seeds" in browser.find_element(By.CLASS_NAME, "findings").text
    assert "engine pybullet soft" in browser.find_element(By.TAG_NAME, "main").text
    for shown, button in enumerate(browser.find_elements(By.TAG_NAME, "button"), 1):
        browser.execute_script("arguments[0].click()", button)
        expected = 2 + shown * len(GAIT + SEARCH)
        wait_for(
            lambda count=expected: len(browser.find_elements(By.CSS_SELECTOR, ".chart svg.marks")) == count
        )
        wait_until_the_robot_moves(browser)
        assert browser.execute_script("return document.documentElement.scrollWidth") <= 390
    assert NAME in [label.text for label in browser.find_elements(By.CSS_SELECTOR, ".role-legend-label text")]
    assert [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"] == []


def test_the_figures_and_history_are_saved_and_tell_the_truth(small_run, tmp_path):
    shutil.copytree(small_run, tmp_path / "=1+1")
    result = cli("report", "=1+1", "--figures", "figures", "--history", "all.csv", cwd=tmp_path)
    assert result.stdout.split() == ["Wrote", "=1+1/report.html", "Wrote", "figures", "Wrote", "all.csv"]
    for name in GAIT + SEARCH:
        assert Image.open(tmp_path / f"figures/{name}.png").width > 300
        assert ElementTree.parse(tmp_path / f"figures/{name}.svg").getroot().tag.endswith("svg")

    table, summary = pd.read_csv(tmp_path / "all.csv"), small_run.summary()
    assert set(table.condition) == {"'=1+1"}
    assert table.mutation.tolist() == [child.mutation for child in small_run.children()]
    assert table.iloc[-1][["total_steps", "best_fitness"]].tolist() == pytest.approx(
        [summary["steps"], summary["fitness"]]
    )

    rows = {
        name: spec["layer"][0]["data"]["values"]
        for name, spec in charts_in(tmp_path / "=1+1/report.html").items()
    }
    assert pd.DataFrame(rows["retests"]).fitness.mean() == pytest.approx(summary["retest"])
    assert pd.DataFrame(rows["wins"]).kept.sum() == (table.fate[3:] == "kept").sum()
    first = small_run.ancestry(small_run.totals.best_serial)[0]
    gains = [float(row["gain"]) for row in rows["ancestry"][1:]]
    assert sum(gains) == pytest.approx(first.fitness - summary["fitness"], rel=0.01)


@pytest.mark.parametrize(
    "settings",
    [
        {"algorithm": "map-elites", "terrain": "steps"},
        {"algorithm": "halving", "task": "steer"},
        {"algorithm": "cma-es", "population": 4, "fitness": lambda trajectory: trajectory["work"][-1]},
        {"generations": 0, "steps": 1, "task": "jump"},
    ],
    ids=lambda settings: str(settings.get("algorithm")),
)
@pytest.mark.usefixtures("in_process", "quick_reports")
def test_an_unfinished_run_of_any_kind_has_a_report(settings, tmp_path):
    run = morpho.evolve(out=tmp_path, **SMALL | {"engine": "mujoco", "steps": 100} | settings)
    run.champion.unlink()
    charts = charts_in(page := morpho.report(run.folder))
    assert "1 unfinished" in page.read_text()
    assert {"path", "ancestry", "fitness"} <= charts.keys()
    assert ("archive" in charts) == (settings.get("algorithm") == "map-elites")
    assert ("retests" in charts) == ("fitness" not in settings)


def test_a_robot_by_itself_has_a_report(tmp_path):
    assert list(charts_in(morpho.report("bodies/wobbler.pkl", out=tmp_path / "robot.html"))) == GAIT


@pytest.mark.parametrize(("option", "name"), [("out", "run.sqlite"), ("history", "champion.pkl")])
def test_a_report_cannot_replace_a_run_s_files(small_run, option, name):
    with pytest.raises(morpho.MorphoError, match="ends in"):
        morpho.report(small_run, **{option: small_run.folder / name})
