"""The report's section about one robot."""

from dataclasses import replace

from morpho.evolution.retest import Retest
from morpho.robots.champion import Champion
from morpho.support.errors import MorphoError
from morpho.views.playback import Playback
from morpho.views.report.gait import air_figure, flights_of, footfall_figure, path_figure
from morpho.views.report.graphs import body_figure, brain_figure
from morpho.views.report.parts import Fact, Section, as_score, counted, retest_figure
from morpho.views.report.viewer import viewer_html
from morpho.views.stage import Stage


def champion_section(champion: Champion, title: str, lead: str) -> Section:
    """Return a section with a robot's scores, its 3D replay, and figures of its gait, body and brain."""
    robot, task = champion.robot, champion.problem.task
    if not champion.origin and champion.scorer.can_score:
        champion = replace(champion, fitness=champion.scorer.result(robot).fitness)
    settings = champion.settings
    named = getattr(settings, "fitness_name", "") or settings.task
    section = Section(
        title, f"{lead}Its task is {named}, on {settings.terrain} terrain, with {settings.run_with_text}."
    )
    sensors = sum(link.sensor for link in robot.links)
    size = Fact(
        "Body",
        counted(len(robot.links), "link"),
        f"{counted(sensors, 'sensor')}, {counted(len(robot.neurons), 'neuron')}",
    )
    graphs = [body_figure(robot), brain_figure(robot)]
    fitness = Fact("Fitness", as_score(champion.fitness), task.unit)
    try:
        legs = Playback.legs_of(champion)
    except MorphoError as error:
        return replace(
            section, findings=[f"There is no replay: {error}."], facts=[fitness, size], figures=graphs
        )

    section.viewer = viewer_html([Stage([leg]) for leg in legs])
    section.facts = [fitness]
    section.figures = [path_figure(legs), footfall_figure(legs[0]), air_figure(legs[0])]
    if retest := _retest(champion):
        diverged = f"; {retest.diverged} diverged" * bool(retest.diverged)
        section.facts.append(Fact("Retest", as_score(retest.fitness), f"mean over nudged starts{diverged}"))
        if task.has_target:
            section.facts.append(Fact("Gained", f"{retest.metres:.1f} m", "on average, by retest"))
        plain = champion.fitness if champion.starts == range(1) else None
        section.figures.append(retest_figure(retest.fitnesses, plain, task.fitness_label, "the plain start"))
    flights = [end - start for leg in legs for start, end in flights_of(leg)]
    share = sum(flights) / max(sum(leg.times[-1] for leg in legs), 1e-9)
    section.facts += [
        Fact("In the air", f"{share:.0%}", f"longest flight {max(flights, default=0):.2f} s"),
        size,
    ]
    section.figures += graphs
    return section


def _retest(champion: Champion) -> Retest | None:
    if champion.retest and champion.retest.fitnesses:
        return champion.retest
    return champion.scorer.retest(champion.robot, champion.fitness) if champion.scorer.can_score else None
