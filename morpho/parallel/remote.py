"""The code that runs inside a Dask worker."""

import pickle
import socket
import threading
from functools import cache
from hashlib import sha256
from pathlib import Path

from morpho.parallel.pool import Pool
from morpho.support.errors import MorphoError
from morpho.support.versions import installed_version

_this_thread = threading.local()


def run_batch(parcel: bytes) -> tuple[str, bytes]:
    """Run a pickled batch of jobs, after checking that this machine has the same library versions.

    Return an error message and the pickled reply, one of which is empty. The jobs run in a separate
    process, so that an engine that crashes, hangs or holds the GIL cannot disturb Dask's worker.
    """
    versions, timeout, shared, request = pickle.loads(parcel)
    for name, wanted in versions.items():
        if (found := _version(name)) != wanted:
            where = f"the Dask worker on {socket.gethostname()}"
            return f"{where} has {name} {found}, not {wanted}; install the same there, then resume", b""
    if not hasattr(_this_thread, "pool"):
        _this_thread.pool = Pool(1, timeout)
    _this_thread.pool.timeout = max(_this_thread.pool.timeout, timeout)
    try:
        return "", pickle.dumps(_this_thread.pool.run(0, shared, request))
    except MorphoError as error:
        return str(error), b""


@cache
def source_hash() -> str:
    """Return a short hash of morpho's source, which tells apart two checkouts with one version number."""
    package = Path(__file__).parents[1]
    paths = sorted(path for path in package.rglob("*.py") if path.parent != package / "bodies")
    return sha256("".join(path.read_text(encoding="utf-8") for path in paths).encode()).hexdigest()[:12]


def _version(name: str) -> str:
    return source_hash() if name == "morpho source" else installed_version(name) or "missing"
