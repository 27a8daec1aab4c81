"""Runs the betting test, for the search and the testing kit alike."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np

from ..hindsight.betting import Wager
from ..protocol.prefix import Prefix
from .trials import Trial


def bet(
    runs: Iterator[Trial], batch: int, checks: int = 1, most_runs: float = math.inf
) -> tuple[Trial, int | None]:
    """Bet at each prefix that the verdicts trace, until a batch ends with a win or with no hope.

    It gives the runs as one trial, and the place in their traces at which the bound is refuted.
    """
    first, verdicts = next(runs), []
    wager = Wager(checks, lower=first.bound.kind == "lower")
    for run in itertools.chain([first], runs):
        verdicts += run.verdicts
        if run.bound.probability is None:
            wager.add(*_terms(run))
        else:
            wager.add_misses([verdicts[-1].missed_at], 1 - run.bound.probability)
        if wager.runs % batch == 0:
            # Misses are rare even if the bound is false, so only a deadline ends the wait for them.
            waits = run.bound.probability is not None and math.isinf(most_runs)
            if wager.refuted is not None or not (waits or wager.promising(most_runs)):
                break
    return attrs.evolve(first, verdicts=verdicts, reason=str(wager)), wager.refuted


def _terms(run: Trial) -> tuple[Any, Any, Any]:
    """What it observed at each prefix, with the bound's value and span there."""
    match, bound, [verdict] = run.match, run.bound, run.verdicts
    rounds, values, observed = verdict.trace
    earlier = rounds[:-1].tolist()
    if bound.kind == "lower":
        kindest = [bound.observe(Prefix(match._history, t, at_lower_end=True)) for t in earlier]
        observed = np.maximum(observed, kindest + run.figures)
    return [observed], values, [*(bound.span_at(match.prefix(t)) for t in earlier), verdict.span]
