"""Chooses the rounds at which to draw a curve or check a bound."""

import itertools

import numpy as np

from .arrays import Integers
from .history import History

_CHEAP_CHECKS = 256
_COSTLY_RATIO = 1.5


def costly_rounds(history: History) -> Integers:
    """Log-spaced rounds, so that solving at all of them costs about three final solves."""
    rounds, t = [], history.rounds
    while t >= 1:
        rounds.append(t)
        t = int(t / _COSTLY_RATIO)
    logged = history.logged_rounds
    return np.unique(logged[np.searchsorted(logged, rounds)])


def cheap_rounds(history: History, by_regret: bool) -> Integers:
    """Every round of a short match; else a grid, with the extremes of regret in between."""
    logged = history.logged_rounds
    if len(logged) <= _CHEAP_CHECKS:
        return logged
    grids = [space(1, len(logged), _CHEAP_CHECKS // 4) for space in (np.geomspace, np.linspace)]
    places = np.unique(np.rint(np.concatenate(grids)).astype(np.int64) - 1)
    if by_regret and history.best_losses is not None:
        regret = history.total_loss - history.best_losses
        spans = itertools.pairwise(places)
        extremes = [a + pick(regret[a:b]) for a, b in spans for pick in (np.argmin, np.argmax)]
        places = np.union1d(places, extremes)
    return logged[places]
