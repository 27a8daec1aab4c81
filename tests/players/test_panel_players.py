"""The players over finitely many experts, against their textbook formulas."""

import itertools
import math

import attrs
import numpy as np
import pytest
from scipy.special import softmax

import olgame
from olgame import Experts, FiniteClass, Matrix, play
from olgame.adversaries import Alternating, Bernoulli, Replay
from olgame.players import AdaHedge, AnytimeHedge, Exp3, FollowThePerturbedLeader

LOSSES = np.random.default_rng(0).random((40, 3))
BANDIT = Experts(feedback="bandit")


def replayed(player, losses, game=None, **options):
    return play(game or Experts(), player, Replay(losses), compiled=False, **options)


@attrs.define
class SecondGuesser(olgame.Adversary):
    """Charges the expert that the player followed when the first one's lag was last the same."""

    def start(self, game, rng):
        self.followed, self.lag, self.guess = {}, 0, 0

    def answer(self, t, prediction):
        self.guess = self.followed.get(self.lag, self.guess)
        return np.eye(2)[self.guess]

    def observe(self, t, played):
        self.followed[self.lag] = played
        self.lag += 1 if self.guess == 0 else -1
        self.guess = played


def test_anytime_hedge_weights_the_past_by_this_rounds_step():
    past = np.cumsum(LOSSES, axis=0) - LOSSES
    steps = 2 * np.sqrt(math.log(3) / np.arange(1, 41))
    match = replayed(AnytimeHedge(), LOSSES)
    assert match.transcript.predictions == pytest.approx(softmax(-steps[:, None] * past, axis=1))
    assert match.bound("anytime-hedge").value == pytest.approx(math.sqrt(40 * math.log(3)))


def test_adahedge_follows_its_definition():
    losses = np.vstack([[0.3, 0.3, 0.3], LOSSES])
    totals, gap, expected = np.zeros(3), 0.0, []
    for round_losses in losses:
        if gap < 1e-12:
            p = (totals == totals.min()) / (totals == totals.min()).sum()
            mix_loss = (totals + round_losses).min() - totals.min()
        else:
            eta = math.log(3) / gap
            p = softmax(-eta * totals)
            mix_loss = -math.log(p @ np.exp(-eta * round_losses)) / eta
        expected.append(p)
        gap, totals = gap + p @ round_losses - mix_loss, totals + round_losses
    assert replayed(AdaHedge(), losses).transcript.predictions == pytest.approx(np.array(expected))


@pytest.mark.parametrize("scale", [1e-200, 1e-3, 1e6, 1e200])
def test_adahedge_needs_no_range(scale):
    plain = replayed(AdaHedge(), LOSSES)
    scaled = replayed(AdaHedge(), scale * (LOSSES - 7), Experts(loss_range=(0, 1)))
    assert scaled.transcript.predictions == pytest.approx(plain.transcript.predictions)
    assert scaled.bounds[0].tightness == pytest.approx(plain.bounds[0].tightness)


@pytest.mark.parametrize("player", [AnytimeHedge(), FollowThePerturbedLeader(), Exp3()])
def test_guarantees_scale_with_the_range_and_lapse_outside_it(player):
    plain = replayed(player, LOSSES)
    wide = replayed(player, 50 * LOSSES - 8, Experts(loss_range=(-8, 42)))
    assert wide.transcript.predictions == pytest.approx(plain.transcript.predictions)
    assert wide.bounds[0].value == pytest.approx(50 * plain.bounds[0].value)
    broken = replayed(player, 50 * LOSSES, Experts(loss_range=(0, 1))).bounds[0]
    assert broken.status == "not-applicable"
    assert "loss_range" in broken.reason


def test_tuned_bounds_have_their_closed_forms():
    perturbed = replayed(FollowThePerturbedLeader(), LOSSES).bounds[0]
    assert perturbed.value == pytest.approx(2 * math.sqrt(40 * (1 + math.log(3))))
    exp3 = replayed(Exp3(), LOSSES, BANDIT).bounds[0]
    assert exp3.value == pytest.approx(math.sqrt(2 * 40 * 3 * math.log(3)))
    assert perturbed.status == exp3.status == "not-refuted"


