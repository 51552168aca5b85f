"""The task of a search that was given `fitness=`."""

from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from pydantic import Field

from morpho.physics.trajectory import Trajectory
from morpho.robots.task import Task
from morpho.settings.section import Section
from morpho.support.errors import MissingCode


class Custom(Task):
    """A function of the user's. It is never stored, since loading a run must not run code."""

    class Settings(Section):
        """The task `custom`"""

        fitness_name: str = Field("", description="The name of the fitness function. The API records it.")

    unit = "by its own function"

    def __init__(self, function: Callable[[Trajectory], Any] | None = None) -> None:
        self.function = function

    def fitness(self, trajectory: Trajectory) -> Any:
        return (self.function or self.refuse)(trajectory)

    def refuse(self, *arguments: object, **options: object) -> NoReturn:
        raise MissingCode(
            f"this task is scored by a Python function, {self.settings.fitness_name or 'your own'}; "
            "pass it to the API as fitness=, or set another task"
        )

    @property
    def is_absent(self) -> bool:
        return self.function is None

    def named_functions(self) -> Mapping[str, object]:
        return {"fitness_name": self.function}

    @property
    def meaning(self) -> tuple[str, ...]:
        return f"the fitness function {self.settings.fitness_name}", *super().meaning[1:]

    def terms(self) -> list[str]:
        return []
