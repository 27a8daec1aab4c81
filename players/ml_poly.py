from typing import Any

import attrs
import numpy as np

import olgame

from ._panels import Mixer


@olgame.compiled
@attrs.define
class MLPoly(Mixer):
    """Weights each expert by the regret against it, at its own rate (Gaillard et al. 2014).

    The weight is max(R, 0)/(B + S): R and S sum the regrets against it and their squares, and B is
    the largest square against any. This is opera's form, which needs no range. The paper's bound
    is for another form, and is not claimed.
    """

    uses_range = False

    def start(self, game: olgame.PanelGame, rng: np.random.Generator) -> None:
        super().start(game, rng)
        self.latest, self.squares = np.zeros((2, self.panel.size))
        self.largest = 0.0

    def update(self, x: Any, prediction: Any, outcome: Any) -> None:
        self.panel.regrets(self.latest, self.weights, x, outcome)
        for i, regret in enumerate(self.latest):
            self.totals[i] += regret
            self.squares[i] += regret * regret
            self.largest = max(self.largest, regret * regret)
        mass = 0.0
        for i, regret in enumerate(self.totals):
            ahead = regret > 0.0 and self.largest > 0.0
            self.weights[i] = regret / (self.largest + self.squares[i]) if ahead else 0.0
            mass += self.weights[i]
        for i in range(self.panel.size):
            self.weights[i] = self.weights[i] / mass if mass > 0.0 else 1 / self.panel.size
