"""Which libraries decide a run's results."""

import platform
from typing import Any

from morpho.settings.layering import Settings
from morpho.control.settings import ControlRun
from morpho.evolution.settings import SearchSettings
from morpho.support.versions import installed_version

_COMPILER = ["numba", "llvmlite"]
_ENGINES = {"pybullet": ["pybullet"], "mujoco": ["mujoco"], "soft": []}  # the soft engine is morpho's own
_SIMULATORS = {"gymnasium.envs.box2d": "box2d", "gymnasium.envs.mujoco": "mujoco"}


def library_versions(settings: SearchSettings) -> dict[str, str]:
    """Return the versions, here, of Python and of the libraries that a run with these settings relies on."""
    names = ["morpho", "numpy"]
    if isinstance(settings, Settings):
        names += [*_ENGINES[settings.engine], *_COMPILER, "scipy", "networkx"]
    if isinstance(settings, ControlRun):
        names += ["gymnasium", *_COMPILER, *_behind_environment(settings.env, settings.env_options)]
    if settings.algorithm in ("cma-es", "cma-restarts"):
        names.append("cmaes")
    versions = {name: number for name in names if (number := installed_version(name))}
    return versions | {"python": platform.python_version()}


def _behind_environment(name: str, options: dict[str, Any]) -> list[str]:
    """List the package that defines a Gymnasium environment, and any simulator that it is known to use."""
    from morpho.control.environment import find_spec  # Gymnasium is an extra

    spec = find_spec(name)
    module = spec.entry_point if isinstance(spec.entry_point, str) else spec.entry_point.__module__
    if module.startswith("morpho.gym:"):
        from morpho.runs.loading import load_robot

        arguments = spec.kwargs | options
        return _ENGINES[arguments.get("engine") or load_robot(arguments["robot"]).settings.engine]
    package = module.partition(":")[0].partition(".")[0]
    return [package, *(simulator for family, simulator in _SIMULATORS.items() if module.startswith(family))]
