"""Judges a claim about an expectation from independent runs, by betting against it."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..base.errors import InputError
from ..protocol.bounds import TOLERANCE

FALSE_ALARM = 1e-6
_STAKES = np.array([0.01, 0.1, 0.5, 0.9])
_HOPEFUL_ERRORS = 3.0


class UnsoundBet(InputError):
    """These runs cannot be bet on without raising the chance of a false alarm."""


class Wager:
    """Bets against E X ≤ claim or, if `lower`, against E X ≥ claim.

    Against a true claim, wealth ever reaches 1/δ with probability at most δ (Ville 1939). So the
    runs may stop at any time. `checks` such wagers share the chance FALSE_ALARM, and the claims
    of one wager, such as a bound's prefixes, share its part.
    """

    def __init__(self, checks: float = 1, *, lower: bool = False) -> None:
        self._checks, self._sign = checks, -1.0 if lower else 1.0
        self.runs = 0
        self.refuted: int | None = None
        """The place of the first claim that is refuted."""
        # For each claim and stake: the log of the wealth, and the sum of its squared steps.
        self._wealth: Any = 0.0
        self._squares: Any = 0.0

    def add(self, observed: Any, claims: Any, spans: Any) -> None:
        """Some more runs, a row each, with a column for each claim. A span is (least, most)."""
        outcomes = self._sign * np.array(observed, float)
        ends = self._sign * np.array(claims, float), (self._sign * np.array(spans)).min(axis=-1)
        terms = np.stack([np.broadcast_to(end, outcomes.shape) for end in ends], axis=1)
        if not self.runs:
            self._terms = terms[0]
            self._needed = math.log(len(_STAKES) * self._checks * outcomes.shape[1] / FALSE_ALARM)
        # A claim that follows the data would bias the bets.
        if terms.shape[1:] != self._terms.shape or (terms != self._terms).any():
            raise UnsoundBet("the bound's value, span or length differs between runs")
        steps = np.log(1 - _STAKES + _STAKES * _returns(outcomes, *self._terms)[..., None])
        paths = self._wealth + steps.cumsum(axis=0)
        self._wealth, self._squares = paths[-1], self._squares + (steps**2).sum(axis=0)
        self.runs += len(outcomes)
        won = (np.logaddexp.reduce(paths, axis=-1) >= self._needed).any(axis=0)
        if self.refuted is None and won.any():
            self.refuted = int(won.argmax())

    def add_last_rounds(self, observed: Any, at_most: Any, values: Any, *, spans: Any) -> None:
        """Runs of which only the last round is bet on, where None or NaN is a missing figure."""
        observed, at_most, values = np.array([observed, at_most, values], float)[..., None]
        # Where the comparator is an interval, only the larger regret can refute a lower bound.
        kindest = np.where(np.isnan(at_most) | (self._sign > 0), observed, at_most)
        self.add(kindest, np.where(np.isnan(values), np.inf, values), np.array(spans)[:, None])

    def add_misses(self, missed: Iterable[Any], allowed: float) -> None:
        """Runs that each missed a bound or kept it, against a chance of a miss of `allowed`."""
        self._sign = 1.0  # Misses count against a lower bound as against any other.
        self.add([[bool(miss)] for miss in missed], allowed, (0.0, 1.0))

    def promising(self, most_runs: float = math.inf) -> bool:
        """Whether it is undecided, and could be won in time at a pace well above that so far."""
        if self.refuted is not None or self.runs >= most_runs:
            return False
        pace = self._wealth / self.runs
        error = np.sqrt(np.maximum(self._squares / self.runs - pace**2, 0) / self.runs)
        wanted = (self._needed - self._wealth) / (most_runs - self.runs)
        return bool((pace + _HOPEFUL_ERRORS * error > wanted).any())

    def __str__(self) -> str:
        return f"the betting test over {self.runs:,} repeats refutes it at level {FALSE_ALARM:g}"


def _returns(outcomes: Any, claims: Any, floors: Any) -> Any:
    """What a unit staked on each outcome pays. Its mean is at most 1 if the claim is true."""
    if np.isinf(floors).any():
        raise UnsoundBet("the bound's `span` is not finite on the side that the bets need")
    rounding = TOLERANCE * np.maximum(np.abs(np.nan_to_num(claims)), np.abs(floors))
    # There is then no safe stake, and moving such outcomes to the floor would raise their mean.
    if (outcomes < floors - rounding).any():
        raise UnsoundBet("a run lies outside the span of the bound")
    # A claim that is met with equality must not be refuted by rounding.
    excess, room = np.maximum(outcomes - floors, 0.0), claims + rounding - floors
    no_room = np.where((room < 0) | (excess > 0), np.inf, 1.0)
    return np.divide(excess, room, out=no_room, where=room > 0)
