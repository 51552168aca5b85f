from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from morpho.api.comparison import by_task, conclusions, median_curve, rank_tests
from morpho.locomotion.settings import RobotSettings
from morpho.locomotion.tasks import task_of


def group(name, retests, **settings):
    return SimpleNamespace(
        name=name, retests=dict(enumerate(retests)), task=task_of(RobotSettings(**settings))
    )


def concluded(*groups):
    return " ".join(conclusions(groups, rank_tests(groups)))


@pytest.mark.parametrize(("task", "ahead"), [("reach", "low"), ("jump", "high")])
def test_the_winner_depends_on_which_way_the_task_counts(task, ahead):
    [test] = rank_tests([group("high", range(10, 15), task=task), group("low", range(5), task=task)])
    assert (test.ahead, test.effect, test.p) == (ahead, 1, pytest.approx(2 / 252))


def test_holm_s_correction_can_undo_a_lone_result():
    a, b, c = group("a", [1, 2, 3, 4, 7]), group("b", [5, 6, 8, 9, 10]), group("c", range(20, 25))
    assert "“a” beats “b”" in concluded(a, b)
    assert [test.corrected_p for test in rank_tests([a, b, c])] == pytest.approx([6 / 252, 6 / 252, 8 / 252])
    d = group("d", [0.5, 2.5, 5.5, 8.5, 10.5])
    assert "“a” beats “b”" not in concluded(a, b, c, d)


@pytest.mark.parametrize(
    ("first", "second", "sentence"),
    [
        ([1, 2, 3], [7, 8, 9], "too few seeds to say which is better. Finish at least 4"),
        ([0], range(1, 60), "too few seeds"),
        ([1, 3, 5, 7], [2, 4, 6, 8], "no clear difference"),
        ([1] * 5, [1] * 5, "no clear difference"),
    ],
)
def test_no_winner_is_named_without_evidence(first, second, sentence):
    text = concluded(group("a", first), group("b", second))
    assert sentence in text
    assert "beats" not in text


def test_equal_methods_are_seldom_told_apart():
    rng = np.random.default_rng(0)
    claims = ["beats" in concluded(*(group(name, rng.normal(size=8)) for name in "abcd")) for _ in range(200)]
    assert 0 < sum(claims) <= 14


def test_only_like_fitnesses_are_compared():
    groups = [
        group("a", []),
        group("b", [], task="jump"),
        group("c", [], target=(5, 5)),
        group("d", [], gravity=1),
    ]
    assert [[each.name for each in alike] for alike in by_task(groups)] == [["a", "d"], ["b"], ["c"]]


def test_the_band_of_ten_seeds_runs_from_the_second_to_the_ninth():
    histories = [pd.DataFrame({"total_steps": [10, 600], "best_fitness": [50.0, seed]}) for seed in range(11)]
    champions = [SimpleNamespace(retest=seed < 10) for seed in range(11)]
    curve = median_curve(SimpleNamespace(histories=histories, champions=champions))
    assert curve.iloc[-1].to_dict() == {"steps": 600, "median": 4.5, "low": 1, "high": 8}
    assert curve.iloc[-2]["median"] == 50
