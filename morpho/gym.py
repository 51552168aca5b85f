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
from morpho.physics.engine import check_fit, start_episode
from morpho.physics.episode import Episode, channels_of
from morpho.physics.terrain import has_sunk
from morpho.physics.trajectory import Trajectory
from morpho.robots.champion import Champion, load_robot
from morpho.robots.starts import random_nudge
from morpho.runs.loading import RobotSource
from morpho.support.errors import MorphoError

_LARGEST_OBSERVATION = 100.0

Floats = NDArray[np.float32]


class RobotEnv(gymnasium.Env[Floats, Floats]):
    """Actions are motor targets. The reward is the metres gained toward the target."""

    metadata: ClassVar[dict[str, Any]] = {"render_modes": ["rgb_array"], "render_fps": 30}  # type: ignore[misc]

    _robot: Robot
    _input_count: int
    _steps_per_action: int

    def __init__(
        self, robot: RobotSource, steps_per_action: int = 8, render_mode: str | None = None, **settings: Any
    ) -> None:
        champion = load_robot(robot, **settings)
        self._champion = Champion(champion.genome, champion.settings)
        self._settings, body = champion.settings, champion.robot
        check_fit(body, self._settings)
        joints = [index for index, joint in enumerate(body.joints) if joint.kind != "fixed"]
        if not joints or not isinstance(steps_per_action, Integral) or steps_per_action < 1:
            raise MorphoError(
                "an environment needs a robot with a joint that moves, and a whole steps_per_action above 0"
            )
        # Every engine already reads inputs into a brain and drives motors from it, so the agent borrows one.
        # Each motor has one synapse, from the bias, and an action is written into those weights.
        inputs = [Neuron("bearing-x"), Neuron("bearing-y"), *(Neuron("angle", joint) for joint in joints)]
        motors = (Neuron("motor", joint, (len(inputs),), (0.0,)) for joint in joints)
        self._robot = replace(body, neurons=(*inputs, Neuron("bias"), *motors))
        self._input_count, self._steps_per_action, self.render_mode = (
            len(inputs),
            steps_per_action,
            render_mode,
        )
        self._episode: Episode | None = None
        size = 2 + 2 * len(joints) + len(body.links) + 4 + 3
        self.action_space = gymnasium.spaces.Box(-1, 1, (len(joints),))
        self.observation_space = gymnasium.spaces.Box(-_LARGEST_OBSERVATION, _LARGEST_OBSERVATION, (size,))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        self.close()
        settings = self._settings
        self._goal = settings.goals[self.np_random.integers(len(settings.goals))]
        nudge = random_nudge(settings, self.np_random)
        self._episode = start_episode(replace(self._robot, goal=self._goal), settings, nudge)
        self._centre, self._inputs = self._episode.read("centre"), np.zeros(self._input_count)
        self._step = 0
        return self._advance(self._episode, 1), {}  # the senses have no values until a step has run

    def step(self, action: Floats) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        episode, settings, before = self._episode, self._settings, self._centre
        if episode is None:
            raise gymnasium.error.ResetNeeded("call reset before step")
        if np.shape(action) != self.action_space.shape or np.isnan(action).any():
            raise MorphoError(
                f"an action is {episode.network.weights.size} numbers from -1 to 1, not {action!r}"
            )
        with np.errstate(divide="ignore"):
            episode.network.weights[:] = np.arctanh(np.clip(action, -1, 1))
        steps = max(min(self._steps_per_action, settings.steps - self._step), 1)
        observation = self._advance(episode, steps)
        speed = math.dist(before, self._centre) * settings.steps_per_second / steps
        diverged = not speed <= settings.max_speed or has_sunk(self._robot, settings, self._centre.tolist())
        gain = math.dist(before[:2], self._goal) - math.dist(self._centre[:2], self._goal)
        return observation, 0.0 if diverged else gain, diverged, self._step >= settings.steps, {}

    def _advance(self, episode: Episode, steps: int) -> Floats:
        episode.advance(steps)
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
        poses = (name for name in channels_of(self._robot) if name not in ("touch", "work"))
        now = Trajectory(np.zeros(1, int), {name: self._episode.read(name)[None] for name in poses}, False)
        return np.array(next(film([Stage([Playback(self._champion, now, self._goal)])])))

    def close(self) -> None:
        if self._episode:
            self._episode.close()
        self._episode = None
