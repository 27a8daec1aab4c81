"""The forecasting game: its rules, opera's figures, and the guarantees that follow in it."""

import contextlib
import math

import attrs
import numpy as np
import pytest
from sklearn import metrics

import olgame
from olgame import Forecasting, play, players
from olgame.adversaries import Forecasts, Replay
from olgame.players import BOA, AdaHedge, Ensemble, FixedShare, Hedge, MLPoly
from olgame.scenario import catalogue

LOSSES = {
    "square": ({}, metrics.mean_squared_error),
    "absolute": ({}, metrics.mean_absolute_error),
    "percentage": ({}, metrics.mean_absolute_percentage_error),
    "pinball": ({"quantile": 0.8}, lambda y, f: metrics.mean_pinball_loss(y, f, alpha=0.8)),
}


def sample(seed=0, rounds=60, experts=4, asleep=0.0):
    rng = np.random.default_rng(seed)
    y = rng.choice([-1, 1], rounds) * rng.uniform(5, 15, rounds)
    x = y[:, None] + rng.normal(rng.normal(size=experts), 1, (rounds, experts))
    gaps = rng.random(x.shape) < asleep
    gaps[np.arange(rounds), rng.integers(experts, size=rounds)] = False
    return np.where(gaps, np.nan, x), y


def played(player, x, y, loss="square", **keys):
    game = Forecasting(loss=loss, sleeping=bool(np.isnan(x).any()), **LOSSES[loss][0], **keys)
    return play(game, player, Replay(x, y), compiled=False)


def test_only_a_player_that_may_use_the_measured_range_is_told_of_it():
    def told(player, **keys):
        match = play(Forecasting(**keys), player, Forecasts(), 20, compiled=False)
        return any("range" in note for note in match.notes)

    assert told(Hedge())
    assert told(Ensemble([MLPoly(), FixedShare()]))
    assert not any(map(told, [MLPoly(), BOA(), AdaHedge()]))
    assert not told(Hedge(), loss_range=(0, 1e6))


def test_a_blend_is_charged_its_own_error_and_not_the_mean_of_the_experts():
    match = played(Hedge(1.0), np.array([[0.0, 20.0]]), np.array([11.0]))
    assert (match.loss, match.comparator.loss) == (1, 81)


@pytest.mark.parametrize("loss", LOSSES)
def test_the_losses_are_scikit_learns(loss):
    x, y = sample()
    match, error = played(MLPoly(), x, y, loss), LOSSES[loss][1]
    assert match.loss / 60 == pytest.approx(error(y, match.transcript.predictions))
    assert match.comparator.loss / 60 == pytest.approx(min(error(y, each) for each in x.T))


@pytest.mark.parametrize("asleep", [0, 0.4])
@pytest.mark.parametrize("linearise", [True, False])
@pytest.mark.parametrize("loss", LOSSES)
def test_hedge_learns_from_the_tangent_at_its_own_blend_of_those_awake(loss, linearise, asleep):
    x, y = sample(1, 15, 3, asleep)
    regrets, true_regrets, expected = np.zeros(3), np.zeros(3), []
    for advice, truth in zip(x, y, strict=True):

        def cost(forecast, truth=truth):
            return LOSSES[loss][1]([truth], [forecast])

        awake = ~np.isnan(advice)
        expected.append(own := np.average(advice[awake], weights=np.exp(0.3 * regrets[awake])))
        slope = (cost(own + 1e-6) - cost(own - 1e-6)) / 2e-6
        true = cost(own) - np.array([cost(each) for each in advice[awake]])
        regrets[awake] += slope * (own - advice[awake]) if linearise else true
        true_regrets[awake] += true
    match = played(Hedge(0.3), x, y, loss, linearise=linearise)
    assert match.transcript.predictions == pytest.approx(expected)
    assert match.regret == pytest.approx(true_regrets.max())


def test_asking_for_a_score_in_mid_round_changes_nothing():
    class Curious(Hedge):
        def update(self, x, prediction, outcome):
            self.score(-x)
            super().update(x, prediction, outcome)

    assert played(Curious(0.3), *sample()).loss == played(Hedge(0.3), *sample()).loss


def test_a_player_that_draws_learns_the_true_losses():
    x, y = sample()
    match = played(players.FollowThePerturbedLeader(), x, y)
    assert match.player.totals == pytest.approx(((x - y[:, None]) ** 2).sum(axis=0))
    assert (x == match.transcript.predictions[:, None]).any(axis=1).all()


