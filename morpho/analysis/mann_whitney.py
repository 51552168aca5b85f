"""The Mann-Whitney test, with a p-value that holds when scores tie.

SciPy's exact method assumes that there are no ties. Its normal approximation is far out when many seeds
reach the same cap, and its permutation method is too slow to be exact beyond about ten seeds of each. So with
ties, this module counts the ways in which the pooled ranks could have been dealt to the two samples.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

# Each of these limits keeps a test to about a tenth of a second.
_MOST_PAIRINGS_FOR_SCIPY = 200 * 200
_MOST_ADDITIONS = 200_000_000

# Scores pile up at a cap and at a floor, which takes a rank sum far from a normal distribution. So the two
# largest groups of ties are always counted exactly.
_TIES_DEALT_FIRST = 2

Integers = NDArray[np.int64]
Chances = NDArray[np.float64]


class MannWhitney(NamedTuple):
    """The effect size and the p-value of a Mann-Whitney test."""

    effect: float  # Vargha and Delaney's A: the chance that a score of the first sample is the higher
    p: float  # two-sided: twice the smaller tail, as in SciPy


def mann_whitney(first: Sequence[float], second: Sequence[float]) -> MannWhitney:
    """Test whether one sample's scores tend to be higher than the other's.

    The p-value is exact for up to 200 scores in each sample if none tie, and for at least 60 if some do.
    """
    if len(first) > len(second):  # the work grows with the size of the sample that is dealt
        effect, p = mann_whitney(second, first)
        return MannWhitney(1 - effect, p)
    size, pairings = len(first), len(first) * len(second)
    # Tied scores share the mean of their ranks, which doubling makes a whole number.
    ranks = (2 * stats.rankdata([*first, *second])).astype(np.int64)
    rank_sum = int(ranks[:size].sum())
    effect = (rank_sum - size * (size + 1)) / (2 * pairings)
    if len(set(ranks.tolist())) == len(ranks) and pairings <= _MOST_PAIRINGS_FOR_SCIPY:
        return MannWhitney(effect, float(stats.mannwhitneyu(first, second, method="exact").pvalue))
    sign = 1 if effect >= 0.5 else -1
    tail = _upper_tail(sign * ranks, size, sign * rank_sum)
    if tail > 0.5:  # ties can skew the distribution so much that the other tail is the smaller
        tail = min(_upper_tail(-sign * ranks, size, -sign * rank_sum), 0.5)
    return MannWhitney(effect, 2 * tail)


def _upper_tail(ranks: Integers, size: int, rank_sum: int) -> float:
    """Return the chance that `size` of the ranks, drawn at random, add up to at least `rank_sum`."""
    # Each entry is one way of drawing from the largest groups of tied ranks. It has that way's chance, the
    # number of ranks still to draw, and the sum that those must still reach.
    chances, draws, sums = np.ones(1), np.array([size]), np.array([rank_sum])
    values, counts = np.unique(ranks, return_counts=True)
    for tie in np.argsort(-counts, kind="stable")[:_TIES_DEALT_FIRST]:
        taken = np.arange(min(counts[tie], size) + 1)
        # For hundreds of ranks, SciPy's logpmf is far quicker than its pmf.
        log_chances = stats.hypergeom.logpmf(taken, len(ranks), counts[tie], draws[:, None])
        chances = chances[:, None] * np.exp(log_chances)
        draws, sums = draws[:, None] - taken, sums[:, None] - taken * values[tie]
        is_possible = chances > 0
        chances, draws, sums = chances[is_possible], draws[is_possible], sums[is_possible]
        ranks = ranks[ranks != values[tie]]
    if not len(ranks):
        return float(chances[sums <= 0].sum())

    # Counting from the lowest rank, in the largest unit that divides them all, keeps the sums small.
    unit = max(int(np.gcd.reduce(ranks - ranks.min())), 1)
    ranks, sums = (ranks - ranks.min()) // unit, -((draws * ranks.min() - sums) // unit)
    additions = len(ranks) * int(draws.max()) ** 2 * int(ranks.max())
    tails = _counted_tails if additions <= _MOST_ADDITIONS else _normal_tails
    return float(chances @ tails(ranks, draws, sums))


def _counted_tails(ranks: Integers, draws: Integers, sums: Integers) -> Chances:
    """Return the chance that each number of `draws` reaches its sum, by counting the ranks' subsets."""
    most_draws, ascending = int(draws.max()), np.sort(ranks).tolist()
    # subsets[k, s] is the number of ways for k ranks to add up to s. The last column stays empty.
    subsets = np.zeros((most_draws + 1, most_draws * ascending[-1] + 2))
    subsets[0, 0] = 1
    for dealt, rank in enumerate(ascending, 1):
        rows = min(dealt, most_draws)
        columns = sum(ascending[dealt - rows : dealt - 1]) + 1
        subsets[1 : rows + 1, rank : rank + columns] += subsets[:rows, :columns].copy()
    at_least = subsets[:, ::-1].cumsum(axis=1)[:, ::-1]
    return np.asarray(at_least[draws, sums.clip(0, subsets.shape[1] - 1)] / at_least[draws, 0])


def _normal_tails(ranks: Integers, draws: Integers, sums: Integers) -> Chances:
    """Approximate `_counted_tails`, for ranks so many that their sums are close to a normal distribution."""
    spread = np.sqrt(ranks.var() * draws * (len(ranks) - draws) / (len(ranks) - 1))
    with np.errstate(divide="ignore"):  # drawing none of the ranks, or all, leaves no spread
        return np.asarray(stats.norm.sf((sums - 0.5 - draws * ranks.mean()) / spread))
