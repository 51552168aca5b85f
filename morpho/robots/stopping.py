"""Early stopping, for every engine: giving up on a robot that has fallen too far behind."""

from collections.abc import Callable

from morpho.robots.settings import RobotSettings
from morpho.robots.task import Task

# In m/s. Without it, a rival that barely moves would stop any child that rocks backward.
_LEAST_RIVAL_SPEED = 0.25


def hopelessness(
    task: Task, settings: RobotSettings, rival_metres: float, metres_needed: float
) -> Callable[[int, list[float]], bool]:
    """Whether a robot would now need over `catch_up` times its rival's mean speed to gain `metres_needed`."""
    rival_pace = max(rival_metres / settings.steps, _LEAST_RIVAL_SPEED / settings.steps_per_second)

    def is_hopeless(step: int, centre: list[float]) -> bool:
        return (
            task.progress(centre) + settings.catch_up * rival_pace * (settings.steps - step) < metres_needed
        )

    return is_hopeless
