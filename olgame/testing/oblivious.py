"""Strategies for fixed sequences that keep a game's promises."""

import math
from typing import Any

import numpy as np
from hypothesis import strategies as st

from ..errors import InputError
from ..games.base import Game
from ..games.classification import Classification
from ..games.convex import Convex
from ..games.experts import Experts
from ..spaces import Ball, Choices, Labels, Nothing, Numbers, Simplex, Space, Vectors
from .cases import SEEDS, Case
from .drawing import GRAINS, Drawn, all_settled, between, in_ball, rounds_of, settled, vectors
from .separable import DIMS, separable_moves

_EXPERTS = st.integers(2, 5)


@st.composite
def sequences(
    draw: st.DrawFn, game: Drawn[Game], *, realisable: bool = False, max_rounds: int = 30
) -> Case:
    """Moves of any game with numeric spaces, within its `radius`, `margin` and `loss_range`.

    Where it promises no size, the size is 1. If `realisable`, one function of a finite class
    gives every label.
    """
    given = settled(draw, game)
    if not isinstance(given, Game):
        raise InputError(f"expected an instance of olgame.Game, not {given!r}")
    full: Any = given.completed()
    grain = draw(GRAINS)
    inputs = _members(full.input_space(), full, grain)
    moves: st.SearchStrategy[tuple[Any, Any]]
    if realisable:
        if full.kind != "finite-class":
            raise InputError("`realisable` is for finite classes; for halfspaces set game.margin")
        labels = full.values[draw(st.integers(0, len(full.values) - 1))]
        moves = inputs.map(lambda x: (x, 2 * labels[x] - 1 if full.binary else labels[x]))
    elif getattr(full, "margin", None) is not None and full.kind == "classification":
        moves = separable_moves(draw, full, grain)
    else:
        moves = st.tuples(inputs, _members(full.outcome_space(), full, grain))
    shown, outcomes = zip(*rounds_of(draw, moves, max_rounds), strict=True)
    return Case(
        full,
        inputs=None if shown[0] is None else np.array(shown).tolist(),
        outcomes=np.array(outcomes).tolist(),
        seed=draw(SEEDS),
    )


def _members(space: Space, game: Any, grain: st.SearchStrategy[float]) -> st.SearchStrategy[Any]:
    if isinstance(space, Nothing):
        return st.none()
    if isinstance(space, Labels):
        return st.sampled_from([1.0, -1.0])
    if isinstance(space, Choices):
        return st.integers(0, space.count - 1)
    if isinstance(space, Numbers):
        reach = getattr(game, "label_range", None) or 1.0
        low = space.low if space.low > -math.inf else min(-reach, space.high - reach)
        return between(grain, low, space.high if space.high < math.inf else max(reach, low + reach))
    if isinstance(space, Simplex):
        masses = vectors(between(grain, 0.0, 1.0), space.dim).map(lambda v: v + (not v.any()))
        return masses.map(lambda v: v / v.sum())
    if isinstance(space, Ball):
        return in_ball(grain, space.dim, space.radius, 2 if space.norm == "l2" else 1)
    if isinstance(space, Vectors) and getattr(game, "loss_range", None):
        return vectors(between(grain, *game.loss_range), space.dim)
    if isinstance(space, Vectors):
        dual = 2 if getattr(game, "norm", "l2") == "l2" else math.inf
        return in_ball(grain, space.dim, getattr(game, "radius", None) or 1.0, dual)
    raise InputError(
        f"cannot draw {space}: name a numeric space from olgame.spaces, or draw the moves yourself"
        " with st.builds(Case, st.just(game), outcomes=...)"
    )


def _of(kind: type[Game], max_rounds: int, **settings: Any) -> st.SearchStrategy[Case]:
    games = st.composite(lambda draw: kind(**all_settled(draw, settings)))()
    return sequences(games, max_rounds=max_rounds)


def separable_sequences(
    radius: Drawn[float] = 1.0,
    margin: Drawn[float] = 0.25,
    *,
    dim: Drawn[int] = DIMS,
    max_rounds: int = 30,
    **settings: Any,
) -> st.SearchStrategy[Case]:
    """Points with ‖x‖ ≤ `radius`, and one unit vector u with y·u·x ≥ `margin` on them all.

    Other keywords go to `Classification`. With a `kernel`, u and the margin are in its space.
    """
    return _of(Classification, max_rounds, dim=dim, radius=radius, margin=margin, **settings)


def labelled_sequences(
    radius: Drawn[float] = 1.0, *, dim: Drawn[int] = DIMS, max_rounds: int = 30, **settings: Any
) -> st.SearchStrategy[Case]:
    """Points with ‖x‖ ≤ `radius` and any labels. Other keywords go to `Classification`."""
    return _of(Classification, max_rounds, dim=dim, radius=radius, **settings)


def expert_losses(
    experts: Drawn[int] = _EXPERTS, *, max_rounds: int = 30, **settings: Any
) -> st.SearchStrategy[Case]:
    """Losses in [0, 1], or in `loss_range`. Other keywords go to `Experts`."""
    return _of(Experts, max_rounds, experts=experts, **settings)


def convex_losses(
    radius: Drawn[float] = 1.0, *, dim: Drawn[int] = DIMS, max_rounds: int = 30, **settings: Any
) -> st.SearchStrategy[Case]:
    """Losses z·w, or ‖w - z‖² with loss="quadratic", for ‖z‖ ≤ `radius`. Others go to `Convex`."""
    return _of(Convex, max_rounds, dim=dim, radius=radius, **settings)
