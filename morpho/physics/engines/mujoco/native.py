"""This module lets compiled code call MuJoCo's C library."""

import ctypes
from pathlib import Path
from typing import Any

import mujoco
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_FOLDER = Path(mujoco.__file__).parent
_LIBRARY = ctypes.CDLL(str(next(iter([*_FOLDER.glob("libmujoco.*"), *_FOLDER.glob("mujoco.dll")]))))
MJ_STEP = ctypes.cast(_LIBRARY.mj_step, ctypes.c_void_p).value or 0


@intrinsic
def call(typing: Any, function: Any, model: Any, data: Any) -> Any:
    """Call the C function at the address `function`, passing it the addresses `model` and `data`.

    Numba cannot cache code that calls a ctypes function, but it can cache this.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = ir.IntType(8).as_pointer()
        kind = ir.FunctionType(ir.VoidType(), [pointer, pointer]).as_pointer()
        address, *pointers = arguments
        builder.call(builder.inttoptr(address, kind), [builder.inttoptr(each, pointer) for each in pointers])
        return context.get_dummy_value()

    return types.void(types.intp, types.intp, types.intp), generate
