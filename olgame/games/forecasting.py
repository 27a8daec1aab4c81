"""Blending experts' forecasts of a number."""

import collections
import contextlib
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, Self

import attrs
import numpy as np
from numpy.typing import NDArray

from .. import validators
from ..base import intake
from ..base.arrays import Floats, is_sparse
from ..base.components import compiled
from ..base.errors import InputError, NotApplicable
from ..base.vectors import copy_into, dot
from ..protocol.game import Plays
from ..protocol.losses import LOSSES, Loss, Percentage, Pinball
from ..protocol.panel import Panel, spreads
from ..protocol.referees import Referee, ScoreReferee
from ..protocol.transcript import Transcript
from ..spaces import Numbers, Space, Vectors
from .experts import NamedPanelGame

if TYPE_CHECKING:
    from ..protocol.prefix import Prefix


class _SomeAwake(Vectors):
    def admits(self, values: Floats) -> NDArray[np.bool_]:
        return np.asarray(np.isfinite(values).any(axis=1) & ~np.isinf(values).any(axis=1))

    def batch(self, name: str, given: Any) -> Any:
        intake.check_shape(name, values := intake.with_gaps(name, given), (None, self.dim))
        return values

    def __str__(self) -> str:
        return f"a vector of {self.dim} forecasts, of which all but one may be NaN"


class _NotZero(Numbers):
    def admits(self, values: Floats) -> NDArray[np.bool_]:
        return np.asarray(super().admits(values) & (values != 0))

    def __str__(self) -> str:
        return "a finite number other than 0, which has no percentage error"


@compiled
class _Forecasters(Panel):
    """Losses are measured about the blend of the weights that were last mixed.

    It keeps the weights and not the forecast, so that scoring another input changes nothing.
    A panel that has mixed nothing has no tangent, and a sleeper then counts as the plain mean.
    """

    def __init__(self, size: int, loss: Loss, linearise: bool, draws: bool) -> None:
        super().__init__(size)
        self.loss, self.linearise, self.draws, self.has_mixed = loss, linearise, draws, False
        self.weights, self.latest = np.full(size, 1 / size), np.zeros(size)

    def mix(self, weights: Floats, x: Any) -> Any:
        copy_into(self.weights, weights)
        self.has_mixed = True
        return self.blend(x)

    def blend(self, x: Any) -> float:
        # Rounding must not move it off forecasts that agree, as some bounds are then 0.
        least, most = math.inf, -math.inf
        for i in range(self.size):
            if not math.isnan(x[i]):
                least, most = min(least, x[i]), max(most, x[i])
        return min(max(self.weighted_mean(x), least), most)

    def weighted_mean(self, x: Any) -> float:
        forecast = dot(self.weights, x)
        if not math.isnan(forecast):
            return forecast
        mass, awake, forecast = 0.0, 0, 0.0
        for i in range(self.size):
            if not math.isnan(x[i]):
                mass, awake = mass + self.weights[i], awake + 1
        for i in range(self.size):
            if not math.isnan(x[i]):
                forecast += x[i] * (self.weights[i] / mass if mass != 0.0 else 1 / awake)
        return forecast

    def losses(self, x: Any, outcome: Any) -> Any:
        forecast = self.blend(x)
        own, slope = self.loss.value(forecast, outcome), self.loss.slope(forecast, outcome)
        for i in range(self.size):
            if math.isnan(x[i]):
                self.latest[i] = own
            elif self.linearise and self.has_mixed:
                self.latest[i] = own + slope * (x[i] - forecast)
            else:
                self.latest[i] = self.loss.value(x[i], outcome)
        return self.latest

    def regrets(self, out: Floats, weights: Floats, x: Any, outcome: Any) -> None:
        own, losses = self.loss.value(self.mix(weights, x), outcome), self.losses(x, outcome)
        for i in range(self.size):
            out[i] = own - losses[i]

    def table(self, transcript: Transcript, tangents: bool = False) -> Floats:
        """The true losses, or else those that a player which blends was given.

        A sleeper loses what the player did, or what the plain mean did if nobody played.
        """
        x, y, own = transcript.inputs, transcript.outcomes[:, None], transcript.predictions
        blends = own is not None and not self.draws
        own = (np.nanmean(x, axis=1) if own is None else own)[:, None]
        x = np.where(np.isnan(x), own, x)
        if tangents and self.linearise and blends:
            return self.loss.values(own, y) + self.loss.slope(own, y) * (x - own)  # type: ignore[no-any-return]
        return self.loss.values(x, y)


