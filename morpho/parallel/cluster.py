"""Workers on a Dask cluster. Each of its threads keeps a local worker process, which does the jobs."""

import pickle
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, suppress
from typing import Any

import cloudpickle
from distributed import Client, KilledWorker
from distributed.client import ClosedClientError

from morpho.parallel.dispatch import Dispatcher
from morpho.parallel.pool import ATTEMPTS
from morpho.parallel.remote import source_hash
from morpho.parallel.worker import Reply
from morpho.support.errors import MorphoError, note
from morpho.support.marks.own_code import is_own

_SLOTS_PER_THREAD = 2  # so that the next batch is on its way while one runs
_SECONDS_PER_TASK = 0.004  # of the scheduler's time, with room to spare
_SECONDS_BETWEEN_COUNTS = 1.0
_SECONDS_TO_CONNECT = 10
_BY_VALUE = threading.Lock()  # cloudpickle keeps one list of such modules for all threads


class Cluster(Dispatcher):
    """Sends batches of jobs to the workers of a Dask scheduler."""

    def __init__(self, scheduler: Any) -> None:
        """Connect to a scheduler's address, or use a client, which is then left open."""
        super().__init__()
        self._is_ours = isinstance(scheduler, str)
        self._client = _connect(scheduler) if self._is_ours else scheduler
        if not isinstance(self._client, Client):
            raise MorphoError("scheduler must be an address such as tcp://host:8786, or a Dask Client")
        self._task = _portable_task()
        if not self._count_threads():
            note("the scheduler has no workers yet; the search will start when one joins")
        threading.Thread(target=self._welcome_workers, daemon=True).start()

    @property
    def trip_seconds(self) -> float:
        return max(_SECONDS_PER_TASK * self.size / _SLOTS_PER_THREAD, 0.05)

    def run(self, slot: int, shared: bytes, request: bytes) -> Reply:
        # One string of bytes, or Dask would search through the arguments.
        parcel = pickle.dumps(
            ({"morpho source": source_hash()} | self.versions, self.timeout, shared, request)
        )
        for _ in range(ATTEMPTS):
            try:
                refusal, reply = self._result_of(self._client.submit(self._task, parcel, pure=False))
            except KilledWorker:
                continue
            except (CancelledError, OSError, RuntimeError, ClosedClientError) as error:
                raise MorphoError(
                    f"lost the Dask scheduler ({error}); resume the run once it is back"
                ) from error
            if refusal:
                raise MorphoError(refusal)
            answer: Reply = pickle.loads(reply)
            return answer
        raise MorphoError("Dask's workers keep dying on one job; check their logs and memory, then resume")

    def _pickled(self, shared: object, modules: Sequence[str]) -> bytes:
        """Send the classes in the user's own single-file modules along, since other machines lack them."""
        files = [sys.modules[name] for name in modules if "." not in name and name in sys.modules]
        with _BY_VALUE, ExitStack() as undo:
            for module in set(filter(is_own, files)):
                cloudpickle.register_pickle_by_value(module)
                undo.callback(cloudpickle.unregister_pickle_by_value, module)
            return super()._pickled(shared, modules)

    def close(self) -> None:
        super().close()
        if self._is_ours:
            self._client.close()

    def _result_of(self, future: Any) -> Any:
        """Wait for a task, but not for ever if it was submitted just as the scheduler went."""
        while not self._closed.is_set() and self._client.status != "closed":
            with suppress(TimeoutError):
                return future.result(timeout=_SECONDS_BETWEEN_COUNTS)
        raise CancelledError("the connection is closed")

    def _count_threads(self) -> int:
        threads = int(sum(self._client.nthreads().values()))
        self._grow_to(_SLOTS_PER_THREAD * max(threads, 1))
        return threads

    def _welcome_workers(self) -> None:
        with suppress(Exception):  # a lost scheduler is reported by the jobs
            while not self._closed.wait(_SECONDS_BETWEEN_COUNTS):
                self._count_threads()


def _connect(address: str) -> Any:
    try:
        return Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MorphoError(
            f"no Dask scheduler answers at {address}; start `dask scheduler`, and give its address"
        ) from error


def _portable_task() -> Callable[[bytes], tuple[str, bytes]]:
    """Return the task as a nested function, which travels as code, so that the scheduler needs no morpho."""

    def morpho_batch(parcel: bytes) -> tuple[str, bytes]:
        try:
            from morpho.parallel.remote import run_batch
        except ImportError as error:
            return f"a Dask worker cannot import morpho ({error}); install this same version there", b""
        return run_batch(parcel)

    return morpho_batch
