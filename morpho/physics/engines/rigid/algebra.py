"""This module does arithmetic on quaternions, symmetric matrices and spatial vectors, held as tuples."""

from morpho.physics.simd.lanes import sqrt
from morpho.physics.vectors import (
    Matrix,
    Number,
    Triple,
    add,
    add_scaled,
    combine,
    cross,
    dot,
    multiply,
    scale,
)
from morpho.support.compiling import inlined

Quaternion = tuple[Number, Number, Number, Number]  # x, y, z, w
Symmetric = tuple[Triple, Triple]  # the diagonal, then the yz, xz and xy entries
Lower = tuple[Triple, Triple]  # a triangular matrix: one over its diagonal, then the zy, zx and yx entries
Spatial = tuple[Triple, Triple]  # a spin and a velocity, or a torque and a force


@inlined
def compose(first: Quaternion, second: Quaternion) -> Quaternion:
    """Return the turn that is `second` followed by `first`."""
    a, b = (first[0], first[1], first[2]), (second[0], second[1], second[2])
    x, y, z = add_scaled(add_scaled(cross(a, b), a, second[3]), b, first[3])
    return x, y, z, first[3] * second[3] - dot(a, b)


@inlined
def rotate(turn: Quaternion, vector: Triple) -> Triple:
    """Return a vector after a turn."""
    axis = turn[0], turn[1], turn[2]
    twice = scale(cross(axis, vector), 2)
    return add(add_scaled(vector, twice, turn[3]), cross(axis, twice))


@inlined
def axes_of(turn: Quaternion) -> Matrix:
    """Return where a turn takes the x, y and z axes."""
    x, y, z, w = turn
    a, b, c = x + x, y + y, z + z
    return (
        (1 - b * y - c * z, a * y + c * w, a * z - b * w),
        (a * y - c * w, 1 - a * x - c * z, b * z + a * w),
        (a * z + b * w, b * z - a * w, 1 - a * x - b * y),
    )


@inlined
def transposed(matrix: Matrix) -> Matrix:
    x, y, z = matrix
    return (x[0], y[0], z[0]), (x[1], y[1], z[1]), (x[2], y[2], z[2])


@inlined
def in_full(matrix: Symmetric) -> Matrix:
    """Return the three columns of a symmetric matrix."""
    (xx, yy, zz), (yz, xz, xy) = matrix
    return (xx, xy, xz), (xy, yy, yz), (xz, yz, zz)


@inlined
def times(matrix: Symmetric, vector: Triple) -> Triple:
    """Return the product of a symmetric matrix and a vector."""
    return combine(in_full(matrix), vector)


@inlined
def add_outer(matrix: Symmetric, vector: Triple, factor: Number) -> Symmetric:
    """Return matrix + factor × vector × vectorᵀ."""
    a = scale(vector, factor)
    crossed = a[1] * vector[2], a[0] * vector[2], a[0] * vector[1]
    return add(matrix[0], multiply(a, vector)), add(matrix[1], crossed)


@inlined
def cholesky(matrix: Symmetric) -> Lower:
    """Return the L for which L × Lᵀ is the matrix."""
    (xx, yy, zz), (yz, xz, xy) = matrix
    over_x = 1 / sqrt(xx)
    yx, zx = xy * over_x, xz * over_x
    over_y = 1 / sqrt(yy - yx * yx)
    zy = (yz - zx * yx) * over_y
    return (over_x, over_y, 1 / sqrt(zz - zx * zx - zy * zy)), (zy, zx, yx)


@inlined
def solve_lower(lower: Lower, vector: Triple) -> Triple:
    """Return L⁻¹ × vector."""
    over, (zy, zx, yx) = lower
    x = vector[0] * over[0]
    y = (vector[1] - yx * x) * over[1]
    return x, y, (vector[2] - zx * x - zy * y) * over[2]


@inlined
def solve_upper(lower: Lower, vector: Triple) -> Triple:
    """Return L⁻ᵀ × vector."""
    over, (zy, zx, yx) = lower
    z = vector[2] * over[2]
    y = (vector[1] - zy * z) * over[1]
    return (vector[0] - zx * z - yx * y) * over[0], y, z


@inlined
def spatial_dot(a: Spatial, b: Spatial) -> Number:
    return dot(a[0], b[0]) + dot(a[1], b[1])


@inlined
def spatial_add_scaled(a: Spatial, b: Spatial, factor: Number) -> Spatial:
    """Return a + b × factor."""
    return add_scaled(a[0], b[0], factor), add_scaled(a[1], b[1], factor)
