"""Figures of what a search found besides one champion: an archive, or a Pareto front."""

from itertools import combinations

import numpy as np

from morpho.analysis.charts import MUTED, WARM, Spec, amount, category, chart, layer
from morpho.analysis.curves import generation_axis
from morpho.evolution.fitness import Numbers
from morpho.evolution.pareto import as_costs, hypervolume
from morpho.runs.evolved import Evolved
from morpho.runs.run import Run
from morpho.runs.standings import comparable_objectives
from morpho.views.report.parts import Figure, Table, as_score, counted

_BEST_COLOUR = "#fde725"  # the yellow end of viridis
_MOST_DOTS = 3000
_MOST_PAIRS = 6
_MOST_ROWS = 40
_HYPERVOLUME_POINTS = 40
_MOST_OBJECTIVES_FOR_HYPERVOLUME = 4  # its cost grows exponentially


def archive_figure(run: Run) -> Figure:
    """Draw an archive as a heat map of fitness over its first two dimensions."""
    task, axes, best = run.problem.task, run.algorithm.cell_axes[:2], dict[tuple[int, ...], float]()
    for cell, elite in run.archive().items():
        if elite.fitness is not None:
            best[cell[:2]] = max(best.get(cell[:2], elite.fitness), elite.fitness, key=task.gain)
    rows = [
        {axis.name: float(f"{axis.lower_edge(index):.10g}") for axis, index in zip(axes, cell, strict=True)}
        | {"fitness": fitness}
        for cell, fitness in best.items()
    ]
    scale: Spec = {"scheme": "viridis", "reverse": task.lower_is_better}
    colour = amount(
        "fitness", task.fitness_label, scale=scale, legend={"titleLimit": 320, "gradientLength": 240}
    )
    if len({row["fitness"] for row in rows}) == 1:  # a gradient needs two ends, and these are all the best
        legend = {"titleLimit": 320, "format": ".5~g"}
        colour = category("fitness", task.fitness_label, scale={"range": [_BEST_COLOUR]}, legend=legend)
    titles = [axis.label if axis.cell_size is None else f"{axis.label}, at least" for axis in axes]
    places = {
        "x": category(axes[0].name, titles[0], sort="ascending", axis={"labelAngle": 0, "labelOverlap": True})
    }
    if len(axes) > 1:
        places["y"] = category(axes[1].name, titles[1], sort="descending", axis={"labelOverlap": True})
    cells = layer(rows, "rect", {"stroke": "white", "tooltip": True}, color=colour, **places)
    caption = f"The best {run.kind.noun} of each cell, in seed {run.settings.seed}. Yellow is best."
    if len(run.algorithm.cell_axes) > 2:
        caption += " Only the first two descriptors are shown, each cell with its best over the others."
    return Figure(
        "archive",
        "MAP-Elites archive",
        caption,
        chart(cells, height=300 if len(axes) > 1 else 80),
        is_wide=True,
    )


def front_figures(run: Run, front: list[Evolved]) -> list[Figure]:
    """Draw a run's Pareto front for pairs of objectives, and how its hypervolume grew."""
    objectives, task = comparable_objectives(run.store), run.problem.task
    labels = task.objective_labels(len(front[0].objectives))
    better = f"{'Lower' if task.lower_is_better else 'Higher'} is better."
    others = list(objectives.values())[:: -(-len(objectives) // _MOST_DOTS)]
    caption = (
        f"Orange marks the {counted(len(front), run.kind.noun)} that nothing dominates, in seed "
        f"{run.settings.seed}. Grey marks {'a sample of ' * (len(others) < len(objectives))}the rest. "
        f"{better}"
    )
    figures = []
    for first, second in list(combinations(range(len(labels)), 2))[:_MOST_PAIRS]:
        places = {
            "x": amount("x", labels[first], scale={"zero": False}),
            "y": amount("y", labels[second], scale={"zero": False}),
        }
        behind = [{"x": each[first], "y": each[second]} for each in others]
        best = [
            {"x": each.objectives[first], "y": each.objectives[second], "child": each.serial}
            for each in front
        ]
        spec = chart(
            layer(behind, "circle", {"color": MUTED, "opacity": 0.25, "size": 14}, **places),
            layer(
                best,
                "circle",
                {"color": WARM, "opacity": 1, "size": 60, "tooltip": {"content": "data"}},
                **places,
            ),
            height=300,
        )
        name = "front" if len(labels) == 2 else f"front-{first + 1}-{second + 1}"
        figures.append(Figure(name, "Pareto front", caption, spec))
    if len(labels) <= _MOST_OBJECTIVES_FOR_HYPERVOLUME:
        figures.append(_hypervolume_figure(run, objectives))
    return figures


def _hypervolume_figure(run: Run, objectives: dict[int, Numbers]) -> Figure:
    costs = as_costs(list(objectives.values()), run.problem.lower_is_better)
    costs = (costs - costs.min(axis=0)) / np.where(np.ptp(costs, axis=0) > 0, np.ptp(costs, axis=0), 1)
    generations = np.array(list(objectives)) // run.settings.population
    shown = np.unique(np.linspace(generations[0], generations[-1], _HYPERVOLUME_POINTS).round())
    rows = [
        {"generation": int(last), "volume": hypervolume(costs[generations <= last], np.ones(costs.shape[1]))}
        for last in shown
    ]
    x, y = generation_axis(run.totals.generation), amount("volume", "Hypervolume", scale={"zero": False})
    spec = chart(layer(rows, "line", {"strokeWidth": 2, "point": len(rows) == 1}, x=x, y=y), height=300)
    caption = "The share that the front so far dominates, of the box between the run's worst and best scores."
    return Figure("hypervolume", "Hypervolume", caption, spec)


def front_table(run: Run, front: list[Evolved]) -> Table:
    """List a front, or an even sample of a long one."""
    shown = np.unique(np.linspace(0, len(front) - 1, _MOST_ROWS).round().astype(int))
    rows = [[str(front[place].serial), *map(as_score, front[place].objectives)] for place in shown]
    caption = "`morpho replay RUN --child N` shows one." * run.kind.can_replay
    if len(shown) < len(front):
        caption = f"These are {len(shown)} of {len(front)}; front.csv lists them all. {caption}"
    labels = run.problem.task.objective_labels(len(front[0].objectives))
    return Table("The front", ["Child", *labels], rows, caption.replace("`", "").strip())
