"""The report's section about one robot."""

from dataclasses import replace

from morpho.anatomy.robot import Robot
from morpho.anatomy.voxels.robot import VoxelRobot
from morpho.evolution.retest import Retest
from morpho.robots.champion import Champion
from morpho.robots.judging import engine_title, share_kept_text
from morpho.support.errors import MorphoError
from morpho.views.playback import Playback
from morpho.views.report.gait import air_figure, flights_of, footfall_figure, path_figure
from morpho.views.report.graphs import body_figure, brain_figure
from morpho.views.report.parts import Fact, Figure, Section, as_score, counted, retest_figure
from morpho.views.report.viewer import viewer_html, viewer_note
from morpho.views.report.voxel_body import voxel_body_figures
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
    size, graphs = _size(robot), _anatomy_figures(robot)
    fitness = Fact("Fitness", as_score(champion.fitness), task.unit)
    try:
        legs = Playback.legs_of(champion)
    except MorphoError as error:
        return replace(
            section, findings=[f"There is no replay: {error}."], facts=[fitness, size], figures=graphs
        )

    stages = [Stage([leg]) for leg in legs]
    section.viewer = viewer_html(stages)
    section.lead += viewer_note(stages)
    section.facts = [fitness]
    section.figures = [path_figure(legs), footfall_figure(legs[0]), air_figure(legs[0])]
    if retest := _retest(champion):
        diverged = f"; {retest.diverged} diverged" * bool(retest.diverged)
        section.facts.append(Fact("Retest", as_score(retest.fitness), f"mean over nudged starts{diverged}"))
        if settings.judge_engine and (judged := champion.judge_retest):
            kept = share_kept_text(settings, retest.fitness, judged.fitness)
            label = f"In {engine_title(settings.judge_engine)}"
            section.facts.append(Fact(label, as_score(judged.fitness), f"by the same retest{kept}"))
        if task.has_target:
            section.facts.append(Fact("Gained", legs[0].unit.text(retest.metres), "on average, by retest"))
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


def _size(robot: Robot) -> Fact:
    neurons = counted(len(robot.neurons), "neuron")
    if isinstance(robot, VoxelRobot):
        muscles = counted(int(robot.voxels.is_muscle.sum()), "muscle")
        note = f"{muscles}, {neurons if robot.neurons else f'a {robot.clock_hz:.3g} Hz clock'}"
    else:
        note = f"{counted(sum(link.sensor for link in robot.links), 'sensor')}, {neurons}"
    return Fact("Body", counted(robot.part_count, robot.part_name), note)


def _anatomy_figures(robot: Robot) -> list[Figure]:
    if isinstance(robot, VoxelRobot):
        return voxel_body_figures(robot) + ([brain_figure(robot)] if robot.neurons else [])
    return [body_figure(robot), brain_figure(robot)]


def _retest(champion: Champion) -> Retest | None:
    if champion.retest and champion.retest.fitnesses:
        return champion.retest
    return champion.scorer.retest(champion.robot, champion.fitness) if champion.scorer.can_score else None
