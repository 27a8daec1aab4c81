"""Vector arithmetic for strategies: the same calls serve dense and sparse rows, at both speeds.

These are the interpreted forms. `olgame.compiler.vector_loops` holds the compiled ones.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .arrays import Floats, Integers, Symbol, is_sparse
from .errors import InputError


class SparseRow(NamedTuple):
    """An input of length `dim` that is zero except at `indices`."""

    indices: Integers
    values: Floats
    dim: int

    @staticmethod
    def stacked(rows: Sequence["SparseRow"]) -> Any:
        from scipy.sparse import csr_array

        indices, values, dims = zip(*rows, strict=True)
        starts = np.cumsum([0, *map(len, indices)])
        entries = np.concatenate(values), np.concatenate(indices), starts
        return csr_array(entries, shape=(len(rows), dims[0]))


Row: TypeAlias = Floats | SparseRow


def each_row(inputs: Any) -> Iterable[Any]:
    """The rows of a dense or sparse matrix, as a player takes them."""
    if not is_sparse(inputs):
        return inputs  # type: ignore[no-any-return]
    spans = map(slice, inputs.indptr[:-1], inputs.indptr[1:])
    return (SparseRow(inputs.indices[s], inputs.data[s], inputs.shape[1]) for s in spans)


def dot(weights: Floats, x: Row) -> float:
    """The inner product of a dense vector with a dense or sparse row."""
    if isinstance(x, SparseRow):
        return float(weights[x.indices].dot(x.values))
    product: float = weights.dot(x)
    return product if isinstance(product, Symbol) else float(product)


def add_scaled(weights: Floats, scale: float, x: Row) -> None:
    """Add `scale * x` to `weights` in place."""
    if isinstance(x, SparseRow):
        weights[x.indices] += scale * x.values
    else:
        np.add(weights, scale * _wide(x), out=weights)


def combine(out: Floats, a: float, x: Floats, b: float, y: Floats) -> None:
    """Write `a * x + b * y` to `out`, which may be one of these dense vectors."""
    np.add(a * x, b * y, out=out)


def squared_norm(x: Row) -> float:
    """The squared Euclidean norm of a dense or sparse row."""
    values = x.values if isinstance(x, SparseRow) else _wide(x)
    product: float = values.dot(values)
    return product if isinstance(product, Symbol) else float(product)


def _wide(x: Any) -> Any:
    return x.astype(float) if getattr(x, "dtype", None) == np.float32 else x


def copy_into(target: Floats, source: Any) -> None:
    """Copy a vector of the same length, or a lone number into a vector of length one."""
    plain = type(source) is np.ndarray and source.dtype == float
    if not plain and isinstance(source, Symbol):
        np.copyto(target, source)  # type: ignore[arg-type]
        return
    if (len(source) if hasattr(source, "__len__") else 1) != len(target) or source is None:
        raise ValueError("the vector has the wrong length")
    if not plain and (np.ma.is_masked(source) or np.asarray(source).dtype.kind in "cSU"):
        raise ValueError("the vector does not hold plain numbers")
    target[:] = source


def projected_as_symbol(weights: Any, radius: float) -> bool:
    """A proof's symbol has no norm to compare, so it notes its own projection. No array does."""
    if not isinstance(weights, Symbol):
        return False
    weights.project(radius)  # type: ignore[attr-defined]
    return True


def check_movable(weights: Any) -> None:
    """Refuse what cannot be changed in place without losing its fractions."""
    if not (type(weights) is np.ndarray and weights.ndim == 1 and weights.dtype.kind == "f"):
        raise InputError(
            f"only a vector of floats, such as np.array([3.0, 4.0]), can be moved, not {weights!r}"
        )
