"""Jobs that are carried out together when they reach a worker together."""

import pickle
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any, TypeVar

from morpho.support.errors import MorphoError

Function = TypeVar("Function", bound=Callable[[Any, Sequence[Any]], list[Any]])


def batched(function: Function) -> Function:
    """Mark a function that takes what is shared and a list of items, and returns a result for each item.

    Items are submitted one by one, with `Share.submit_item`.
    """
    vars(function)["is_batched"] = True
    return function


def run_jobs(shared: bytes, requests: list[bytes], load: Callable[[bytes], Any]) -> list[bytes]:
    """Return the pickle of each job's result and of any exception. `load` unpickles what the jobs share."""
    if len(requests) > 1:
        # If one job fails, each is run by itself below, so that only the one to blame gets the error.
        with suppress(Exception):
            return _replies(load(shared), requests)
    return [_reply_or_error(shared, request, load) for request in requests]


def _reply_or_error(shared: bytes, request: bytes, load: Callable[[bytes], Any]) -> bytes:
    try:
        return _replies(load(shared), [request])[0]
    except MorphoError as error:
        return pickle.dumps((None, error))
    except Exception:
        return pickle.dumps((None, RuntimeError(f"a job failed in a worker:\n{traceback.format_exc()}")))


def _replies(shared: Any, requests: list[bytes]) -> list[bytes]:
    results = []
    for function, jobs in groupby(map(pickle.loads, requests), key=lambda job: job[0]):
        if getattr(function, "is_batched", False):
            results += function(shared, [item for _, (item,) in jobs])
        else:
            results += [function(shared, *arguments) for _, arguments in jobs]
    return [pickle.dumps((result, None)) for result, _ in zip(results, requests, strict=True)]
