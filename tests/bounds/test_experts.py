from bounds.arenas import STEPS, fixed_or_adaptive, panels
from bounds.registry import covers
from hypothesis import given
from hypothesis import strategies as st

from olgame.players import AdaHedge, AnytimeHedge, Exp3, FollowThePerturbedLeader, Hedge
from olgame.testing import assert_bound, finite_classes, sequences

TABLES = sequences(finite_classes() | finite_classes(binary=False))
ANY_PANEL = fixed_or_adaptive(panels() | TABLES)


@covers(Hedge, "hedge")
@given(ANY_PANEL, STEPS | st.just(20.0))
def test_hedge(case, eta):
    assert_bound(Hedge(eta), case)


@covers(AnytimeHedge, "anytime-hedge")
@given(ANY_PANEL)
def test_anytime_hedge(case):
    assert_bound(AnytimeHedge(), case)


@covers(AdaHedge, "adahedge")
@given(ANY_PANEL)
def test_adahedge(case):
    assert_bound(AdaHedge(), case)


@covers(FollowThePerturbedLeader, "perturbed-leader", examples=10)
@given(ANY_PANEL, STEPS)
def test_perturbed_leader_with_fresh_noise(case, eta):
    assert_bound(FollowThePerturbedLeader(eta), case)


@covers(FollowThePerturbedLeader, "perturbed-leader", examples=8)
@given(panels())
def test_perturbed_leader_with_noise_drawn_once(case):
    assert_bound(FollowThePerturbedLeader(fresh_noise=False), case)


@covers(Exp3, "exp3", examples=15)
@given(panels(feedback=st.sampled_from(["bandit", "full"])) | TABLES, STEPS)
def test_exp3(case, eta):
    assert_bound(Exp3(eta), case)