def test_perturbed_leader_picks_the_laggard_with_the_laplace_tail():
    # The difference of two exponentials passes η·lag with probability exp(-η·lag)/2.
    losses = np.vstack([[1.0, 0.0], np.zeros((4000, 2))])
    draws = replayed(FollowThePerturbedLeader(0.7), losses).transcript.predictions[1:]
    assert np.mean(draws == 0) == pytest.approx(math.exp(-0.7) / 2, abs=0.025)


def test_noise_drawn_once_is_learnt_by_an_adaptive_adversary():
    def guessed(fresh):
        player = FollowThePerturbedLeader(fresh_noise=fresh)
        return play(Experts(2), player, SecondGuesser(), 1000, compiled=False)

    once, fresh = guessed(False), guessed(True)
    assert once.regret > 400 > 100 > fresh.bounds[0].value > fresh.regret
    assert once.bounds[0].status == "not-applicable"
    assert "oblivious" in once.bounds[0].reason
    assert fresh.bounds[0].status == "not-refuted"


def test_exp3_is_hedge_on_importance_weighted_losses():
    match = replayed(Exp3(0.3), LOSSES, BANDIT)
    estimates = np.zeros(3)
    for arm, losses in zip(match.transcript.predictions, LOSSES, strict=True):
        estimates[arm] += losses[arm] / softmax(-0.3 * estimates)[arm]
    assert match.player.weights == pytest.approx(softmax(-0.3 * estimates))
    with_full_feedback = replayed(Exp3(0.3), LOSSES)
    assert np.array_equal(with_full_feedback.losses, match.losses)


def test_exp3_draws_by_its_weights():
    # Once the losses stop, so do the weights.
    match = replayed(Exp3(0.3), np.vstack([LOSSES[:6], np.zeros((4000, 3))]), BANDIT)
    shares = np.bincount(match.transcript.predictions[6:]) / 4000
    assert np.ptp(match.player.weights) > 0.1
    assert shares == pytest.approx(match.player.weights, abs=0.025)


def test_exp3_promises_nothing_against_an_adaptive_adversary():
    assert "oblivious" in play(BANDIT, Exp3(), SecondGuesser(), 20, compiled=False).bounds[0].reason
    for adversary in (Bernoulli(), Alternating()):
        assert play(BANDIT, Exp3(), adversary, 20, compiled=False).bounds[0].status == "not-refuted"


@pytest.mark.parametrize("player", [AnytimeHedge(), AdaHedge(), FollowThePerturbedLeader()])
def test_full_feedback_players_are_refused_bandits_and_pointed_to_exp3(player):
    with pytest.raises(olgame.InputError, match=r"every expert's loss.*exp3"):
        replayed(player, LOSSES, BANDIT)


@pytest.mark.parametrize("player", [AnytimeHedge(), AdaHedge(), FollowThePerturbedLeader(), Exp3()])
def test_tables_are_played_as_their_experts_games(player):
    table = np.array(list(itertools.product([0, 1], repeat=2)), float)
    rng = np.random.default_rng(1)
    columns, labels = rng.integers(2, size=30), rng.choice([-1.0, 1.0], 30)
    errors = 1.0 * (2 * table.T[columns] - 1 != labels[:, None])
    labelled = play(FiniteClass(table), player, Replay(columns, labels), compiled=False)
    assert labelled.losses == pytest.approx(replayed(player, errors).losses)
    rows = play(Matrix(table), player, Replay(columns), compiled=False)
    assert rows.losses == pytest.approx(replayed(player, table.T[columns]).losses)


def test_bernoulli_losses_have_their_means():
    game = Experts(loss_range=(2, 4))
    match = play(game, AdaHedge(), Bernoulli([0, 0.25, 1]), 1000, compiled=False)
    assert set(match.transcript.outcomes.ravel()) == {2, 4}
    assert match.transcript.outcomes.mean(axis=0) == pytest.approx([2, 2.5, 4], abs=0.09)
    with pytest.raises(olgame.InputError, match="probabilities"):
        Bernoulli([0.5, 50])
    with pytest.raises(olgame.InputError, match=r"2 means, but game\.experts is 3"):
        play(Experts(3), AdaHedge(), Bernoulli([0.5, 0.5]), 5)
