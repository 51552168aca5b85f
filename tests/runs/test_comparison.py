from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from morpho.analysis.mann_whitney import mann_whitney
from morpho.runs.comparison import by_task, conclusions, median_curve, rank_tests, reasons_not_compared
from morpho.runs.setting_up import set_up
from tests.helpers import robot_settings


def group(name, retests, **settings):
    return SimpleNamespace(
        name=name, retests=dict(enumerate(retests)), task=robot_settings(**settings).part("task")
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
        ([500] * 6, [500, 500, 90, 120, 300, 410], "(corrected p = 0.061)"),
    ],
)
def test_no_winner_is_named_without_evidence(first, second, sentence):
    text = concluded(group("a", first), group("b", second))
    assert sentence in text
    assert "beats" not in text


def test_seeds_are_too_few_only_if_no_scores_could_have_settled_it():
    a, b = group("a", [1, 3, 5, 7]), group("b", [2, 4, 6, 8])
    assert "no clear difference between “a” and “b”" in concluded(a, b, group("c", range(20, 30)))
    assert "too few seeds to say which is better. Finish at least 5" in concluded(a, b, group("c", range(4)))


@pytest.mark.parametrize("levels", [2, 3, 6, 1000])
def test_the_p_value_is_that_of_trying_every_permutation(levels):
    def rank_sum(first, second, axis):
        return stats.rankdata(np.concatenate([first, second], axis), axis=axis)[..., : first.shape[-1]].sum(
            axis
        )

    rng = np.random.default_rng(levels)
    for _ in range(15):
        first, second = (rng.integers(levels, size=rng.integers(4, 8)) for _ in range(2))
        expected = stats.permutation_test((first, second), rank_sum, n_resamples=np.inf).pvalue
        effect = stats.mannwhitneyu(first, second).statistic / (len(first) * len(second))
        assert mann_whitney(first, second) == pytest.approx((effect, expected))


def test_hundreds_of_seeds_at_a_cap_get_the_exact_p_value():
    all_failures_on_one_side = stats.hypergeom.pmf(5, 600, 5, 300)
    assert mann_whitney([500] * 300, [500] * 295 + [1, 2, 3, 4, 5]).p == pytest.approx(
        2 * all_failures_on_one_side
    )
    fisher = stats.fisher_exact([[160, 140], [135, 165]]).pvalue
    assert mann_whitney([1] * 160 + [0] * 140, [1] * 135 + [0] * 165).p == pytest.approx(fisher)


def test_the_approximation_for_many_seeds_is_near_the_exact_p_value(monkeypatch):
    rng = np.random.default_rng(0)
    first, second = rng.normal([[0.4], [0]], size=(2, 75)).round(1)
    approximate = mann_whitney(first, second).p
    monkeypatch.setattr("morpho.analysis.mann_whitney._MOST_ADDITIONS", np.inf)
    assert 0 < abs(approximate / mann_whitney(first, second).p - 1) < 0.05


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


@pytest.mark.parametrize(
    ("task", "change", "reason"),
    [
        ("reach", {"task": "jump", "steps": 240}, "the task jump"),
        ("jump", {"steps": 240}, "episodes of 1 s"),
        ("travel", {"steps_per_second": 100}, "episodes of 20 s"),
        ("efficiency", {"target": (3, 4)}, "a target 5 m away"),
        ("efficiency", {"resting_power": 2, "steps": 480}, "episodes of 2 s and a resting_power of 2 W/kg"),
        ("steer", {"targets": ((30, 0), (15, 26), (15, -26))}, "targets at (15, -26) (15, 26) (30, 0)"),
        ("reach", {"max_tilt": 90}, "starts tilted by up to 90 degrees"),
        ("custom", {"fitness_name": "tall"}, "the fitness function tall"),
    ],
)
def test_the_reason_for_not_comparing_robots_is_given(task, change, reason):
    groups = [group("a", [], task=task), group("b", [], **{"task": task} | change)]
    assert len(by_task(groups)) == 2
    assert reasons_not_compared(groups)[-1] == f"“b” has {reason}."


@pytest.mark.parametrize(
    ("task", "change"),
    [
        ("reach", {"engine": "soft", "terrain": "rough", "motor_torque": 5}),
        ("reach", {"steps": 1000, "steps_per_second": 120}),
        ("reach", {"target": (100, 100), "resting_power": 2}),
        ("jump", {"target": (1, 1)}),
    ],
)
def test_robots_with_the_same_task_are_compared_whatever_their_physics(task, change):
    assert reasons_not_compared([group("a", [], task=task), group("b", [], task=task, **change)]) == []


def test_controllers_are_compared_only_over_episodes_of_one_length():
    def controllers(name, **settings):
        chosen = set_up([{"seed": 0, "normalise": False} | settings], None).settings
        return SimpleNamespace(name=name, task=chosen.part("problem").task)

    groups = [
        controllers("plain", control="CartPole-v1"),
        controllers("preset", control="cartpole"),
        controllers("short", control="cartpole", steps=500),
    ]
    assert reasons_not_compared(groups)[1:] == [
        "“plain” and “short” have episodes of up to 500 steps.",
        "“preset” has episodes of up to 1,000 steps.",
    ]
    cars = [controllers(str(shaping), control="mountain-car-ctrnn", shaping=shaping) for shaping in (0, 1)]
    assert reasons_not_compared(cars) == []


def test_the_band_of_ten_seeds_runs_from_the_second_to_the_ninth():
    histories = [pd.DataFrame({"total_steps": [10, 600], "best_fitness": [50.0, seed]}) for seed in range(11)]
    champions = [SimpleNamespace(retest=seed < 10) for seed in range(11)]
    curve = median_curve(SimpleNamespace(histories=histories, champions=champions))
    assert curve.iloc[-1].to_dict() == {"steps": 600, "median": 4.5, "low": 1, "high": 8}
    assert curve.iloc[-2]["median"] == 50
