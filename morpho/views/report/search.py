"""The section about how a group's searches went."""

from functools import partial

import numpy as np
import pandas as pd

from morpho.api.groups import Group
from morpho.api.run import Run
from morpho.api.run_files import lineages_chart, seeds_chart
from morpho.api.settings import Settings
from morpho.charts import ACCENT, MUTED, WARM, amount, category, chart, colour_by, layer
from morpho.evolution.curves import generation_axis
from morpho.evolution.settings import SearchSettings
from morpho.genome.body_mutations import BODY_MUTATIONS
from morpho.views.report.ancestry import ancestry_figure
from morpho.views.report.parts import Fact, Figure, Section, Table, as_score, as_setting, rows_of

_PERIODS, _MOST_POINTS = 25, 600
_NO_MUTATION = ["random", "founder", "rescore", "sample"]


def search_section(group: Group) -> Section:
    run, champion = group.runs[group.leader], group.champions[group.leader]
    history = pd.concat(
        [each.assign(seed=seed) for seed, each in enumerate(group.histories)], ignore_index=True
    )
    last = int(history.generation.max())
    period = max(-(-last // _PERIODS), 1)
    history["start"] = (history.generation - 1).clip(0) // period * period
    history["end"] = (history.start + period).clip(upper=max(last, 1))
    history["middle"] = (history.start + history.end) / 2
    mutants = history[~history.mutation.isin(_NO_MUTATION)].assign(won=lambda table: table.fate == "kept")

    figures = [_fitness(group)]
    if isinstance(settings := run.settings, Settings):
        figures.append(ancestry_figure(run, champion.serial))
        figures += [_archive(run, settings)] if settings.algorithm == "map-elites" else []
        if len(mutants):
            schedule = _schedule(run, settings, group.histories[group.leader], mutants, last)
            figures += [_wins(mutants, last), _win_rates(mutants), schedule]
        figures.append(_sizes(run, champion.serial, history, last))
    else:
        figures = [_mean_and_best(history, group, last), _spread(history, group)] + figures * (
            len(group.runs) > 1
        )
    facts = [
        Fact(
            "Algorithm",
            run.settings.algorithm,
            f"in {settings.engine}" if isinstance(settings, Settings) else "",
        ),
        Fact("Generations", f"{last:,}", f"of {run.settings.population} candidates"),
        Fact(
            f"{run.kind.noun.capitalize()}s scored",
            f"{(history.fate != 'aborted').sum():,}",
            f"{(history.fate == 'diverged').sum():,} diverged",
        ),
        Fact("Steps", f"{history.steps.sum():,}", "over all seeds" * (len(group.runs) > 1)),
    ]
    tables = [_seeds(group)] * (len(group.runs) > 1) + [_settings(run.settings)]
    return Section("The search", facts=facts, figures=figures, tables=tables)


def _fitness(group: Group) -> Figure:
    if len(group.runs) > 1:
        caption = "Bold lines are each seed's best so far, and faint ones are its lineages."
        return Figure("fitness", "Fitness of each seed", caption, seeds_chart(group.runs), is_wide=True)
    [run] = group.runs
    caption = (
        "A line steps back where a parent was scored again." if run.rescores else "Each one's best so far."
    )
    return Figure("fitness", "Fitness of each lineage", caption, lineages_chart(run), is_wide=True)


def _wins(mutants: pd.DataFrame, last: int) -> Figure:
    counts = mutants.groupby(["mutation", "start", "end"]).won.agg(kept="sum", tried="size").reset_index()
    kinds = mutants.groupby("mutation").won.sum().sort_values(ascending=False).index.tolist()
    cells = layer(
        rows_of(counts),
        "rect",
        {"stroke": "white", "tooltip": {"content": "data"}},
        x=generation_axis(last, "start"),
        x2="end",
        y=category("mutation", scale={"domain": kinds}),
        color=amount("kept", "Children kept", scale={"range": ["#f1f4f9", ACCENT], "type": "sqrt"}),
    )
    caption = "Children that were kept, by their mutation. Where there is no cell, none was tried."
    return Figure("wins", "Which mutations won, and when", caption, chart(cells, height=24 * len(kinds)))


def _win_rates(mutants: pd.DataFrame) -> Figure:
    kinds = mutants.groupby("mutation").won.agg(kept="sum", tried="size", rate="mean").reset_index()
    kinds["count"] = kinds.kept.map("{:,}".format) + " of " + kinds.tried.map("{:,}".format)
    kinds["part"] = kinds.mutation.isin(BODY_MUTATIONS).map({True: "body", False: "brain"})
    rows = rows_of(kinds.sort_values("kept", ascending=False))
    scale = {"domain": [0, max(1.5 * kinds.rate.max(), 0.01)], "nice": False}
    x, y = (
        amount("rate", "Share kept", axis={"format": "%", "tickCount": 5}, scale=scale),
        category("mutation"),
    )
    colour = category("part", scale={"domain": ["brain", "body"], "range": [ACCENT, WARM]})
    spec = chart(
        layer(rows, "bar", {"cornerRadiusEnd": 3}, x=x, y=y, color=colour),
        layer(rows, "text", {"align": "left", "dx": 6, "color": MUTED}, x=x, y=y, text="count"),
        height=24 * len(rows),
    )
    return Figure(
        "win-rates", "How often each won", "The share of each kind's children that were kept.", spec
    )


def _schedule(
    run: Run, settings: Settings, history: pd.DataFrame, mutants: pd.DataFrame, last: int
) -> Figure:
    samples = history.iloc[:: max(len(history) // 200, 1)]
    planned = [
        {
            "generation": generation,
            "chance": settings.body_mutation_chance(run.plan.progress(serial, steps)),
        }
        for generation, serial, steps in samples[["generation", "serial", "total_steps"]].to_numpy().tolist()
    ]
    drawn = mutants.mutation.isin(BODY_MUTATIONS).groupby(mutants.middle.rename("generation")).mean()
    x, y = generation_axis(last), amount("chance", "Share of mutations", axis={"format": "%"})
    spec = chart(
        layer(planned, "line", {"strokeWidth": 2}, x=x, y=y),
        layer(rows_of(drawn.reset_index(name="chance")), "circle", {"color": WARM, "size": 40}, x=x, y=y),
        height=220,
    )
    caption = "The line is the chance that a mutation is of the body, and the dots are the share that were."
    return Figure("schedule", "Body-mutation schedule", caption, spec)


def _sizes(run: Run, serial: int, history: pd.DataFrame, last: int) -> Figure:
    kept = (
        history[history.mutation != "rescore"].groupby([history.middle.rename("generation"), "links"]).size()
    )
    line = [
        {"generation": each.generation, "links": len(run.revive(each).genome.body)}
        for each in run.ancestry(serial)
    ]
    line.append(line[-1] | {"generation": run.totals.generation})
    x = generation_axis(last)
    y = amount("links", "Links", scale={"zero": False, "padding": 12}, axis={"tickMinStep": 1, "format": "d"})
    size = amount("robots", legend=None, scale={"range": [0, 260]})
    spec = chart(
        layer(
            rows_of(kept.reset_index(name="robots")),
            "circle",
            {"opacity": 0.4, "tooltip": True},
            x=x,
            y=y,
            size=size,
        ),
        layer(line, "line", {"interpolate": "step-after", "color": WARM, "strokeWidth": 2}, x=x, y=y),
        height=220,
    )
    caption = "Dots count the robots that were kept. The line is the champion's own ancestry."
    return Figure("size", "Body size", caption, spec)


def _archive(run: Run, settings: Settings) -> Figure:
    task, step = run.problem.task, settings.height_bin
    rows = [
        {"links": links, "height": round(height * step, 6), "fitness": elite.fitness}
        for (links, height), elite in run.archive().items()
        if elite.fitness is not None
    ]
    scale = {"scheme": "viridis", "reverse": task.lower_is_better}
    cells = layer(
        rows,
        "rect",
        {"stroke": "white", "tooltip": True},
        x=category("links", "Links", sort="ascending", axis={"labelAngle": 0}),
        y=category("height", "Least height (m)", sort="descending"),
        color=amount(
            "fitness", task.fitness_label, scale=scale, legend={"titleLimit": 320, "gradientLength": 240}
        ),
    )
    caption = f"The best robot of each size and height, in seed {run.settings.seed}. Yellow is best."
    return Figure("archive", "MAP-Elites archive", caption, chart(cells, height=300), is_wide=True)


def _seeds(group: Group) -> Table:
    rows = []
    for run, champion, history in zip(group.runs, group.champions, group.histories, strict=True):
        retest = as_score(champion.retest.fitness) if champion.retest else "unfinished"
        counts = history.generation.iloc[-1], history.total_steps.iloc[-1]
        rows.append([str(run.settings.seed), as_score(champion.fitness), retest, *map("{:,}".format, counts)])
    return Table("Seeds", ["Seed", "Fitness", "Retest", "Generations", "Steps"], rows)


def _settings(settings: SearchSettings) -> Table:
    """Robots' defaults depend on these choices, so they are always listed."""
    choices = settings.plain("algorithm", "task", "env", "fitness_name")
    defaults = type(settings)(seed=settings.seed, **choices).plain()
    rows = [
        [name, as_setting(value)]
        for name, value in settings.plain().items()
        if value != defaults[name] or choices.get(name)
    ]
    return Table("Settings", ["Setting", "Value"], rows, "All others are at their defaults.")


def _mean_and_best(history: pd.DataFrame, group: Group, last: int) -> Figure:
    best = "min" if group.task.lower_is_better else "max"
    each = (
        history.groupby(["seed", "generation"])
        .fitness.agg(best=best, mean="mean")
        .groupby("generation")
        .mean()
    )
    stride = max(len(each) // _MOST_POINTS, 1)
    rows = rows_of(
        each.iloc[::stride].reset_index().melt("generation", var_name="line", value_name="fitness")
    )
    y = amount("fitness", group.task.fitness_label, scale={"zero": False})
    line = layer(
        rows,
        "line",
        {"tooltip": True},
        x=generation_axis(last),
        y=y,
        color=colour_by("line", ["best", "mean"]),
    )
    caption = (
        "As selection scored them, with any shaping"
        + ", averaged over the seeds" * (len(group.runs) > 1)
        + "."
    )
    return Figure(
        "generations", "Mean and best of each generation", caption, chart(line, height=300), is_wide=True
    )


def _spread(history: pd.DataFrame, group: Group) -> Figure:
    shown = np.linspace(0, history.generation.max(), _PERIODS + 1).round()
    fitness = history[history.generation.isin(shown)].groupby("generation").fitness
    rows = rows_of(
        fitness.describe().rename(columns={"25%": "low", "50%": "median", "75%": "high"}).reset_index()
    )
    x = category(
        "generation", "Generation", axis={"labelAngle": 0, "labelOverlap": True}, scale={"paddingInner": 0.3}
    )
    y = partial(amount, title=group.task.fitness_label, scale={"zero": False})
    spec = chart(
        layer(rows, "rule", {"color": MUTED}, x=x, y=y("min"), y2="max"),
        layer(rows, "bar", {"color": "#b9cef4", "tooltip": {"content": "data"}}, x=x, y=y("low"), y2="high"),
        layer(rows, "tick", {"color": ACCENT, "thickness": 2}, x=x, y=y("median")),
        height=300,
    )
    caption = "The range, the quartiles and the median of a generation's scores."
    return Figure("spread", "Spread of each generation", caption, spec, is_wide=True)
