"""Gathering a report's sections, and writing them out."""

import reprlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import singledispatch
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from morpho.analysis.charts import as_png, as_svg, vega_script
from morpho.control.champion import Controller
from morpho.robots.champion import Champion
from morpho.runs.evolved import Evolved
from morpho.runs.groups import Group, find_groups, source_names
from morpho.runs.loading import RobotSource, holds_runs, load_all, main_path, paired
from morpho.support.arguments import PathLike, as_path, output_path
from morpho.support.errors import MorphoError
from morpho.support.files import folder_name, write_whole
from morpho.support.own_files import write_output
from morpho.views.report.champion import champion_section
from morpho.views.report.controller import controller_section
from morpho.views.report.parts import Fact, Section, Tab, Table, as_score, counted
from morpho.views.report.search import search_section

REPORT_NAME = "report.html"
MOST_TABS = 12
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    trim_blocks=True,
    undefined=jinja2.StrictUndefined,
)


def report(
    *sources: RobotSource,
    out: PathLike | None = None,
    figures: PathLike | None = None,
    history: PathLike | None = None,
    **settings: Any,
) -> Path:
    """Write one HTML page about runs, experiments or robots. It opens offline.

    Args:
        *sources: What to report on: runs, folders of seeds, experiments, champions or robots' files. Several
            runs are also compared with each other.
        out: The .html file to write. By default it is `report.html`, in the source's folder if the only
            source is a run, a set of seeds or an experiment, and else in the current folder. That name gets a
            number if another program's file is there.
        figures: A folder in which to save each figure as PNG and SVG.
        history: A .csv file to write, with a row for every child of the runs.
        **settings: Settings to change for single robots, such as `gravity=1.6`. Runs take none.

    Returns:
        The path of the page.

    Example:
        >>> run = morpho.evolve(seed=20, generations=20)
        >>> page = morpho.report(run, figures="figures", history="history.csv")
    """
    named = source_names(paired(sources))
    folders = [Path(str(main_path(source))) for _, source in named if holds_runs(source)]
    home = folders[0] if len(named) == len(folders) == 1 else Path()
    page, table = output_path(out, ".html"), output_path(history, ".csv")
    if figures is not None and as_path(figures).is_file():
        raise MorphoError(f"{figures} is a file; give a folder for the figures")
    if not sources or (table and not folders):
        raise MorphoError("give the folder of a run, of a search with several seeds, or of an experiment")
    if settings and folders:
        raise MorphoError("a run is reported as it was; to change settings, give its champion.pkl instead")
    groups = find_groups(source for _, source in named if holds_runs(source)) if folders else []
    singles = [(name, source) for name, source in named if not holds_runs(source)]
    loaded = load_all([source for _, source in singles], **settings)
    robots = [(name, robot) for (name, _), robot in zip(singles, loaded, strict=True)]
    with ThreadPoolExecutor(1) as background:
        script = background.submit(vega_script)
        summary, tabs = _summary(groups), [_tab(group) for group in groups[:MOST_TABS]]
        tabs += [
            Tab(name, [_about(robot, f"The {robot.noun}", "")])
            for name, robot in robots[: MOST_TABS - len(tabs)]
        ]
    html = _TEMPLATES.get_template("page.html").render(
        title=_title([name for name, _ in named]),
        lead=_lead(groups, len(groups) + len(robots) - len(tabs)),
        summary=summary,
        tabs=tabs,
        vega=script.result().replace("</script", r"<\/script").replace("<!--", r"\x3C!--"),
    )
    content = html.encode(errors="replace")
    if page:
        write_whole(page, content)
    else:
        page = write_output(home / REPORT_NAME, content)
    if table:
        _save_history(groups, table)
    if figures is not None:  # last, since the renderer may be unable to run here
        try:
            _save_figures(summary, tabs, as_path(figures))
        except MorphoError as error:
            raise MorphoError(
                f"wrote {page}, but cannot save its figures: {error}; use the menu on each figure in the page"
            ) from error
    return page


def _title(names: Sequence[str]) -> str:
    return ", ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1} more"


def _lead(groups: Sequence[Group], left_out: int) -> str:
    runs = sum(len(group.runs) for group in groups)
    unfinished = runs - sum(len(group.retests) for group in groups)
    words = [counted(runs, "run") + f" in {len(groups)} conditions" * (len(groups) > 1)] * bool(runs)
    words += [f"{unfinished} unfinished"] * bool(unfinished)
    words += [f"only the first {MOST_TABS} are shown in detail, so report the others by themselves"] * bool(
        left_out
    )
    return ", ".join(words)


def _summary(groups: Sequence[Group]) -> list[Section]:
    if sum(len(group.runs) for group in groups) < 2:
        return []
    from morpho.views.report.comparison import comparison_sections  # SciPy's statistics are slow to load

    return comparison_sections(groups)


def _tab(group: Group) -> Tab:
    champion = group.champions[group.leader]
    origin, settings = champion.origin, champion.settings
    assert origin
    lead = f"Seed {settings.seed}, lineage {origin.lineage}, born in generation {origin.generation}. "
    if len(group.retests) > 1:
        lead += f"It has the best retest of {len(group.retests)} seeds, which flatters it a little. "
    title = "The champion" if champion.retest else "The best so far"
    return Tab(group.name, [_about(champion, title, lead), search_section(group)])


@singledispatch
def _about(champion: Evolved, title: str, lead: str) -> Section:
    """Return the section about one champion. Each kind of champion that can be drawn has its own."""
    genome = Table("Genome", ["Value"], [[reprlib.repr(champion.genome)]])
    return Section(title, lead, facts=[Fact("Fitness", as_score(champion.fitness))], tables=[genome])


_about.register(Champion, champion_section)
_about.register(Controller, controller_section)


def _save_figures(summary: Sequence[Section], tabs: Sequence[Tab], folder: Path) -> None:
    taken: set[str] = set()
    for tab in [Tab("", list(summary)), *tabs]:
        prefix = f"{folder_name(tab.name)}-" if tab.name and len(tabs) > 1 else ""
        for figure in (figure for section in tab.sections for figure in section.figures):
            name = prefix + figure.name
            while name in taken:
                name += "_"
            taken.add(name)
            title = f"{figure.title}: {tab.name}" if prefix else figure.title
            write_output(folder / f"{name}.png", as_png(figure.spec, title))
            write_output(folder / f"{name}.svg", as_svg(figure.spec, title))


def _save_history(groups: Sequence[Group], path: Path) -> None:
    tables = {
        # The quote mark keeps a spreadsheet from running a name as a formula.
        ("'" * group.name.lstrip().startswith(tuple("=+-@")) + group.name, run.settings.seed): history
        for group in groups
        for run, history in zip(group.runs, group.histories, strict=True)
    }
    table = pd.concat(tables, names=["condition", "seed", "row"]).droplevel("row")
    write_whole(path, table.to_csv().encode(errors="replace"))
