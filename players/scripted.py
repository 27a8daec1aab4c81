from typing import Any

import attrs
import numpy as np

import olgame
from olgame import helpers, validators
from olgame.spaces import Choices, Labels, Nothing, Numbers, Region, Simplex, Vectors

_NUMERIC = Choices | Labels | Numbers | Vectors


@attrs.define(eq=False)
class Scripted(olgame.Player):
    """Repeats a script of predictions, and leans towards what did well in earlier rounds.

    A round leaves a hint: its label or class, or minus its experts' losses or its gradient. To the
    script it adds `echoes[k]` times the hint of k + 1 rounds ago, `total` times the sum of all
    hints, and `recall` times that of the nearest earlier input. It plays the nearest legal move.
    """

    predictions: Any = 0.0
    echoes: tuple[float, ...] = attrs.field(default=(), converter=tuple)
    total: float = attrs.field(default=0.0, validator=validators.finite)
    recall: float = attrs.field(default=0.0, validator=validators.finite)
    plays: olgame.Plays = attrs.field(
        default="score", validator=validators.one_of("score", "mean", "draw")
    )

    def refusal(self, game: olgame.Game) -> str | None:
        try:
            moves = game.prediction_space(self.plays)
            if self.plays == "draw":
                game.prediction_space("mean")  # It announces its odds.
        except olgame.InputError as error:
            return str(error)
        if self.plays == "draw" and not isinstance(moves, Labels | Choices):
            return "it draws only labels, or one of finitely many actions"
        if not isinstance(moves, _NUMERIC):
            return "it predicts numbers or vectors, and the game's `prediction_space` is neither"
        if self.recall and not isinstance(game.input_space(), _NUMERIC | Nothing):
            return "`recall` needs inputs that are numbers or vectors"
        return None

    def aims_at(self, game: olgame.Game) -> Numbers | Vectors:
        """Where its script lies. For labels and actions, that is the space of their odds."""
        moves, outcomes = game.prediction_space(self.plays), game.outcome_space()
        if isinstance(moves, Labels | Choices):
            return Numbers(-1.0, 1.0) if isinstance(moves, Labels) else Simplex(moves.count)
        assert isinstance(moves, Numbers | Vectors)
        return outcomes if moves == Numbers() and isinstance(outcomes, Numbers) else moves

    def start(self, game: olgame.Game, rng: np.random.Generator) -> None:
        self.moves, self.aims = game.prediction_space(self.plays), self.aims_at(game)
        self.rng, self.width = rng, getattr(self.aims, "dim", 1)
        rows = helpers.numbers("predictions", np.atleast_1d(np.array(self.predictions, object)))
        if not rows.size or rows.ndim > 2 or rows[0].size > self.width:
            raise olgame.InputError(f"`predictions` must be a list, each of which is {self.aims}")
        helpers.numbers("echoes", self.echoes or [0.0])
        self.script = np.zeros((len(rows), self.width))
        self.script[:, : rows[0].size] = rows.reshape(len(rows), -1)
        self.hint = _Hints(game, self.aims)
        self.hints: list[Any] = []
        self.inputs: list[Any] = []
        self.summed = np.zeros(self.width)

    def score(self, x: Any) -> Any:
        point = self.script[len(self.hints) % len(self.script)] + self.total * self.summed
        for weight, hint in zip(self.echoes, reversed(self.hints), strict=False):
            point += weight * hint
        if self.inputs:
            gaps = (np.array(self.inputs[::-1], float) - x).reshape(len(self.inputs), -1)
            point += self.recall * self.hints[-1 - int(np.abs(gaps).sum(axis=1).argmin())]
        if isinstance(self.aims, Numbers):
            return min(max(float(point[0]), self.aims.low), self.aims.high)
        if isinstance(self.aims, Region):
            self.aims.project(point)
        return point

    def predict(self, x: Any) -> Any:
        self.aim, draws = self.score(x), self.plays == "draw"
        if isinstance(self.moves, Labels):
            return 1.0 if self.aim >= (self.rng.uniform(-1, 1) if draws else 0.0) else -1.0
        if isinstance(self.moves, Choices):
            return int(self.rng.choice(self.width, p=self.aim) if draws else self.aim.argmax())
        return self.aim

    def distribution(self) -> Any:
        return self.aim

    def update(self, x: Any, prediction: Any, outcome: Any) -> None:
        self.hints.append(self.hint(x, prediction, outcome))
        self.summed += self.hints[-1]
        if self.recall and x is not None:
            self.inputs.append(np.array(x))


class _Hints:
    """The direction in which a prediction would have done better, or 0 if the game hides that."""

    def __init__(self, game: olgame.Game, aims: Numbers | Vectors) -> None:
        self.width, self.outcomes = getattr(aims, "dim", 1), game.outcome_space()
        self.panel = self.objective = None
        self.bandit = isinstance(game, olgame.PanelGame) and game.feedback == "bandit"
        if isinstance(game, olgame.PanelGame) and aims == Simplex(game.expert_count):
            self.panel = game.panel()
        elif isinstance(game, olgame.ObjectiveGame) and isinstance(aims, Region):
            self.objective = game.objective() if aims == game.region() else None

    def __call__(self, x: Any, prediction: Any, outcome: Any) -> Any:
        if self.bandit:
            return -outcome * np.eye(1, self.width, int(prediction))[0]
        if self.panel is not None:
            return -np.array(self.panel.losses(x, outcome), float)
        if self.objective is not None:
            return -np.array(self.objective.gradient(x, prediction, outcome), float)
        if self.outcomes == Choices(self.width):
            return np.eye(1, self.width, int(outcome))[0]
        alike = isinstance(self.outcomes, _NUMERIC) and np.size(outcome) == self.width
        return np.array(outcome, float, ndmin=1) if alike else np.zeros(self.width)
