import math
from typing import Any

import attrs
import numpy as np

import olgame
from olgame import add_scaled, dot, squared_norm
from olgame.helpers import copy_into

from ._weights import InRegion


@olgame.compiled
@attrs.define
class KTBetting(InRegion):
    """Bets the share (Σ c)/t of its wealth on the coin c = -gradient/G, so it has no step to tune.

    Its weights are the bet, which may leave the game's region. Where the game takes only points of
    the region, it plays the nearest one.
    """

    counters = ("steepest",)

    def start(self, game: olgame.ObjectiveGame, rng: np.random.Generator) -> None:
        super().start(game, rng)
        self.centre = self.region.centre
        self.bet, self.gradient, self.coins = np.zeros((3, self.region.dim))
        self.wealth, self.steepest, self.t, self.promised = 1.0, 0.0, 1, game.gradient_bound()
        self.confined = isinstance(game.prediction_space("score"), olgame.spaces.Region)

    def update(self, x: Any, prediction: Any, outcome: Any) -> None:
        copy_into(self.gradient, self.objective.gradient(x, prediction, outcome))
        size = math.sqrt(squared_norm(self.gradient))
        self.steepest = max(self.steepest, size)
        if self.confined:
            _drop_outward_pull(self.gradient, self.bet, self.centre, self.weights)
        # A gradient past the promise is cut down to it, as it could make the bettor bankrupt.
        to_coin = -1.0 / max(self.promised, size)
        self.wealth += to_coin * dot(self.bet, self.gradient)
        add_scaled(self.coins, to_coin, self.gradient)
        self.t += 1
        for i in range(len(self.bet)):
            self.bet[i] = self.wealth * self.coins[i] / self.t
            self.weights[i] = self.centre[i] + self.bet[i]
        if self.confined:
            self.region.project(self.weights)

    def guarantees(self, game: olgame.ObjectiveGame) -> list[olgame.Bound]:
        def value(prefix: olgame.Prefix) -> Any:
            # The bet is measured from the centre, and a comparator's norm from the origin.
            t, u = (
                prefix.rounds,
                self.region.reach if self.centre.any() else prefix.comparator.norm or 0.0,
            )
            return self.promised * (1 + u * np.sqrt(t * np.log1p(4 * t**2 * u**2)))

        def unless(prefix: olgame.Prefix) -> str | None:
            if (steepest := prefix.counter("steepest")) > self.promised * (1 + 1e-9):
                return f"a gradient has norm {steepest:g}, but the game promises {self.promised:g}"
            return None

        return [
            olgame.Bound(
                "kt-betting",
                value,
                statement="regret against u ≤ G·(1 + ‖u‖·√(t·ln(1 + 4t²‖u‖²)))",
                source="Orabona and Pál 2016",
                hypotheses="convex losses with gradients of norm at most G; it holds for any u"
                " that may be played, here the best of the game's ball",
                unless=unless,
                for_any_comparator=True,
            )
        ]


def _drop_outward_pull(gradient: Any, bet: Any, centre: Any, played: Any) -> None:
    """Remove the part of a gradient that would draw a bet further from the region.

    Against any point of it, the bet's regret on what is left bounds that of the point played.
    """
    along, squared = 0.0, 0.0
    for i in range(len(bet)):
        along += gradient[i] * (centre[i] + bet[i] - played[i])
        squared += (centre[i] + bet[i] - played[i]) ** 2
    if along < 0.0 < squared:
        for i in range(len(bet)):
            gradient[i] -= along / squared * (centre[i] + bet[i] - played[i])
