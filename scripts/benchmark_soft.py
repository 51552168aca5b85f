"""Time the soft engine beside MuJoCo flex, on the same evolved robots and one core.

A step is accurate if, after a second of 2 Hz square waves on the ground, the nodes are where that engine
puts them with a tiny step, to within a tenth of how far they have moved. Each robot gets the quickest of
MuJoCo's integrators and steps that is accurate.
"""

import math
from dataclasses import replace
from functools import partial
from statistics import geometric_mean, median

import mujoco
import numpy as np
from flex_robot import FlexRobot
from measuring import SIZES, evolved_robots, least_cpu_seconds

import morpho
from morpho.physics.engines.soft.trees.episode import TreeEpisode
from morpho.physics.world import NO_NUDGE

TOLERANCE = 0.1
STEPS_PER_SECOND = {"discrete": (32, 60, 120, 240, 480), "Euler": (120, 180, 240, 360, 480, 720, 960, 1920)}
HALF_PERIODS = (1, -1, 1, -1)


def our_wave(champion: morpho.Champion, refinement: int) -> np.ndarray:
    """(half periods, links, nodes, 3) displacements."""
    robot, settings = champion.robot, champion.settings.model_copy(update={"step_refinement": refinement})
    episode = TreeEpisode(replace(robot, neurons=()), settings, NO_NUDGE)
    shapes = [episode.read("shape")]
    for output in HALF_PERIODS:
        episode.act(np.full(len(robot.joints), output, float))
        episode.advance(settings.steps_per_second // 4)
        shapes.append(episode.read("shape"))
    return np.reshape(shapes[1:] - shapes[0], (len(HALF_PERIODS), len(robot.links), -1, 3))


def flex_wave(champion: morpho.Champion, integrator: str, rate: int) -> np.ndarray:
    flex, shapes = FlexRobot(champion, integrator, 1 / rate), []
    for output in HALF_PERIODS:
        for _ in range(rate // 4):
            flex.advance(output)
        shapes.append(flex.nodes - flex.rest)
    return np.array(shapes) * (1 if math.isclose(flex.data.time, 1) else math.nan)  # it resets if unstable


def error(displacements: np.ndarray, reference: np.ndarray) -> float:
    return float(np.linalg.norm(displacements - reference) / np.linalg.norm(reference))


def flex_speed(champion: morpho.Champion, integrator: str, rate: int) -> float:
    """Simulated seconds per CPU second, or 0 if the robot blows up."""
    flex, seconds = FlexRobot(champion, integrator, 1 / rate), 2
    flex.walk(seconds)
    return seconds / flex.seconds_in_mujoco if math.isclose(flex.data.time, seconds) else 0


def best_flex_speed(champion: morpho.Champion) -> float:
    reference, speeds = flex_wave(champion, "Euler", 3840), []
    for integrator, rates in STEPS_PER_SECOND.items():
        for rate in rates:
            if error(flex_wave(champion, integrator, rate), reference) < TOLERANCE:
                speeds.append(max(flex_speed(champion, integrator, rate) for _ in range(3)))
                if speeds[-1]:
                    break
    return max(speeds)


def main() -> None:
    mujoco.set_mju_user_warning(lambda message: None)
    print("Simulated seconds per CPU second")
    print("links  morpho  its error  MuJoCo  ratio  MuJoCo at 1/50 s, accurate or not  ratio")
    for links in SIZES:
        champions, ours, errors = evolved_robots(links, "soft", generations=150), [], []
        for champion in champions:
            reference, settings = our_wave(champion, 16), champion.settings
            errors.append(error(our_wave(champion, 1), reference))
            refinement = next(n for n in range(1, 17) if error(our_wave(champion, n), reference) < TOLERANCE)
            episode = partial(morpho.evaluate, champion, step_refinement=refinement)
            ours.append(settings.steps / settings.steps_per_second / least_cpu_seconds([episode], 7)[0])
        speed, accurate = geometric_mean(ours), geometric_mean(map(best_flex_speed, champions))
        rough = geometric_mean(flex_speed(champion, "discrete", 50) for champion in champions)
        print(
            f"{links:5}  {speed:6.0f}  {median(errors):9.1%}  {accurate:6.1f}  {speed / accurate:5.1f}  "
            f"{rough:33.1f}  {speed / rough:5.1f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
