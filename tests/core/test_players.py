"""The first players' rules, against hand computation and other libraries."""

import numpy as np
import pytest
from sklearn.linear_model import SGDClassifier

import olgame
from olgame import Classification, Convex, Experts, InputError
from olgame.adversaries import Alternating, Margin, Orthogonal, Orthonormal, Replay
from olgame.players import FollowTheLeader, GradientDescent, Hedge, Perceptron, SGDHinge

RNG = np.random.default_rng(0)
X = RNG.normal(size=(200, 4))
Y = np.where(X[:, 0] + 0.5 * RNG.normal(size=200) > 0, 1.0, -1.0)
ONE_EPOCH = {"max_iter": 1, "tol": None, "shuffle": False, "fit_intercept": False}


def play(*arguments, **options):
    return olgame.play(*arguments, **{"compiled": False} | options)


def test_a_score_of_zero_is_a_mistake_and_an_update():
    match = play(Classification(), Perceptron(), Replay([[1.0]], [1]))
    assert (match.loss, match.player.updates, match.player.weights.tolist()) == (1, 1, [1])


@pytest.mark.parametrize("average", [False, True])
def test_the_perceptron_is_scikit_learns(average):
    peer = SGDClassifier(
        "perceptron", penalty=None, learning_rate="constant", eta0=1, average=average, **ONE_EPOCH
    ).fit(X, Y)
    player = play(Classification(), Perceptron(average), Replay(X, Y)).player
    assert player.evaluate(np.eye(4)) == pytest.approx(peer.coef_[0])


def test_regularised_sgd_with_a_constant_step_is_scikit_learns():
    peer = SGDClassifier(alpha=0.3, learning_rate="constant", eta0=0.1, **ONE_EPOCH).fit(X, Y)
    match = play(Classification(), SGDHinge(eta=0.1, regularisation=0.3), Replay(X, Y))
    assert match.player.weights == pytest.approx(peer.coef_[0])
    assert match.bound("pegasos").status == "not-applicable"


@pytest.mark.parametrize("project", [False, True])
def test_pegasos_follows_its_textbook_rule(project):
    weights, penalty = np.zeros(4), 0.0
    for t, (x, y) in enumerate(zip(X, Y, strict=True), start=1):
        penalty += 0.05 * weights @ weights / 2
        weights = (1 - 1 / t) * weights + (y * weights @ x < 1) * y * x / (0.05 * t)
        if project:
            weights /= max(1, np.sqrt(0.05 * weights @ weights))
    player = SGDHinge(regularisation=0.05, project=project)
    played = play(Classification(), player, Replay(X, Y)).player
    assert (*played.weights, played.penalty) == pytest.approx((*weights, penalty))


@pytest.mark.parametrize("step", [0.05, 50.0])
@pytest.mark.parametrize("learner", [SGDHinge, GradientDescent])
def test_projected_descent_follows_its_textbook_rule(learner, step):
    weights = np.zeros(4)
    for x, y in zip(X, Y, strict=True):
        weights = weights + (y * weights @ x < 1) * step * y * x
        weights /= max(1, np.linalg.norm(weights) / 0.5)
    match = play(Classification(loss="hinge", ball=0.5), learner(eta=step), Replay(X, Y))
    assert match.player.weights == pytest.approx(weights)


def test_unstable_regularisation_is_refused():
    with pytest.raises(InputError, match="above 1"):
        SGDHinge(eta=3, regularisation=0.5)
    with pytest.raises(ValueError, match="regularisation"):
        SGDHinge(regularisation=0)


def test_exponential_weights_survive_large_losses():
    match = play(Experts(), Hedge(eta=1), Replay([[800, 801], [0, 0]]))
    assert match.transcript.predictions[1] == pytest.approx([0.731, 0.269], abs=5e-4)


def test_the_best_experts_curve_uses_each_prefixs_own_best():
    assert play(Experts(), Hedge(), Replay([[1, 0], [0, 1]])).curve.best.tolist() == [0, 1]


def test_alternation_costs_the_leader_what_theory_says():
    t = np.arange(1, 51)
    experts, ball = (play(g, FollowTheLeader(), Alternating(), 50) for g in (Experts(), Convex()))
    assert experts.curve.regret == pytest.approx(t / 2 - 1 / 4)
    assert ball.curve.regret == pytest.approx(t - 1 / 2)
    assert (
        play(Experts(), Hedge(), Alternating(), 50).bound("alternation").status == "not-applicable"
    )


def test_the_leaders_regret_on_square_losses_is_its_weighted_loss():
    match = play(Convex(loss="quadratic", ball=10), FollowTheLeader(), Replay(X))
    assert match.curve.regret == pytest.approx(np.cumsum(match.losses / np.arange(1, 201)))


def test_the_leader_of_a_convex_classification_loss_is_least_squares():
    game = Classification(loss="square", ball=100)
    scores = play(game, FollowTheLeader(), Replay(X[:12], Y[:12])).transcript.predictions
    expected = [X[t] @ np.linalg.lstsq(X[:t], Y[:t])[0] for t in range(6, 12)]
    assert scores[6:] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("player", [GradientDescent(), FollowTheLeader()])
def test_orthogonal_gradients_force_exactly_w_g_root_t(player):
    match = play(Convex(3, ball=2, radius=0.5), player, Orthogonal(), 100)
    assert match.curve.regret == pytest.approx(np.sqrt(np.arange(1, 101)))


def test_orthonormal_inputs_attain_the_bound_without_an_off_by_one():
    match = play(Classification(), Perceptron(), Orthonormal(radius=1, margin=0.1), 150)
    verdict = match.bound("radius-margin")
    assert (match.loss, verdict.status, verdict.value) == (100, "holds", pytest.approx(100, 1e-9))


@pytest.mark.parametrize("dim", [1, 2, 7])
@pytest.mark.parametrize("adaptive", [False, True])
def test_the_margin_adversary_keeps_its_promises(dim, adaptive):
    match = play(Classification(dim), Perceptron(), Margin(2, 0.3, adaptive), 40)
    x, y = match.transcript.inputs, match.transcript.outcomes
    assert np.linalg.norm(x, axis=1).max() <= 2 + 1e-12
    assert (y * (x @ match.adversary.separator)).min() >= 0.3 - 1e-12


def test_a_bias_counts_towards_the_radius_and_the_margin():
    cycle = Replay([[0.0], [1 / 8]], [-1, 1], passes="until-clean")
    match = play(Classification(bias=True), Perceptron(), cycle)
    assert (match.loss, match.prefix().radius ** 2) == pytest.approx((131, 1 + 1 / 64))
    assert match.bound("radius-margin").status == "holds"
