import attrs
from bounds.arenas import NORMS, RANGES, SIZES, SOLVED_ROUNDS
from bounds.registry import covers
from hypothesis import given
from hypothesis import strategies as st

import olgame
from olgame import Classification, Convex, Experts, Thresholds, adversaries, players
from olgame.testing import assert_bound, finite_classes, matches

# A tight bound in expectation uses every run. The calibration of the test is in tests/kit.
REPEATS = 40


@attrs.define
class Leaning(olgame.Player):
    """Leans towards the last label, as a mean label or as a draw with announced odds."""

    plays: str = "mean"
    lean: float = 0.5

    def start(self, game, rng):
        self.rng, self.mean = rng, 0.0

    def distribution(self):
        return self.mean

    def predict(self, x):
        if self.plays == "mean":
            return self.mean
        return 1.0 if self.rng.uniform(-1, 1) < self.mean else -1.0

    def update(self, x, prediction, outcome):
        self.mean = self.lean * outcome


CLASSIFIERS = st.one_of(
    st.sampled_from([players.Perceptron(), players.SGDHinge(), players.KernelPerceptron()]),
    st.builds(Leaning, st.sampled_from(["mean", "draw"]), st.sampled_from([0.0, 0.5, -1.0])),
)
DESCENDERS = st.sampled_from(
    [players.GradientDescent(), players.FollowTheLeader(), players.KTBetting()]
)
MIXERS = st.sampled_from([players.Hedge(), players.FollowTheLeader(), players.Exp3()])
PANELS = st.builds(Experts, st.integers(2, 4), loss_range=RANGES)


def balls(least_dim=1, norm=NORMS):
    return st.builds(Convex, st.integers(least_dim, 4), ball=SIZES, radius=SIZES, norm=norm)


@covers(adversaries.Dyadic, "dyadic", examples=20)
@given(
    st.one_of(
        matches(Thresholds(), adversaries.Dyadic(), max_rounds=80),
        matches(Thresholds(), adversaries.Dyadic(coins=True), max_rounds=10),
        matches(Classification(loss="hinge"), adversaries.Dyadic(), max_rounds=10),
        matches(Classification(), adversaries.Dyadic(), max_rounds=10),
    ),
    CLASSIFIERS,
)
def test_dyadic(case, player):
    assert_bound(player, case, "dyadic", repeats=REPEATS)


@covers(adversaries.Orthonormal, "orthonormal", examples=20)
@given(
    matches(
        st.builds(Classification, radius=st.floats(1, 2), margin=st.sampled_from([1.0, 0.5, 0.3])),
        st.builds(adversaries.Orthonormal, coins=st.booleans()),
        max_rounds=14,
    ),
    CLASSIFIERS,
)
def test_orthonormal(case, player):
    assert_bound(player, case, "orthonormal", repeats=REPEATS)


@covers(adversaries.Orthogonal, "orthogonal")
@given(matches(balls(2, st.just("l2")), adversaries.Orthogonal()), DESCENDERS)
def test_orthogonal_gradients(case, player):
    assert_bound(player, case, "orthogonal")


@covers(adversaries.Orthogonal, "orthogonal", examples=10)
@given(
    matches(
        st.builds(
            Classification,
            st.integers(2, 4),
            loss=st.just("hinge"),
            ball=st.sampled_from([1.0, 0.2]),
            bias=st.booleans(),
        ),
        adversaries.Orthogonal(),
        max_rounds=SOLVED_ROUNDS,
    ),
    CLASSIFIERS.filter(lambda player: player.plays != "draw"),
)
def test_orthogonal_examples(case, player):
    assert_bound(player, case, "orthogonal")


@covers(adversaries.Alternating, "alternation")
@given(matches(PANELS | balls(), adversaries.Alternating()))
def test_alternating(case):
    assert_bound(players.FollowTheLeader(), case, "alternation")


def against_coins(games, contestants):
    return st.tuples(contestants, matches(games, adversaries.RandomSigns(), max_rounds=10))


@covers(adversaries.RandomSigns, "random-signs", examples=20)
@given(
    against_coins(PANELS | finite_classes() | finite_classes(binary=False), MIXERS)
    | against_coins(balls(), DESCENDERS)
    | against_coins(Thresholds(), CLASSIFIERS)
)
def test_random_signs(pairing):
    assert_bound(*pairing, "random-signs", repeats=REPEATS)
