"""What the games with labels -1 and +1 share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from .. import solvers
from ..base.arrays import Floats, is_sparse
from ..base.components import compiled
from ..base.errors import NotApplicable
from ..protocol.bounds import Bound
from ..protocol.comparators import Comparator, Separation
from ..protocol.game import Plays
from ..protocol.losses import Loss, ZeroOne
from ..protocol.referees import Referee, ScoreReferee
from ..protocol.transcript import Transcript
from ..solvers.features import unavoidable_mistakes
from ..solvers.rows import used_columns
from ..spaces import Labels, Numbers, Space
from .line import best_threshold, dyadic_separation
from .linear import LinearGame
from .mistake_bounds import radius_margin
from .rademacher import sequential_rademacher
from .vectors import comparator_from

if TYPE_CHECKING:
    from ..protocol.prefix import Prefix

_DYADIC = "the solvers see only roundings of the walk's points"


@compiled
class MeanReferee(Referee):
    """Charges the expected loss of a random label with the given mean."""

    def __init__(self, loss: Loss) -> None:
        self.loss = loss

    def charge(self, x: Any, prediction: float, outcome: float) -> Any:
        positive = (1.0 + prediction) / 2.0
        if_positive, if_negative = self.loss.value(1.0, outcome), self.loss.value(-1.0, outcome)
        return positive * if_positive + (1.0 - positive) * if_negative


def binary_predictions(plays: Plays) -> Space:
    return {"score": Numbers(), "mean": Numbers(-1.0, 1.0), "draw": Labels()}[plays]


def binary_referee(loss: Loss, plays: Plays) -> Referee:
    return MeanReferee(loss) if plays == "mean" else ScoreReferee(loss)


class LabelledGame(LinearGame):
    """The offer of labelled vectors: `dim` numbers, and -1 or +1. Subclass it with `dim`."""

    wanted_as = "vectors labelled -1 or +1, as in the classification game"

    loss: str | Loss = "zero-one"
    margin: float | None = None

    def prediction_space(self, plays: Plays) -> Space:
        return binary_predictions(plays)

    def outcome_space(self) -> Space:
        return Labels()

    def rules(self, plays: Plays) -> Referee:
        return binary_referee(self.loss_function, plays)

    def mistake_referee(self) -> Referee:
        return ScoreReferee(ZeroOne())

    def mistakes(self, transcript: Transcript, plays: Plays) -> Floats | None:
        referee = binary_referee(ZeroOne(), plays)
        return np.asarray(referee.charge(None, transcript.predictions, transcript.outcomes))

    @property
    def _counts_mistakes(self) -> bool:
        return isinstance(self.loss_function, ZeroOne)

    def best_function(self, transcript: Transcript) -> Comparator:
        if not self._counts_mistakes:
            return super().best_function(transcript)
        return transcript.remember("halfspace", lambda: self._fewest_mistakes(transcript))

    def _fewest_mistakes(self, transcript: Transcript) -> Comparator:
        name = "halfspaces" if self.kernel is None else "the kernel's functions"
        if transcript.signs is not None and self.kernel is None:
            # Every threshold is a halfspace of (x, 1), and only the exact order can find it.
            step = best_threshold(transcript)
            weights = np.array([1.0, -step.action])
            return Comparator(name, step.loss, 0.0, weights, reason=_DYADIC if step.loss else None)
        if self.kernel is not None and self.kernel.interpolates:
            # Its Gram matrix is singular only to rounding, which would mislead a solver.
            distinct = transcript.signs is not None
            return Comparator(name, 0 if distinct else unavoidable_mistakes(*transcript.examples()))
        x, y, counts = self.features(transcript, self.kernel)
        margin = self.widest_margin(transcript, self.kernel)
        x, lift = _narrow(x)
        found = solvers.fewest_mistakes(x, y, counts=counts, margin=margin, thorough=self.thorough)
        best = comparator_from(name, attrs.evolve(found, weights=lift(found.weights)), self.kernel)
        if transcript.signs is not None and found.loss:
            return attrs.evolve(best, lower=0.0, reason=_DYADIC)
        return best

    def best_losses(self, transcript: Transcript) -> Floats | None:
        counted = self._counts_mistakes and self.keeps_comparator()
        perfect = counted and self.comparator(transcript).loss == 0
        return np.zeros(len(transcript)) if perfect else None

    def test_error(self, inputs: Any, predictions: Any, outcomes: Any) -> float:
        return float(np.mean(~(predictions * outcomes > 0)))

    def widest_margin(self, transcript: Transcript, kernel: Any) -> Any:
        def solve() -> Any:
            x, y, _ = self.features(transcript, kernel)
            return solvers.max_margin(_narrow(x)[0], y, thorough=self.thorough)

        return transcript.remember(("margin", kernel), solve)

    def separation(self, transcript: Transcript, kernel: Any = None) -> Separation:
        if kernel is None and (exact := dyadic_separation(transcript)):
            return exact
        found = self.widest_margin(transcript, kernel)
        if found.separable:
            return Separation(found.lower, found.upper)
        if found.separable is None:
            raise NotApplicable(
                f"no separator was found, and any margin is below {found.upper:.3g}: {found.reason}"
            )
        rounded = ", once its points are rounded" if transcript.signs is not None else ""
        where = "by a halfspace" if kernel is None else "in the kernel's space"
        raise NotApplicable(f"the sequence is not separable {where}{rounded}")

    def broken_promises(self, prefix: "Prefix") -> list[str]:
        broken = super().broken_promises(prefix)
        if self.margin is not None:
            try:
                most = self.widest_margin(prefix.transcript, self.kernel).upper
            except NotApplicable:
                return broken
            if most < self.margin * (1 - 1e-6):
                broken.append(
                    f"The game promises a margin of {self.margin:g}, but the sequence has"
                    f" at most {most:.3g}."
                )
        return broken

    def bounds(self) -> Sequence[Bound]:
        if not self._counts_mistakes:
            return super().bounds()
        # From two dimensions on, halfspaces include the thresholds of a line.
        shatters_trees = self.kernel is None and self.dim >= 2
        return [
            radius_margin(self.kernel, kind="reference", limits="mistakes"),
            sequential_rademacher(lambda p: p.rounds / 2, "n/2", exact=shatters_trees),
        ]


def _narrow(x: Any) -> tuple[Any, Any]:
    """Sparse rows without their empty columns, lest each prefix keep weights for millions."""
    return used_columns(x) if is_sparse(x) else (x, np.asarray)
