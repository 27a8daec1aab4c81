import math

import numpy as np
import pytest
from scipy import sparse, special
from sklearn.linear_model import Perceptron as ScikitPerceptron

import olgame
from olgame import Classification, InputError, Multiclass
from olgame.adversaries import Replay
from olgame.kernels import Custom, Gaussian, Polynomial, polynomial_features
from olgame.players import (
    KernelPerceptron,
    MulticlassHinge,
    MulticlassPerceptron,
    Perceptron,
    Softmax,
    _learners,
)

RNG = np.random.default_rng(0)
X, HELD = RNG.normal(size=(120, 3)), RNG.normal(size=(40, 3))
TRUTH = RNG.normal(size=(3, 4))
Y, HELD_Y = ((x @ TRUTH + 0.5 * RNG.normal(size=(len(x), 4))).argmax(axis=1) for x in (X, HELD))


@pytest.fixture(autouse=True)
def _short_blocks(monkeypatch):
    monkeypatch.setattr(_learners, "_BLOCK", 32)


def play(player, x=X, y=Y, game=None, compiled=False, test=None, passes=1, **options):
    rows = Replay(x, y, test=test, passes=passes)
    return olgame.play(game or Multiclass(), player, rows, compiled=compiled, **options)


def scores(match):
    return match.transcript.predictions


def textbook(pull, ball=math.inf):
    """The weights before the first round and after each."""
    iterates = [np.zeros((4, 3))]
    for x, y in zip(X, Y, strict=True):
        weights = iterates[-1] + np.outer(pull(iterates[-1] @ x, y), x)
        iterates.append(weights / max(1, np.linalg.norm(weights) / ball))
    return np.array(iterates)


def against_the_rival(lead, step=1.0):
    def pull(scores, y):
        rival = max((c for c in range(4) if c != y), key=scores.__getitem__)
        return step * (np.eye(4)[y] - np.eye(4)[rival]) * (scores[y] - scores[rival] <= lead)

    return pull


def toward_the_truth(scores, y):
    return 0.3 * (np.eye(4)[y] - special.softmax(scores))


@pytest.mark.parametrize("average", [False, True])
@pytest.mark.parametrize(
    ("player", "keys", "iterates"),
    [
        (Perceptron, {}, textbook(against_the_rival(0))),
        (MulticlassPerceptron, {"margin": 2.0}, textbook(against_the_rival(2))),
        (MulticlassHinge, {"eta": 0.3}, textbook(against_the_rival(1, 0.3), ball=1.5)),
        (Softmax, {"eta": 0.3}, textbook(toward_the_truth, ball=1.5)),
    ],
)
def test_a_player_follows_its_textbook_rule(player, keys, iterates, average):
    match = play(player(average=average, **keys), game=Multiclass(ball=1.5), test=(HELD, HELD_Y))
    assert scores(match) == pytest.approx(np.einsum("tcd,td->tc", iterates[:-1], X))
    batch = iterates[1:].mean(axis=0) if average else iterates[-1]
    assert match.player.hypothesis == pytest.approx(batch)
    assert match.test_error == np.mean((HELD @ batch.T).argmax(axis=1) != HELD_Y)


def test_a_random_iterate_is_one_that_predicted_and_follows_the_seed():
    iterates, player = textbook(toward_the_truth, 1.0), Softmax(eta=0.3, random_iterate=True)
    drawn = [play(player, seed=seed).player.hypothesis for seed in (0, 0, 1, 2, 3)]
    distances = np.array([np.abs(iterates[:-1] - each).max(axis=(1, 2)) for each in drawn])
    assert distances.min(axis=1) == pytest.approx(0, abs=1e-9)
    rounds = distances.argmin(axis=1)
    assert rounds[0] == rounds[1]
    assert len(set(rounds)) > 2


def test_one_against_the_rest_is_scikit_learns_perceptron():
    peer = ScikitPerceptron(fit_intercept=False, shuffle=False, max_iter=2, tol=None).fit(X, Y)
    match = play(Perceptron(one_vs_rest=True), passes=2)
    assert match.player.hypothesis == pytest.approx(peer.coef_)


