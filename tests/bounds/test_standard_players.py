import numpy as np
from bounds.registry import covers
from hypothesis import given
from hypothesis import strategies as st

from olgame import Classification, Regression
from olgame.players import (
    AdaHedge,
    AnytimeHedge,
    Exp3,
    ExponentiatedGradient,
    FollowThePerturbedLeader,
    FollowTheRegularisedLeader,
    KTBetting,
    OnlineNewtonStep,
    PassiveAggressive,
    VovkAzouryWarmuth,
    Winnow,
)
from olgame.testing import (
    Case,
    adaptive_adversaries,
    assert_bound,
    convex_losses,
    expert_losses,
    labelled_sequences,
    separable_sequences,
    sequences,
)

SIZES = st.sampled_from([1.0, 0.2, 5.0])
NORMS = st.sampled_from(["l2", "l1"])
STEPS = st.sampled_from([None, 0.05, 3.0])
RANGES = st.sampled_from([(0.0, 1.0), (-3.0, 5.0), (9000.0, 9000.25)])
SOLVED_ROUNDS = 8  # a solver runs at each prefix


def fixed_or_adaptive(cases):
    return cases | adaptive_adversaries(cases)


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


@st.composite
def disjunctions(draw):
    dim = draw(st.integers(1, 16))
    rows = draw(st.lists(st.sets(st.integers(0, dim - 1)), min_size=1, max_size=40))
    hidden = draw(st.sets(st.integers(0, dim - 1), max_size=3))
    inputs = [np.isin(range(dim), list(row)).astype(float).tolist() for row in rows]
    return Case(Classification(), inputs=inputs, outcomes=[1 if r & hidden else -1 for r in rows])


@covers(AnytimeHedge, "anytime-hedge")
@given(fixed_or_adaptive(panels()))
def test_anytime_hedge(case):
    assert_bound(AnytimeHedge(), case)


@covers(AdaHedge, "adahedge")
@given(fixed_or_adaptive(panels()))
def test_adahedge(case):
    assert_bound(AdaHedge(), case)


@covers(FollowThePerturbedLeader, "perturbed-leader", examples=8)
@given(fixed_or_adaptive(panels(max_rounds=20)), STEPS)
def test_perturbed_leader_with_fresh_noise(case, eta):
    assert_bound(FollowThePerturbedLeader(eta), case)


@covers(FollowThePerturbedLeader, "perturbed-leader", examples=5)
@given(panels(max_rounds=20))
def test_perturbed_leader_with_noise_drawn_once(case):
    assert_bound(FollowThePerturbedLeader(fresh_noise=False), case)


@covers(Exp3, "exp3", examples=10)
@given(panels(feedback=st.sampled_from(["bandit", "full"])), STEPS)
def test_exp3(case, eta):
    assert_bound(Exp3(eta), case)


@covers(ExponentiatedGradient, "exponentiated-gradient", examples=20)
@given(points(norm="l1") | regressions(norm=st.just("l1")), STEPS)
def test_exponentiated_gradient(case, eta):
    assert_bound(ExponentiatedGradient(eta), case)


@covers(FollowTheRegularisedLeader, "regularised-leader", examples=20)
@given(points() | regressions(), STEPS, st.booleans())
def test_regularised_leader(case, eta, anytime):
    assert_bound(FollowTheRegularisedLeader(None if anytime else eta, anytime), case)


@covers(KTBetting, "kt-betting", examples=20)
@given(points() | regressions(["absolute"]))
def test_kt_betting(case):
    assert_bound(KTBetting(), case)


@covers(OnlineNewtonStep, "online-newton-step", examples=20)
@given(
    points(["quadratic"], "l2")
    | regressions(["square"], st.just("l2"))
    | labelled_sequences(SIZES, loss="logistic", ball=SIZES, max_rounds=SOLVED_ROUNDS)
)
def test_online_newton_step(case):
    assert_bound(OnlineNewtonStep(), case)


@covers(VovkAzouryWarmuth, "vovk-azoury-warmuth", examples=15)
@given(fixed_or_adaptive(regressions(["square"])), SIZES)
def test_vovk_azoury_warmuth(case, ridge):
    assert_bound(VovkAzouryWarmuth(ridge), case)


@covers(Winnow, "winnow")
@given(fixed_or_adaptive(disjunctions()))
def test_winnow(case):
    assert_bound(Winnow(), case)


@covers(PassiveAggressive, "radius-margin", examples=10)
@given(fixed_or_adaptive(separable_sequences(max_rounds=SOLVED_ROUNDS)))
def test_passive_aggressive(case):
    assert_bound(PassiveAggressive(), case)


@covers(PassiveAggressive, "passive-aggressive", examples=10)
@given(fixed_or_adaptive(labelled_sequences(SIZES, max_rounds=SOLVED_ROUNDS)), SIZES)
def test_passive_aggressive_with_a_cap(case, cap):
    assert_bound(PassiveAggressive(cap), case)
