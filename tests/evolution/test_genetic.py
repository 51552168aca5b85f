import numpy as np
import pytest
from hypothesis import given, strategies

from morpho.evolution.algorithms.genetic import parent_odds
from tests.evolution.toy import Toy, searched


@given(
    strategies.lists(strategies.integers(-50, 50), min_size=2, max_size=9),
    strategies.sampled_from(["weighted", "softmax"]),
)
def test_better_parents_are_likelier_whatever_the_sign_of_their_scores(scores, method):
    costs = np.array([*sorted(scores), np.inf])
    odds = parent_odds(costs, method)
    assert odds == pytest.approx(parent_odds(3 * costs - 1000, method))
    assert (odds.sum(), odds[-1]) == (pytest.approx(1), 0)
    assert (np.sign(np.diff(odds)) == -np.sign(np.diff(costs))).all()


def test_only_the_best_share_lives_on_and_breeds(tmp_path):
    rows = searched(
        tmp_path / "run", Toy(pause=0), algorithm="genetic", population=10, survivors=0.3, generations=9
    ).children()
    for first in range(10, 100, 10):
        before = [row for row in rows[first - 10 : first] if row.fate in ("kept", "lost")]
        best = [row.serial for row in sorted(before, key=lambda row: (row.fitness, row.serial))[:3]]
        assert [row.parent for row in rows[first : first + 3]] == best
        assert {row.parent for row in rows[first : first + 10]} == set(best)
