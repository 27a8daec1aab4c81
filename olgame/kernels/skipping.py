"""A matrix product that skips the zeros of its left side, such as an image's background."""

from typing import Any

import numba
import numpy as np

from ..arrays import Floats, read_only

_TILE = 256
_GROUP = 8


def products_skipping_zeros(a: Floats, b: Floats) -> Floats:
    """The matrix a·bᵀ, where b is finite."""
    products = np.zeros((len(a), len(b)))
    # One array type, so that numba compiles once.
    _accumulate(*(read_only(np.ascontiguousarray(m, dtype=float)) for m in (a, b)), products)
    return products


@numba.njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})  # type: ignore[untyped-decorator]
def _accumulate(a: Any, b: Any, products: Any) -> None:
    dim = a.shape[1]
    tile = np.empty((dim, min(_TILE, len(b))))
    at, values = np.zeros(dim + _GROUP, np.uint64), np.empty(dim + _GROUP)
    for first in range(0, len(b), _TILE):
        width = min(_TILE, len(b) - first)
        for k in range(dim):
            for j in range(width):
                tile[k, j] = b[first + j, k]
        for i in range(len(a)):
            count = 0
            for k in range(dim):
                at[count], values[count] = k, a[i, k]
                count += a[i, k] != 0
            for p in range(count, count + _GROUP):
                values[p] = 0.0
            out = products[i, first : first + width]
            # Eight terms a sweep, or loading and storing the sums would take most of the time.
            for p in range(0, count, _GROUP):
                v0, v1, v2, v3 = values[p], values[p + 1], values[p + 2], values[p + 3]
                v4, v5, v6, v7 = values[p + 4], values[p + 5], values[p + 6], values[p + 7]
                r0, r1, r2, r3 = tile[at[p]], tile[at[p + 1]], tile[at[p + 2]], tile[at[p + 3]]
                r4, r5, r6, r7 = tile[at[p + 4]], tile[at[p + 5]], tile[at[p + 6]], tile[at[p + 7]]
                for j in range(width):
                    half = v0 * r0[j] + v1 * r1[j] + v2 * r2[j] + v3 * r3[j]
                    out[j] += half + v4 * r4[j] + v5 * r5[j] + v6 * r6[j] + v7 * r7[j]
