import math
from typing import Any

import attrs
import numpy as np

import olgame

from ._panels import Mixer


@olgame.compiled
@attrs.define
class AdaHedge(Mixer):
    """Hedge with the step ln(K)/Δ, where Δ is how far its loss has exceeded the mix loss.

    It follows the leaders while Δ is 0, and needs neither the horizon nor the losses' range.
    """

    uses_range = False

    def start(self, game: olgame.PanelGame, rng: np.random.Generator) -> None:
        super().start(game, rng)
        self.log_k, self.gap = math.log(self.panel.size), 0.0
        self.reweigh()

    def update(self, x: Any, prediction: Any, outcome: Any) -> None:
        losses = self.panel.losses(x, outcome)
        # Measured from the least, equal losses add exactly nothing to Δ.
        least, loss = min(losses), 0.0
        for i in range(len(losses)):
            loss += self.weights[i] * (losses[i] - least)
            self.totals[i] += losses[i] - least
        before = self.soft_minimum
        self.reweigh()
        self.gap += max(loss - (self.soft_minimum - before), 0.0)
        self.reweigh()

    def reweigh(self) -> None:
        """Set the weights, and -ln(mean exp(-η·totals))/η, whose rise is a round's mix loss."""
        least, mass = min(self.totals), 0.0
        temperature = self.gap / self.log_k if self.gap > 0 else 0.0
        for i in range(len(self.totals)):
            lag = self.totals[i] - least
            # exp(-746) is 0 already, and this spares dividing by a temperature of 0.
            near = lag < 746 * temperature
            self.weights[i] = math.exp(-lag / temperature) if near else 1.0 * (lag == 0)
            mass += self.weights[i]
        for i in range(len(self.totals)):
            self.weights[i] /= mass
        self.soft_minimum = least - temperature * math.log(mass / len(self.totals))

    def guarantees(self, game: olgame.PanelGame) -> list[olgame.Bound]:
        def value(prefix: olgame.Prefix) -> Any:
            on_unit_losses = (prefix.rounds * self.log_k) ** 0.5 + 4 / 3 * self.log_k + 2
            return prefix.peak("spread") * on_unit_losses

        return [
            olgame.Bound(
                "adahedge",
                value,
                statement="regret ≤ S·(√(t·ln K) + (4/3)·ln K + 2)",
                source="de Rooij, van Erven, Grünwald and Koolen 2014",
                hypotheses="none: S is the most by which a round's losses have differed",
                details=lambda prefix: {"spread": prefix.peak("spread")},
            )
        ]
