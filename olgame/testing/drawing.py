"""The numbers, vectors and lists of rounds that every strategy is built from."""

import math
import numbers
from typing import Any, TypeAlias, TypeVar

import numpy as np
from hypothesis import strategies as st

from ..arrays import Floats
from ..errors import InputError

T = TypeVar("T")
Drawn: TypeAlias = T | st.SearchStrategy[T]

_LONGEST_MOTIF = 4


def _fractions(finest: int) -> st.SearchStrategy[float]:
    """Multiples of 1/finest in [-1, 1], simplest first: 0, ±1, ±1/2, ±1/4, ±3/4, …"""
    steps = sorted(range(-finest, finest + 1), key=lambda k: (-math.gcd(k, finest), abs(k), -k))
    return st.sampled_from([k / finest for k in steps])


# Worst cases sit on corners and ties, which uniform floats would never hit. Dyadic fractions keep
# the ties exact. One grain serves a whole case, so that a case can be all corners.
GRAINS = st.sampled_from(
    [
        _fractions(1),
        _fractions(4),
        _fractions(1) | _fractions(64),
        _fractions(1) | st.floats(-1, 1).map(lambda number: round(number, 4) + 0.0),
    ]
)


def settled(draw: st.DrawFn, given: Drawn[T]) -> T:
    """A parameter's value, drawn if it was given as a strategy."""
    return draw(given) if isinstance(given, st.SearchStrategy) else given


def all_settled(draw: st.DrawFn, settings: dict[str, Any]) -> dict[str, Any]:
    return {key: settled(draw, value) for key, value in settings.items()}


def counted(name: str, count: Any) -> int:
    if not isinstance(count, numbers.Integral) or count < 1:
        raise InputError(f"{name} must be a whole number of at least 1, not {count!r}")
    return int(count)


def between(grain: st.SearchStrategy[float], low: float, high: float) -> st.SearchStrategy[float]:
    """Numbers of an interval, both ends included, that shrink to 0 if it is the middle."""
    if low == -high:
        return grain.map(lambda share: share * high)
    # Folding leaves the two ends equally likely: 0 and -1 are the low one, and 1 the high one.
    return grain.map(lambda share: _along(low, high, share if share >= 0 else 1 + share))


def _along(low: float, high: float, share: float) -> float:
    return min(max(round(low + share * (high - low), 15), low), high)


def vectors(numbers: st.SearchStrategy[float], dim: int) -> st.SearchStrategy[Floats]:
    return st.tuples(*[numbers] * dim).map(np.array)


def in_ball(
    grain: st.SearchStrategy[float], dim: int, radius: float, order: float
) -> st.SearchStrategy[Floats]:
    """Points of the cube, pulled onto the ball's surface where they lie outside it."""
    return vectors(grain, dim).map(lambda v: radius * v / max(1.0, np.linalg.norm(v, order)))


def rounds_of(draw: st.DrawFn, moves: st.SearchStrategy[T], max_rounds: int) -> list[T]:
    """Short motifs, each repeated, since it takes long runs and cycles to hurt a learner."""
    most = counted("max_rounds", max_rounds)
    motifs = st.lists(moves, min_size=1, max_size=min(_LONGEST_MOTIF, most))
    blocks = st.tuples(motifs, st.just(1) | st.integers(1, most))
    drawn = draw(st.lists(blocks, min_size=1, max_size=most))
    return [move for motif, repeats in drawn for move in motif * repeats][:most]
