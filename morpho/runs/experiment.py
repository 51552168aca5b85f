"""Experiments: named conditions, each run on the same seeds, from one TOML file."""

from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from morpho.evolution.settings import make_settings
from morpho.parallel.workers import Scheduler, start_workers
from morpho.runs.evolving import Watcher
from morpho.runs.groups import Conditions
from morpho.runs.loading import ready_made
from morpho.runs.migrations import is_imported_in_format_1
from morpho.runs.new_run import claim_folder, locked
from morpho.runs.run import EXPERIMENT_NAME, SEEDS_NAME
from morpho.runs.seed_sets import SeedSet, checked_seeds, require_same_code, run_seed_sets
from morpho.runs.setting_up import Search, set_up
from morpho.settings.layering import with_proper_names
from morpho.settings.presets import is_settings_file
from morpho.settings.unread import refuse_unread_settings, unread_settings
from morpho.support.arguments import PathLike, as_numbers, as_path
from morpho.support.errors import MorphoError, blamed_on
from morpho.support.files import folder_name, proper_name, read_toml

MAX_CONDITIONS = 100


def run_experiment(
    file: PathLike, out: PathLike | None, workers: int | None, scheduler: Scheduler, watch: Watcher | None
) -> Path:
    """Run or carry on the experiment in a TOML file, and return its folder."""
    path = as_path(file)
    entries = read_toml(path, "experiment file")
    with blamed_on(path):
        plans = _plan_conditions(entries, path)
        conditions = Conditions(folders=_folder_names(list(plans)))
    begun: dict[str, str] = {}
    home = Path("runs", path.stem) if out is None else as_path(out)
    if not (home / EXPERIMENT_NAME).exists():
        with claim_folder(home, path.stem):
            conditions.save(home)
    with start_workers(workers, scheduler) as pool, locked(home):
        with suppress(MorphoError):  # a damaged list is written again
            begun = Conditions.read(home).folders
        if begun and not begun.keys() & plans.keys():
            raise MorphoError(
                f"{home} holds another experiment, with none of these conditions; choose another --out"
            )
        folders = {name: home / folder for name, folder in conditions.folders.items()}
        merged = {
            folders[name]: (_merged(seed_set, search, folders[name]), search.settings.own_parts())
            for name, (seed_set, search) in plans.items()
        }
        for folder, (seed_set, _) in merged.items():
            with nullcontext() if (folder / SEEDS_NAME).exists() else claim_folder(folder, folder.name):
                seed_set.save(folder)
        conditions.save(home)
        run_seed_sets(merged, pool, watch)
    return home


def _plan_conditions(entries: dict[str, Any], path: Path) -> dict[str, tuple[SeedSet, Search]]:
    conditions = _take(entries, "conditions", {path.stem: {}})
    if not isinstance(conditions, dict) or not all(isinstance(each, dict) for each in conditions.values()):
        raise MorphoError("start each condition with a heading such as [conditions.soft]")
    if not 1 <= len(conditions) <= MAX_CONDITIONS:
        raise MorphoError(f"give 1 to {MAX_CONDITIONS} conditions")
    seeds, start = _take(entries, "seeds", None), _take(entries, "from", None)
    for name, value in entries.items():
        if isinstance(value, dict):
            raise MorphoError(
                f"[{name}] is no part of an experiment; put shared settings at the top, "
                "and each condition's under [conditions.NAME]"
            )
    shared, plans = entries, {}
    for name, own in conditions.items():
        with blamed_on(f"condition {name!r}"):
            plans[name] = _plan(_take(own, "seeds", seeds), _take(own, "from", start), shared, own, path)
    refuse_unread_settings([search.job for _, search in plans.values()])
    return plans


def _plan(
    seeds: object, start: object, shared: dict[str, Any], own: dict[str, Any], path: Path
) -> tuple[SeedSet, Search]:
    listed = as_numbers(seeds) if isinstance(seeds, str) else seeds
    if not isinstance(listed, list) or "seed" in map(proper_name, [*shared, *own]):
        raise MorphoError(
            'name the seeds at the top, as seeds = "20-29" or seeds = [1, 5, 9], and give no `seed`'
        )
    paths = (
        []
        if start is None
        else [as_path(str(each)) for each in (start if isinstance(start, list) else [start])]
    )
    # What is not beside the file may be the name of a ready-made robot.
    found = [
        each if str(each) in ready_made() and not (path.parent / each).is_file() else path.parent / each
        for each in paths
    ]
    checked, search = (
        checked_seeds(listed),
        set_up([_with_preset_beside(each, path) for each in (shared, own)], tuple(found) or None),
    )
    return SeedSet.planned(checked, search), search


def _with_preset_beside(layer: dict[str, Any], path: Path) -> dict[str, Any]:
    """Return a layer in which the path of a preset's file starts from the experiment's folder."""
    layer = with_proper_names(layer)
    return (
        layer | {"preset": path.parent / as_path(layer["preset"])}
        if is_settings_file(layer.get("preset"))
        else layer
    )


def _take(entries: dict[str, Any], name: str, default: Any) -> Any:
    """Remove an entry, however its name was typed."""
    found = [entries.pop(typed) for typed in list(entries) if proper_name(typed) == name]
    if len(found) > 1:
        raise MorphoError(f"{name} is spelt in two ways; keep to one")
    return found[0] if found else default


def _folder_names(names: list[str]) -> dict[str, str]:
    owners: dict[str, str] = {}
    for name in names:
        plain = folder_name(name)
        if owners.setdefault(plain, name) != name:
            raise MorphoError(
                f"the conditions {owners[plain]!r} and {name!r} would share a folder; rename one"
            )
    return {name: folder for folder, name in owners.items()}


def _merged(wanted: SeedSet, search: Search, folder: Path) -> SeedSet:
    """Return a condition's plan. Once it has begun, seeds may be added, but nothing it reads may change."""
    if not (folder / SEEDS_NAME).exists():
        return wanted
    begun = SeedSet.read(folder)
    before, now = make_settings(begun.stored_settings(0)), search.settings
    old, ignored = before.plain(), {"seed", *unread_settings(now, search.job.genome)}
    problem = before.part("problem")
    genome = None if begun.founder is None else problem.to_plain(problem.from_plain(begun.founder))
    founders = [to_jsonable_python(plain) for plain in (genome, search.founder)]
    if is_imported_in_format_1(begun.founder) and "neurons" in (search.founder or {}):
        # Its pair's files are read more fully now, but it keeps the body and ground that it was scored with.
        ignored |= {"stock_ground", "ground_friction"}
        founders = [founder["neurons"] for founder in founders]
    changes = [
        f"{name} = {old.get(name)}, not {value}"
        for name, value in now.plain().items()
        if value != old.get(name) and name not in ignored
    ]
    if changes or founders[0] != founders[1]:
        raise MorphoError(
            f"{folder} was begun with {changes[0] if changes else 'another robot to start from'}; "
            "give the changed condition a new name, or choose another --out"
        )
    require_same_code(folder, begun, now)
    return begun.model_copy(update={"seeds": sorted({*begun.seeds, *wanted.seeds})})