@attrs.frozen
class Forecasting(NamedPanelGame):
    """The experts forecast a number, and the player is charged for its own blend of them.

    With `linearise`, a player learns from the loss's tangent at its forecast. With `sleeping`,
    a forecast of NaN is an expert that abstains.
    """

    kind = "forecasting"

    experts: int = attrs.field(default=None, validator=validators.whole(1))
    loss: Literal["square", "absolute", "percentage", "pinball"] = attrs.field(
        default="square",
        kw_only=True,
        validator=validators.one_of("square", "absolute", "percentage", "pinball"),
    )
    quantile: float | None = attrs.field(
        default=None,
        kw_only=True,
        validator=validators.number("above 0 and below 1", lambda level: 0 < level < 1),
    )
    linearise: bool = attrs.field(default=True, kw_only=True)
    sleeping: bool = attrs.field(default=False, kw_only=True)
    loss_range: tuple[float, float] = attrs.field(default=None, kw_only=True)
    names: tuple[str, ...] | None = attrs.field(default=None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        if (self.loss == "pinball") != (self.quantile is not None):
            raise InputError('loss = "pinball" and a `quantile`, such as 0.9, go together')

    @property
    def loss_function(self) -> Loss:
        if self.quantile is not None:
            return Pinball(self.quantile)
        return Percentage() if self.loss == "percentage" else LOSSES[self.loss]

    @property
    def losses_follow_the_player(self) -> bool:
        return self.linearise or self.sleeping

    def input_space(self) -> Space:
        return (_SomeAwake if self.sleeping else Vectors)(self.expert_count)

    def prediction_space(self, plays: Plays) -> Space:
        return Numbers()

    def outcome_space(self) -> Space:
        return _NotZero() if self.loss == "percentage" else Numbers()

    def rules(self, plays: Plays) -> Referee:
        return ScoreReferee(self.loss_function)

    def known_panel(self) -> _Forecasters:
        draws = self.plays == "draw"
        return _Forecasters(self.expert_count, self.loss_function, bool(self.linearise), draws)

    def mix(self, weights: Floats, x: Any) -> Any:
        return self.known_panel().mix(weights, x)

    def peaks(self, transcript: Transcript) -> dict[str, Floats]:
        # Regret is at most that on the losses which the player learnt from, as the loss is convex.
        # So a guarantee follows if its hypotheses are checked on those.
        return spreads(self.known_panel().table(transcript, tangents=True))

    def most_regret_a_round(self) -> float | None:
        return None

    def broken_promises(self, prefix: "Prefix") -> list[str]:
        return []  # Most players here need no range, and a guarantee that does checks it.

    def fitted_to(self, inputs: Any, outcomes: Any) -> Self:
        if is_sparse(inputs) or inputs.ndim != 2 or outcomes.ndim != 1:
            raise InputError("the forecasting game needs a row of forecasts for each one outcome")
        game = self.sized("experts", inputs.shape[1])
        for moves, space in ((inputs, game.input_space()), (outcomes, game.outcome_space())):
            if not (legal := space.admits(moves)).all():
                t = legal.argmin()
                raise InputError(f"round {t + 1:,} has {moves[t]}, where the game needs {space}")
        # A convex loss is largest, and steepest, at the least or the greatest forecast.
        ends = np.array([np.fmin.reduce(inputs, axis=1), np.fmax.reduce(inputs, axis=1)], float)
        with np.errstate(over="ignore", invalid="ignore"):
            loss: Any = self.loss_function
            most = loss.values(ends, outcomes).max()
            if self.linearise:
                most = max(most, (np.abs(loss.slope(ends, outcomes)) * np.ptp(ends, axis=0)).max())
        if not math.isfinite(most):
            raise InputError(f"the {self.loss} errors are too large for a float")
        return game.with_defaults(loss_range=(0.0, most or 1.0))

    def weights_of(self, player: Any) -> Floats | None:
        """What a player gives to each expert when all are awake. None if it does not blend."""
        count, trial = self.expert_count, np.sqrt(2.0 + np.arange(self.expert_count))
        # A rule that is no weighted sum may well fail on these inputs.
        with contextlib.suppress(ArithmeticError, ValueError), np.errstate(all="ignore"):
            weights = np.array([float(player.score(np.eye(1, count, i)[0])) for i in range(count)])
            if player.plays != "draw" and np.allclose(player.score(trial), weights @ trial):
                return weights
        return None

    def results_of(self, match: Any) -> dict[str, Any]:
        names = _labels(self.names or [""] * self.expert_count)
        weights, mean = self.weights_of(match.player), match.loss / match.rounds
        pending = getattr(match.adversary, "pending", None)
        rows = pending(match.rounds) if callable(pending) else ()
        return {
            "mean_loss": mean,
            **({"rmse": math.sqrt(mean)} if self.loss == "square" and not self.altered() else {}),
            "weights": None if weights is None else dict(zip(names, weights.tolist(), strict=True)),
            "next": np.asarray(match.player.evaluate(rows), float).tolist() if len(rows) else [],
            "baselines": self._baselines(match, names),
        }

    def _baselines(self, match: Any, names: list[str]) -> dict[str, Any]:
        """Mean losses that are the same for every player. None where a thinned log cannot tell."""
        best, plain = None if self.sleeping else match.comparator, None
        with contextlib.suppress(NotApplicable):
            played = attrs.evolve(match.transcript, predictions=None)
            best, plain = self.best_in_class(played), 0.0
            for piece in self.short_stretches(played):
                means = np.nanmean(piece.inputs, axis=1)
                plain += self.loss_function.values(means, piece.outcomes).sum() / match.rounds
        if self.altered():
            best = plain = None
        return {
            "loss": "changed" if self.altered() else self.loss,
            "sleeping": self.sleeping,
            "expert": best and names[best.action],
            "best_expert": best and best.loss / match.rounds,
            "plain_mean": plain and float(plain),
        }


def _labels(names: Sequence[str]) -> list[str]:
    """A different one for each expert, even if the header repeats a name or leaves one out."""
    times = collections.Counter(names)
    return [
        name if name and times[name] == 1 else f"{name or 'expert'} {place}"
        for place, name in enumerate(names)
    ]
