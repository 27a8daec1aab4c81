"""What the adversaries that choose between two opposite moves share."""

from typing import Any

import numpy as np

import olgame


class TwoMoves(olgame.Adversary):
    """Sets `moves` to two opposite outcomes, both at one fixed input."""

    games = ("experts", "convex", "classification", "thresholds", "finite-class", "matrix")
    oblivious = True

    def settle(self, game: Any) -> Any:
        return game.with_defaults(radius=1.0)

    def start(self, game: Any, rng: np.random.Generator) -> None:
        self.point: Any = None
        if hasattr(game, "opposite_moves"):
            self.point, self.moves = game.opposite_moves()
            return
        if game.kind == "experts":
            # Any further experts always lose the most.
            low, high = game.loss_range
            self.moves = np.full((2, game.experts), float(high))
            self.moves[0, 1] = self.moves[1, 0] = low
            return
        axis = game.radius * np.eye(1, game.dim)[0]
        if game.kind == "convex":
            self.moves = np.array([axis, -axis])
        else:
            self.point, self.moves = axis, np.array([1.0, -1.0])

    def refusal(self, game: Any) -> str | None:
        if getattr(game, "experts", 2) < 2:
            return "it needs at least two experts"
        return super().refusal(game)

    def show(self, t: int) -> Any:
        return self.point
