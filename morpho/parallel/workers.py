"""The workers that a user asks for."""

from typing import Any

from morpho.parallel.dispatch import Dispatcher
from morpho.parallel.pool import Pool, worker_count
from morpho.support.arguments import as_whole_number
from morpho.support.errors import MorphoError, require_extra

Scheduler = Any  # a Dask scheduler's address, or a Dask client


def start_workers(workers: int | None = None, scheduler: Scheduler = None) -> Dispatcher:
    """Start worker processes, or connect to a Dask cluster. Use the result in a `with` statement.

    Workers take about a second to start. Pass these to `evaluate_many` as `workers` to pay that only once.

    Args:
        workers: How many processes to start. The default is one for each core.
        scheduler: The address of a Dask scheduler, or a Dask client, to use instead.
    """
    if scheduler is None:
        return Pool(worker_count(as_whole_number("workers", workers)))
    if workers is not None:
        raise MorphoError("give either workers or a scheduler, not both")
    require_extra("distributed", "dask")
    from morpho.parallel.cluster import Cluster

    return Cluster(scheduler)
