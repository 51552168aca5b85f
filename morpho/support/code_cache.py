"""A disk cache of compiled code, for later processes to load. If it fails, the code is compiled again.

It replaces Numba's own cache, which raises an error if it has nowhere to write, runs damaged machine code,
trusts any folder, and notices edits to a function's own file only.
"""

import os
import pickle
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import numba
import numpy as np
from filelock import FileLock
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from numba.misc.appdirs import user_cache_dir

from morpho.support.source_digest import source_digest

# Windows has no user numbers, and gives each user a cache folder and a temporary folder of their own.
_USER = os.geteuid() if hasattr(os, "geteuid") else None
_FOLDER_NAME = f"morpho-compiled-{_USER or 0}"
_WRITABLE_BY_OTHERS = 0o022
_LONGEST_WAIT = 300  # in s, for another process to compile
_CHECKSUM_BYTES = sha256().digest_size


class CodeCache(NullCache):  # type: ignore[misc]
    """The cache of one function. For each signature and processor, a file holds a checksum and a pickle."""

    def __init__(
        self, function: Callable[..., object], variant: object, on_miss: Callable[[], None], notice: str
    ) -> None:
        self._on_miss, self._notice = on_miss, notice
        self._locks = ExitStack()
        self._source_file = Path(function.__code__.co_filename)
        self._name = f"{function.__module__}.{function.__name__}"
        self._variant = variant
        # Taken now, as the module is imported, since its files may be edited before it is compiled.
        self._source_digest = source_digest(function.__module__)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Return the compiled function, or None to have Numba compile it."""
        rtsys.initialize(context)  # the rest of Numba's set-up is slow, and only compiling needs it
        if result := self._load(signature, context):
            return result
        self._on_miss()
        # Workers miss together. One compiles, and the others wait here and then load what it has saved.
        with suppress(OSError, NotImplementedError):
            path = self._path(signature, context.codegen())
            self._locks.enter_context(FileLock(path.with_name(f"lock-{path.name}"), _LONGEST_WAIT))
        if not (result := self._load(signature, context)) and self._notice:
            print(self._notice, file=sys.stderr, flush=True)
        return result

    def unlocking_after(self, compile_for: Callable[[Any], Any]) -> Callable[[Any], Any]:
        """Wrap a dispatcher's `compile`, so that other processes go on however it ends."""

        def compile_and_unlock(signature: Any) -> Any:
            with global_compiler_lock, self._locks:
                return compile_for(signature)

        return compile_and_unlock

    def _load(self, signature: Any, context: Any) -> Any:
        with suppress(OSError):
            path = self._path(signature, context.codegen())
            with path.open("rb") as file:
                # The folder was checked, but the owner of one above it could have swapped it since.
                if not _is_private(os.fstat(file.fileno())):
                    return None
                checksum, pickled = file.read(_CHECKSUM_BYTES), file.read()
            if checksum == self._checksum(path, pickled):
                return CompileResult._rebuild(context, *pickle.loads(pickled))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        """Save a newly compiled function, or do nothing if it cannot be saved."""
        if result.library.has_dynamic_globals:  # it holds addresses, which no other process shares
            return
        with suppress(OSError):
            path, pickled = self._path(signature, result.codegen), dumps(result._reduce())
            # Several workers may be saving the same function at once.
            with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
                partial = Path(scratch, "partial")
                partial.touch(mode=0o600)
                partial.write_bytes(self._checksum(path, pickled) + pickled)
                partial.replace(path)

    def _path(self, signature: Any, codegen: Any) -> Path:
        versions = sys.version, numba.__version__, np.__version__
        key = repr((self._source_file, self._variant, signature, codegen.magic_tuple(), versions))
        return _private_folder(self._source_file) / f"{self._name}-{sha256(key.encode()).hexdigest()[:16]}"

    def _checksum(self, path: Path, pickled: bytes) -> bytes:
        """Hash the compiled code with its source, so that stale code is rejected just as damaged code is."""
        return sha256(self._source_digest + path.name.encode() + pickled).digest()


def _private_folder(source_file: Path) -> Path:
    """Return the first cache folder that this user can write and nobody else can, or raise OSError."""
    for parent in _places(source_file):
        with suppress(OSError):
            folder = parent / _FOLDER_NAME
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not folder.is_symlink() and _is_private(folder.stat()) and os.access(folder, os.W_OK):
                return folder
    raise PermissionError("there is no private folder for compiled code")


def _places(source_file: Path) -> Iterator[Path]:
    """Yield the places that Numba would try, in its order, and then the temporary folder."""
    if numba.config.CACHE_DIR:
        yield Path(numba.config.CACHE_DIR)
    yield source_file.parent / "__pycache__"
    # For a user with no home folder, this path stays relative, as ~/….
    if (in_home := Path(user_cache_dir("numba", appauthor=False))).is_absolute():
        yield in_home
    yield Path(tempfile.gettempdir())


def _is_private(status: os.stat_result) -> bool:
    return _USER is None or (status.st_uid == _USER and not status.st_mode & _WRITABLE_BY_OTHERS)
