"""Jobs that are carried out together when they reach a worker together."""

import pickle
import traceback
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any, TypeVar

from morpho.parallel.job import Call
from morpho.support.errors import MorphoError

Function = TypeVar("Function", bound=Callable[[Any, Sequence[Any]], list[Any]])


def batched(function: Function) -> Function:
    """Mark a function that takes what is shared and a list of items, and returns a result for each item.

    Each item is a job of its own, from `Share.submit_item` or `Share.submit_items`.
    """
    vars(function)["is_batched"] = True
    return function


def run_jobs(shared: bytes, request: bytes, load: Callable[[bytes], Any]) -> bytes:
    """Carry out a pickled list of calls. `load` unpickles what they share.

    Return the pickle of the list of their results, or else of the exception that one of them raised.
    """
    try:
        return pickle.dumps(_results(load(shared), pickle.loads(request)))
    except MorphoError as error:
        return pickle.dumps(error)
    except Exception:
        return pickle.dumps(RuntimeError(f"a job failed in a worker:\n{traceback.format_exc()}"))


def _results(shared: Any, calls: list[Call]) -> list[Any]:
    results = []
    for function, group in groupby(calls, key=lambda call: call[0]):
        if getattr(function, "is_batched", False):
            results += function(shared, [item for _, (item,) in group])
        else:
            results += [function(shared, *arguments) for _, arguments in group]
    if len(results) != len(calls):
        raise ValueError(f"{len(calls)} jobs gave {len(results)} results")
    return results
