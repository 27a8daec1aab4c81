"""Hypothesis strategies that the tests of several players share."""

from hypothesis import strategies as st

from olgame import Regression
from olgame.testing import adaptive_adversaries, convex_losses, expert_losses, sequences

SIZES = st.sampled_from([1.0, 0.2, 5.0])
NORMS = st.sampled_from(["l2", "l1"])
STEPS = st.sampled_from([None, 0.05, 3.0])
RANGES = st.sampled_from([(0.0, 1.0), (-3.0, 5.0), (9000.0, 9000.25)])
SCHEDULES = st.sampled_from([{}, {"anytime": True}, {"eta": 0.05}, {"eta": 3.0}])
SOLVED_ROUNDS = 8  # a solver runs at each prefix


def fixed_or_adaptive(cases, max_rounds=30):
    return cases | adaptive_adversaries(cases, max_rounds=max_rounds)


def solved(cases):
    return fixed_or_adaptive(cases, SOLVED_ROUNDS)


def panels(**settings):
    return expert_losses(st.integers(1, 5), loss_range=RANGES, **settings)


def regressions(losses=("square", "absolute"), norm=NORMS):
    sizes = dict.fromkeys(("ball", "radius", "label_range"), SIZES)
    choices = {"loss": st.sampled_from(losses), "norm": norm, "bias": st.booleans()}
    games = st.builds(Regression, st.integers(1, 3), **sizes, **choices)
    return sequences(games, max_rounds=SOLVED_ROUNDS)


def points(losses=("linear", "quadratic"), norm=NORMS):
    return fixed_or_adaptive(
        convex_losses(SIZES, loss=st.sampled_from(losses), ball=SIZES, norm=norm)
    )
