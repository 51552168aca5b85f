"""Running vl-convert in a process of its own.

Its JavaScript engine, V8, reserves 64 GB of address space as it starts, and aborts the whole process if it
cannot. Many clusters allow less. The engine is also slow to start, so one process serves every chart.
"""

import atexit
import os
import sys
import threading
from functools import cache
from typing import Any

from morpho.parallel.worker import Worker, WorkerLost
from morpho.support.errors import MorphoError


class Renderer:
    """Calls the functions of `vl_convert` in a worker, which is started when it is first needed."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._worker: Worker | None = None

    def call(self, function: str, *arguments: Any, **options: Any) -> Any:
        """Return the result of the function with this name, or raise MorphoError however it fails."""
        with self._lock:
            worker = self._worker = self._worker or Worker()
            try:
                return worker.call(_call_in_worker, function, arguments, options)
            except MorphoError:
                raise  # the worker has replied, and can go on
            except BaseException as error:
                # After Ctrl-C too, or the reply to this request would be taken for the next one's.
                self.close()
                if isinstance(error, WorkerLost):
                    raise MorphoError(
                        "the chart renderer crashed, as it does when `ulimit -v` is 64 GB or less"
                    ) from error
                raise

    def close(self) -> None:
        """Stop the worker, if there is one. The next call starts another."""
        worker, self._worker = self._worker, None
        if worker:
            worker.close()


def shared_renderer() -> Renderer:
    """Return this process's renderer. A forked process gets another, since two cannot share the pipes."""
    return _RENDERERS.setdefault(os.getpid(), Renderer())


_RENDERERS: dict[int, Renderer] = {}
atexit.register(lambda: shared_renderer().close())


def _call_in_worker(shared: None, function: str, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    _crash_quietly()
    try:
        import vl_convert

        return getattr(vl_convert, function)(*arguments, **options)
    except Exception as error:
        raise MorphoError(f"the chart renderer failed ({' '.join(str(error).split())[:200]})") from None


@cache
def _crash_quietly() -> None:
    """Keep V8 from printing a stack trace, and from leaving a core file in the user's folder."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
