"""Time the rigid engine beside MuJoCo on mixed random robots, and see how near each stays to PyBullet."""

from functools import partial
from statistics import geometric_mean

import mujoco
import numpy as np
from measuring import SIZES, least_cpu_seconds
from mujoco import rollout

from morpho.anatomy.formats.mjcf import robot_mjcf
from morpho.evolution.settings import make_settings
from morpho.physics.request import Request, Scene
from morpho.physics.simd.lanes import WIDTH
from morpho.physics.world import Nudge

START = Nudge(lift=0.01, tilt=0.005, heading=1)


def problem(**settings):
    return make_settings({"problem": "robots", "clock_input": True}, settings).part("problem")


def random_requests(links: int, count: int, **recording) -> list[Request]:
    maker = problem(min_initial_links=links, max_initial_links=links, max_depth=max(5, links // 5))
    robots = (maker.phenotype(maker.create(np.random.default_rng(seed))) for seed in range(count))
    return [Request(robot, Scene(robot.goal), START, **recording) for robot in robots]


def prepared_rollout(request: Request):
    """A call of `mujoco.rollout` that replays a brain's targets. It has no brain, drag or building."""
    settings = problem(engine="mujoco").settings
    model = mujoco.MjModel.from_xml_string(robot_mjcf(request.robot, settings.conditions))
    episode, data = settings.part("engine").start(request.robot, START), mujoco.MjData(model)
    mujoco.set_mjcb_time(None)
    data.qpos[:], targets = episode.data.qpos, []
    for _ in range(settings.steps):
        targets.append(episode.data.ctrl.copy())
        episode.advance(1)
    start = np.empty(mujoco.mj_stateSize(model, mujoco.mjtState.mjSTATE_FULLPHYSICS))
    mujoco.mj_getState(model, data, start, mujoco.mjtState.mjSTATE_FULLPHYSICS)
    return partial(rollout.rollout, model, data, start, np.array(targets))


def microseconds(links: int, count: int, terrain: str) -> list[float]:
    """The time for a step of one robot: in MuJoCo, in its rollout, in a rigid batch, and rigid alone."""
    requests = random_requests(links, count)
    theirs, ours = (problem(engine=name, terrain=terrain).scorer.engine for name in ("mujoco", "rigid"))
    rollouts = [prepared_rollout(request) for request in requests if terrain == "flat"]
    rivals = [
        partial(theirs.run, requests),
        lambda: [run() for run in rollouts],
        partial(ours.run, requests),
        lambda: [ours.run([request]) for request in requests],
    ]
    return [1e6 * seconds / count / ours.settings.steps for seconds in least_cpu_seconds(rivals, 3)]


def print_speeds() -> None:
    print(f"Microseconds for a step of one robot, with {WIDTH} lanes")
    print("terrain  links  mujoco  rollout  rigid  alone  ratio  to rollout")
    ratios = []
    for terrain, links, count in [*(("flat", each, 32) for each in SIZES), ("flat", 64, 8), ("rough", 8, 16)]:
        engine, bare, batch, alone = microseconds(links, count, terrain)
        bare = bare if terrain == "flat" else np.nan
        ratios.append((engine / batch, bare / batch))
        print(
            f"{terrain:7}  {links:5}  {engine:6.2f}  {bare:7.2f}  {batch:5.2f}  {alone:5.2f}  "
            f"{engine / batch:5.1f}  {bare / batch:10.1f}"
        )
    engine, bare = map(geometric_mean, zip(*ratios[: len(SIZES)], strict=True))
    print(f"Geometric mean over {SIZES} links: {engine:.1f}, and {bare:.1f} to rollout")


def print_distances(count: int) -> None:
    requests = random_requests(6, count, channels=("shape",), interval=120)
    judge, *others = (
        np.array([each.link_centres for each in problem(engine=name, steps=480).scorer.engine.run(requests)])
        for name in ("pybullet", "mujoco", "rigid")
    )
    print(f"Median metres from where PyBullet puts a link at 0.5, 1 and 2 s, over {count} robots")
    for name, places in zip(("mujoco", "rigid"), others, strict=True):
        print(f"{name:7}", np.median(np.linalg.norm(places - judge, axis=3), axis=(0, 2))[[1, 2, 4]].round(3))


if __name__ == "__main__":
    print_speeds()
    print_distances(30)
    print_distances(300)
