"""Figures of how a search changed its robots."""

from typing import Any

import pandas as pd

from morpho.analysis.charts import ACCENT, MUTED, WARM, WHOLE_NUMBERS, amount, category, chart, layer
from morpho.analysis.curves import generation_axis
from morpho.evolution.algorithm import Algorithm
from morpho.robots.encoding import Encoding
from morpho.runs.run import Run
from morpho.views.report.parts import Figure, rows_of

_MOST_SIZES = 20  # over twice this range, neighbouring sizes share a dot


def wins_figure(mutants: pd.DataFrame, last: int, algorithm: Algorithm) -> Figure:
    """Draw a heat map of how many children of each kind of mutation were kept, over the generations."""
    counts = mutants.groupby(["mutation", "start", "end"]).won.agg(kept="sum", tried="size").reset_index()
    kinds = mutants.groupby("mutation").won.sum().sort_values(ascending=False).index.tolist()
    # The scale starts at no wins. Fitted to the counts, it would paint equal ones in its middle colour.
    most = max(int(counts.kept.max()), 1)
    scale = {"domain": [0, most], "range": ["#f1f4f9", ACCENT], "type": "sqrt"}
    cells = layer(
        rows_of(counts),
        "rect",
        {"stroke": "white", "tooltip": {"content": "data"}},
        x=generation_axis(last, "start"),
        x2="end",
        y=category("mutation", scale={"domain": kinds}),
        color=amount("kept", "Children kept", scale=scale, legend={"values": [0, most], "format": "d"}),
    )
    caption = "Children that were kept, by their mutation. Where there is no cell, none was tried."
    caption = f"{caption} {algorithm.note_on_keeping}".rstrip()
    return Figure("wins", "Which mutations won, and when", caption, chart(cells, height=24 * len(kinds)))


def win_rates_figure(mutants: pd.DataFrame, encoding: Encoding[Any]) -> Figure:
    """Draw a bar for each kind of mutation, with the share of its children that were kept."""
    kinds = mutants.groupby("mutation").won.agg(kept="sum", tried="size", rate="mean").reset_index()
    kinds["count"] = kinds.kept.map("{:,}".format) + " of " + kinds.tried.map("{:,}".format)
    kinds["part"] = kinds.mutation.map(encoding.changes_body).map({True: "body", False: "brain"})
    rows = rows_of(kinds.sort_values("kept", ascending=False))
    scale = {"domain": [0, max(1.5 * kinds.rate.max(), 0.01)], "nice": False}
    x, y = (
        amount(
            "rate",
            "Share kept",
            axis={"format": "%", "tickCount": 5, "labelExpr": "datum.value > 1 ? '' : datum.label"},
            scale=scale,
        ),
        category("mutation"),
    )
    colour = category("part", scale={"domain": ["brain", "body"], "range": [ACCENT, WARM]})
    # An encoding that does not tell its mutations apart has every one down as a change of body.
    is_told_apart = kinds.part.nunique() > 1 or encoding.body_mutation_chance(0.0) is not None
    spec = chart(
        layer(rows, "bar", {"cornerRadiusEnd": 3}, x=x, y=y, **({"color": colour} if is_told_apart else {})),
        layer(rows, "text", {"align": "left", "dx": 6, "color": MUTED}, x=x, y=y, text="count"),
        height=24 * len(rows),
    )
    return Figure(
        "win-rates", "How often each won", "The share of each kind's children that were kept.", spec
    )


def schedule_figure(
    run: Run, encoding: Encoding[Any], history: pd.DataFrame, mutants: pd.DataFrame, last: int
) -> Figure:
    """Draw the planned chance of a body mutation over the generations, and the share that occurred."""
    samples = history.iloc[:: max(len(history) // 200, 1)]
    planned = [
        {
            "generation": generation,
            "chance": encoding.body_mutation_chance(run.plan.progress(serial, steps)),
        }
        for generation, serial, steps in samples[["generation", "serial", "total_steps"]].to_numpy().tolist()
    ]
    drawn = mutants.mutation.map(encoding.changes_body).groupby(mutants.middle.rename("generation")).mean()
    # Where no body ever mutates, the axis would run from 0 to 0.
    scale = {} if any(row["chance"] for row in planned) else {"domain": [0, 1]}
    x, y = generation_axis(last), amount("chance", "Share of mutations", axis={"format": "%"}, scale=scale)
    spec = chart(
        layer(planned, "line", {"strokeWidth": 2}, x=x, y=y),
        layer(rows_of(drawn.reset_index(name="chance")), "circle", {"color": WARM, "size": 40}, x=x, y=y),
        height=220,
    )
    caption = "The line is the chance that a mutation is of the body, and the dots are the share that were."
    return Figure("schedule", "Body-mutation schedule", caption, spec)


def sizes_figure(run: Run, serial: int, history: pd.DataFrame, last: int) -> Figure:
    """Draw the robots' numbers of links or voxels by generation, and a line for the ancestors of `serial`."""
    robots = [(each.generation, run.from_row(each).robot) for each in run.ancestry(serial)]
    parts = f"{robots[-1][1].part_name}s"
    born = history[history.mutation != "rescore"]
    step = max(int(born[parts].max() - born[parts].min()) // _MOST_SIZES, 1)
    kept = born.groupby([born.middle.rename("generation"), (born[parts] + step // 2) // step * step]).size()
    line = [{"generation": generation, parts: robot.part_count} for generation, robot in robots]
    line.append(line[-1] | {"generation": run.totals.generation})
    x = generation_axis(last)
    y = amount(parts, parts.capitalize(), scale={"zero": False, "padding": 12}, axis=WHOLE_NUMBERS)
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
