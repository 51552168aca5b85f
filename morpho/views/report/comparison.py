"""The report's sections that compare groups of runs."""

from collections.abc import Sequence
from statistics import median_high, median_low

import pandas as pd

from morpho.analysis.charts import INK, amount, category, chart, colour_by, layer
from morpho.evolution.fitness import mean_fitness
from morpho.runs.comparison import (
    by_task,
    conclusions,
    differing_settings,
    median_curve,
    quoted_names,
    rank_tests,
    reasons_not_compared,
)
from morpho.runs.groups import Group
from morpho.views.report.parts import Figure, Section, Table, as_score, as_setting, rows_of


def comparison_sections(groups: Sequence[Group]) -> list[Section]:
    """Return a section for each set of groups that can be compared."""
    sections = [
        _section(alike, is_everything=len(alike) == len(groups))
        for alike in by_task(groups)
        if len(alike) > 1 or len(alike[0].runs) > 1
    ]
    if reasons := reasons_not_compared(groups):
        sections.insert(0, Section("Conditions", findings=reasons))
    if len(groups) > 1:
        rows = [[name, *map(as_setting, values)] for name, values in differing_settings(groups).items()]
        header = ["Setting", *(group.name for group in groups)]
        sections[0].tables[:0] = [
            _overview(groups),
            Table("Settings that differ", header, rows, "None." * (not rows)),
        ]
    return sections


def _section(groups: Sequence[Group], is_everything: bool) -> Section:
    section = Section("Comparison" if len(groups) > 1 else "Across seeds", groups[0].task.fitness_label + ".")
    if not is_everything:
        section.lead += f" This is about {quoted_names(groups)} only."
    section.figures = [
        _medians(groups),
        *([_retests(groups)] if any(group.retests for group in groups) else []),
    ]
    tests = rank_tests(groups)
    section.findings = conclusions(groups, tests)
    if tests:
        rows = [[t.ahead, t.behind, f"{t.effect:.2f}", f"{t.p:.2g}", f"{t.corrected_p:.2g}"] for t in tests]
        caption = (
            "Two-sided Mann-Whitney tests on the retests of finished seeds, with Holm's correction. "
            "The effect is Vargha and Delaney's A: the chance that a seed of the first beats one of the "
            "second."
        )
        section.tables = [
            Table("Rank tests", ["Ahead", "Behind", "Effect", "p", "Corrected p"], rows, caption)
        ]
    return section


def _overview(groups: Sequence[Group]) -> Table:
    rows = []
    for group in groups:
        scores = sorted(group.retests.values(), key=group.task.gain)
        summary = map(as_score, [_median(scores), scores[-1], scores[0]] if scores else [None] * 3)
        rows.append([group.name, f"{len(scores)} of {len(group.runs)}", *summary, group.task.unit])
    return Table("Retests", ["Condition", "Seeds finished", "Median", "Best", "Worst", "Unit"], rows)


def _median(scores: Sequence[float]) -> float:
    return mean_fitness([median_low(scores), median_high(scores)])


def _medians(groups: Sequence[Group]) -> Figure:
    rows = rows_of(pd.concat(median_curve(group).assign(condition=group.name) for group in groups))
    label, scale = groups[0].task.fitness_label, {"zero": False}
    x = amount("steps", "Steps", axis={"format": "~s", "tickCount": 8}, scale={"nice": False})
    colour = colour_by("condition", [group.name for group in groups])
    spec = chart(
        layer(
            rows, "area", {"opacity": 0.18}, x=x, y=amount("low", label, scale=scale), y2="high", color=colour
        ),
        layer(rows, "line", {"tooltip": True}, x=x, y=amount("median", label, scale=scale), color=colour),
        height=320,
    )
    caption = (
        "The median over seeds of the best score so far, luck included. A band is the median's 95% "
        "confidence interval, or the range if there are under six seeds. Once a seed has finished, "
        "unfinished ones are left out."
    )
    return Figure("medians", "Progress for the steps spent", caption, spec, is_wide=True)


def _retests(groups: Sequence[Group]) -> Figure:
    rows = [
        {"condition": group.name, "seed": str(seed), "retest": score}
        for group in groups
        for seed, score in group.retests.items()
    ]
    x = amount("retest", groups[0].task.fitness_label, scale={"zero": False})
    y = category("condition", axis={"labelLimit": 120})
    colour = colour_by("condition", [group.name for group in groups]) | {"legend": None}
    box = {"extent": "min-max", "size": 28, "opacity": 0.3, "median": {"color": INK, "opacity": 1}}
    spec = chart(
        layer(rows, "boxplot", box, x=x, y=y, color=colour),
        layer(rows, "circle", {"size": 55, "tooltip": {"content": "data"}}, x=x, y=y, color=colour),
        height=48 * sum(bool(group.retests) for group in groups) + 16,
    )
    return Figure("champions", "Champions by retest", "A dot for each finished seed.", spec, is_wide=True)
