"""The array types that pass between olgame's parts."""

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Matrix: TypeAlias = "Floats | csr_array[np.float64]"

_CACHE_LINE = 64


def is_sparse(matrix: Any) -> bool:
    """Like scipy.sparse.issparse, without the cost of importing SciPy."""
    return hasattr(matrix, "tocsr")


def squared_norms(matrix: Any) -> Floats:
    """The squared Euclidean norm of each row of a dense or sparse matrix."""
    if is_sparse(matrix):
        return np.asarray(matrix.multiply(matrix).sum(axis=1)).ravel()
    return np.asarray(np.einsum("ij,ij->i", matrix, matrix))


def row_norms(matrix: Any) -> Floats:
    return np.sqrt(squared_norms(matrix))


def aligned_zeros(length: int) -> Floats:
    """Zeros that begin on a cache line, so that no wide load or store straddles two."""
    room = np.zeros(length + _CACHE_LINE // 8)
    skipped = -room.ctypes.data % _CACHE_LINE // 8
    return room[skipped : skipped + length]


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A view that cannot be written through."""
    view = array.view()
    view.flags.writeable = False
    return view
