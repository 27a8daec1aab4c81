"""A lower bound on the mistakes of any halfspace, from sets of rows that cannot all be right."""

import numpy as np

from ..arrays import Floats, Integers, Matrix, is_sparse
from .margin import nearest_mixture
from .problem import cancels
from .rows import column_sizes, dense, used_columns


def count_conflicts(signed: Matrix, counts: Floats, scores: Floats, effort: int) -> float:
    """Packs conflicts so that no row is used more often than it was played.

    Each costs any halfspace a mistake. To meet the mistakes of the halfspace with these `scores`,
    each conflict should hold just one of them, so the search starts from its mistakes.
    """
    left = counts.copy()
    total = _pair_opposites(signed, left)
    height, width = signed.shape
    size = min(4 * width + 8, 400 * effort)
    budget = 10**8 * effort
    rng = np.random.default_rng(0)
    wrong = np.flatnonzero(scores <= 0)
    waiting = wrong[np.argsort(-scores[wrong])].tolist()[::-1]
    near = np.arange(height)
    if height > 4000:
        near = np.sort(rng.choice(height, 4000, replace=False))
    nearby = signed[near]
    for others in (scores[near] > 0, np.ones(len(near), dtype=bool)):
        for row in waiting[::-1]:
            while left[row] > 0 and budget > 0:
                budget -= size * min(width, size) ** 2 + nearby.size + 3 * 10**5
                free = np.flatnonzero(others & (left[near] > 0) & (near != row))
                opposition = (nearby @ dense(signed[[row]])[0])[free]
                pool = near[free[np.argsort(opposition)[:size]]]
                conflict = find_conflict(signed, np.append(row, pool))
                if conflict is None:
                    break
                times = left[conflict].min()
                left[conflict] -= times
                total += times
    return float(total)


def find_conflict(signed: Matrix, rows: Integers) -> Integers | None:
    """Some of these unit rows that have the origin in their hull, to within rounding error."""
    block = dense(used_columns(signed[rows])[0])
    shares = nearest_mixture(block, 1.0)
    used = shares > 1e-13
    if not used.any():
        return None
    vanishes = cancels(shares[used] @ block[used], shares[used], column_sizes(block[used]))
    return rows[used] if vanishes else None


def _pair_opposites(signed: Matrix, left: Floats) -> float:
    """Uses up the rows that are each other's negatives, such as one input with both labels."""
    probe = np.random.default_rng(0).standard_normal(signed.shape[1])
    keys = signed @ probe if is_sparse(signed) else np.einsum("ij,j->i", signed, probe)
    _, first, group = np.unique(np.abs(keys), return_index=True, return_inverse=True)
    side = (keys * keys[first][group] < 0).astype(int)
    # Equal keys only suggest equal rows.
    rows = np.flatnonzero(np.bincount(group, side)[group] > 0)
    if not len(rows):
        return 0.0
    twins = signed[first[group[rows]]]
    same, opposite = (abs(signed[rows] - s * twins).sum(axis=1) == 0 for s in (1, -1))
    rows = rows[np.where(side[rows], opposite, same)]
    played = np.zeros((len(first), 2))
    np.add.at(played, (group[rows], side[rows]), left[rows])
    pairs = played.min(axis=1)
    # What is left of the commoner side moves to one of its rows.
    left[rows] = 0.0
    left[rows] = (played - pairs[:, None])[group[rows], side[rows]] * _firsts(
        2 * group[rows] + side[rows]
    )
    return float(pairs.sum())


def _firsts(keys: Integers) -> Floats:
    marks = np.zeros(len(keys))
    marks[np.unique(keys, return_index=True)[1]] = 1.0
    return marks
