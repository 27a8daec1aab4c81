"""What the adversaries that work through a whole game tree share."""

from typing import Any

import olgame


class OnFiniteGames(olgame.Adversary):
    games = ("finite-class", "matrix", "experts")

    def refusal(self, game: Any) -> str | None:
        if game.kind == "thresholds":
            return "on the line no search is needed, as the dyadic adversary is optimal"
        if getattr(game, "feedback", "full") != "full":
            return "it needs a game with full feedback"
        return super().refusal(game)
