"""What the strategies draw keeps its hypotheses, by checks that do not use olgame's solvers."""

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, find, given, settings
from hypothesis import strategies as st
from scipy import optimize

import olgame
from olgame import kernels, testing
from olgame.players import GradientDescent, Halving, Hedge, Perceptron
from olgame.testing import Case

SEEDED = settings(
    max_examples=40,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
ROUNDING = 1 + 1e-9


def margin_of(signed):
    """The distance from the origin to the hull of the rows y·x, which is the largest margin."""
    system = np.vstack([signed.T, np.ones(len(signed))])
    shares = optimize.lsq_linear(system, np.eye(len(system))[-1], (0, np.inf), "bvls", tol=1e-14).x
    return np.linalg.norm(shares @ signed / shares.sum())


@SEEDED
@given(st.data(), st.floats(0.01, 100), st.sampled_from([1.0, 0.5, 0.1, 0.001]), st.booleans())
def test_separable_sequences_keep_their_radius_and_margin(data, radius, share, adaptive):
    cases = testing.separable_sequences(radius, share * radius)
    case = data.draw(testing.adaptive_adversaries(cases) if adaptive else cases)
    played = case.play(Perceptron()).transcript
    assert np.linalg.norm(played.inputs, axis=1).max() <= radius * ROUNDING
    assert margin_of(played.inputs * played.outcomes[:, None] / radius) >= share * (1 - 1e-6)


@SEEDED
@given(testing.separable_sequences(2.0, 0.3, kernel=testing.psd_kernels()))
def test_with_a_kernel_the_margin_is_in_its_space(case):
    x, y = np.array(case.inputs), np.array(case.outcomes)
    values, vectors = np.linalg.eigh(case.game.kernel.gram(x, x))
    assert values.min() >= -1e-9 * values.max()
    assert np.linalg.norm(x, axis=1).max() <= 2 * ROUNDING
    assert margin_of(y[:, None] * vectors * np.sqrt(values.clip(0))) >= 0.3 * (1 - 1e-6)


@SEEDED
@given(testing.labelled_sequences(3.0, dim=12, norm=st.sampled_from(["l2", "l1"]), max_rounds=5))
def test_labelled_sequences_keep_the_dual_norm(case):
    order = 2 if case.game.norm == "l2" else np.inf
    assert np.linalg.norm(case.inputs, order, axis=1).max() <= 3 * ROUNDING
    assert np.shape(case.inputs) in [(rounds, 12) for rounds in range(1, 6)]
    assert set(case.outcomes) <= {-1, 1}


@SEEDED
@given(st.data(), st.sampled_from([(0.0, 1.0), (-2.0, 2.0), (0.1, 0.3), (-7.0, -3.0)]))
def test_expert_losses_stay_in_their_range(data, ends):
    cases = testing.expert_losses(3, loss_range=ends)
    losses = (
        data.draw(cases | testing.adaptive_adversaries(cases)).play(Hedge()).transcript.outcomes
    )
    assert losses.shape[1] == 3
    assert ends[0] <= losses.min() <= losses.max() <= ends[1]


@SEEDED
@given(testing.adaptive_adversaries(testing.convex_losses(0.5, dim=3)))
def test_an_adaptive_adversary_plays_only_its_menu(case):
    played = case.play(GradientDescent()).transcript.outcomes
    assert len(played) == case.rounds
    assert all(move in case.outcomes for move in played.tolist())
    assert np.linalg.norm(played, axis=1).max() <= 0.5 * ROUNDING


@SEEDED
@given(testing.sequences(olgame.Regression(2, label_range=4.0, radius=0.5)))
def test_regression_keeps_both_promises(case):
    assert np.abs(case.outcomes).max() <= 4
    assert np.linalg.norm(case.inputs, axis=1).max() <= 0.5 * ROUNDING


REALISABLE = testing.sequences(testing.finite_classes(max_functions=6), realisable=True)


@SEEDED
@given(REALISABLE | testing.adaptive_adversaries(REALISABLE))
def test_a_realisable_sequence_has_a_perfect_function(case):
    table, played = np.array(case.game.table), case.play(Halving()).transcript
    assert len(np.unique(table, axis=0)) == len(table) <= 6
    assert (2 * table[:, np.ravel(played.inputs)] - 1 == played.outcomes).all(axis=1).any()


def test_the_tactics_hurt_the_player():
    menu = {"rounds": 6, "outcomes": [[1.0, 1.0], [0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]}
    played = Case(olgame.Experts(2), tactic="greedy", **menu).play(Hedge()).transcript
    assert (played.outcomes.sum(axis=1) == 1).all()
    assert ((played.outcomes * played.predictions).sum(axis=1) >= 0.5).all()
    # The first round sets w = 1. Both other points are then mistakes, by 3 and by 0.25.
    menu = {"rounds": 2, "inputs": [[1.0], [-3.0], [-0.25]], "outcomes": [1.0, 1.0, 1.0]}
    for tactic, second in [("greedy", -3), ("narrow", -0.25)]:
        match = Case(olgame.Classification(), tactic=tactic, **menu).play(Perceptron())
        assert match.transcript.inputs.ravel().tolist() == [1, second]


def test_cases_shrink_to_few_rounds_and_plain_numbers():
    quick = settings(SEEDED, max_examples=200, phases=[Phase.generate, Phase.shrink])
    case = find(testing.expert_losses(), lambda c: np.sum(c.outcomes) >= 3, settings=quick)
    assert np.size(case.outcomes) <= 6
    assert set(np.ravel(case.outcomes)) <= {0, 1}


@settings(SEEDED, max_examples=25)
@given(
    testing.adaptive_adversaries(testing.labelled_sequences(kernel=testing.psd_kernels()))
    | testing.sequences(testing.finite_classes(binary=False))
    | testing.expert_losses()
    | testing.matches(olgame.Experts(3), olgame.adversaries.RandomSigns())
)
def test_a_printed_case_can_be_pasted_back(case):
    modules = (olgame, kernels, olgame.adversaries, testing)
    names = {name: getattr(module, name) for module in modules for name in module.__all__}
    player = Perceptron() if case.game.kind == "classification" else Hedge()
    assert np.array_equal(eval(repr(case), names).play(player).losses, case.play(player).losses)


class Chess(olgame.Game):
    pass


@pytest.mark.parametrize(
    ("cases", "cause"),
    [
        (testing.separable_sequences(1.0, 2.0), "no point within the radius 1"),
        (testing.separable_sequences(1.0, 2.0, kernel=kernels.Gaussian()), "too wide"),
        (testing.separable_sequences(kernel=kernels.Sigmoid()), "not positive semidefinite"),
        (testing.expert_losses(max_rounds=0), "max_rounds must be"),
        (testing.sequences(olgame.Experts), "an instance of olgame.Game"),
        (testing.sequences(olgame.Experts(), realisable=True), "for finite classes"),
        (testing.sequences(Chess()), "draw the moves yourself"),
        (testing.adaptive_adversaries(testing.finite_classes()), "sequences to choose from"),
    ],
)
def test_impossible_requests_give_the_cause(cases, cause):
    with pytest.raises(olgame.InputError, match=cause):
        settings(SEEDED, phases=[Phase.generate])(given(cases)(lambda case: None))()
