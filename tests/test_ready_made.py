from dataclasses import replace

import numpy as np
import pytest

import morpho
from tests.helpers import ALL_CHANNELS


@pytest.mark.parametrize("name", ["walker", "wobbler", "runner"])
def test_a_ready_made_champion_has_the_work_of_its_own_episode(name):
    champion = morpho.load(f"bodies/{name}.pkl")
    work = champion.trajectory["work"]
    assert tuple(champion.trajectory.channels) == ALL_CHANNELS
    assert work[0] == 0 < work[-1] and (np.diff(work) >= 0).all()

    # Only the start, since another processor's rounding grows into another motion.
    brief = replace(champion, settings=champion.settings.model_copy(update={"steps": 20}))
    start = brief.scorer.record(brief.robot)["work"]
    assert start[-1] > 0
    np.testing.assert_allclose(work[: len(start)], start, rtol=1e-3)


@pytest.mark.parametrize(("name", "metres"), [("crawler", 0.83), ("stamper", 0.53)])
def test_a_ready_made_voxel_robot_goes_as_far_as_listed(name, metres):
    assert morpho.evaluate(name).metres == pytest.approx(metres, rel=0.1)


def test_a_champion_that_was_saved_without_work_still_opens(tmp_path):
    champion = morpho.load("bodies/walker.pkl")
    for name in ("work", "angles", "torques"):
        del champion.trajectory.channels[name]
    champion.save(tmp_path / "old.pkl")
    assert list(morpho.load(tmp_path / "old.pkl").trajectory.channels) == ["centre", "touch", "shape"]
