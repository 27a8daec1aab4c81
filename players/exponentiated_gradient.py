import math
from typing import Any

import attrs
import numpy as np

import olgame
from olgame import validators
from olgame.spaces import Ball, Simplex

from ._panels import exponential_weights
from ._weights import InRegion


@olgame.compiled
@attrs.define
class ExponentiatedGradient(InRegion):
    """Plays the mean corner of the L1 ball or of the simplex, weighted by Hedge on the gradients.

    By default `eta` is tuned to the horizon: √(2·ln(K)/n)/G for K corners, where G bounds each
    coordinate of a gradient.
    """

    eta: float | None = attrs.field(default=None, validator=validators.positive)

    def refusal(self, game: olgame.ObjectiveGame) -> str | None:
        return None if isinstance(game.region(), Ball | Simplex) else "it needs a ball or a simplex"

    def start(self, game: olgame.ObjectiveGame, rng: np.random.Generator) -> None:
        super().start(game, rng)
        region = self.region
        self.signed, self.ball = (True, region.radius) if isinstance(region, Ball) else (False, 1.0)
        self.totals, self.shares = np.zeros((2, region.dim * (1 + self.signed)))
        self.log_k = math.log(max(len(self.totals), 2))
        tuned = math.sqrt(2 * self.log_k / game.rounds) / game.gradient_bound(each_entry=True)
        self.step = self.eta or tuned

    def update(self, x: Any, prediction: Any, outcome: Any) -> None:
        d, gradient = len(self.weights), self.objective.gradient(x, prediction, outcome)
        olgame.add_scaled(self.totals[:d], 1.0, gradient)
        if self.signed:
            olgame.add_scaled(self.totals[d:], -1.0, gradient)
        exponential_weights(self.shares, self.totals, self.step)
        for i in range(d):
            self.weights[i] = self.ball * (
                self.shares[i] - (self.shares[d + i] if self.signed else 0.0)
            )

    def guarantees(self, game: olgame.ObjectiveGame) -> list[olgame.Bound]:
        def value(prefix: olgame.Prefix) -> Any:
            steepest = game.gradient_bound(prefix, each_entry=True)
            drift = self.step * steepest * steepest * prefix.rounds / 2
            return self.ball * (self.log_k / self.step + drift)

        round_ball = isinstance(region := game.region(), Ball) and not region.l1
        other_ball = 'it needs an L1 ball: set game.norm = "l1"' if round_ball else None
        corners = "2d" if self.signed else "d"
        return [
            olgame.Bound(
                "exponentiated-gradient",
                value,
                statement=f"regret ≤ W·(ln({corners})/η + η·G²·t/2),"
                f" which tuning makes W·G·√(2n·ln({corners}))",
                source="Kivinen and Warmuth 1997",
                hypotheses="convex losses whose gradients have no coordinate above G in size;"
                " comparators of L1 norm ≤ W",
                unless=lambda prefix: other_ball,
            )
        ]
