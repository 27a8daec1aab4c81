from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

import olgame
from olgame import exact

from ._solvable import OnFiniteGames


@attrs.define
class BestResponse(OnFiniteGames):
    """Searches the whole game tree on copies of the player, and then plays its worst case.

    Where outcomes are real, as with experts' losses, each takes `levels` evenly spaced values.
    A player that draws is judged by the distributions that it announces.
    """

    needs_prediction = True

    levels: int = attrs.field(default=2, validator=attrs.validators.ge(2))
    max_steps: int = attrs.field(default=exact.SEARCH_STEPS, validator=attrs.validators.ge(1))

    def start(self, game: Any, rng: np.random.Generator) -> None:
        self.game = game

    def meet(self, plays: str, clone: Callable[[], olgame.Player]) -> None:
        self.worst = exact.worst_case(self.game, clone(), self.levels, self.max_steps)
        if self.game.kind != "matrix" and not getattr(self.game, "binary", False):
            self.notes = [f"The search tried {self.levels} levels for each real outcome."]

    def show(self, t: int) -> Any:
        return self.worst.moves[t][0]

    def answer(self, t: int, prediction: Any) -> Any:
        return self.worst.moves[t][1]

    def bounds(self, game: Any, plays: str) -> list[olgame.Bound]:
        def announced_regret(prefix: olgame.Prefix) -> float:
            rounds = zip(self.worst.moves, prefix.transcript.distributions, strict=True)
            charge = game.referee("mean").charge
            return (
                float(sum(charge(x, told, outcome) for (x, outcome), told in rounds)) - prefix.best
            )

        draws = plays == "draw"
        return [
            olgame.Bound(
                "best-response",
                lambda prefix: self.worst.regret,
                kind="lower",
                limits="announced regret" if draws else "regret",
                observed=announced_regret if draws else None,
                statement="regret = the most that any sequence in the search forces on this player",
                hypotheses="a copy of the player, random stream included, behaves as it does",
                every_prefix=False,
            )
        ]
