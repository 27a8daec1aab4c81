"""A game that makes an offer gets the players that need it, their guarantees and a comparator."""

import itertools
import re
import typing
from pathlib import Path

import attrs
import numpy as np
import pytest
from scipy import optimize

import olgame
from olgame import InputError, players
from olgame.adversaries import Replay
from olgame.scenario import catalogue
from olgame.spaces import Ball, Box, Choices, Numbers, Simplex, Vectors


def play(*arguments, **options):
    return olgame.play(*arguments, **{"compiled": False} | options)


@olgame.compiled
@attrs.define
class Squares(olgame.ObjectiveGame):
    within: olgame.spaces.Region

    def region(self):
        return self.within

    def outcome_space(self):
        return Box(self.within.dim, -2, 2)

    def charge(self, x, prediction, outcome):
        return ((prediction - outcome) ** 2).sum()

    def gradient(self, x, prediction, outcome):
        return 2 * (prediction - outcome)


REGIONS = [Ball(3, 0.5), Ball(3, 0.5, "l1"), Box(3, 0.2, 0.9), Simplex(3)]
POINTS = np.random.default_rng(0).uniform([0, -2, 0], [2, 1, 1], (300, 3))


def nearest(region, point):
    """By a general solver, on the region's own inequalities."""
    signs = np.array(list(itertools.product([-1, 1], repeat=3)))
    if isinstance(region, Ball):
        size = (lambda w: signs @ w) if region.l1 else np.linalg.norm
        keys = {"constraints": {"type": "ineq", "fun": lambda w: region.radius - size(w)}}
    elif isinstance(region, Box):
        keys = {"bounds": [(region.low, region.high)] * 3}
    else:
        keys = {"bounds": [(0, 1)] * 3, "constraints": {"type": "eq", "fun": lambda w: w.sum() - 1}}
    start = region.centre + 0.01
    return optimize.minimize(
        lambda w: ((w - point) ** 2).sum(), start, method="SLSQP", tol=1e-13, **keys
    ).x


@pytest.mark.parametrize("region", REGIONS, ids=str)
def test_a_region_projects_minimises_and_knows_its_reach(region):
    for point in POINTS[:10]:
        projected, corner = point.copy(), np.empty(3)
        region.project(projected)
        assert projected == pytest.approx(nearest(region, point), abs=1e-5)
        region.minimise(corner, point)
        assert region.contains(corner)
        assert not region.contains(corner[:2])
        assert np.linalg.norm(corner - region.centre) == pytest.approx(region.reach)
        # Only a minimiser stays where it is after a step against the gradient.
        assert nearest(region, corner - point) == pytest.approx(corner, abs=1e-5)
        assert region.least(point[None]) == pytest.approx(corner @ point)


@pytest.mark.parametrize("region", REGIONS, ids=str)
def test_an_objective_brings_players_guarantees_and_a_certified_comparator(region):
    game = Squares(region)
    best = ((POINTS - nearest(region, POINTS.mean(axis=0))) ** 2).sum()
    for player in (players.GradientDescent(), players.FollowTheRegularisedLeader()):
        match = play(game, player, Replay(POINTS))
        assert [(v.status, v.prefixes_checked) for v in match.bounds] == [("holds", 300)]
    assert match.comparator.exact
    assert match.comparator.lower <= best + 1e-6 <= match.comparator.loss + 1e-4
    game.steepest = 12.0
    assert play(game, players.KTBetting(), Replay(POINTS)).bounds[0].status == "holds"


def test_an_objective_compiles_with_its_game():
    sides = Squares(Simplex(3)), players.ExponentiatedGradient(), Replay(POINTS[:50])
    quick = play(*sides, compiled=True)
    assert quick.losses == pytest.approx(play(*sides).losses)
    assert quick.bound("exponentiated-gradient").status == "holds"


def test_a_gradient_that_no_longer_matches_the_charge_certifies_nothing():
    class Steeper(Squares):
        def charge(self, x, prediction, outcome):
            return ((prediction - outcome) ** 4).sum()

    match = play(Steeper(Simplex(3)), players.GradientDescent(), Replay(POINTS[:20]))
    assert (match.comparator.lower, match.bounds[0].status) == (-np.inf, "not-applicable")


@attrs.define
class Stocking(olgame.PanelGame):
    """Each expert keeps one stock, from 0 to 4."""

    expert_count = 5
    loss_range = (0.0, 8.0)

    def outcome_space(self):
        return Choices(5)

    def expert_losses(self, x, outcome):
        return np.maximum(np.arange(5) - outcome, 2 * (outcome - np.arange(5)))


