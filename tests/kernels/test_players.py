import math

import attrs
import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_svmlight_file

import olgame
from olgame import Classification, InputError, Thresholds
from olgame.adversaries import Circles, Dyadic, Orthonormal, Replay
from olgame.kernels import (
    Bilinear,
    Custom,
    Gaussian,
    Linear,
    Polynomial,
    Sigmoid,
    polynomial_features,
)
from olgame.players import KernelPerceptron, Perceptron, SGDHinge, _learners
from olgame.players.kernel_sgd_hinge import KernelSGDHinge

RNG = np.random.default_rng(0)
X, HELD = RNG.normal(size=(150, 3)), RNG.normal(size=(20, 3))
Y = np.sign(X[:, 0] * X[:, 1] + 0.3 * RNG.normal(size=150))
QUADRATIC = Polynomial(2, 1.0)
FEATURES, HELD_FEATURES = polynomial_features(X, 2, 1.0), polynomial_features(HELD, 2, 1.0)


@pytest.fixture(autouse=True)
def _short_blocks(monkeypatch):
    monkeypatch.setattr(_learners, "_BLOCK", 32)


def play(player, adversary, game=None, compiled=False, **options):
    return olgame.play(game or Classification(), player, adversary, compiled=compiled, **options)


def scores(match):
    return match.transcript.predictions


def widened(rows):
    return sparse.hstack([sparse.csr_array((len(rows), 5000)), sparse.csr_array(rows)], "csr")


@pytest.mark.parametrize(
    ("kernel", "mistakes"), [(Polynomial(2), 82), (Polynomial(3, 1), 70), (Gaussian(1), 75)]
)
def test_mistakes_on_heart_scale(data_dir, kernel, mistakes):
    match = play(KernelPerceptron(kernel), Replay(*load_svmlight_file(data_dir / "heart_scale")))
    assert match.loss == mistakes
    assert match.bound("radius-margin").status == "holds"


@pytest.mark.parametrize("kernel", [QUADRATIC, Custom(lambda u, v: (u @ v + 1) ** 2)])
@pytest.mark.parametrize("average", [False, True])
def test_it_is_the_perceptron_on_the_feature_map(kernel, average):
    keys = {"passes": 3, "shuffle": True}
    ours = play(KernelPerceptron(kernel, average=average), Replay(X, Y, **keys))
    linear = play(Perceptron(average=average), Replay(FEATURES, Y, **keys))
    assert scores(ours) == pytest.approx(scores(linear))
    assert ours.player.evaluate(HELD) == pytest.approx(linear.player.evaluate(HELD_FEATURES))


def test_its_margin_and_radius_are_those_of_the_feature_map():
    labels = np.sign(X[:, 0] * X[:, 1])
    ours = play(KernelPerceptron(QUADRATIC), Replay(X, labels))
    linear = play(Perceptron(), Replay(FEATURES, labels))
    for name in ("radius-margin", "radius-hinge"):
        assert ours.bound(name).value == pytest.approx(linear.bound(name).value, rel=1e-5)


def test_the_gaussian_margin_of_two_opposite_points_is_half_their_distance():
    match = play(KernelPerceptron(3 * Gaussian()), Replay([0.0, 2.0], [1, -1]))
    details = match.bound("radius-margin").details
    assert details["radius"] == pytest.approx(math.sqrt(3))
    assert details["margin"] == pytest.approx(math.sqrt(3 * (2 - 2 * math.exp(-2))) / 2)


def test_a_scenario_combines_kernels_with_the_users_own(tmp_path):
    (tmp_path / "own_kernel.py").write_text(
        "import olgame\n"
        "class Least(olgame.Kernel):\n"
        "    def value(self, u, v):\n"
        "        return min(u[0], v[0])\n"
    )
    (tmp_path / "study.toml").write_text(
        """
        [[players]]
        kind = "kernel-perceptron"
        kernel.kind = "sum"
        kernel.left = { kind = "scaled", factor = 2, kernel = "own_kernel.py:Least" }
        kernel.right.kind = "product"
        kernel.right.left = "linear"
        kernel.right.right = { kind = "bilinear", matrix = [[3]] }
        [[adversaries]]
        kind = "replay"
        inputs = [[1], [2]]
        outcomes = [1, -1]
        """
    )
    (match,) = olgame.run(tmp_path / "study.toml").matches
    # k(u, v) = 2·min(u, v) + 3u²v², and the widest f meets both labels with equality.
    gram, labels = np.array([[5, 14], [14, 52]]), np.array([1, -1])
    assert match.bounds[0].value == pytest.approx(52 * labels @ np.linalg.solve(gram, labels))


