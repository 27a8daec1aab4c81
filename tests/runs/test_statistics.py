import numpy as np
import pytest
from scipy import stats

from olgame import Comparator
from olgame.runs.batches import Batch
from olgame.runs.records import MatchResult
from olgame.runs.statistics import Estimate, estimate, fit_growth, summarise_repeats

HORIZONS = np.array([100, 1000, 10_000])


def growth_of(regrets, **swept):
    """The fit to regrets given a row for each horizon and a column for each repeat."""
    return fit_growth(summarise_repeats(matches_of(regrets, **swept)))[0]


def matches_of(regrets, **swept):
    same = {"player": "p", "adversary": "a", "game": "experts", "bounds": [], "number": 0}
    return [
        Batch.of(
            [
                MatchResult(
                    **same,
                    repeat=repeat,
                    sweep={"rounds": rounds, **swept},
                    rounds=rounds,
                    loss=regret + 7,
                    comparator=Comparator("best", 7),
                )
                for repeat, regret in enumerate(row[start : start + 8], start)
            ]
        )
        for rounds, row in zip(HORIZONS.tolist(), regrets, strict=True)
        for start in range(0, len(row), 8)
    ]


def test_the_interval_is_students():
    sample = [3.0, 5.5, 4.0, 9.0]
    found = estimate(sample)
    assert (found.low, found.high) == pytest.approx(
        stats.ttest_1samp(sample, 0).confidence_interval()
    )
    assert estimate([3.0]) == Estimate(3.0, None, None)


def test_a_power_law_is_recovered():
    growth = growth_of(3 * HORIZONS[:, None] ** 0.5)
    assert (growth.exponent, growth.coefficient) == pytest.approx((0.5, 3))
    assert growth.low is None


def test_regret_that_is_not_positive_has_no_exponent():
    growth = growth_of([[1.0], [0.0], [2.0]])
    assert growth.exponent is None
    assert "not positive" in growth.reason


def test_other_swept_keys_get_fits_of_their_own():
    column = HORIZONS[:, None]
    matches = matches_of(column**0.5, eta=1) + matches_of(column**1.0, eta=2)
    fits = {fit.sweep["eta"]: fit.exponent for fit in fit_growth(summarise_repeats(matches))}
    assert fits == pytest.approx({1: 0.5, 2: 1.0})


def test_the_exponents_interval_covers_the_truth_when_repeats_share_their_seeds():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(400):
        # One random walk a repeat, seen at each horizon: E|Sₙ| is proportional to √n.
        steps = rng.standard_normal((3, 20)) * np.sqrt(np.diff(HORIZONS, prepend=0))[:, None]
        growth = growth_of(np.abs(steps.cumsum(axis=0)))
        covered += growth.low <= 0.5 <= growth.high
    assert 0.91 <= covered / 400 <= 0.99
