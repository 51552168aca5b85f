"""The report's section about how a group's searches went."""

from dataclasses import replace
from typing import Any

import pandas as pd

from morpho.evolution.candidate import NOT_MUTATIONS
from morpho.robots.encoding import Encoding
from morpho.runs.groups import Group
from morpho.runs.run_files import lineages_chart, seeds_chart
from morpho.settings.combined import Settings
from morpho.support.errors import MissingCode
from morpho.views.report.ancestry import ancestry_figure
from morpho.views.report.generations import mean_and_best_figure, spread_figure
from morpho.views.report.mutations import schedule_figure, sizes_figure, win_rates_figure, wins_figure
from morpho.views.report.parts import Fact, Figure, Section, Table, as_score, as_setting, counted
from morpho.views.report.trade_offs import archive_figure, front_figures, front_table

_PERIODS = 25


def search_section(group: Group) -> Section:
    """Return a section with the totals, the progress figures and the settings of a group's searches."""
    run, champion = group.runs[group.leader], group.champions[group.leader]
    history = pd.concat(
        [each.assign(seed=seed) for seed, each in enumerate(group.histories)], ignore_index=True
    )
    last = int(history.generation.max())
    period = max(-(-last // _PERIODS), 1)
    history["start"] = (history.generation - 1).clip(0) // period * period
    history["end"] = (history.start + period).clip(upper=max(last, 1))
    history["middle"] = (history.start + history.end) / 2
    won = history.fate == "kept"
    if run.algorithm.keeps_every_child:
        won = history.groupby("seed", group_keys=False)[["serial", "parent"]].apply(_became_parents)["won"]
    mutants = history.assign(won=won)[~history.mutation.isin(NOT_MUTATIONS)]

    section = Section("The search")
    if champion.objectives:
        section.figures += front_figures(run, front := run.front())
        section.tables.append(front_table(run, front))
    encoding = run.settings.part("encoding")
    if encoding:
        section.figures += [_fitness(group), ancestry_figure(run, champion.serial)]
    else:
        section.figures += [mean_and_best_figure(history, group, last), spread_figure(history, group)]
        section.figures += [_fitness(group)] if len(group.runs) > 1 else []
    try:
        section.figures += [archive_figure(run)] if run.algorithm.keeps_archive else []
    except MissingCode as error:
        section.findings.append(f"The archive is not shown: {error}.")
    if encoding:
        section.figures += _mutation_figures(group, encoding, mutants, last) if len(mutants) else []
        section.figures.append(sizes_figure(run, champion.serial, history, last))
    rescores = int((history.mutation == "rescore").sum())
    facts = [
        Fact(
            "Algorithm",
            run.settings.algorithm,
            f"in {engine.name}" if (engine := run.settings.part("engine")) else "",
        ),
        Fact("Generations", f"{last:,}", f"of {run.settings.population} candidates"),
        Fact(
            f"{run.kind.noun.capitalize()}s scored",
            f"{(history.fate != 'aborted').sum() - rescores:,}",
            f"{(history.fate == 'diverged').sum():,} diverged"
            + (f"; {counted(rescores, 'rescore')} besides" if rescores else ""),
        ),
        Fact("Steps", f"{history.steps.sum():,}", "over all seeds" * (len(group.runs) > 1)),
    ]
    if moves := sum(len(each.moves) for each in group.runs):
        facts.append(Fact("Moves", str(moves), "so the result may differ from an unbroken run's"))
    section.tables += [_seeds(group)] * (len(group.runs) > 1) + [_settings(run.settings)]
    return replace(section, facts=facts)


def _mutation_figures(
    group: Group, encoding: Encoding[Any], mutants: pd.DataFrame, last: int
) -> list[Figure]:
    run = group.runs[group.leader]
    figures = [wins_figure(mutants, last, run.algorithm), win_rates_figure(mutants, encoding)]
    if encoding.body_mutation_chance(0.0) is not None:
        figures.append(schedule_figure(run, encoding, group.histories[group.leader], mutants, last))
    return figures


def _became_parents(children: pd.DataFrame) -> pd.DataFrame:
    return children.assign(won=children.serial.isin(children.parent.dropna()))


def _fitness(group: Group) -> Figure:
    if len(group.runs) > 1:
        caption = "Bold lines are each seed's best so far, and faint ones are its lineages."
        return Figure("fitness", "Fitness of each seed", caption, seeds_chart(group.runs), is_wide=True)
    [run] = group.runs
    caption = (
        "A line steps back where a parent was scored again, or gave way to a weaker one."
        if run.algorithm.rescores
        else "Each one's best so far."
    )
    return Figure("fitness", "Fitness of each lineage", caption, lineages_chart(run), is_wide=True)


def _seeds(group: Group) -> Table:
    rows = []
    for run, champion, history in zip(group.runs, group.champions, group.histories, strict=True):
        retest = as_score(champion.retest.fitness) if champion.retest else "unfinished"
        counts = history.generation.iloc[-1], history.total_steps.iloc[-1]
        rows.append([str(run.settings.seed), as_score(champion.fitness), retest, *map("{:,}".format, counts)])
    return Table("Seeds", ["Seed", "Fitness", "Retest", "Generations", "Steps"], rows)


def _settings(settings: Settings) -> Table:
    """List the settings that are not at their defaults, and the choices that those defaults depend on."""
    rows = [
        [name, as_setting(value)]
        for name, value in settings.plain().items()
        if name in ("algorithm", "task") or not (name in ("seed", "problem") or settings.is_default(name))
    ]
    return Table("Settings", ["Setting", "Value"], rows, "All others are at their defaults.")
