import math
import warnings

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import morpho
from tests.anatomy.pyrosim_files import write


@pytest.mark.parametrize("engine", ["pybullet", "mujoco", "soft"])
def test_the_environment_passes_the_checker_and_obeys_its_actions(engine):
    env = morpho.make_env(
        "quadruped", engine=engine, steps=480, gravity=0, min_lift=5, max_lift=5, air_drag=1
    )
    check_env(env, skip_render_check=True)
    env.reset(seed=1)
    steps = [env.step(np.tile(np.float32([-0.5, 0]), 4)) for _ in range(60)]
    assert [step[2:4] for step in steps] == [(False, False)] * 59 + [(False, True)]
    assert steps[-1][0][2:10] == pytest.approx([-0.2, 0] * 4, abs=0.04)


def test_an_imported_robot_is_an_environment_whose_rewards_add_up_to_metres(tmp_path):
    env = morpho.make_env(write(tmp_path), target=(50, 0), render_mode="rgb_array")
    with warnings.catch_warnings(action="error"):
        check_env(env)
    env.reset(seed=0)
    start, rng = env._centre, np.random.default_rng(0)
    total = sum(env.step(rng.choice([-1.0, 1.0], 2))[1] for _ in range(100))
    assert total == pytest.approx(math.dist(start[:2], (50, 0)) - math.dist(env._centre[:2], (50, 0)))
    assert abs(total) > 0.05
    assert len(np.unique(env.render())) > 5
