import copy
import math
from typing import Any, Literal

import attrs
import numpy as np

import olgame
from olgame import solvers, validators
from olgame.helpers import KERNEL_ROWS, check_price


@attrs.define
class SVM(olgame.Player):
    """A batch baseline: minimises ‖w‖² + C·Σ hinge over the past, with a free bias.

    It refits whenever the past has grown by the factor `refit`, and held-out data is scored by
    the fit to all the rounds. `C = "hard"` asks for the hard margin.
    """

    needs = (olgame.LabelledGame,)

    C: float | Literal["hard"] = attrs.field(default=1.0, validator=check_price)
    kernel: olgame.Kernel | None = None
    refit: float = attrs.field(default=2.0, validator=validators.at_least(1))

    @property
    def sparse(self) -> bool:  # type: ignore[override]
        return self.kernel is None

    @property
    def object_inputs(self) -> bool:  # type: ignore[override]
        return self.kernel is not None

    def refusal(self, game: olgame.LabelledGame) -> str | None:
        if self.kernel is not None and self.kernel.positive_definite is False:
            return "an SVM needs a positive semidefinite kernel"
        if self.kernel is not None and game.rounds > KERNEL_ROWS:
            return f"a kernel SVM takes at most {KERNEL_ROWS:,} rounds"
        return super().refusal(game)

    def start(self, game: olgame.LabelledGame, rng: np.random.Generator) -> None:
        self.vectors = bool(game.dim)
        self.inputs: list[Any] = []
        self.labels: list[float] = []
        self.fits: dict[int, solvers.SVM] = {}
        self.in_use: solvers.SVM | None = None
        self.due = 1.0

    @property
    def machine(self) -> solvers.SVM:
        """The fit to all the rounds so far, with its support vectors and duality gap."""
        if (rounds := len(self.labels)) not in self.fits:
            price = math.inf if self.C == "hard" else self.C
            x, y = self._stack(self.inputs), np.array(self.labels)
            self.fits = {rounds: solvers.fit_svm(x, y, price, self.kernel)}
        return self.fits[rounds]

    @property
    def support_vectors(self) -> Any:
        return self.machine.support_vectors if self.labels else None

    def predict(self, x: Any) -> float:
        if self.in_use is None:
            return 0.0
        if self.in_use.weights is not None:
            return olgame.dot(self.in_use.weights, x) + self.in_use.bias
        return float(self.in_use.scores(self._stack([x]))[0])

    score = predict

    def update(self, x: Any, prediction: float, outcome: float) -> None:
        self.inputs.append(copy.deepcopy(x))
        self.labels.append(outcome)
        if len(self.labels) >= self.due:
            self.in_use, self.due = self.machine, self.refit * len(self.labels)

    def evaluate(self, inputs: Any) -> Any:
        return self.machine.scores(inputs) if self.labels else np.zeros(inputs.shape[0])

    def guarantees(self, game: olgame.LabelledGame) -> list[olgame.Bound]:
        optimum = olgame.Bound(
            "svm-objective",
            lambda prefix: self.machine.lower * (1 + 1e-6),
            kind="reference",
            limits="objective",
            observed=lambda prefix: self.machine.objective,
            every_prefix=False,
            statement="the final fit's ‖w‖² + C·Σ hinge ≤ its dual bound, to six digits",
            details=lambda prefix: self.machine.figures(),
        )
        return [optimum]

    def _stack(self, rows: list[Any]) -> Any:
        if isinstance(rows[0], olgame.SparseRow):
            return olgame.SparseRow.stacked(rows)
        return np.array(rows) if self.vectors else np.fromiter(rows, object)
