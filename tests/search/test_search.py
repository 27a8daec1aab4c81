"""Every figure of a finding is worked out again here from its moves."""

import itertools
import math
import re
import runpy
from pathlib import Path

import numpy as np
import pytest

import olgame
from olgame import Bound, Classification, Convex, Experts, InputError, falsify
from olgame.adversaries import Scripted
from olgame.players import (
    FollowTheLeader,
    FollowThePerturbedLeader,
    GradientDescent,
    Halving,
    Hedge,
    Perceptron,
)
from olgame.scenario.catalogue import built_ins

ROOT = Path(__file__).parents[2]


def search(game, player, rounds=50, seed=0, **options):
    [found] = falsify(game, player, rounds, seed, **{"budget": 150, "compiled": False} | options)
    return found


def moves_reaching(found, target):
    assert found.status == "not-refuted"
    assert target <= found.ratio <= 1 + 1e-9
    assert (type(found.match.adversary), found.match.rounds) == (Scripted, 50)
    return found.match.transcript


@pytest.mark.parametrize("seed", [0, 1])
def test_it_attains_the_perceptrons_bound(seed):
    game = Classification(dim=16, radius=1, margin=0.25)
    found = search(game, Perceptron(), seed=seed, bound="radius-margin")
    played = moves_reaching(found, 0.95)
    signed = played.inputs * played.outcomes[:, None]
    direction = found.match.adversary.separator / np.linalg.norm(found.match.adversary.separator)
    assert np.linalg.norm(signed, axis=1).max() <= 1 + 1e-9
    assert (signed @ direction).min() >= 0.25 - 1e-9
    weights, updates = np.zeros(16), 0
    for row in signed:
        if weights @ row <= 0:
            weights, updates = weights + row, updates + 1
    assert updates == found.observed == 16


@pytest.mark.parametrize("seed", [0, 1])
def test_it_attains_gradient_descents_bound(seed):
    found = search(Convex(dim=3, radius=1), GradientDescent(), seed=seed)
    gradients = moves_reaching(found, 0.95).outcomes
    assert np.linalg.norm(gradients, axis=1).max() <= 1 + 1e-9
    point, loss = np.zeros(3), 0.0
    for gradient in gradients:
        loss += point @ gradient
        point = point - gradient / math.sqrt(50)
        point /= max(np.linalg.norm(point), 1)
    regret = loss + np.linalg.norm(gradients.sum(axis=0))
    assert regret / math.sqrt(50) == pytest.approx(found.ratio)


@pytest.mark.parametrize("seed", [0, 1])
def test_it_nears_hedges_bound_on_the_compiled_engine(seed):
    found = search(Experts(2), Hedge(), seed=seed, compiled=True)
    losses = moves_reaching(found, 0.85).outcomes
    assert found.match.compiled
    assert 0 <= losses.min() <= losses.max() <= 1
    weights = np.exp(-math.sqrt(8 * math.log(2) / 50) * (losses.cumsum(axis=0) - losses))
    loss = (weights * losses / weights.sum(axis=1, keepdims=True)).sum()
    regret = loss - losses.sum(axis=0).min()
    assert regret / math.sqrt(50 * math.log(2) / 2) == pytest.approx(found.ratio)


def test_conjectures_are_searched_beside_the_players_own_guarantees():
    found = falsify(Experts(2), Hedge(), 6, conjectures=[Bound("nil", lambda p: 0)], budget=50)
    assert [(f.name, f.status) for f in found] == [("hedge", "not-refuted"), ("nil", "violated")]


def test_it_keeps_to_its_budget():
    starts = []

    class Counted(Hedge):
        def start(self, game, rng):
            starts.append(1)
            super().start(game, rng)

    found = search(Experts(2), Counted(), 10, budget=100)
    assert 90 <= found.matches_played <= 100
    assert len(starts) == found.matches_played + 2  # two more show that it repeats itself


def test_it_finds_the_only_sequences_to_which_a_bound_applies():
    found = search(olgame.FiniteClass(family="thresholds", points=7), Halving(), 20)
    assert (found.observed, found.value, found.match.comparator.loss) == (3, 3, 0)


def test_a_counterexample_is_as_short_as_brute_force_finds():
    def claim(prefix):
        return math.sqrt(prefix.rounds)

    def breaks(losses):
        replay = olgame.adversaries.Replay(None, np.array(losses, float))
        match = olgame.play(Experts(2), FollowTheLeader(), replay, compiled=False)
        return match.regret > math.sqrt(len(losses))

    found = search(Experts(2), FollowTheLeader(), bound=claim)
    small = found.counterexample
    assert (found.name, found.status) == ("claim", "violated")
    assert breaks(small.match.transcript.outcomes)
    shorter = itertools.product([(0, 1), (1, 0), (0, 0.5), (0.5, 0)], repeat=small.rounds - 1)
    assert small.rounds <= 6
    assert not any(map(breaks, shorter))


@pytest.mark.parametrize(
    "value", [lambda p: p.radius / p.margin, lambda p: (p.radius / p.margin) ** 2 / 2]
)
def test_it_refutes_too_bold_a_mistake_bound_with_a_fixed_sequence(value):
    bound = Bound("bold", value, limits="updates")
    found = search(Classification(dim=4), Perceptron(), 20, bound=bound, budget=60)
    small = found.counterexample
    assert small.rounds <= 2
    assert small.adversary.oblivious
    again = olgame.play(Classification(dim=4), Perceptron(), small.adversary, 20, compiled=False)
    assert again.check(bound).violated_at == small.rounds


