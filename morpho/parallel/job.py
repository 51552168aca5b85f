"""A call that waits for a worker, and then holds its result."""

from collections.abc import Callable
from concurrent.futures import CancelledError
from threading import Lock
from typing import Any, Generic, TypeVar

Result = TypeVar("Result")

# A function, and the arguments that follow what is shared.
Call = tuple[Callable[..., Any], tuple[Any, ...]]


class Job(Generic[Result]):
    """The part of a `Future` that morpho needs, at a fraction of its cost, since every candidate has one."""

    __slots__ = ("_claim", "_pending", "_result", "call", "fault", "is_done")

    def __init__(self, call: Call) -> None:
        self.call = call
        self.is_done = False
        self.fault: BaseException | None = None
        self._claim = Lock()  # goes to whichever comes first of starting and cancelling
        self._pending = Lock()  # is held until the job is done
        self._pending.acquire()

    def result(self, timeout: float = -1) -> Result:
        """Wait for the job, for so many seconds if they are given, and return or raise what it did."""
        if not self.is_done:
            if not self._pending.acquire(timeout=timeout):
                raise TimeoutError
            self._pending.release()
        if self.fault:
            raise self.fault
        return self._result

    def cancel(self) -> bool:
        """Withdraw the job unless it has started, and return whether that was in time."""
        if is_in_time := self.claim():
            self.fail(CancelledError())
        return is_in_time

    def claim(self) -> bool:
        """Take on the duty to end the job, or return False if it has been started or cancelled."""
        return self._claim.acquire(False)

    @property
    def is_claimed(self) -> bool:
        """Whether it has been started or cancelled."""
        return self._claim.locked()

    def succeed(self, result: Result) -> None:
        """End the job with its result."""
        self._result = result
        self._end()

    def fail(self, fault: BaseException) -> None:
        """End the job with an exception."""
        self.fault = fault
        self._end()

    def _end(self) -> None:
        self.is_done = True
        self._pending.release()
