"""Vector arithmetic for strategies: the same calls serve dense and sparse rows, at both speeds.

These are the interpreted forms. `olgame.compiler.vector_loops` holds the compiled ones.
"""

from typing import Any, NamedTuple, TypeAlias

from .arrays import Floats, Integers


class SparseRow(NamedTuple):
    """An input of length `dim` that is zero except at `indices`."""

    indices: Integers
    values: Floats
    dim: int


Row: TypeAlias = Floats | SparseRow


def dot(weights: Floats, x: Row) -> float:
    """The inner product of a dense vector with a dense or sparse row."""
    if isinstance(x, SparseRow):
        return float(weights[x.indices].dot(x.values))
    return float(weights.dot(x))


def add_scaled(weights: Floats, scale: float, x: Row) -> None:
    """Add `scale * x` to `weights` in place."""
    if isinstance(x, SparseRow):
        weights[x.indices] += scale * x.values
    else:
        weights += scale * x


def squared_norm(x: Row) -> float:
    """The squared Euclidean norm of a dense or sparse row."""
    values = x.values if isinstance(x, SparseRow) else x
    return float(values.dot(values))


def copy_into(target: Floats, source: Any) -> None:
    """Copy a vector of the same length, or a lone number into a vector of length one."""
    if (len(source) if hasattr(source, "__len__") else 1) != len(target) or source is None:
        raise ValueError("the vector has the wrong length")
    target[:] = source