def test_it_finds_a_violation_that_the_horizon_hides():
    # Tuned Hedge's bound holds with √n for t ≤ n, and not with √t.
    found = search(Experts(2), Hedge(), bound=lambda p: math.sqrt(p.rounds * math.log(2) / 2))
    assert found.ratio < 1
    assert found.status == "violated"
    assert found.counterexample.observed > found.counterexample.value
    assert found.counterexample.match.game.rounds == 50


def test_a_bound_at_the_horizon_is_judged_and_shrunk_only_there():
    def at_the_end(factor):
        bound = Bound("b", lambda p: factor * math.sqrt(p.rounds / 2), every_prefix=False)
        return search(Experts(2), Hedge(), 12, bound=bound)

    assert at_the_end(math.sqrt(math.log(2))).status == "not-refuted"
    assert at_the_end(0.5).counterexample.rounds == 12


def test_one_unlucky_run_does_not_refute_a_bound_in_expectation():
    class Coin(olgame.Player):
        plays = "draw"

        def start(self, game, rng):
            self.rng = rng

        def predict(self, x):
            return self.rng.integers(2)

        def update(self, x, prediction, outcome):
            pass

    # Always punishing one expert meets this with equality, so half of all runs exceed it.
    tight = Bound("tight", lambda p: p.rounds / 2, in_expectation=True)
    found = search(Experts(2), Coin(), 5, bound=tight, budget=300)
    assert found.status == "not-refuted"
    assert found.ratio == pytest.approx(1, abs=4 * found.standard_error)
    assert found.standard_error == pytest.approx(math.sqrt(5 / 4 / 400) / 2.5, rel=0.2)


def test_a_guarantee_for_oblivious_adversaries_meets_only_those():
    found = search(Experts(2), FollowThePerturbedLeader(fresh_noise=False), 8)
    assert found.status == "not-refuted"
    assert found.match.adversary.oblivious


def test_a_bound_that_never_applies_is_not_called_unrefuted():
    found = search(Convex(dim=2, radius=1), FollowTheLeader(), 5, budget=50)
    assert (found.status, found.ratio) == ("not-applicable", None)
    assert "not strongly convex" in found.reason


def test_a_violation_that_does_not_recur_is_inconclusive():
    calls = itertools.count()
    found = search(Experts(2), Hedge(), 1, bound=lambda p: -1 if next(calls) < 2 else 9, budget=50)
    assert (found.status, found.counterexample) == ("inconclusive", None)


def test_it_searches_a_users_own_game():
    class Guess(olgame.Game):
        def prediction_space(self, plays):
            return olgame.spaces.Numbers(0, 10)

        def outcome_space(self):
            return olgame.spaces.Numbers(0, 10)

        def charge(self, x, prediction, outcome):
            return abs(prediction - outcome)

        def comparator(self, transcript):
            outcomes = transcript.outcomes
            return olgame.Comparator("constants", np.abs(outcomes - np.median(outcomes)).sum())

    class Three(olgame.Player):
        def predict(self, x):
            return 3.0

        def update(self, x, prediction, outcome):
            pass

    assert search(Guess(), Three(), 6, bound=lambda p: 7 * p.rounds).ratio == pytest.approx(1)


def test_a_player_that_ignores_the_seed_is_refused():
    class Unseeded(Hedge):
        def predict(self, x):
            return np.random.default_rng().dirichlet([1, 1])

    with pytest.raises(InputError, match="differently twice with the same seed"):
        search(Experts(2), Unseeded())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rounds": 10**9}, "limit is 10,000 rounds"),
        ({"rounds": 0}, "rounds must be a whole number"),
        ({"budget": 3}, "budget must be a whole number of at least 50"),
        ({"bound": "hegde"}, "no guarantee 'hegde'.*hedge"),
        ({"bound": 4.0}, "bound must be a Bound"),
        ({"bound": Bound("floor", len, kind="lower")}, "for guarantees"),
        ({"conjectures": [Bound("hedge", len)]}, "two bounds are named 'hedge'"),
        ({"horizons": [10, 10]}, "two different `horizons`"),
        ({"horizons": 10}, "horizons must be a list"),
        ({"horizons": [10, 10**9]}, "limit is 10,000 rounds"),
        ({"start": olgame.adversaries.Alternating()}, "start must be a list"),
        ({"start": [Hedge()]}, "Adversary"),
    ],
)
def test_bad_arguments_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        search(Experts(2), Hedge(), **options)


def test_the_manual_has_a_ratio_of_at_most_1_for_every_built_in_guarantee():
    benchmark = runpy.run_path(str(ROOT / "benchmarks/tightness.py"))
    manual = (ROOT / "docs/falsify.md").read_text(encoding="utf-8")
    for player, game, bound in benchmark["CASES"]:
        setting = re.escape(benchmark["setting"](player, game))
        ratios = re.findall(rf"^\| {setting} \| `{bound or '[^`]+'}` \| ([\d.]+)", manual, re.M)
        assert ratios, setting
        assert max(map(float, ratios)) <= 1
    searched = {type(player) for player, *_ in benchmark["CASES"]}
    unsearched = {kind for kind, cls in built_ins("players").items() if cls not in searched}
    # The SVM declares only a reference, and the others claim nothing.
    assert unsearched == {"boa", "ml-poly", "river", "scikit-learn", "scripted", "svm"}
