from typing import Any

import attrs
import numpy as np

import olgame

from ._curvature import Curvature, size_refusal
from ._weights import InRegion


@olgame.compiled
@attrs.define
class OnlineNewtonStep(InRegion):
    """Steps by M⁻¹g/β, where M sums the gradients' outer products, and projects in the M-norm.

    β = min(1/(4GD), α)/2 comes from the game's promises: D is the ball's diameter, G bounds the
    gradients, and the loss is α-exp-concave.
    """

    def refusal(self, game: olgame.ObjectiveGame) -> str | None:
        region = game.region()
        if not isinstance(region, olgame.spaces.Ball) or region.l1:
            return 'it projects onto Euclidean balls only, so it needs game.norm = "l2"'
        if _promised_beta(game) * region.radius < 1e-100:
            return "the loss is too flat over this ball for a step to be a float; shrink game.ball"
        return size_refusal(region.dim)

    def start(self, game: olgame.ObjectiveGame, rng: np.random.Generator) -> None:
        super().start(game, rng)
        self.beta, self.direction = _promised_beta(game), np.zeros(self.region.dim)
        self.curvature = Curvature(self.region.dim, 1 / (self.beta * 2 * self.reach) ** 2)

    def effort(self, game: olgame.Game) -> float:
        return (super().effort(game) + 6) ** 2 / 2

    def update(self, x: Any, prediction: Any, outcome: Any) -> None:
        gradient = self.objective.gradient(x, prediction, outcome)
        self.curvature.add(gradient)
        self.curvature.solve(self.direction, gradient)
        olgame.add_scaled(self.weights, -1 / self.beta, self.direction)
        self.curvature.project(self.weights, self.reach)

    def guarantees(self, game: olgame.ObjectiveGame) -> list[olgame.Bound]:
        def value(prefix: olgame.Prefix) -> Any:
            scale, d = self.beta * game.gradient_bound(prefix) * 2 * self.reach, len(self.weights)
            return (1 + d * np.log1p(prefix.rounds * scale**2 / d)) / (2 * self.beta)

        def unless(prefix: olgame.Prefix) -> str | None:
            flatness = game.flatness(prefix)
            if flatness is None:
                return "it needs an exp-concave loss: square, quadratic or logistic"
            if (
                2 * self.beta * np.maximum(8 * self.reach * game.gradient_bound(prefix), flatness)
                > 1 + 1e-9
            ):
                return "β was tuned to the game's promises, and the inputs or labels are larger"
            return None

        return [
            olgame.Bound(
                "online-newton-step",
                value,
                statement="regret ≤ (1 + d·ln(1 + t·(βGD)²/d))/(2β)",
                source="Hazan, Agarwal and Kale 2007",
                hypotheses="α-exp-concave losses with gradients of norm at most G, on a ball of"
                " diameter D, where β ≤ min(1/(4GD), α)/2",
                unless=unless,
                details=lambda prefix: {"beta": self.beta},
            )
        ]


def _promised_beta(game: olgame.ObjectiveGame) -> float:
    return 0.5 / float(max(8 * game.region().reach * game.gradient_bound(), game.flatness() or 0.0))
