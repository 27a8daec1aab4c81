from bounds.registry import covers
from hypothesis import given
from hypothesis import strategies as st

from olgame.players import Hedge
from olgame.testing import adaptive_adversaries, assert_bound, expert_losses

RANGES = st.sampled_from([(0.0, 1.0), (-1.0, 1.0), (2.0, 50.0)])
LOSSES = expert_losses(st.integers(1, 5), loss_range=RANGES)


@covers(Hedge, "hedge")
@given(LOSSES | adaptive_adversaries(LOSSES), st.sampled_from([None, 0.05, 1.0, 20.0]))
def test_hedge(case, eta):
    assert_bound(Hedge(eta), case)
