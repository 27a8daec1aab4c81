from bounds.registry import covers
from hypothesis import given
from hypothesis import strategies as st

from olgame.players import SGD
from olgame.testing import adaptive_adversaries, assert_bound, labelled_sequences

SEQUENCES = labelled_sequences(max_rounds=8)
PLAYERS = st.builds(
    SGD,
    loss=st.sampled_from(["hinge", "perceptron", "logistic", "square"]),
    regularisation=st.sampled_from([0.0, 0.05, 3.0]),
    penalty=st.sampled_from(["l2", "l1"]),
    eta=st.sampled_from([None, 0.1, 2.0]),
)


@covers(SGD, "proximal-sgd", examples=25)
@given(PLAYERS, SEQUENCES | adaptive_adversaries(SEQUENCES))
def test_proximal_sgd(player, case):
    assert_bound(player, case, "proximal-sgd")