def test_the_coefficients_count_the_updates_even_where_labels_conflict():
    inputs, labels = np.vstack([X, X[:30]]), np.r_[Y, -Y[:30]]
    match = play(KernelPerceptron(Gaussian()), Replay(inputs, labels, passes=5))
    f = match.player.hypothesis
    assert np.abs(f.coefficients).sum() == match.player.updates == match.loss
    assert len(f.points) == match.player.support < match.loss
    assert f(HELD[0]) == pytest.approx(match.player.score(HELD[0]))


def test_the_linear_kernel_meets_its_bound_with_equality():
    match = play(
        KernelPerceptron(Linear()), Orthonormal(), Classification(radius=1, margin=0.25), rounds=16
    )
    verdict = match.bound("radius-margin")
    assert (verdict.status, verdict.observed) == ("holds", 16)
    assert verdict.value == pytest.approx(16)


def test_the_sigmoid_plays_without_a_guarantee():
    match = play(KernelPerceptron(Sigmoid()), Replay([1.0, 2.0], [1, -1]))
    assert match.loss == 2
    for name in ("radius-margin", "radius-hinge"):
        assert match.bound(name).status == "not-applicable"
        assert "-0.091" in match.bound(name).reason


def test_a_gaussian_comparator_fits_any_distinct_points():
    match = play(KernelPerceptron(), Replay(X[:, :1], Y), Classification(kernel=Gaussian(5.0)))
    assert (match.comparator.loss, match.comparator.lower) == (0, 0)


@pytest.mark.parametrize("game", [Thresholds(), Classification()])
@pytest.mark.parametrize(
    "player",
    [
        *map(KernelPerceptron, [Linear(), Polynomial(3), QUADRATIC, Gaussian(), Sigmoid()]),
        KernelSGDHinge(budget=10),
    ],
)
def test_every_round_is_a_mistake_against_the_dyadic_adversary(player, game):
    match = play(player, Dyadic(), game, rounds=100)
    assert (match.loss, match.comparator.loss) == (100, 0)
    assert any("rounded" in note for note in match.notes)
    assert "violated" not in {verdict.status for verdict in match.bounds}


def test_it_plays_on_strings():
    kernel = Custom(lambda s, t: len(set(s) & set(t)))
    words = Replay(["cat", "dog", "act", "fog"], [1, -1, 1, -1], test=(["tab", "go"], [1, -1]))
    match = play(KernelPerceptron(), words, Classification(kernel=kernel))
    assert (match.loss, match.comparator.loss, match.test_error) == (2, 0, 0)
    assert match.player.hypothesis("tag") == 2 - 1
    assert match.bound("radius-margin").status == "holds"


@pytest.mark.parametrize(
    ("game", "keys"),
    [
        (Classification(loss="hinge", ball=0.7), {}),
        (Classification(loss="hinge", ball=0.01), {"eta": 5.0}),
        (Classification(), {"regularisation": 0.1}),
    ],
)
def test_kernel_sgd_is_sgd_on_the_feature_map(game, keys):
    ours = play(KernelSGDHinge(QUADRATIC, average=True, **keys), Replay(X, Y), game)
    linear = play(SGDHinge(**keys), Replay(FEATURES, Y), game, snapshots=range(1, len(Y) + 1))
    assert scores(ours) == pytest.approx(scores(linear))
    mean = np.mean([player.weights for player in linear.snapshots.values()], axis=0)
    assert ours.player.evaluate(HELD) == pytest.approx(HELD_FEATURES @ mean)
    mine, theirs = ours.check(ours.claims[0], []), linear.check(linear.claims[0], [])
    assert (mine.value, mine.observed) == pytest.approx((theirs.value, theirs.observed), rel=1e-5)