def test_one_against_the_rest_counts_the_updates_of_its_binary_players():
    match = play(KernelPerceptron(Gaussian(), one_vs_rest=True))
    binary = [
        play(KernelPerceptron(Gaussian()), y=np.where(c == Y, 1, -1), game=Classification())
        for c in range(4)
    ]
    assert scores(match) == pytest.approx(np.column_stack([scores(each) for each in binary]))
    assert match.player.updates == sum(each.loss for each in binary)
    assert match.player.updates == np.abs(match.player.hypothesis.coefficients).sum()


@pytest.mark.parametrize(
    ("player", "keys"),
    [
        (MulticlassPerceptron, {"average": True}),
        (MulticlassPerceptron, {"one_vs_rest": True, "margin": 1.0}),
        (MulticlassHinge, {"eta": 2.0, "average": True}),
        (Softmax, {"anytime": True, "random_iterate": True}),
    ],
)
def test_a_kernel_player_is_the_linear_one_on_the_feature_map(player, keys):
    features, held = (polynomial_features(x, 2, 1.0) for x in (X, HELD))
    ours = play(player(Polynomial(2, 1.0), **keys), passes=2)
    linear = play(player(**keys), features, passes=2)
    assert scores(ours) == pytest.approx(scores(linear), abs=1e-8)
    assert ours.player.evaluate(HELD) == pytest.approx(linear.player.evaluate(held))


@pytest.mark.parametrize("player", [Perceptron(), Softmax(), KernelPerceptron()])
def test_sparse_rows_play_as_dense_ones(player):
    rows = X * (abs(X) > 0.3)
    assert scores(play(player, sparse.csr_array(rows))) == pytest.approx(scores(play(player, rows)))


def test_the_bound_is_attained_on_orthonormal_inputs_of_two_classes():
    # The best weights are ±(1, …, 1)/√(2n) with the labels' signs, so γ² = 2/n.
    verdict = play(Perceptron(), np.eye(6), [0, 1, 1, 0, 1, 0]).bound("radius-margin")
    assert (verdict.status, verdict.observed) == ("holds", 6)
    assert verdict.value == pytest.approx(6)


def test_one_against_the_rest_attains_the_sum_of_its_binary_bounds():
    match = play(Perceptron(one_vs_rest=True), np.eye(5), [0, 1, 2, 0, 1])
    assert match.bound("radius-margin").observed == 15
    assert match.bound("radius-margin").value == pytest.approx(15)


def test_a_budget_caps_the_support_and_voids_the_bound():
    match = play(KernelPerceptron(budget=7))
    assert match.counters["support"].max() == 7
    assert "budget of 7" in match.bound("radius-margin").reason


def test_softmax_gives_probabilities():
    weights = textbook(toward_the_truth, 1.0)[-1]
    found = play(Softmax(eta=0.3)).player.probabilities(HELD)
    odds = np.exp(HELD @ weights.T)
    assert found == pytest.approx(odds / odds.sum(axis=1, keepdims=True))


def test_strings_have_many_classes():
    game = Multiclass(kernel=Custom(lambda s, t: len(set(s) & set(t))))
    words, held = ["cat", "dog", "emu"], (["act", "god", "me"], [0, 1, 2])
    match = play(KernelPerceptron(), words, [0, 1, 2], game, test=held, passes=2)
    assert (match.loss, match.comparator.loss, match.test_error) == (3, 0, 0)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: play(Softmax(budget=3)), "needs a `kernel`"),
        (lambda: play(Softmax(), sparse.eye_array(2, 10**6), [0, 999]), "linear `kernel`"),
        (lambda: play(Softmax(), ["a", "b"], [0, 1]), "needs a `kernel`"),
        (lambda: play(Softmax(), y=np.sign(X[:, 0]), game=Classification()), "multiclass"),
        (lambda: play(olgame.players.GradientDescent(), game=Multiclass(loss="hinge")), "softmax"),
    ],
)
def test_what_cannot_work_is_refused(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()


def test_compiled_play_is_interpreted_play():
    player, game = Softmax(average=True), Multiclass(loss="logistic")
    fast, slow = (play(player, game=game, compiled=speed) for speed in (True, False))
    assert fast.losses == pytest.approx(slow.losses)
    assert fast.player.hypothesis == pytest.approx(slow.player.hypothesis)
