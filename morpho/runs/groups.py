"""Runs, gathered into groups that differ only in their seeds."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import BaseModel, Field, ValidationError

from morpho.evolution.fitness import Measure, cost
from morpho.runs.evolved import Evolved
from morpho.runs.loading import RobotSource, main_path
from morpho.runs.run import EXPERIMENT_NAME, STORE_NAME, Run, seed_runs
from morpho.settings.combined import OWN_CODE, Settings
from morpho.support.arguments import as_path, is_path_list
from morpho.support.errors import MorphoError, first_fault
from morpho.support.files import write_whole

if TYPE_CHECKING:
    from pandas import DataFrame


class Conditions(BaseModel, frozen=True):
    """The list of conditions that an experiment's folder keeps."""

    folders: dict[str, Annotated[str, Field(pattern=r"^[^./\\:]+$")]]  # by the condition's name

    @classmethod
    def read(cls, home: Path) -> Self:
        try:
            return cls.model_validate_json((home / EXPERIMENT_NAME).read_bytes())
        except ValidationError as error:
            raise MorphoError(
                f"{home / EXPERIMENT_NAME} is damaged ({first_fault(error)}); "
                "run the experiment again to mend it"
            ) from error

    def save(self, home: Path) -> None:
        write_whole(home / EXPERIMENT_NAME, self.model_dump_json(indent=1).encode())


@dataclass(frozen=True)
class Group:
    """Runs that differ only in their seeds."""

    name: str
    runs: tuple[Run, ...]  # each with a seed of its own, and at least one robot scored

    @cached_property
    def champions(self) -> list[Evolved]:
        return [run.best() for run in self.runs]

    @cached_property
    def histories(self) -> list["DataFrame"]:
        return [run.history() for run in self.runs]

    @property
    def settings(self) -> Settings:
        return self.runs[0].settings

    @property
    def task(self) -> Measure:
        return self.runs[0].problem.task

    @property
    def retests(self) -> dict[int, float]:
        """The retests of the seeds that have finished, by seed."""
        return {each.settings.seed: each.retest.fitness for each in self.champions if each.retest}

    @property
    def leader(self) -> int:
        """The index of the run with the best retest, or with the best fitness if none has finished."""
        scores = [each.fitness for each in self.champions]
        if self.retests:
            scores = [self.retests.get(run.settings.seed) for run in self.runs]
        return min(range(len(scores)), key=lambda place: cost(self.runs[0].problem, scores[place]))


def find_groups(sources: Iterable[RobotSource]) -> list[Group]:
    """Group the runs in some folders by their settings, whatever folders they are in. Each counts once."""
    listed = [source[0] if is_path_list(source) else source for source in sources]
    given = {run.folder.resolve(): run for run in listed if isinstance(run, Run)}  # with the user's code
    folders = list({folder.resolve(): folder for folder in map(as_path, listed)}.values())
    names, seen = short_names(folders), set[Path]()
    members: dict[tuple[Path | None, str], dict[int, Run]] = {}
    titles: dict[tuple[Path | None, str], list[str]] = {}
    for folder in folders:
        for name, home in _parts(folder, names[folder], len(folders) > 1).items():
            runs = (
                [given.get(home.resolve()) or Run(home)] if (home / STORE_NAME).exists() else seed_runs(home)
            )
            for run in (run for run in runs if run.folder.resolve() not in seen and run.totals.children):
                seen.add(run.folder.resolve())
                key: tuple[Path | None, str] = None, _recipe(run)
                if run.settings.seed in members.get(key, {}):
                    key = home, key[1]  # a repeat of a seed is no new evidence, so it stands apart
                members.setdefault(key, {})[run.settings.seed] = run
                titles.setdefault(key, []).append(name)
    if not titles:
        raise MorphoError("nothing has been scored yet; wait a moment, or resume the search")
    groups: dict[str, Group] = {}
    for key, each in titles.items():
        name = each[0] if len(set(each)) == 1 else f"{each[0]} and {len(set(each)) - 1} like it"
        while name in groups:
            name += "*"
        groups[name] = Group(name, tuple(run for _, run in sorted(members[key].items())))
    return list(groups.values())


def _parts(folder: Path, name: str, is_one_of_several: bool) -> dict[str, Path]:
    if (folder / EXPERIMENT_NAME).exists():
        prefix = f"{name}: " if is_one_of_several else ""
        return {prefix + title: folder / part for title, part in Conditions.read(folder).folders.items()}
    if not seed_runs(folder):
        Run(folder)  # which says what is wrong with it, if it is no run
    return {name: folder}


def _recipe(run: Run) -> str:
    recipe = run.settings.plain() | {"seed": None, OWN_CODE: run.settings.stored().get(OWN_CODE)}
    return json.dumps([recipe, run.store.get("founder")], sort_keys=True)


def source_names(sources: Sequence[RobotSource]) -> list[tuple[str, RobotSource]]:
    """Return each robot with a short name for it."""
    paths = list(map(main_path, sources))
    names = short_names([path for path in paths if path])
    return [
        (names[path] if path else f"robot {place + 1}", sources[place]) for place, path in enumerate(paths)
    ]


def short_names(folders: list[Path]) -> dict[Path, str]:
    """Return each folder's own name, or as much of its path as tells them apart."""
    whole = [folder.resolve() for folder in folders]
    if len({folder.name for folder in whole}) == len(set(whole)):
        return {folder: path.name for folder, path in zip(folders, whole, strict=True)}
    common = os.path.commonpath(whole)
    return {folder: path.relative_to(common).as_posix() for folder, path in zip(folders, whole, strict=True)}
