import math
from typing import Any

import attrs
import numpy as np

import olgame

from ._panels import Mixer


@olgame.compiled
@attrs.define
class BOA(Mixer):
    """Bernstein online aggregation: exponential weights at each one's own rate (Wintenberger 2017).

    The weight is η·exp(η·Q): η is 1/√(2.2·Σr²) for the regrets r against that expert, and Q sums
    r - η·r². This is opera's form, which needs no range. The paper's bound is for another form,
    and is not claimed.
    """

    uses_range = False

    def start(self, game: olgame.PanelGame, rng: np.random.Generator) -> None:
        super().start(game, rng)
        self.latest, self.roots, self.logs = np.zeros((3, self.panel.size))

    def update(self, x: Any, prediction: Any, outcome: Any) -> None:
        self.panel.regrets(self.latest, self.weights, x, outcome)
        top, mass, rated = -math.inf, 0.0, 0
        for i, regret in enumerate(self.latest):
            root = self.roots[i] = math.hypot(self.roots[i], math.sqrt(2.2) * regret)  # 1/η
            if root > 0.0:
                self.totals[i] += regret - regret * (regret / root)
                self.logs[i] = self.totals[i] / root - math.log(root)
                top, rated = max(top, self.logs[i]), rated + 1
        # An expert that has no rate yet keeps the weight 1/K, and the others share the rest.
        for i in range(self.panel.size):
            if self.roots[i] > 0.0:
                self.weights[i] = math.exp(self.logs[i] - top)
                mass += self.weights[i]
        for i in range(self.panel.size):
            if self.roots[i] > 0.0:
                self.weights[i] *= rated / (self.panel.size * mass)