def test_a_budget_keeps_the_latest_mistakes():
    match = play(KernelPerceptron(QUADRATIC, budget=5), Replay(X, Y))
    kept, expected = [], []
    for t in range(len(Y)):
        expected.append(sum(Y[s] * (X[s] @ X[t] + 1) ** 2 for s in kept))
        if Y[t] * expected[-1] <= 0:
            kept = [*kept[-4:], t]
    assert scores(match) == pytest.approx(expected)
    assert match.counters["support"].max() == 5
    assert "budget of 5" in match.bound("radius-hinge").reason
    roomy = play(KernelPerceptron(QUADRATIC, budget=500), Replay(X, Y))
    assert roomy.bound("radius-hinge").status == "holds"


def test_descent_on_a_budget_knows_its_norm():
    match = play(KernelSGDHinge(Gaussian(), eta=0.5, budget=8), Replay(X, Y, passes=2))
    assert match.player.dropped > 50
    assert math.sqrt(match.player.f.squared_norm) == pytest.approx(match.player.hypothesis.norm)


@pytest.mark.parametrize("budget", [None, 6])
def test_wide_sparse_rows_play_as_their_dense_form(budget):
    rows, player = (
        X[:40] * (abs(X[:40]) > 0.4),
        KernelSGDHinge(Gaussian() + Linear(), budget=budget),
    )
    wide, dense = (play(player, Replay(x, Y[:40], passes=2)) for x in (widened(rows), rows))
    assert sparse.issparse(wide.player.hypothesis.points)
    assert scores(wide) == pytest.approx(scores(dense))
    assert wide.player.support == dense.player.support
    assert wide.player.evaluate(widened(HELD)) == pytest.approx(dense.player.evaluate(HELD))


def test_a_snapshot_within_a_block_scores_any_input():
    snapshot = play(KernelPerceptron(QUADRATIC), Replay(X, Y), snapshots=[50]).snapshots[50]
    weights = play(Perceptron(), Replay(FEATURES[:50], Y[:50])).player.weights
    assert snapshot.predict(HELD[0]) == pytest.approx(HELD_FEATURES[0] @ weights)


def test_the_random_iterate_is_uniform_over_those_that_predicted():
    # Every round is a mistake, so the iterate of round t has t - 1 updates.
    player, rounds = KernelPerceptron(Linear(), random_iterate=True), Replay(np.eye(4), np.ones(4))
    drawn = [play(player, rounds, seed=s).player.hypothesis.coefficients.sum() for s in range(300)]
    counts = np.bincount(np.array(drawn, int))
    assert len(counts) == 4
    assert np.abs(counts - 75).max() < 4 * math.sqrt(300 * 3 / 16)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: KernelPerceptron(budget=3, average=True), "budget"),
        (lambda: KernelPerceptron(budget=2.5), "whole number"),
        (lambda: KernelPerceptron(np.dot), "Custom"),
        (lambda: Classification(kernel=np.dot), "Custom"),
        (lambda: KernelPerceptron(average=True, random_iterate=True), "not both"),
        (lambda: KernelSGDHinge(regularisation=1.0, eta=2.0), "leave out"),
        (lambda: play(KernelPerceptron(Bilinear(np.eye(2))), Replay(X, Y)), "3 coordinates"),
        (lambda: play(KernelPerceptron(), Replay(["a", "b"], [1, -1])), "needs vectors"),
    ],
)
def test_what_cannot_work_is_refused(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()


@olgame.compiled
@attrs.frozen
class Laplacian(olgame.Kernel):
    def value(self, u, v):
        return math.exp(-abs(u[0] - v[0]) - abs(u[1] - v[1]))


@pytest.mark.parametrize(
    ("player", "adversary"),
    [
        (KernelPerceptron(Laplacian() + 2 * Gaussian(), random_iterate=True), Circles()),
        (KernelSGDHinge(QUADRATIC, budget=20), Replay(widened(X), Y)),
    ],
)
def test_compiled_play_is_interpreted_play(player, adversary):
    fast, slow = (play(player, adversary, compiled=speed, rounds=150) for speed in (True, False))
    assert scores(fast) == pytest.approx(scores(slow))
    assert fast.player.hypothesis.norm == pytest.approx(slow.player.hypothesis.norm)
