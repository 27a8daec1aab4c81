"""Repeats a study at each sample size, and sets the mean excess risk beside its bound."""

from collections.abc import Callable, Sequence

import attrs
import numpy as np

from ..base.arrays import Floats
from ..base.blame import blame
from ..base.errors import InputError, StrategyError
from ..base.estimates import half_width, power_law
from . import judging
from .study import Study

MAX_REPEATS = 10**6
MAX_SAMPLES = 10**8
# A minimiser counts as exact when its mean loss is certified to within this.
_EXACT = 1e-6


@attrs.frozen(kw_only=True)
class Point:
    """The mean excess risk from `samples` examples, with a 95% Student interval."""

    samples: int
    excess: float
    low: float
    high: float
    bound: float | None
    equality: bool
    """Whether the bound is the exact expectation."""
    status: judging.Status
    reason: str | None
    lower: judging.Ruling | None
    """On the study's lower bound, if it has one."""
    tail: judging.TailRuling | None
    """On the bound that holds with probability 1 - `delta`, if that was given."""
    approximate: int
    """In how many repeats the minimiser was not certified to be exact."""
    shortfall: float
    """On average, how far at most its mean loss on the sample was above the least."""
    trials: Floats = attrs.field(repr=False, eq=False)
    """The excess risk of each repeat."""


def risk_curve(
    study: Study,
    samples: Sequence[int],
    *,
    repeats: int = 100,
    seed: int = 0,
    delta: float | None = None,
    checks: int | None = None,
    progress: Callable[[], object] = lambda: None,
) -> list[Point]:
    """A trial's random stream depends on the seed, the sample size and the repeat alone.

    With `delta`, it also judges the bound that holds with probability 1 - `delta`.
    `checks` is how many points share the chance 10⁻⁶ of a false alarm: by default, these.
    `progress` is called after each trial.
    """
    check_plan(study, samples, repeats, seed, delta)
    points = []
    for size in samples:
        trials = np.empty((2, repeats))
        with blame(f"The study {type(study).__name__}, on {size:,} examples,"):
            for repeat in range(repeats):
                trial = study.trial(size, np.random.default_rng([seed, size, repeat, 1]))
                trials[:, repeat] = trial.excess, trial.shortfall
                progress()
            points.append(_summarise(study, size, trials, delta, checks or len(samples)))
    return points


def check_plan(
    study: Study, samples: Sequence[int], repeats: int, seed: int, delta: float | None
) -> None:
    if delta is not None and not 1e-12 <= delta < 1:
        raise InputError(f"`delta` must be at least 1e-12 and under 1, not {delta:g}")
    if not 2 <= repeats <= MAX_REPEATS:
        raise InputError(f"`repeats` must be from 2 to {MAX_REPEATS:,}, not {repeats:,}")
    if not len(samples) or not all(1 <= size <= MAX_SAMPLES for size in samples):
        raise InputError(f"`samples` must list one or more sizes from 1 to {MAX_SAMPLES:,}")
    if seed < 0:
        raise InputError("`seed` cannot be negative")
    with blame(f"The study {type(study).__name__}, in `check`,"):
        for size in samples:
            study.check(size)


def decay_exponent(points: Sequence[Point]) -> float | None:
    """The slope of log excess risk against log N, where there are two sizes and no zero."""
    law = power_law([point.samples for point in points], [point.excess for point in points])
    return law.exponent if law else None


def _summarise(study: Study, size: int, trials: Floats, delta: float | None, points: int) -> Point:
    (excess, shortfall), least = trials, study.least_excess()
    if not (valid := np.isfinite(excess) & (excess >= least) & (shortfall >= 0)).all():
        repeat = valid.argmin()
        raise StrategyError(
            f"The study {type(study).__name__} gave an excess risk of {excess[repeat]:g} and a"
            f" shortfall of {shortfall[repeat]:g} on {size:,} examples. The risk must be finite and"
            f" at least {least:g}, and the shortfall at least 0."
        )
    mean, reach = float(excess.mean()), float(half_width(excess.std(ddof=1), len(excess)))
    # The bounds allow an approximate minimiser its shortfall on top.
    allowed = np.maximum(excess - shortfall, least)
    tests = points * (2 + bool(study.lower_statement) + (delta is not None))
    upper = judging.in_expectation(study, size, allowed, tests)
    return Point(
        samples=int(size),
        excess=mean,
        low=max(mean - reach, least),
        high=mean + reach,
        equality=upper.bound is not None and study.variance(size) is not None,
        **attrs.asdict(upper),
        lower=judging.from_below(study, size, excess, tests) if study.lower_statement else None,
        tail=None if delta is None else judging.in_probability(study, size, allowed, delta, tests),
        approximate=int((shortfall > _EXACT).sum()),
        shortfall=float(shortfall.mean()),
        trials=excess,
    )
