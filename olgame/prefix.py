"""The first rounds of a match, as a bound's functions see them."""

import math
from typing import Any

import numpy as np

from .comparators import Comparator, Separation
from .errors import NotApplicable
from .history import History
from .losses import Loss
from .transcript import Transcript

_ROUNDINGS_IN_A_LOSS = 64


class Prefix:
    """Figures of rounds 1 to `rounds`. One that does not exist raises `NotApplicable`."""

    def __init__(self, history: History, rounds: int, *, at_lower_end: bool = False) -> None:
        self.rounds = rounds
        self.game = history.game
        """The game as the player saw it: `dim` and `radius` include the bias."""
        self.horizon: int = history.game.rounds
        self.plays = history.plays
        self.oblivious = history.oblivious
        """Whether the adversary's moves are known not to depend on the player's."""
        self._history, self._at = history, history.position(rounds)
        self._at_lower_end = at_lower_end
        # For the judge: did the figures read so far need a solver, or rest on an interval,
        # or on a running sum of losses?
        self._costly = False
        self._intervals: list[Comparator | Separation] = []
        self._summed = False

    @property
    def loss(self) -> float:
        """The player's total loss."""
        self._summed = True
        return float(self._history.total_loss[self._at])

    @property
    def mistakes(self) -> float:
        """The player's total zero-one loss, whatever loss the game charges."""
        return float(self._history.total_mistakes[self._at])

    @property
    def best(self) -> float:
        """The total loss of this prefix's own best comparator."""
        cheap, self._summed = self._history.best_losses, True
        return self.least(self.comparator) if cheap is None else float(cheap[self._at])

    @property
    def regret(self) -> float:
        return self.loss - self.best

    @property
    def comparator(self) -> Comparator:
        self._costly = True
        return self._history.comparator(self.rounds)

    @property
    def transcript(self) -> Transcript:
        self._costly = True
        return self._history.transcript(self.rounds)

    @property
    def radius(self) -> float:
        """R: the largest Euclidean norm of an input, or of an outcome in the convex game."""
        return self.peak("radius")

    @property
    def margin(self) -> float:
        """γ: the largest margin of a halfspace. If it is an interval, a verdict needs both ends."""
        found = self.separation()
        if found.margin < found.upper:
            self._intervals.append(found)
        return found.upper if self._at_lower_end else found.margin

    def counter(self, name: str) -> float:
        """One of the player's `counters` after this round."""
        if name not in self._history.counters:
            raise NotApplicable(f"the player publishes no counter {name!r}")
        return float(self._history.counters[name][self._at])

    def peak(self, name: str) -> float:
        """The largest so far of a size that the game measures, such as "coordinate"."""
        if name not in self._history.peaks:
            raise NotApplicable(f"this game measures no {name}")
        return float(self._history.peaks[name][self._at])

    def radius_in(self, kernel: Any) -> float:
        """R in a kernel's space: the root of the largest k(x, x). None is the plain R."""
        if kernel is None:
            return self.radius
        whole = self._history.transcript(self._history.rounds)
        squares = whole.remember(
            ("diagonal", kernel),
            lambda: np.maximum.accumulate(whole.per_round(kernel.diagonal)),
        )
        return math.sqrt(max(squares[self._at], 0.0))

    def separation(self, kernel: Any = None) -> Separation:
        """The largest margin, in a kernel's space if one is given."""
        _ = self._history.peaks
        return self.game.separation(self.transcript, kernel)  # type: ignore[no-any-return]

    def fit(
        self,
        loss: str | Loss,
        *,
        ball: float = math.inf,
        norm: str = "l2",
        ridge: float = 0.0,
        kernel: Any = None,
    ) -> Comparator:
        """The linear function in a ball with the least total `loss` plus ridge·‖w‖²/2."""
        if not hasattr(self.game, "fit"):
            raise NotApplicable("this game has no linear predictors")
        _ = self._history.peaks
        return self.game.fit(self.transcript, loss, ball, norm, ridge, kernel)  # type: ignore[no-any-return]

    def total(self, loss: str | Loss) -> float:
        """What the player's scores would have lost under another loss."""
        return float(self.game.losses_under(loss, self.transcript).sum())

    def least(self, comparator: Comparator) -> float:
        """The comparator's loss. Read through this, a verdict must hold at both of its ends."""
        if comparator.lower < comparator.loss:
            self._intervals.append(comparator)
        return comparator.lower if self._at_lower_end else comparator.loss

    def _rounding(self) -> float:
        """How far float64 can have moved the totals of loss that were read."""
        if not self._summed:
            return 0.0
        totals = (self._history.total_loss, self._history.best_losses)
        largest = max(np.abs(each[: self._at + 1]).max() for each in totals if each is not None)
        return float((self.rounds + _ROUNDINGS_IN_A_LOSS) * np.finfo(float).eps * largest)
