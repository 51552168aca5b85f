"""The workers that a user asks for."""

from typing import Any

from morpho.api.arguments import as_whole_number
from morpho.errors import MorphoError, require_extra
from morpho.evolution.dispatch import Dispatcher
from morpho.evolution.pool import Pool, worker_count

Scheduler = Any  # a Dask scheduler's address, or a Dask client


def start_workers(workers: int | None, scheduler: Scheduler = None) -> Dispatcher:
    if scheduler is None:
        return Pool(worker_count(as_whole_number("workers", workers)))
    if workers is not None:
        raise MorphoError("give either workers or a scheduler, not both")
    require_extra("distributed", "dask")
    from morpho.evolution.cluster import Cluster

    return Cluster(scheduler)
