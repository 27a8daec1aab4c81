"""Lays drawn moves out in time. It takes long runs and cycles to hurt a learner."""

import itertools
import random
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
from hypothesis import strategies as st

from .drawing import horizons

Move: TypeAlias = tuple[Any, ...]
"""Points of the cube, whole numbers and labels, from which a round's input and outcome are made."""

Style: TypeAlias = Callable[[Any, int, random.Random], Any]


def rounds_of(draw: st.DrawFn, moves: st.SearchStrategy[Move], max_rounds: int) -> list[Move]:
    """An opening of a few repeated motifs, and then one motif until the end."""
    # The length is a choice of its own, so that moves can be dropped without shortening the match.
    length = draw(horizons(max_rounds))
    motifs = _lists(moves, 1, [1, 2, 12])
    passages = st.tuples(motifs, st.sampled_from(_STYLES))
    last_motif, last_style = draw(passages)
    opening = draw(_lists(st.tuples(passages, st.integers(1, 8)), 0, [0, 1, 4]))
    played = [_played(motif, style, range(repeats)) for (motif, style), repeats in opening]
    played.append(_played(last_motif, last_style, itertools.count()))
    return list(itertools.islice(itertools.chain(*played), length))


def _lists(items: st.SearchStrategy[Any], least: int, limits: list[int]) -> st.SearchStrategy[Any]:
    """Lists that are often as short as can be, since one stray move can spoil a cycle."""
    return st.one_of([st.lists(items, min_size=least, max_size=limit) for limit in limits])


def _played(motif: list[Move], style: Style, turns: Iterable[int]) -> Iterator[Move]:
    # Seeded by what was drawn, so that Hypothesis can replay the case.
    rng = random.Random(repr([[np.asarray(part).tolist() for part in move] for move in motif]))
    return (tuple(style(part, turn, rng) for part in move) for turn in turns for move in motif)


def _unchanged(part: Any, turn: int, rng: random.Random) -> Any:
    return part


def _rotated(part: Any, turn: int, rng: random.Random) -> Any:
    """Coordinates, or numbered choices, take turns."""
    if isinstance(part, np.ndarray):
        return np.roll(part, turn)
    return part + turn if isinstance(part, int) else part


def _along_axes(part: Any, turn: int, rng: random.Random) -> Any:
    """The axes take turns, as in most proofs of lower bounds."""
    if isinstance(part, np.ndarray):
        return np.eye(1, len(part), turn % len(part))[0] * (part[0] or 1.0)
    return _rotated(part, turn, rng)


def _flipped(part: Any, turn: int, rng: random.Random) -> Any:
    """Vectors change sign each time, and labels do not."""
    return 0.0 - part if turn % 2 and isinstance(part, np.ndarray) else part


def _scrambled(part: Any, turn: int, rng: random.Random) -> Any:
    """No pattern at all, after the first turn."""
    if not turn or part is None:
        return part
    if isinstance(part, np.ndarray):
        return np.array([rng.choice((1, -1)) * size for size in rng.sample(list(part), len(part))])
    return rng.randrange(2**30) if isinstance(part, int) else rng.choice((1, -1)) * part


_STYLES: list[Style] = [_unchanged, _rotated, _along_axes, _flipped, _scrambled]
