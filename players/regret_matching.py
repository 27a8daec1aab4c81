from typing import Any

import attrs
import numpy as np

import olgame

from ._panels import Mixer


@olgame.compiled
@attrs.define
class RegretMatching(Mixer):
    """Follows each expert in proportion to its regret against it, where that is positive.

    With `plus`, a regret that falls below 0 starts again from 0. It needs no step and no range.
    """

    uses_range = False

    plus: bool = False

    def start(self, game: olgame.PanelGame, rng: np.random.Generator) -> None:
        super().start(game, rng)
        self.latest = np.zeros(self.panel.size)

    def update(self, x: Any, prediction: Any, outcome: Any) -> None:
        self.panel.regrets(self.latest, self.weights, x, outcome)
        regrets, mass = self.totals, 0.0
        for i in range(len(regrets)):
            regrets[i] += self.latest[i]
            if self.plus:
                regrets[i] = max(regrets[i], 0.0)
            mass += max(regrets[i], 0.0)
        for i in range(len(regrets)):
            self.weights[i] = max(regrets[i], 0.0) / mass if mass > 0 else 1 / len(regrets)

    def guarantees(self, game: olgame.PanelGame) -> list[olgame.Bound]:
        return [
            olgame.Bound(
                "regret-matching",
                lambda prefix: prefix.peak("spread") * np.sqrt(game.expert_count * prefix.rounds),
                statement="regret ≤ S·√(K·t)",
                source="Tammelin et al. 2015" if self.plus else "Hart and Mas-Colell 2000",
                hypotheses="none: S is the most by which a round's losses have differed",
            )
        ]
