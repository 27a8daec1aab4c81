"""Labelled points that keep a game's margin, by construction."""

import math
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..arrays import Floats
from ..errors import InputError
from .drawing import counted, in_ball, vectors

DIMS = st.integers(1, 5)

_LABELS = st.sampled_from([1.0, -1.0])
_MOST_CANDIDATES = 12
_ROUNDING = 1 + 1e-12

Moves = st.SearchStrategy[tuple[Floats, float]]


def separable_moves(draw: st.DrawFn, game: Any, grain: st.SearchStrategy[float]) -> Moves:
    """Draw a separator, and give the strategy for the examples that it separates."""
    dim, radius, margin = counted("dim", game.dim), game.radius or 1.0, game.margin
    points = in_ball(grain, dim, radius, 2)
    if game.kernel is not None:
        return _separable_by_kernel(draw, game, points, radius * np.eye(1, dim))
    if margin > radius:
        raise InputError(f"no point within the radius {radius:g} has a margin of {margin:g}")
    direction = draw(vectors(grain, dim))
    unit = direction / np.linalg.norm(direction) if direction.any() else np.eye(1, dim)[0]

    def pushed_out(point: Floats, label: float) -> tuple[Floats, float]:
        """A point on the wrong side goes onto the margin, which is where it does the most harm."""
        along = label * float(unit @ point)
        if along >= margin:
            return point, label
        across = point - label * along * unit
        room, width = math.sqrt(radius**2 - margin**2), float(np.linalg.norm(across))
        return label * margin * unit + across * (room / width if width > room else 1.0), label

    return st.builds(pushed_out, points, _LABELS)


def _separable_by_kernel(
    draw: st.DrawFn, game: Any, points: st.SearchStrategy[Floats], farthest: Floats
) -> Moves:
    """Grow a function Σ y·k(x, ·) one example at a time, skipping any that would spoil it."""
    if game.kernel.positive_definite is False:
        raise InputError("a kernel that is not positive semidefinite has no margin")
    drawn = draw(st.lists(st.tuples(points, _LABELS), min_size=1, max_size=_MOST_CANDIDATES))
    # A lone point x has the margin √k(x, x), so the last one is there in case all others fail.
    inputs = np.vstack([*(x for x, _ in drawn), farthest])
    labels = np.array([*(y for _, y in drawn), 1.0])
    seen = np.column_stack([inputs, np.ones(len(inputs))]) if game.bias else inputs
    signed = game.kernel.gram(seen, seen) * np.outer(labels, labels)
    kept: list[int] = []
    for candidate in range(len(drawn) + 1):
        if candidate == len(drawn) and kept:
            break
        if _margin(signed[np.ix_(*[[*kept, candidate]] * 2)]) * _ROUNDING >= game.margin:
            kept.append(candidate)
    if not kept:
        raise InputError(
            f"the margin {game.margin:g} is too wide: in this kernel's space a point at the radius"
            f" has norm {math.sqrt(max(signed[-1, -1], 0.0)):g}"
        )
    return st.sampled_from(kept).map(lambda place: (inputs[place], labels[place]))


def _margin(signed: Floats) -> float:
    """The better margin of two functions: the examples' sum, and the one that interpolates."""
    ones = np.ones(len(signed))
    widest = 0.0
    for weights in (ones, np.linalg.lstsq(signed, ones, rcond=1e-6)[0]):
        values = signed @ weights
        if values.min() > 1e-9 * np.abs(signed).max() * np.abs(weights).sum():
            widest = max(widest, values.min() / math.sqrt(max(weights @ values, 0.0) or math.inf))
    return widest
