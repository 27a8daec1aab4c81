import numpy as np
import pytest
from scipy import optimize

import olgame
from olgame import Regression, play
from olgame.adversaries import Dataset, NoisyLinear, Replay
from olgame.players import GradientDescent, VovkAzouryWarmuth

RNG = np.random.default_rng(0)
X = RNG.standard_normal((30, 2))
Y = X @ [3.0, -1.0] + 5 + RNG.standard_normal(30)
WITH_ONES = np.column_stack([X, np.ones(30)])


def replayed(game, *moves, **options):
    return play(game, VovkAzouryWarmuth(), Replay(*moves, **options), compiled=False)


def test_a_wide_ball_holds_the_least_squares_fit():
    match = replayed(Regression(ball=100, bias=True), X, Y)
    weights, residual, *_ = np.linalg.lstsq(WITH_ONES, Y)
    assert match.losses == pytest.approx((match.transcript.predictions - Y) ** 2)
    assert match.comparator.exact
    assert match.comparator.loss == pytest.approx(residual[0])
    assert match.comparator.action == pytest.approx(weights, abs=1e-4)


def test_absolute_loss_is_compared_with_least_absolute_deviations():
    match = replayed(Regression(ball=100, bias=True, loss="absolute"), X, Y)
    dual = optimize.linprog(-Y, A_eq=WITH_ONES.T, b_eq=np.zeros(3), bounds=(-1, 1))
    assert match.losses == pytest.approx(np.abs(match.transcript.predictions - Y))
    assert match.comparator.loss == pytest.approx(-dual.fun, rel=1e-6)


def test_held_out_error_is_the_mean_loss():
    match = replayed(Regression(), X[:20], Y[:20], test=(X[20:], Y[20:]))
    gram, moments = np.eye(2) + X[:20].T @ X[:20], X[:20].T @ Y[:20]
    predictions = [x @ np.linalg.solve(gram + np.outer(x, x), moments) for x in X[20:]]
    assert match.test_error == pytest.approx(np.mean((predictions - Y[20:]) ** 2))


def test_the_label_range_comes_from_the_data_or_is_checked_against_it():
    assert replayed(Regression(), X, Y).game.label_range == np.abs(Y).max()
    assert "labels within ±2" in replayed(Regression(label_range=2), X, Y).notes[0]


def test_bad_settings_and_labels_are_refused():
    with pytest.raises(olgame.InputError, match="hinge loss needs labels"):
        Regression(loss="hinge")
    with pytest.raises(olgame.InputError, match="one label a round"):
        replayed(Regression(), X, X)
    with pytest.raises(olgame.OlgameError, match="nan"):
        replayed(Regression(), X, np.where(np.arange(30) == 9, np.nan, Y))


@pytest.mark.parametrize(("norm", "order"), [("l2", 2), ("l1", 1)])
def test_noisy_linear_keeps_its_promises(norm, order):
    game = Regression(6, ball=3, radius=2, norm=norm)
    match = play(game, GradientDescent(), NoisyLinear(0.5, relevant=2), 300, compiled=False)
    truth, played = match.adversary.truth, match.transcript
    noise = played.outcomes - played.inputs @ truth
    assert match.notes == []
    assert np.count_nonzero(truth) == 2
    assert np.linalg.norm(truth, order) == pytest.approx(3)
    assert (noise.min(), noise.max()) == pytest.approx((-0.5, 0.5), abs=0.02)


def test_wine_quality(data_dir):
    table = np.loadtxt(data_dir / "winequality-red.csv", delimiter=",")
    wine = Dataset(data_dir / "winequality-red.csv")
    match = play(Regression(ball=100), VovkAzouryWarmuth(), wine, compiled=False)
    assert match.comparator.loss == pytest.approx(
        np.linalg.lstsq(table[:, :-1], table[:, -1])[1][0]
    )
    assert match.bounds[0].status == "holds"
