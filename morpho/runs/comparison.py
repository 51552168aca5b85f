"""Testing whether groups of runs differ by more than chance between seeds would explain."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from morpho.analysis.mann_whitney import mann_whitney
from morpho.runs.groups import Group

SIGNIFICANCE = 0.05
_FEWEST_SEEDS = 4
_POINTS_ON_A_CURVE = 120
_BOOKKEEPING = {"seed", "snapshot_interval", "worker_timeout"}


@dataclass(frozen=True)
class RankTest:
    """A Mann-Whitney test on the retest scores of two groups' champions."""

    ahead: str
    behind: str
    effect: float  # Vargha and Delaney's A: the chance that a seed of `ahead` beats one of `behind`
    p: float
    least_p: float  # the smallest p that this many seeds could give
    corrected_p: float = 1.0

    @property
    def is_clear(self) -> bool:
        """Whether the difference is significant after correcting for the number of tests."""
        return self.corrected_p < SIGNIFICANCE


def rank_tests(groups: Sequence[Group]) -> list[RankTest]:
    """Test each pair of groups that have enough finished seeds, and return the tests by rising p-value.

    The p-values are corrected for the number of tests with Holm's method.
    """
    samples = {group.name: [group.task.gain(score) for score in group.retests.values()] for group in groups}
    tests = []
    for first, second in combinations(samples, 2):
        ours, theirs = samples[first], samples[second]
        if min(len(ours), len(theirs)) >= _FEWEST_SEEDS:
            least_p = 2 / math.comb(len(ours) + len(theirs), len(ours))
            effect, p = mann_whitney(ours, theirs)
            ahead, behind = (first, second) if effect >= 0.5 else (second, first)
            tests.append(RankTest(ahead, behind, max(effect, 1 - effect), p, least_p))
    tests.sort(key=lambda test: test.p)
    corrected = np.maximum.accumulate([test.p * (len(tests) - rank) for rank, test in enumerate(tests)])
    return [replace(test, corrected_p=min(p, 1.0)) for test, p in zip(tests, corrected.tolist(), strict=True)]


def conclusions(groups: Sequence[Group], tests: Sequence[RankTest]) -> list[str]:
    """Return sentences that say which groups beat which, and where the seeds cannot tell."""
    sentences = [
        f"“{test.ahead}” beats “{test.behind}”: its champion retests better in {test.effect:.0%} of pairings "
        f"of their seeds (corrected p = {test.corrected_p:.2g})."
        for test in tests
        if test.is_clear
    ]
    pairs, clear = math.comb(len(groups), 2), len(sentences)
    # Holm's method would multiply the next p-value by the number of tests that are left.
    left = [test for test in tests if not test.is_clear]
    unclear = [test for test in left if test.least_p * len(left) < SIGNIFICANCE]
    if len(unclear) == 1:
        [test] = unclear
        sentences.append(
            f"These seeds show no clear difference between “{test.ahead}” and “{test.behind}” "
            f"(corrected p = {test.corrected_p:.2g}). That does not show that they are equal."
        )
    elif unclear:
        sentences.append(
            f"These seeds show no clear difference in {len(unclear)} of the {pairs} pairs of conditions. "
            "That does not show that they are equal."
        )
    if too_few := pairs - clear - len(unclear):
        which = "which is better" if too_few == pairs else f"in {too_few} of the {pairs} pairs of conditions"
        needed = next(n for n in range(2, 99) if pairs * 2 / math.comb(2 * n, n) < SIGNIFICANCE)
        sentences.append(
            f"There are too few seeds to say {which}. Finish at least {needed} of each, and preferably "
            f"{max(needed + 2, 10)} or more."
        )
    return sentences


def by_task(groups: Sequence[Group]) -> list[list[Group]]:
    """Sort groups into sets whose fitnesses measure the same thing, and so can be compared."""
    alike: dict[tuple[str, ...], list[Group]] = {}
    for group in groups:
        alike.setdefault(group.task.meaning, []).append(group)
    return list(alike.values())


def reasons_not_compared(groups: Sequence[Group]) -> list[str]:
    """Return sentences that say which groups are not ranked against each other, and why."""
    sets = by_task(groups)
    if len(sets) < 2:
        return []
    meanings = [alike[0].task.meaning for alike in sets]
    sentences = ["Conditions whose scores measure different things are not ranked against each other."]
    for alike, (task, *details) in zip(sets, meanings, strict=True):
        same_task = [meaning for meaning in meanings if meaning[0] == task]
        differences = [task] if len(same_task) < len(meanings) else []
        differences += [detail for detail in details if any(detail not in other for other in same_task)]
        verb = "has" if len(alike) == 1 else "have"
        sentences.append(f"{quoted_names(alike)} {verb} {_listed(differences)}.")
    return sentences


def quoted_names(groups: Sequence[Group]) -> str:
    """Return the groups' names as a sentence would list them."""
    return _listed([f"“{group.name}”" for group in groups])


def _listed(phrases: Sequence[str]) -> str:
    return phrases[0] if len(phrases) == 1 else f"{', '.join(phrases[:-1])} and {phrases[-1]}"


def differing_settings(groups: Sequence[Group]) -> dict[str, list[Any]]:
    """Return each setting that differs between the groups, with its value in every group."""
    founders = [group.runs[0].store.get("founder") for group in groups]
    labels = [founder and f"founder {founders.index(founder) + 1}" for founder in founders]
    plain = [group.settings.plain() | {"from": label} for group, label in zip(groups, labels, strict=True)]
    values = {
        name: [each.get(name) for each in plain]
        for some in plain
        for name in some
        if name not in _BOOKKEEPING
    }

    def differs(name: str) -> bool:
        """Tell whether it differs. One that only some groups have counts if it was changed."""
        holders = [(group, each[name]) for group, each in zip(groups, plain, strict=True) if name in each]
        if any(value != holders[0][1] for _, value in holders):
            return True
        return len(holders) < len(groups) and not holders[0][0].settings.is_default(name)

    return {name: row for name, row in values.items() if differs(name)}


def median_curve(group: Group) -> pd.DataFrame:
    """Return a table of the best fitness so far against physics `steps`, as the `median` over the seeds.

    `low` and `high` bound the median's exact 95% confidence interval, from order statistics. With fewer than
    six seeds there is no such interval, so they give the range.
    """
    finished = [
        history for history, each in zip(group.histories, group.champions, strict=True) if each.retest
    ]
    ends = [history.total_steps.iloc[-1] for history in finished or group.histories]
    steps = np.linspace(0, max(ends) if finished else min(ends), _POINTS_ON_A_CURVE + 1)[1:]
    curves = np.sort(
        [
            history.best_fitness.to_numpy()[
                (np.searchsorted(history.total_steps, steps, "right") - 1).clip(0)
            ]
            for history in finished or group.histories
        ],
        axis=0,
    )
    outside = max(int(stats.binom.ppf(SIGNIFICANCE / 2, len(curves), 0.5)) - 1, 0)
    median = 2 * np.median(curves / 2, axis=0)  # the sum of two fitnesses may be more than a float can hold
    columns = {"median": median, "low": curves[outside], "high": curves[-1 - outside]}
    return pd.DataFrame({"steps": steps, **columns}).dropna()