@pytest.mark.parametrize("player", [players.Exp3(), players.FollowThePerturbedLeader()])
def test_regret_to_a_sleeper_counts_its_own_rounds_for_a_player_that_draws(player):
    x, y = sample(asleep=0.4)
    match = played(player, x, y)
    awake = np.nansum(match.losses[:, None] - (x - y[:, None]) ** 2, axis=0)
    assert match.regret == pytest.approx(awake.max())
    assert match.bounds[0].status == "not-applicable"
    assert "sleep" in match.bounds[0].reason


@pytest.mark.parametrize("asleep", [0, 1])
@pytest.mark.parametrize("player", [AdaHedge(), players.RegretMatching()])
def test_forecasts_that_agree_break_no_bound_by_rounding(player, asleep):
    for level in np.arange(1000, 1002, 0.1):
        x = np.array([[level] * 7 + [np.nan] * asleep])
        for y in (level - 3, level + 3):
            match = played(player, x, np.array([y]))
            assert (match.regret, match.bounds[0].status) == (0, "holds")


def test_bases_that_agree_break_no_bound_by_rounding():
    player = Ensemble([Hedge()], grid={"eta": np.geomspace(1e-6, 1, 15)})
    for seed in range(10):
        x, y = sample(seed, rounds=3)
        assert played(player, x + 1e4, y + 1e4).bound("best-base").status == "holds"


def spiteful(game, rng):
    """It answers with the forecast that is furthest from the player's."""
    while True:
        x = rng.uniform(1, 3, game.experts) + np.arange(game.experts)
        if game.sleeping:
            x[rng.permutation(game.experts)[: rng.integers(game.experts)]] = np.nan
        prediction = yield x
        yield x[np.nanargmax(np.abs(x - prediction))]


GUARANTEED = [
    Hedge(),
    Hedge(3.0),
    AdaHedge(),
    players.AnytimeHedge(),
    FixedShare(),
    players.OptimisticHedge(0.5),
    players.RegretMatching(),
    players.RegretMatching(plus=True),
    Ensemble([Hedge()], grid={"eta": [0.01, 3.0]}),
]


@pytest.mark.parametrize("sleeping", [True, False])
@pytest.mark.parametrize("linearise", [True, False])
@pytest.mark.parametrize("loss", LOSSES)
def test_the_guarantees_that_apply_hold(loss, linearise, sleeping):
    game = Forecasting(3, loss=loss, linearise=linearise, sleeping=sleeping, **LOSSES[loss][0])
    for seed, player in enumerate(GUARANTEED):
        bounded = attrs.evolve(game, loss_range=(0, 32 if loss == "square" else 4))
        first, *others = play(bounded, player, spiteful, 40, seed, compiled=False).bounds
        assert first.status == "holds"
        assert {verdict.status for verdict in others} <= {"holds", "not-applicable"}


@pytest.mark.parametrize("sleeping", [True, False])
def test_every_built_in_panel_player_plays_and_breaks_no_bound(sleeping):
    game, kinds = Forecasting(3, sleeping=sleeping, loss_range=(0, 32)), set()
    for kind, cls in catalogue.built_ins("players").items():
        keys = {"base": Hedge()} if attrs.has(cls) and "base" in attrs.fields_dict(cls) else {}
        if kind in ("ensemble", "human", "river", "scikit-learn"):
            continue
        with contextlib.suppress(olgame.InputError):
            player = cls(**keys)
            adversary = Replay(*sample(experts=3)) if player.plays == "draw" else spiteful
            match = play(game, player, adversary, 60, compiled=False)
            assert "violated" not in {verdict.status for verdict in match.bounds}, kind
            kinds.add(kind)
    assert kinds >= {"boa", "exp3", "fixed-share", "follow-the-leader", "regret-matching"}


@pytest.mark.parametrize("loss", LOSSES)
def test_on_tangents_a_guarantee_holds_against_any_convex_blend(loss):
    game = Forecasting(3, loss=loss, **LOSSES[loss][0])
    match = play(game, AdaHedge(), spiteful, 200, compiled=False)
    assert match.regret_against(olgame.regrets.ConvexBlend()).at_most <= match.bounds[0].value


