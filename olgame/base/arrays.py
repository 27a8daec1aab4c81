"""The array types that pass between olgame's parts."""

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Matrix: TypeAlias = "Floats | csr_array[np.float64]"

SMALLEST_SQUARABLE = 1e-140
"""Below this size, a square and the steps that divide by it near the ends of a float's range."""

_MAGNIFIER = 2.0**600
_CACHE_LINE = 64


class Symbol:
    """What a proof hands to a player in place of a vector, a number or a dimension."""


def is_sparse(matrix: Any) -> bool:
    """Like scipy.sparse.issparse, without the cost of importing SciPy."""
    return hasattr(matrix, "tocsr")


def squared_norms(matrix: Any) -> Floats:
    """The squared Euclidean norm of each row of a dense or sparse matrix."""
    if is_sparse(matrix):
        return np.asarray(matrix.multiply(matrix).sum(axis=1)).ravel()
    return np.asarray(np.einsum("ij,ij->i", matrix, matrix))


def row_norms(matrix: Any) -> Floats:
    """The Euclidean norm of each row, even where its square underflows."""
    norms = np.sqrt(squared_norms(matrix))
    if len(tiny := np.flatnonzero(norms < SMALLEST_SQUARABLE)):
        rows = matrix.tocsr() if is_sparse(matrix) else np.asarray(matrix)
        norms[tiny] = np.sqrt(squared_norms(rows[tiny] * _MAGNIFIER)) / _MAGNIFIER
    return norms


def with_ones(matrix: Any) -> Any:
    """A dense or sparse matrix with a last column of ones."""
    ones = np.ones((matrix.shape[0], 1), np.float32)  # which widens no matrix
    if not is_sparse(matrix):
        return np.hstack([matrix, ones])
    from scipy import sparse

    return sparse.hstack([matrix, sparse.csr_array(ones)], "csr")


def aligned_zeros(length: int) -> Floats:
    """Zeros that begin on a cache line, so that no wide load or store straddles two."""
    if isinstance(length, Symbol):
        return np.zeros(length)
    room = np.zeros(length + _CACHE_LINE // 8)
    skipped = -room.ctypes.data % _CACHE_LINE // 8
    return room[skipped : skipped + length]


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A view that cannot be written through, and that NumPy refuses to make writable."""
    return as_strided(array, writeable=False)


def accumulate(terms: Floats, carried: Any) -> Floats:
    """Running sums that go on from `carried`, to the same bits wherever the pieces were cut."""
    sums = np.array(terms, dtype=float)
    sums[0] += 0.0 if carried is None else carried
    return np.cumsum(sums, axis=0, out=sums)


def data_frame(columns: Any) -> Any:
    try:
        import pandas
    except ImportError:
        raise ImportError("to_pandas needs pandas: pip install pandas") from None
    return pandas.DataFrame(columns)


def as_arrow(numbers: NDArray[Any], missing: NDArray[np.bool_] | None = None) -> Any:
    """With nulls where `missing`. Arrow's own `array` imports pandas, which outlasts most runs."""
    import pyarrow as pa

    known = None
    if missing is not None and missing.any():
        known = pa.py_buffer(np.packbits(~missing, bitorder="little"))
    buffers = [known, pa.py_buffer(np.ascontiguousarray(numbers))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(numbers.dtype), len(numbers), buffers)
