"""What the games of linear predictors share: a score w·x, charged by a loss against a target."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import solvers
from ..base.arrays import Floats
from ..base.components import compiled, with_state
from ..base.errors import InputError, NotApplicable
from ..base.vectors import add_scaled, dot
from ..protocol.bounds import Bound
from ..protocol.comparators import Comparator
from ..protocol.game import Game, Plays
from ..protocol.losses import Loss, loss_named, never_negative, solver_form
from ..protocol.objective import Objective, ObjectiveGame
from ..protocol.referees import Referee, ScoreReferee
from ..protocol.transcript import Transcript
from ..solvers.losses import row_loss
from ..spaces import Numbers, Space
from .balls import BallObjective
from .rademacher import BALL_FORMULAS, ball_average, sequential_rademacher
from .vectors import VectorGame, comparator_from

if TYPE_CHECKING:
    from ..protocol.prefix import Prefix

MAX_LEADER_ROUNDS = 5_000


@compiled
class ScoreObjective(Objective):
    def __init__(self, dim: int, loss: Loss) -> None:
        super().__init__(dim)
        self.loss = loss

    def predict(self, weights: Floats, x: Floats) -> float:
        return dot(weights, x)

    def gradient(self, x: Floats, prediction: float, outcome: float) -> Floats:
        for i in range(len(self.latest)):
            self.latest[i] = 0.0
        add_scaled(self.latest, self.loss.slope(prediction, outcome), x)
        return self.latest


class LinearGame(VectorGame, BallObjective):
    """Vectors with a target each, against the linear functions of a ball."""

    wanted_as = "vectors with a label each, as in the classification and regression games"

    loss: str | Loss

    @property
    def loss_function(self) -> Loss:
        return loss_named(self.loss)

    def lacks(self, need: type[Game]) -> str | None:
        if need is ObjectiveGame and not self.loss_function.convex:
            return 'a convex game.loss, such as "hinge" in the classification game'
        if need is ObjectiveGame and self.kernel is not None:
            return "linear functions to compete with, and this game's class is a kernel's"
        return super().lacks(need)

    def prediction_space(self, plays: Plays) -> Space:
        if plays == "mean":
            raise InputError(f"the {self.kind} game takes a number, not a distribution")
        return Numbers()

    def rules(self, plays: Plays) -> Referee:
        return ScoreReferee(self.loss_function)

    def prediction(self, weights: Floats, x: Any) -> float:
        return dot(weights, x)

    def follow(self, action: Any, x: Any) -> float:
        return 0.0 if action is None else dot(action, x)

    def known_objective(self) -> Objective:
        return ScoreObjective(self.dim, self.loss_function)

    def label_reach(self, prefix: "Prefix | None") -> float:
        """The size of the targets: measured on the prefix, or as promised if there is none."""
        return 1.0

    def steepest_slope(self, reach: float, prefix: "Prefix | None") -> float:
        """The loss's Lipschitz constant, for scores of at most this size."""
        return self.loss_function.lipschitz(reach, self.label_reach(prefix))

    def steepest_on(self, radius: Any, prefix: "Prefix | None") -> Any:
        return radius * self.steepest_slope(self.ball * radius, prefix)

    def flatness(self, prefix: "Prefix | None" = None) -> Any:
        reach = self.ball * (self.assumed_radius() if prefix is None else prefix.radius)
        if self.loss_function.name == "square":
            return 2 * (reach + self.label_reach(prefix)) ** 2
        if self.loss_function.name == "logistic":
            return math.exp(reach) if reach < 700 else math.inf
        return None

    def fit(self, transcript: Transcript, loss: str | Loss, **keys: Any) -> Comparator:
        """`keys` are those of `Prefix.fit`."""
        form, kernel = solver_form(loss_named(loss)), keys.pop("kernel", None)
        ball, norm = keys.get("ball", math.inf), keys.get("norm", "l2")

        def solve() -> Comparator:
            x, y, counts = self.features(transcript, kernel)
            found = solvers.best_linear(x, y, form, counts=counts, thorough=self.thorough, **keys)
            name = "linear functions" if kernel is None else "the kernel's functions"
            name += f" of {norm} norm ≤ {ball:g}" if ball < math.inf else ""
            return comparator_from(name, found, kernel)

        # A penalty in proportion to the rounds may be worked out in two ways, a last digit apart.
        penalties = {name: float(f"{keys.get(name, 0):.14g}") for name in ("ridge", "lasso")}
        keys |= penalties
        return transcript.remember(("fit", form, ball, norm, *penalties.values(), kernel), solve)

    def best_loss_only_grows(self) -> bool:
        return never_negative(self.loss) and self.keeps_comparator()

    def convex_problem(self) -> tuple[Any, dict[str, Any]] | None:
        keys = {"ball": self.ball, "norm": self.norm, "kernel": self.kernel}
        return (self.loss, keys) if self.loss_function.convex else None

    def losses_and_slopes(self, loss: Any, scores: Floats, labels: Any) -> tuple[Floats, Floats]:
        """Each round's loss, and its gradient in that round's row of scores."""
        rows = row_loss(solver_form(loss_named(loss)), labels)
        return rows.values(scores[:, 0]), rows.slopes(scores[:, 0])[:, None]

    def best_in_class(self, transcript: Transcript) -> Comparator:
        try:
            if not self.dim and self.kernel is None:
                raise NotApplicable("inputs that are not vectors need a game.kernel")
            return self.best_function(transcript)
        except NotApplicable as reason:
            # The zero function is in every class, and the built-in losses are never negative.
            loss = self.loss_function
            at_zero = loss.values(np.zeros(len(transcript)), transcript.outcomes).sum()
            floor = 0.0 if never_negative(loss) else -math.inf
            name = f"the zero function ({reason})"
            return Comparator(name, at_zero, floor, norm=0.0, reason=str(reason))

    def best_function(self, transcript: Transcript) -> Comparator:
        if not self.loss_function.convex:
            raise NotApplicable("a loss that is not convex needs a game with its own comparator")
        return self.fit(transcript, self.loss, ball=self.ball, norm=self.norm, kernel=self.kernel)

    def leader_refusal(self) -> str | None:
        if not self.loss_function.convex:
            return (
                "finding the halfspace with the fewest mistakes is NP-hard. Choose a convex"
                ' game.loss such as "hinge", or the thresholds game'
            )
        if self.kernel is not None or not self.dim:
            return "it follows linear leaders only, and this game's class is a kernel's"
        if self.rounds > MAX_LEADER_ROUNDS:
            return (
                f"it solves a convex program a round, so the limit is {MAX_LEADER_ROUNDS:,} rounds"
            )
        return None

    def leader(self, transcript: Transcript, x: Any) -> Any:
        if not len(transcript):
            return 0.0
        return dot(with_state(self, thorough=True).comparator(transcript).action, x)

    def bounds(self) -> Sequence[Bound]:
        if not self.loss_function.convex:
            return []

        def radius(prefix: "Prefix") -> float:
            if self.kernel is not None:
                return prefix.radius_in(self.kernel)
            return max(self.measured_radius(prefix), self.radius or 0.0)

        def lipschitz(prefix: "Prefix") -> float:
            return self.steepest_slope(self.ball * radius(prefix), prefix)

        return [
            sequential_rademacher(
                lambda prefix: ball_average(
                    prefix, self.ball, self.norm, radius(prefix), self.kernel
                ),
                BALL_FORMULAS[self.norm],
                exact=False,
                lipschitz=lipschitz,
            )
        ]
