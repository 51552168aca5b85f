"""This module does arithmetic on 3D vectors held as tuples, which Numba keeps in registers."""

from typing import Any

from morpho.support.compiling import inlined

# A float, or `simd.lanes.Lanes`. The same arithmetic also runs in plain Python, or on a GPU.
Number = Any
Triple = tuple[Number, Number, Number]
Matrix = tuple[Triple, Triple, Triple]  # its three columns


@inlined
def add(a: Triple, b: Triple) -> Triple:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@inlined
def subtract(a: Triple, b: Triple) -> Triple:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inlined
def multiply(a: Triple, b: Triple) -> Triple:
    """Return the product of two vectors, component by component."""
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@inlined
def scale(a: Triple, factor: Number) -> Triple:
    return a[0] * factor, a[1] * factor, a[2] * factor


@inlined
def add_scaled(a: Triple, b: Triple, factor: Number) -> Triple:
    """Return a + b × factor."""
    return add(a, scale(b, factor))


@inlined
def dot(a: Triple, b: Triple) -> Number:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def cross(a: Triple, b: Triple) -> Triple:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def combine(columns: Matrix, weights: Triple) -> Triple:
    """Return the product of a matrix and a vector."""
    return add_scaled(
        add_scaled(scale(columns[0], weights[0]), columns[1], weights[1]), columns[2], weights[2]
    )
