"""Checks on a matrix of inputs, and smaller matrices that pose the same problem."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..arrays import Floats, is_sparse, row_norms
from ..errors import InputError

# A `Matrix`, dense or sparse. SciPy's types cannot tell that its product with a vector is a vector.
Rows = Any
Lift = Callable[[Floats], Floats]

EPSILON = float(np.finfo(np.float64).eps)
# A solve is affordable when one factorisation takes this many multiplications or fewer.
WORK_LIMIT = 10**10
# No sparse matrix is made dense past this many entries (800 MB).
DENSE_LIMIT = 10**8


def checked(x: Rows, y: Any, counts: Any = None, *, binary: bool) -> tuple[Rows, Floats, Floats]:
    """The rows, their targets and their counts as float arrays, without rows never played."""
    x = x.tocsr().astype(float, copy=False) if is_sparse(x) else np.asarray(x, dtype=float)
    y = np.asarray(y, dtype=float)
    counts = np.ones(y.shape) if counts is None else np.asarray(counts, dtype=float)
    if x.ndim != 2 or y.shape != x.shape[:1] or counts.shape != y.shape:
        raise InputError(
            "Expected a matrix with one target and one count a row, "
            f"but their shapes are {x.shape}, {y.shape} and {counts.shape}."
        )
    if not all(np.isfinite(a).all() for a in (x.data if is_sparse(x) else x, y, counts)):
        raise InputError("Inputs, targets and counts must be finite numbers.")
    if binary and (np.abs(y) != 1).any():
        raise InputError(f"Labels must be -1 or +1, not {y[np.abs(y) != 1][0]:g}.")
    if (counts < 0).any():
        raise InputError("Counts cannot be negative.")
    if not counts.all():
        played = np.flatnonzero(counts)
        return x[played], y[played], counts[played]
    return x, y, counts


def used_columns(x: Rows) -> tuple[Rows, Lift]:
    """The columns that are not empty, and the map from their weights back to all columns."""
    width = x.shape[1]
    if is_sparse(x):
        stored = x.copy()
        stored.sum_duplicates()
        stored.eliminate_zeros()
        used, indices = np.unique(stored.indices, return_inverse=True)
        from scipy.sparse import csr_array

        x = csr_array((stored.data, indices, stored.indptr), shape=(x.shape[0], len(used)))
        if x.shape[0] * len(used) <= min(max(20 * x.nnz, 10**4), DENSE_LIMIT):
            x = x.toarray()
    else:
        used = np.flatnonzero(x.any(axis=0))
        # Copying a large matrix costs more than carrying its empty columns.
        if len(used) == width or (len(used) and x.size > 10**7):
            return x, lambda weights: weights
        x = x[:, used]

    def lift(weights: Floats) -> Floats:
        full = np.zeros(width)
        full[used] = weights
        return full

    return x, lift


def dense(x: Rows) -> Floats:
    return np.asarray(x.toarray() if is_sparse(x) else x)


def scale_rows(x: Rows, factors: Floats) -> Rows:
    return x.multiply(factors[:, None]).tocsr() if is_sparse(x) else x * factors[:, None]


def column_sizes(x: Rows) -> Floats:
    """The largest magnitude in each column, or 1 in an empty one."""
    sizes = dense(abs(x).max(axis=0)) if is_sparse(x) else np.maximum(x.max(0), -x.min(0))
    return np.where(sizes > 0, sizes, 1.0).ravel()


def weighted_gram(x: Rows, weights: Floats) -> Floats:
    """The sum of weight·xxᵀ over the rows, a block at a time so as to stay in the cache."""
    roots = np.sqrt(weights)
    step = max(2048, 2**16 // x.shape[1])
    total = np.zeros((x.shape[1],) * 2)
    for start in range(0, len(roots), step):
        block = scale_rows(x[start : start + step], roots[start : start + step])
        total += dense(block.T @ block)
    return total


def factorise(matrix: Floats) -> Lift:
    """A solver for a positive semidefinite system, whose diagonal is nudged if it is singular."""
    from scipy.linalg.lapack import dpotrf, dpotrs

    diagonal = matrix.diagonal()
    diagonal = np.where(diagonal > 0, diagonal, 1.0)
    for nudge in (1e-15, 1e-13, 1e-10, 1e-6, 1.0):
        nudged = matrix.copy()
        nudged.flat[:: len(matrix) + 1] += nudge * diagonal
        factor, failed = dpotrf(nudged.T, lower=True, overwrite_a=True, clean=False)
        if not failed:
            break
    return lambda vector: np.asarray(dpotrs(factor, vector, lower=True)[0])


def affordable(x: Rows, *, rotate: bool = True) -> bool:
    """Whether to factorise. `rotate` says that the problem can be posed in the rows' span."""
    height, width = x.shape
    rank = min(height, width) if rotate else width
    across = rank if is_sparse(x) else width
    return bool(max(height, rank) * across * rank <= WORK_LIMIT)


def row_span(x: Rows) -> tuple[Rows, Lift]:
    """A wide matrix's rows in an orthonormal basis of their span, and the map of weights back."""
    from scipy.linalg import qr, solve_triangular

    if x.shape[1] <= x.shape[0]:
        return x, lambda weights: weights
    if not is_sparse(x):
        # Householder steps keep each column's accuracy if they meet the largest first.
        order = np.argsort(-column_sizes(x))
        lengths = np.maximum(row_norms(x), 1e-300)
        basis, triangle, _ = qr(x.T[order] / lengths, mode="economic", pivoting=True)
        # Directions made of rounding error alone would let huge weights fit anything.
        real = np.abs(triangle.diagonal()) > 4 * EPSILON * np.sqrt(x.shape[1])
        basis = basis[:, real][np.argsort(order)]
        return x @ basis, lambda v: basis @ v
    features, pivots = _pivoted_cholesky(dense(x @ x.T))
    return features, lambda v: x[pivots].T @ solve_triangular(features[pivots].T, v)


def features_of_gram(gram: Floats) -> Floats:
    """Rows whose inner products are `gram`, which must be positive semidefinite."""
    gram = np.asarray(gram, dtype=float)
    if gram.ndim != 2 or gram.shape[0] != gram.shape[1] or not np.isfinite(gram).all():
        raise InputError("A Gram matrix must be square, and its entries finite.")
    if not gram.any():
        return np.zeros((len(gram), 1))
    features = _pivoted_cholesky(gram)[0]
    sizes = np.sqrt(np.abs(gram.diagonal()))
    if (np.abs(features @ features.T - gram) > 1e-6 * np.outer(sizes, sizes) + 1e-300).any():
        raise InputError("The Gram matrix is not symmetric and positive semidefinite.")
    return features


def _pivoted_cholesky(gram: Floats) -> tuple[Floats, Any]:
    """A factor with as many columns as the rank, and the rows on which it is triangular."""
    from scipy.linalg.lapack import dpstrf

    # On a unit diagonal, short rows are reproduced as accurately as long ones.
    sizes = np.sqrt(np.where(gram.diagonal() > 0, gram.diagonal(), 1.0))
    factor, pivots, rank, _ = dpstrf(gram / sizes / sizes[:, None], lower=True)
    features = np.empty((len(gram), rank))
    features[pivots - 1] = np.tril(factor[:, :rank])
    return features * sizes[:, None], pivots[:rank] - 1
