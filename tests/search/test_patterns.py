"""Patterns, rates and starting points."""

import math
import re

import numpy as np
import pytest
from planted import LINE, PLANTED, Adam, hedges_bound

import olgame
from olgame import Convex, Experts, falsify
from olgame.adversaries import Replay, Scripted
from olgame.players import FollowTheLeader, GradientDescent, Hedge
from olgame.search.sequences.patterns import stretches, written
from olgame.search.sequences.scripts import Script, literal

ZIGZAG = Script({"outcome": literal(np.eye(2)[[0, 1] * 10 + [1] * 4])})


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_theorem_is_refuted_and_replays(name):
    game, player, rounds, bound = PLANTED[name]
    [found] = falsify(game, player, rounds, bound=bound, budget=200, compiled=False)
    small = found.counterexample
    again = olgame.play(game, player, small.adversary, rounds, compiled=False)
    assert again.check(bound).violated_at == small.rounds
    if name == "adam":
        # Reddi's sequence: a rare large gradient, outweighing the small ones that Adam follows.
        assert re.match(r"\([AB](, [AB]){2,}\) × \d+", small.pattern)
        assert np.prod(small.adversary.outcomes) < 0


def test_hedge_is_broken_by_alternating_and_then_running_straight():
    [found] = falsify(
        Experts(2), Hedge(), 400, bound=hedges_bound(0.95), budget=120, compiled=False
    )
    assert re.fullmatch(r"\(A, B\) × \d+, then [AB] × \d+", found.counterexample.pattern)


@pytest.mark.parametrize("seed", range(20))
def test_a_written_pattern_plays_the_rounds_that_it_was_read_from(seed):
    rng = np.random.default_rng(seed)
    blocks = [np.tile(rng.integers(3, size=rng.integers(1, 5)), rng.integers(1, 6)) for _ in "1234"]
    losses = np.eye(3)[np.concatenate(blocks)]
    adversary = Scripted(**written(Script({"outcome": literal(losses)})))
    match = olgame.play(Experts(3), Hedge(), adversary, 100, compiled=False)
    assert len(adversary.outcomes) <= 3
    assert np.array_equal(match.transcript.outcomes, losses)


def test_a_lesser_phase_is_stretched_as_the_root_in_proportion_or_not_at_all():
    assert [written(script)["pattern"] for script in stretches(ZIGZAG, 96)[:3]] == [
        "(A, B) × 44, then B × 8",
        "(A, B) × 40, then B × 16",
        "(A, B) × 46, then B × 4",
    ]
    for rounds in (1, 2, 7, 25):
        assert {len(script) for script in stretches(ZIGZAG, rounds)} == {rounds}


def test_start_gives_the_search_a_sequence_that_it_would_not_find():
    key = np.random.default_rng(0).random((6, 2))
    lock = olgame.Bound(
        "lock",
        lambda p: 0.5,
        observed=lambda p: np.array_equal(p.transcript.outcomes[:6], key),
    )

    def status(*start):
        return falsify(Experts(2), Hedge(), 8, bound=lock, start=start, budget=50)[0].status

    assert (status(), status(Replay(key))) == ("not-refuted", "violated")


def test_a_start_that_breaks_a_promise_refutes_nothing():
    def huge(game, rng):
        while True:
            yield None
            yield np.array([9.0])

    [found] = falsify(
        LINE, GradientDescent(), 5, bound=lambda p: 2 * p.rounds, start=[huge], budget=50
    )
    assert found.status == "not-refuted"
    assert "start[0] breaks a promise" in found.notes[0]


def test_gradient_descents_rate_is_the_root():
    game = Convex(dim=3, radius=1)
    [found] = falsify(game, GradientDescent(), horizons=[16, 4, 64], budget=60, compiled=False)
    # Its guarantee of √n is attained.
    assert found.by_horizon == [
        {"rounds": n, "observed": pytest.approx(n**0.5)} for n in (4, 16, 64)
    ]
    assert (found.status, found.exponent) == ("not-refuted", pytest.approx(0.5, abs=1e-6))


def test_adams_rate_is_linear_though_it_declares_no_bound():
    [found] = falsify(LINE, Adam(), horizons=[100, 300, 900], budget=60, compiled=False)
    x, y = np.log([list(at.values()) for at in found.by_horizon]).T
    (slope, _), covariance = np.polyfit(x, y, 1, cov=True)
    assert (found.status, found.exponent) == ("measured", pytest.approx(1, abs=0.2))
    assert (found.exponent, found.exponent_error) == pytest.approx((slope, covariance[0, 0] ** 0.5))


def test_of_several_horizons_the_first_that_breaks_the_bound_is_reported():
    [found] = falsify(
        Experts(2), FollowTheLeader(), horizons=[2, 12, 24], bound=lambda p: 3, budget=50
    )
    assert (found.status, found.rounds, len(found.by_horizon)) == ("violated", 12, 3)
    assert found.counterexample.match.game.rounds == 12


def test_a_plain_search_says_when_the_ratio_is_still_rising():
    def notes(player):
        root = olgame.Bound("root", lambda p: 9 * math.sqrt(p.horizon))
        return " ".join(
            falsify(Convex(dim=2, radius=1), player, 20, bound=root, budget=60)[0].notes
        )

    assert "still rising" in notes(FollowTheLeader())
    assert notes(GradientDescent()) == ""
