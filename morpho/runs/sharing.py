"""Sending problems to the workers."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

from morpho.evolution.problem import Problem
from morpho.parallel.dispatch import Dispatcher, Share
from morpho.runs.libraries import library_versions


def share_problems(
    workers: Dispatcher, shared: object, problems: Sequence[Problem[Any]]
) -> AbstractContextManager[Share]:
    """Share an object that holds these problems, with the timeout, libraries and batch size they need."""
    versions = {
        name: number for problem in problems for name, number in library_versions(problem.settings).items()
    }
    versions.pop("python", None)  # Dask checks that for itself
    plugins = [plugin for problem in problems for plugin in problem.settings.plugins]
    return workers.share(
        shared,
        timeout=max((problem.settings.worker_timeout for problem in problems), default=0),
        versions=versions,
        least_batch=max((problem.batch_size for problem in problems), default=1),
        modules=sorted({kind.__module__ for plugin in plugins for kind in type(plugin).__mro__}),
    )
