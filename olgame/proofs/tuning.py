"""Searches a player's parameters for the least worst case."""

import math
from collections.abc import Callable, Iterable, Mapping
from inspect import Parameter
from typing import Any

import numpy as np

from ..base import intake
from ..base.arrays import Floats
from ..base.blame import blame
from ..base.errors import InputError, suggest
from ..base.progress import Progress
from ..protocol.options import title
from ..protocol.strategies import Player
from ..scenario.annotations import annotation_of, options_of, parameters_of
from ..scenario.keys import flatten
from ..scenario.parameters import arguments_of

_FIRST_POINTS, _LATER_POINTS = 8, 40  # for each parameter


def tunable(player: Player) -> list[str]:
    """Its parameters that may be any number, and as `base.eta` those of a player that it holds."""
    keys, cls = [], type(player)
    for key, value in arguments_of(player).items():
        options = options_of(annotation_of(cls, parameters_of(cls)[key]))
        if isinstance(value, Player):
            keys += [f"{key}.{inner}" for inner in tunable(value)]
        elif any(option in (float, Any, Parameter.empty) for option in options):
            keys.append(key)
    return keys


def with_parameters(player: Player, values: Mapping[str, float]) -> Player:
    kept = arguments_of(player)
    given = {key: value for key, value in kept.items() if value is not None}
    for key, value in values.items():
        own, _, inner = key.partition(".")
        given[own] = with_parameters(given[own], {inner: value}) if inner else value
    with blame(f"Making {title(player)}"):
        made = type(player)(**given)
    # One that it renames or rescales would not keep its value.
    for key in kept.keys() - values.keys():
        altered = isinstance(kept[key], float | int) and kept[key] != getattr(made, key)
        if altered or not hasattr(player, key):
            raise InputError(f"tune: {title(player)} must keep `{key}` as given, as self.{key}")
    return made


def checked(player: Player, ranges: Any) -> dict[str, tuple[float, float]]:
    if not isinstance(ranges, Mapping):
        raise InputError(f"tune takes a range for each parameter, as in eta = [0.1, 2]: {ranges!r}")
    found = {}
    for key, given in flatten(ranges).items():
        if key not in (known := tunable(player)):
            raise InputError(f"tune: {title(player)} has no {unknown(key, known)}")
        low, high = found[key] = tuple(intake.numbers(f"tune.{key}", given, (2,)).tolist())
        if low >= high:
            raise InputError(f"tune.{key} must be [low, high], with low < high")
    for ends in zip(*found.values(), strict=True):
        with_parameters(player, dict(zip(found, ends, strict=True)))
    return found


def unknown(key: str, known: Iterable[str]) -> str:
    return f"parameter {key!r} that may be any number. {suggest(str(key), known)}"


def tuned(
    player: Player,
    ranges: Mapping[str, tuple[float, float]],
    upper: Callable[[Player], float],
    progress: Progress,
) -> dict[str, float]:
    """The best of points spread over the ranges, and then of a descent from there."""
    from scipy.optimize import minimize
    from scipy.stats import qmc

    count, tried = len(ranges), dict[tuple[float, ...], float]()

    def worst(angles: Floats) -> float:
        # A sine folds the line onto each range, where clipping would flatten the simplex.
        values = tuple(map(_between, ranges.values(), (1 + np.sin(angles)) / 2))
        if values not in tried:
            progress("tuning", len(tried) / (count * (_FIRST_POINTS + _LATER_POINTS)))
            tried[values] = upper(with_parameters(player, dict(zip(ranges, values, strict=True))))
        return tried[values]

    spread = [*qmc.Halton(count, scramble=False).random(_FIRST_POINTS * count), np.ones(count)]
    first = min(np.arcsin(2 * np.array(spread) - 1), key=worst)
    options: Any = {"xatol": 1e-4, "fatol": math.inf, "maxfev": _LATER_POINTS * count**2}
    options["initial_simplex"] = first + np.eye(count + 1, count) / 4
    minimize(worst, first, method="Nelder-Mead", options=options)
    return dict(zip(ranges, min(tried, key=tried.__getitem__), strict=True))


def _between(ends: tuple[float, float], share: float) -> float:
    """A positive range is measured by ratios."""
    low, high = ends
    value = low * (high / low) ** share if low > 0 else low + (high - low) * share
    return min(max(float(f"{value:.6g}"), low), high)
