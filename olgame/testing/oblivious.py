"""Strategies for fixed sequences that keep a game's promises."""

from typing import Any

import attrs
import numpy as np
from hypothesis import strategies as st

from ..base.arguments import check_instance
from ..base.errors import InputError
from ..engine.play import play
from ..games.classification import Classification
from ..games.convex import Convex
from ..games.experts import Experts
from ..protocol.game import Game
from ..scenario import catalogue
from ..search.sequences.openings import Openings
from .cases import Case
from .drawing import Drawn, horizons, settled
from .separable import separable_by_kernel

_EXPERTS = st.integers(2, 5)
_DIMS = st.integers(1, 5)
# A place among the roundings, the plainest first. Most are past the last, and change nothing.
_DETAIL = st.sampled_from(range(60))
# Hypothesis copies between draws of one kind, which would spend its examples on a few seeds.
_SEEDS = st.binary(min_size=2, max_size=2)


@st.composite
def sequences(
    draw: st.DrawFn, game: Drawn[Game], *, realisable: bool = False, max_rounds: int = 30
) -> Case:
    """Moves of any game with numeric spaces, within its `radius`, `margin` and `loss_range`.

    Where it promises no size, the size is 1. If `realisable`, one function of a finite class
    gives every label.
    """
    given = settled(draw, game)
    check_instance(given, Game)
    full: Any = given.completed()
    if realisable and full.kind != "finite-class":
        raise InputError("`realisable` is for finite classes; for halfspaces set game.margin")
    rounds, detail, seed = draw(horizons(max_rounds)), draw(_DETAIL), int.from_bytes(draw(_SEEDS))
    inputs, outcomes = _opening(full, rounds, detail, np.random.default_rng(seed))
    if full.kind == "classification" and full.margin is not None and full.kernel is not None:
        inputs, outcomes = separable_by_kernel(full, inputs, outcomes)
    if realisable:
        values = full.values[draw(st.integers(0, len(full.values) - 1))][inputs]
        outcomes = 2 * values - 1 if full.binary else values
    shown = None if inputs[0] is None else inputs.tolist()
    return Case(full, inputs=shown, outcomes=outcomes.tolist(), seed=seed)


def _opening(game: Any, rounds: int, detail: int, rng: np.random.Generator) -> tuple[Any, Any]:
    """One of the search's openings, as the scripted adversary plays it with no player in sight."""
    separated = game.kind == "classification" and game.margin is not None and game.kernel is None
    if separated:
        if game.margin > (radius := game.radius or 1.0):
            raise InputError(
                f"no point within the radius {radius:g} has a margin of {game.margin:g}"
            )
        game = attrs.evolve(game, norm="l2")  # Turning a point out of the margin can leave a cube.
    openings = Openings(game, unpromised=1.0)
    script = openings.patterned(rng, rounds)
    for side, (rows, _) in script.sides.items():
        roundings = openings.supplies[side].simplifications(rows) if detail < 13 else []
        script = script.edited(side, slice(None), [*roundings[detail:], rows][0])
    if separated:
        # What is hard for the perceptron, with the game's bias, is hard for its kin.
        script = attrs.evolve(openings.separated(rng, script), probes=True)
        sides = catalogue.find("players", "perceptron")(), openings.scripted(**script.parameters())
        played = script.as_played(play(game, *sides, rounds, compiled=False)).sides
        return played["input"].rows, played["outcome"].rows
    adversary = openings.scripted(**script.parameters())
    adversary.start(game.lasting(rounds), rng)
    moves = [
        (np.copy(adversary.show(t)), np.copy(adversary.answer(t, None))) for t in range(rounds)
    ]
    inputs, outcomes = map(np.stack, zip(*moves, strict=True))
    return inputs, outcomes


def _of(kind: type[Game], max_rounds: int, **settings: Any) -> st.SearchStrategy[Case]:
    games = st.composite(
        lambda draw: kind(**{key: settled(draw, settings[key]) for key in settings})
    )()
    return sequences(games, max_rounds=max_rounds)


def separable_sequences(
    radius: Drawn[float] = 1.0,
    margin: Drawn[float] = 0.25,
    *,
    dim: Drawn[int] = _DIMS,
    max_rounds: int = 30,
    **settings: Any,
) -> st.SearchStrategy[Case]:
    """Points with ‖x‖ ≤ `radius`, and one unit vector u with y·u·x ≥ `margin` on them all.

    Other keywords go to `Classification`. With a `kernel`, u and the margin are in its space.
    """
    return _of(Classification, max_rounds, dim=dim, radius=radius, margin=margin, **settings)


def labelled_sequences(
    radius: Drawn[float] = 1.0, *, dim: Drawn[int] = _DIMS, max_rounds: int = 30, **settings: Any
) -> st.SearchStrategy[Case]:
    """Points with ‖x‖ ≤ `radius` and any labels. Other keywords go to `Classification`."""
    return _of(Classification, max_rounds, dim=dim, radius=radius, **settings)


def expert_losses(
    experts: Drawn[int] = _EXPERTS, *, max_rounds: int = 30, **settings: Any
) -> st.SearchStrategy[Case]:
    """Losses in [0, 1], or in `loss_range`. Other keywords go to `Experts`."""
    return _of(Experts, max_rounds, experts=experts, **settings)


def convex_losses(
    radius: Drawn[float] = 1.0, *, dim: Drawn[int] = _DIMS, max_rounds: int = 30, **settings: Any
) -> st.SearchStrategy[Case]:
    """Losses z·w, or ‖w - z‖² with loss="quadratic", for ‖z‖ ≤ `radius`. Others go to `Convex`."""
    return _of(Convex, max_rounds, dim=dim, radius=radius, **settings)
