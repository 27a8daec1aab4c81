import numpy as np
from bounds.arenas import NORMS, SCHEDULES, SIZES, SOLVED_ROUNDS, fixed_or_adaptive, solved
from bounds.registry import covers
from hypothesis import given
from hypothesis import strategies as st

from olgame import Classification, Thresholds, players
from olgame.testing import (
    Case,
    assert_bound,
    labelled_sequences,
    psd_kernels,
    separable_sequences,
    sequences,
)

SHORT = {"max_rounds": SOLVED_ROUNDS, "bias": st.booleans()}
MARGINS = st.sampled_from([0.25, 0.5, 0.05])
SEPARABLE = solved(separable_sequences(st.sampled_from([1.0, 3.0]), MARGINS, **SHORT))
NOISY = solved(labelled_sequences(SIZES, ball=SIZES, norm=NORMS, **SHORT))
ON_THE_LINE = sequences(Thresholds(), max_rounds=SOLVED_ROUNDS)
SEPARABLE_BY_KERNEL = solved(separable_sequences(1.0, MARGINS, kernel=psd_kernels(), **SHORT))
NOISY_WITH_KERNEL = solved(labelled_sequences(ball=SIZES, kernel=psd_kernels(), **SHORT))


@st.composite
def disjunctions(draw):
    dim = draw(st.integers(1, 16))
    rows = draw(st.lists(st.sets(st.integers(0, dim - 1)), min_size=1, max_size=40))
    hidden = draw(st.sets(st.integers(0, dim - 1), max_size=3))
    inputs = [np.isin(range(dim), list(row)).astype(float).tolist() for row in rows]
    return Case(Classification(), inputs=inputs, outcomes=[1 if r & hidden else -1 for r in rows])


@covers(players.Perceptron, "radius-margin")
@given(SEPARABLE)
def test_perceptron_on_separable_points(case):
    assert_bound(players.Perceptron(), case, "radius-margin")


@covers(players.Perceptron, "radius-hinge")
@given(NOISY | ON_THE_LINE)
def test_perceptron_on_any_points(case):
    assert_bound(players.Perceptron(), case, "radius-hinge")


@covers(players.KernelPerceptron, "radius-margin")
@given(SEPARABLE_BY_KERNEL)
def test_kernel_perceptron_on_separable_points(case):
    assert_bound(players.KernelPerceptron(), case, "radius-margin")


@covers(players.KernelPerceptron, "radius-hinge")
@given(NOISY_WITH_KERNEL, st.none() | psd_kernels())
def test_kernel_perceptron_on_any_points(case, own_kernel):
    assert_bound(players.KernelPerceptron(own_kernel), case, "radius-hinge")


@covers(players.SGDHinge, "gradient-descent")
@given(NOISY | ON_THE_LINE, SCHEDULES)
def test_sgd_hinge(case, schedule):
    assert_bound(players.SGDHinge(**schedule), case)


@covers(players.SGDHinge, "pegasos")
@given(NOISY, SIZES, st.booleans())
def test_pegasos(case, regularisation, project):
    assert_bound(players.SGDHinge(regularisation=regularisation, project=project), case)


@covers(players.KernelSGDHinge, "gradient-descent")
@given(NOISY_WITH_KERNEL, SCHEDULES)
def test_kernel_sgd_hinge(case, schedule):
    assert_bound(players.KernelSGDHinge(**schedule), case)


@covers(players.KernelSGDHinge, "pegasos")
@given(NOISY_WITH_KERNEL, SIZES)
def test_kernel_pegasos(case, regularisation):
    assert_bound(players.KernelSGDHinge(regularisation=regularisation), case)


@covers(players.PassiveAggressive, "radius-margin")
@given(SEPARABLE)
def test_passive_aggressive(case):
    assert_bound(players.PassiveAggressive(), case)


@covers(players.PassiveAggressive, "passive-aggressive")
@given(NOISY | ON_THE_LINE, SIZES)
def test_passive_aggressive_with_a_cap(case, cap):
    assert_bound(players.PassiveAggressive(cap), case)


@covers(players.Winnow, "winnow")
@given(fixed_or_adaptive(disjunctions()))
def test_winnow(case):
    assert_bound(players.Winnow(), case)
