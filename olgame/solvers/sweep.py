"""The halfspace that gets most rows right, by visiting every cell of a small arrangement."""

import math

import numpy as np

from ..arrays import Floats, row_norms
from .rows import EPSILON

# Directions closer than this are taken to be one.
_ANGLE = 16 * EPSILON


def sweep_cost(height: int, width: int) -> float:
    return math.exp(min(max(width - 2, 0) * math.log(height), 100)) * (height + 1000)


def most_right(signed: Floats, counts: Floats) -> tuple[float, Floats]:
    """The greatest count of unit rows with a positive score, and unit weights that reach it."""
    height, width = signed.shape
    if height == 0:
        return 0.0, np.eye(1, width)[0]
    if width == 1:
        return _better_side(signed[:, 0], counts)
    if width == 2:
        return _sweep_circle(signed, counts)
    # The best cell has a wall, on which some row scores zero: a problem in one dimension less.
    best = -1.0, signed[0]
    for normal in signed:
        axis = normal.copy()
        axis[0] += math.copysign(1.0, normal[0])
        wall = (np.eye(width) - np.outer(axis, axis / abs(axis[0])))[:, 1:]
        shadows = signed @ wall
        lengths = row_norms(shadows)
        crossing = lengths > _ANGLE
        right, along = most_right(shadows[crossing] / lengths[crossing, None], counts[crossing])
        also, side = _better_side(signed[~crossing] @ normal, counts[~crossing])
        if right + also > best[0]:
            scores = shadows[crossing] @ along
            weights = wall @ along + side * normal * scores[scores > 1e-13].min(initial=1.0) / 2
            best = right + also, weights / np.linalg.norm(weights)
    return best


def _better_side(signs: Floats, counts: Floats) -> tuple[float, Floats]:
    ahead, behind = float(counts @ (signs > 0)), float(counts @ (signs < 0))
    return max(ahead, behind), np.array([1.0 if ahead >= behind else -1.0])


def _sweep_circle(signed: Floats, counts: Floats) -> tuple[float, Floats]:
    """The rows that one halfplane gets right span less than half a turn."""
    angles = np.arctan2(signed[:, 1], signed[:, 0])
    order = np.argsort(angles)
    angles = angles[order]
    twice = np.concatenate([angles, angles + 2 * math.pi])
    totals = np.concatenate([[0.0], counts[order], counts[order]]).cumsum()
    ends = np.searchsorted(twice, angles + (math.pi - _ANGLE))
    right = totals[ends] - totals[: len(angles)]
    first = right.argmax()
    middle = (angles[first] + twice[ends[first] - 1]) / 2
    return float(right[first]), np.array([math.cos(middle), math.sin(middle)])