@pytest.mark.parametrize("kind", ["hedge", "adahedge", "exp3", "follow-the-perturbed-leader"])
def test_a_panel_brings_players_guarantees_and_the_best_expert(kind):
    demands = np.random.default_rng(0).integers(5, size=100)
    match = play(Stocking(), catalogue.find("players", kind)(), Replay(demands))
    totals = [sum(max(s - d, 2 * (d - s)) for d in demands) for s in range(5)]
    assert (match.comparator.loss, match.comparator.action) == (min(totals), np.argmin(totals))
    assert match.bounds[0].status in ("holds", "not-refuted")


def test_labelled_vectors_bring_the_perceptron_and_its_bound():
    class Spam(olgame.LabelledGame):
        dim = 4

    match = play(Spam(), players.Perceptron(), Replay(np.eye(4), [1, -1, 1, -1]))
    assert (match.regret, match.bound("radius-margin").value) == (4, pytest.approx(4))


@attrs.define
class Pinball(olgame.ObjectiveGame):
    """Weights that predict through an input."""

    def region(self):
        return Box(2, -3, 3)

    def input_space(self):
        return Vectors(2)

    def prediction_space(self, plays):
        return Numbers()

    def outcome_space(self):
        return Numbers()

    def prediction(self, weights, x):
        return weights @ x

    def charge(self, x, prediction, outcome):
        return max(0.9 * (outcome - prediction), 0.1 * (prediction - outcome))

    def gradient(self, x, prediction, outcome):
        return (-0.9 if outcome > prediction else 0.1) * x


def test_a_kinked_objective_of_inputs_matches_quantile_regression():
    from sklearn.linear_model import QuantileRegressor

    x, y = POINTS[:60, :2], POINTS[:60, 2]
    peer = QuantileRegressor(quantile=0.9, alpha=0, fit_intercept=False).fit(x, y)
    errors = y - peer.predict(x)
    best = play(Pinball(), players.GradientDescent(), Replay(x, y)).comparator
    assert best.exact
    assert best.loss == pytest.approx(np.maximum(0.9 * errors, -0.1 * errors).sum())


@pytest.mark.parametrize(
    ("game", "bound"), [(Squares(Simplex(2)), "gradient-descent"), (Stocking(), "hedge")]
)
def test_falsify_searches_a_game_that_makes_an_offer(game, bound):
    player = catalogue.find("players", bound)()
    false = olgame.Bound("small", lambda p: 0.5)
    found = olgame.falsify(game, player, rounds=8, bound=false, budget=60, compiled=False)
    assert found[0].status == "violated"


def test_a_refusal_names_the_offer_that_is_missing():
    with pytest.raises(InputError, match=r"needs finitely many experts.*gradient-descent"):
        play(Squares(Simplex(3)), players.Hedge(), Replay(POINTS))


@pytest.mark.parametrize("role", ["players", "adversaries"])
def test_a_built_in_types_its_game_as_what_it_needs(role):
    for cls in catalogue.built_ins(role).values():
        for method in ("settle", "start", "guarantees", "bounds"):
            function = getattr(cls, method, None)
            if function and function.__module__.startswith(f"olgame.{role}"):
                typed = typing.get_type_hints(function)["game"]
                assert typed is not typing.Any
                assert all(
                    issubclass(need, typed) for need in cls.needs if need is not olgame.Thresholds
                )


def test_an_offer_that_answers_twice_over_is_refused():
    class Discounting(Stocking):
        def expert_losses(self, x, outcome):
            self.discount = 0.9 * getattr(self, "discount", 1.0)
            return self.discount * super().expert_losses(x, outcome)

    with pytest.raises(olgame.StrategyError, match="two answers from `expert_losses`"):
        _ = play(Discounting(), players.Hedge(), Replay([1, 2])).regret


def test_the_search_keeps_inputs_within_their_region():
    class Boxed(Pinball):
        def input_space(self):
            return Box(2, 0, 1)

    found = olgame.falsify(Boxed(), players.GradientDescent(), rounds=5, budget=80, compiled=False)
    assert found[0].status == "not-refuted"


def test_no_built_in_strategy_probes_a_game_or_takes_it_untyped():
    folders = [Path(package.__file__).parent for package in (olgame.players, olgame.adversaries)]
    sources = {path.name: path.read_text("utf-8") for at in folders for path in at.glob("*.py")}
    assert {"perceptron.py", "dyadic.py"} <= sources.keys()
    probe = re.compile(r"(has|get)attr\((self\.)?game\b|\bgame: Any|\bgame\.kind (==|!=|in|not)")
    assert [name for name, source in sources.items() if probe.search(source)] == []
