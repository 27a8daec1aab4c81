import attrs
import numpy as np
from bounds.arenas import SCHEDULES, SIZES, SOLVED_ROUNDS, solved
from bounds.registry import covers
from hypothesis import given
from hypothesis import strategies as st

from olgame import Multiclass, kernels
from olgame.players import MulticlassHinge, MulticlassPerceptron, Softmax
from olgame.testing import assert_bound, psd_kernels, sequences

GAMES = st.builds(
    Multiclass, st.integers(1, 3), st.integers(2, 4), ball=SIZES, radius=SIZES, bias=st.booleans()
)
ANY_SEQUENCE = sequences(GAMES, max_rounds=SOLVED_ROUNDS)
KERNELS = st.none() | psd_kernels()
LEADS = st.sampled_from([0.0, 0.5, 4.0])


def with_a_telling_coordinate(case):
    """Each class gets a coordinate that is positive on it alone, which sets it apart."""
    signs = 2 * np.eye(case.game.classes)[case.outcomes] - 1
    inputs = np.hstack([case.inputs, case.game.radius / 4 * signs])
    game = attrs.evolve(case.game, dim=None, radius=None)
    return attrs.evolve(case, game=game, inputs=inputs.tolist())


@covers(MulticlassPerceptron, "radius-margin")
@given(
    solved(ANY_SEQUENCE.map(with_a_telling_coordinate)),
    st.sampled_from([None, kernels.Polynomial(2, 1.0), kernels.Gaussian(1.0)]),
    LEADS,
    st.booleans(),
)
def test_perceptron_on_separable_classes(case, kernel, lead, one_vs_rest):
    player = MulticlassPerceptron(kernel, margin=lead, one_vs_rest=one_vs_rest)
    assert_bound(player, case, "radius-margin")


@covers(MulticlassPerceptron, "radius-hinge")
@given(solved(ANY_SEQUENCE), KERNELS, LEADS)
def test_perceptron_on_any_classes(case, kernel, lead):
    assert_bound(MulticlassPerceptron(kernel, margin=lead), case, "radius-hinge")


@covers(MulticlassHinge, "gradient-descent")
@given(solved(ANY_SEQUENCE), KERNELS, SCHEDULES)
def test_multiclass_hinge(case, kernel, schedule):
    assert_bound(MulticlassHinge(kernel, **schedule), case)


@covers(Softmax, "gradient-descent")
@given(solved(ANY_SEQUENCE), KERNELS, SCHEDULES)
def test_softmax(case, kernel, schedule):
    assert_bound(Softmax(kernel, **schedule), case)
