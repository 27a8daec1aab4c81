from typing import Any

import attrs
import numpy as np

import olgame

from ._leaders import BallLeader, PanelLeader, SolvedLeader
from ._threshold_leader import ThresholdLeader


@olgame.compiled
@attrs.define
class FollowTheLeader(olgame.Player):
    """Plays a comparator with the least loss so far.

    Ties go to the uniform mixture of leading experts, or to the origin. Among thresholds they go
    to the leftmost gap between points, and inside that gap to the last label seen.
    """

    exact_points = True
    uses_range = False

    def refusal(self, game: olgame.Game) -> str | None:
        if isinstance(game, olgame.PanelGame):
            return (lacking := game.lacks(olgame.PanelGame)) and f"it needs {lacking}"
        return (
            None if isinstance(game, olgame.Thresholds | olgame.Convex) else game.leader_refusal()
        )

    def start(self, game: olgame.Game, rng: np.random.Generator) -> None:
        self.leader: Any
        if isinstance(game, olgame.PanelGame):
            self.plays, self.leader = "mean", PanelLeader(game.panel())
        elif isinstance(game, olgame.Thresholds):
            self.leader = ThresholdLeader(game.rounds, rng)
        elif isinstance(game, olgame.Convex):
            self.leader = BallLeader(game)
        else:
            self.leader = SolvedLeader(game)

    def predict(self, x: Any) -> Any:
        return self.leader.predict(x)

    score = predict

    def update(self, x: Any, prediction: Any, outcome: Any) -> None:
        self.leader.record(x, outcome)

    def guarantees(self, game: olgame.Game) -> list[olgame.Bound]:
        if not isinstance(game, olgame.Convex):
            return []

        def value(prefix: olgame.Prefix) -> Any:
            # No leader is longer than the ball or the points allow, and the loss has μ = 2.
            reach = np.minimum(game.region().reach, prefix.radius) + prefix.radius
            return reach**2 * (1 + np.log(prefix.rounds))

        not_curved = "a linear loss is not strongly convex" if game.loss == "linear" else None
        return [
            olgame.Bound(
                "strongly-convex-leader",
                value,
                statement="regret ≤ G²·(1 + ln t)/(2μ), which is 4B²·(1 + ln t) for ‖z‖ ≤ B ≤ W",
                source="Shalev-Shwartz and Kakade 2008",
                hypotheses="the losses are μ-strongly convex and G-Lipschitz",
                unless=lambda prefix: not_curved,
            )
        ]