def test_a_range_is_checked_on_the_tangents():
    # The experts' own losses are equal, but the tangent at their mean, 5, sets them 200 apart.
    x, y = np.array([[0.0, 0.0, 0.0, 20.0]]), np.array([10.0])
    assert played(Hedge(), x, y, loss_range=(0, 1), linearise=False).bounds[0].status == "holds"
    verdict = played(Hedge(), x, y, loss_range=(0, 1)).bounds[0]
    assert verdict.status == "not-applicable"
    assert "differ by 200" in verdict.reason


@pytest.mark.parametrize("loss", LOSSES)
def test_the_range_that_is_measured_covers_any_blend(loss):
    for seed in range(5):
        assert played(Hedge(50.0), *sample(seed, asleep=0.2), loss).bounds[0].status == "holds"


def test_with_sleepers_each_part_has_its_own_comparator():
    x, y = sample(asleep=0.4)
    whole = played(Ensemble([Hedge(0.01), Hedge(5.0)]), x, y)
    assert whole.regret == pytest.approx(whole.prefix().regret)
    assert whole.part("bases[0]").regret == pytest.approx(played(Hedge(0.01), x, y).regret)
    assert whole.bound("ensemble").status == "not-applicable"


@pytest.mark.parametrize("player", [MLPoly(), BOA(), AdaHedge()])
def test_a_player_without_a_range_ignores_the_units(player):
    x, y = sample(asleep=0.2)
    forecasts = played(player, x, y).transcript.predictions
    for unit in (2.0**-40, 2.0**40):
        scaled = played(player, unit * x, unit * y).transcript.predictions
        assert scaled / unit == pytest.approx(forecasts)


def test_the_first_steps_of_ml_poly_and_boa():
    # The regrets of the uniform mixture are 1, 0, -1, 0.
    losses = Replay(np.array([[0.0, 1.0, 2.0, 1.0]]))
    poly, boa = (play(olgame.Experts(), p, losses, compiled=False) for p in (MLPoly(), BOA()))
    assert poly.player.weights.tolist() == [1, 0, 0, 0]
    first = 0.5 / (1 + math.exp(-2 / math.sqrt(2.2)))
    assert boa.player.weights == pytest.approx([first, 0.25, 0.5 - first, 0.25])


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Forecasting(loss="pinball"), "quantile"),
        (lambda: Forecasting(quantile=0.5), "pinball"),
        (lambda: Forecasting(loss="pinball", quantile=90), "below 1"),
        (lambda: played(BOA(), np.ones((2, 2)), [1, 0], "percentage"), "round 2 .*other than 0"),
        (lambda: played(BOA(), np.array([[1, 1], [np.nan] * 2]), [1, 2]), "round 2 .*but one"),
        (lambda: played(BOA(), np.array([[1e200, 1]]), [1]), "too large"),
        (lambda: play(Forecasting(), BOA(), Replay([[1, np.nan]], [1])), "finite"),
        (lambda: play(Forecasting(3), BOA(), Replay([[1, 2]], [1])), "experts = 2"),
    ],
)
def test_bad_input_gets_its_cause(make, cause):
    with pytest.raises(olgame.InputError, match=cause):
        make()


@pytest.fixture
def load(data_dir):
    files = data_dir / "load-forecasts.csv", data_dir / "load-targets.csv"
    return [np.loadtxt(file, delimiter=",", skiprows=1) for file in files]


@pytest.mark.parametrize(
    ("player", "linearise", "rmse"),
    [
        (MLPoly(), True, 1457.476),
        (BOA(), True, 1500.626),
        (MLPoly(), False, 1499.058),
        (BOA(), False, 1492.487),
        (Hedge(1e-7), False, 1476.981),
    ],
)
def test_the_figures_of_opera(load, player, linearise, rmse):
    assert played(player, *load, linearise=linearise).rmse == pytest.approx(rmse, abs=5e-4)


def test_the_figures_of_opera_for_a_sleeper_and_for_the_next_row(load, data_dir, tmp_path):
    x, y = load
    np.savetxt(tmp_path / "known.csv", y[:111])
    ahead = Forecasts(data_dir / "load-forecasts.csv", tmp_path / "known.csv")
    match = play(Forecasting(), MLPoly(), ahead, compiled=False)
    assert match.next == pytest.approx([60712.27], abs=5e-3)
    x[30:60, 0] = np.nan
    assert played(MLPoly(), x, y).rmse == pytest.approx(1577.956, abs=5e-4)
