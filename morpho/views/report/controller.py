"""The report's section about one controller."""

from contextlib import suppress
from itertools import islice

from morpho.control.champion import Controller
from morpho.parallel.dispatch import InProcess
from morpho.support.errors import MorphoError
from morpho.views.environment import episode_pictures
from morpho.views.report.parts import Fact, Section, as_score, as_url, counted, retest_figure

_FRAMES_PER_SECOND, _MOST_SECONDS = 12, 20


def controller_section(controller: Controller, title: str, lead: str) -> Section:
    """Return a section with a controller's retest and network, and an animation if one can be drawn."""
    problem = controller.problem
    retest = controller.retest or controller.with_retest(InProcess(problem)).retest
    assert retest
    facts = [
        Fact(
            "Retest",
            as_score(retest.fitness),
            f"mean reward in {counted(len(retest.fitnesses), 'unseen episode')}",
        ),
        Fact("Worst", as_score(min(retest.fitnesses)), "of those episodes"),
        Fact("Network", str(problem.layout), counted(problem.layout.genes, "gene")),
    ]
    if problem.goal is not None:
        facts.insert(
            1, Fact("Threshold", f"{problem.goal:g}", "met" if retest.fitness >= problem.goal else "not met")
        )
    section = Section(title, f"{lead}It controls {controller.settings.env}.", facts=facts)
    section.figures = [
        retest_figure(retest.fitnesses, problem.goal, problem.task.fitness_label, "the threshold")
    ]
    with suppress(MorphoError):  # not every environment can draw itself
        pictures = list(
            islice(episode_pictures(controller, _FRAMES_PER_SECOND), _FRAMES_PER_SECOND * _MOST_SECONDS)
        )
        section.animation = as_url(
            pictures[0],
            "webp",
            save_all=True,
            append_images=pictures[1:],
            duration=1000 // _FRAMES_PER_SECOND,
            method=0,
        )
    return section
