"""A robot's body as a Gymnasium environment, for other people's learning code."""

import math
from dataclasses import replace
from numbers import Integral
from typing import Any, ClassVar

import gymnasium
import numpy as np
from numpy.typing import NDArray

import morpho.support.gym_ids  # noqa: F401
from morpho.anatomy.robot import Neuron, Robot
from morpho.physics.channels import channels_of
from morpho.physics.trajectory import Trajectory
from morpho.robots.champion import load_robot
from morpho.robots.starts import random_nudge
from morpho.runs.loading import RobotSource
from morpho.support.errors import MorphoError

_LARGEST_OBSERVATION = 100.0

Floats = NDArray[np.float32]


class RobotEnv(gymnasium.Env[Floats, Floats]):
    """Actions are motor targets. The reward is the metres gained toward the target."""

    metadata: ClassVar[dict[str, Any]] = {"render_modes": ["rgb_array"], "render_fps": 30}  # type: ignore[misc]

    _robot: Robot
    _joints: list[int]  # those that can move
    _input_count: int
    _steps_per_action: int

    def __init__(
        self, robot: RobotSource, steps_per_action: int = 8, render_mode: str | None = None, **settings: Any
    ) -> None:
        champion = load_robot(robot, **settings)
        self._champion = champion.unscored_with(champion.settings)
        self._settings, body = champion.settings, champion.robot
        self._engine, self._goals = champion.scorer.engine, champion.scorer.task.goals
        self._engine.check_robot(body)
        self.morpho_libraries = self._engine.libraries  # so that a run of controllers records their versions
        joints = [index for index, joint in enumerate(body.joints) if joint.kind != "fixed"]
        if not joints or not isinstance(steps_per_action, Integral) or steps_per_action < 1:
            raise MorphoError(
                "an environment needs a robot with a joint that moves, and a whole steps_per_action above 0"
            )
        # The agent observes through a brain that has only inputs, so it senses just what a brain would.
        inputs = [Neuron("bearing-x"), Neuron("bearing-y"), *(Neuron("angle", joint) for joint in joints)]
        self._robot, self._joints = replace(body, neurons=tuple(inputs)), joints
        self._input_count, self._steps_per_action, self.render_mode = (
            len(inputs),
            steps_per_action,
            render_mode,
        )
        self._episode: Any = None
        size = 2 + 2 * len(joints) + len(body.links) + 4 + 3
        self.action_space = gymnasium.spaces.Box(-1, 1, (len(joints),))
        self.observation_space = gymnasium.spaces.Box(-_LARGEST_OBSERVATION, _LARGEST_OBSERVATION, (size,))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        self.close()
        settings = self._settings
        self._goal = self._goals[int(self.np_random.integers(len(self._goals)))]
        nudge = random_nudge(settings, self.np_random)
        self._episode = self._engine.start(replace(self._robot, goal=self._goal), nudge)
        self._centre, self._inputs = self._episode.read("centre"), np.zeros(self._input_count)
        self._step = 0
        return self._advance(
            np.zeros(len(self._joints)), 1
        ), {}  # the senses have no values until a step has run

    def step(self, action: Floats) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        settings, before = self._settings, self._centre
        if self._episode is None:
            raise gymnasium.error.ResetNeeded("call reset before step")
        if np.shape(action) != self.action_space.shape or np.isnan(action).any():
            raise MorphoError(f"an action is {len(self._joints)} numbers from -1 to 1, not {action!r}")
        steps = max(min(self._steps_per_action, settings.steps - self._step), 1)
        observation = self._advance(action, steps)
        diverged = self._engine.has_diverged(self._robot, before.tolist(), self._centre.tolist(), steps)
        gain = math.dist(before[:2], self._goal) - math.dist(self._centre[:2], self._goal)
        return observation, 0.0 if diverged else gain, diverged, self._step >= settings.steps, {}

    def _advance(self, action: NDArray[Any], steps: int) -> Floats:
        """Run some steps, and return the observation. An action takes a step to act, as a brain's does."""
        episode, outputs = self._episode, np.zeros(len(self._robot.joints))
        outputs[self._joints] = action
        episode.advance(1)
        episode.act(outputs)
        episode.advance(steps - 1)
        self._step += steps
        centre, inputs = episode.read("centre"), episode.network.values[: self._input_count].copy()
        rate = self._settings.steps_per_second / steps
        parts = [
            inputs,
            (inputs - self._inputs)[2:] * rate,
            episode.read("touch"),
            episode.network.pose.root[1:, :2].ravel(),
            (centre - self._centre) * rate,
        ]
        self._centre, self._inputs = centre, inputs
        observation = np.nan_to_num(np.concatenate(parts))
        return np.array(observation.clip(-_LARGEST_OBSERVATION, _LARGEST_OBSERVATION), np.float32)

    def render(self) -> Any:
        from morpho.views.film import film
        from morpho.views.playback import Playback
        from morpho.views.stage import Stage

        if self._episode is None or self.render_mode is None:
            return None
        poses = (name for name in channels_of(self._robot) if name in ("centre", "shape", "objects"))
        now = Trajectory(np.zeros(1, int), {name: self._episode.read(name)[None] for name in poses}, False)
        return np.array(next(film([Stage([Playback(self._champion, now, self._goal)])])))

    def close(self) -> None:
        if self._episode:
            self._episode.close()
        self._episode = None
