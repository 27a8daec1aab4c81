"""The strategies of the finite games, played through the engine."""

import functools
import itertools
import pickle

import attrs
import brute_force
import numpy as np
import pytest

import olgame
from olgame import Experts, FiniteClass, InputError, Matrix, solve
from olgame.adversaries.best_response import BestResponse
from olgame.adversaries.littlestone_tree import LittlestoneTree
from olgame.adversaries.minimax import Minimax as MinimaxAdversary
from olgame.adversaries.replay import Replay
from olgame.players import FollowTheLeader, Hedge
from olgame.players.halving import Halving
from olgame.players.minimax import Minimax
from olgame.players.standard_optimal import StandardOptimal

play = functools.partial(olgame.play, compiled=False)

THRESHOLDS = FiniteClass(family="thresholds", points=3)
REAL_CLASS = FiniteClass([[-1, -0.5], [0.5, -1], [2, 0.3]])
LOPSIDED = Matrix([[0, 3], [2, 0], [1, 1]])
GAMES = [
    THRESHOLDS,
    FiniteClass(family="intervals", points=3),
    FiniteClass([[1, 0, 1, 1], [1, 1, 0, 1], [1, 1, 1, 0], [1, 0, 1, 1]]),
    FiniteClass([[0, 1]]),
    REAL_CLASS,
    LOPSIDED,
    Matrix([[1, 2, 0], [0, 1, 2], [2, 0, 1]]),
    Matrix([[np.pi, 1], [0.1, np.e]]),
    Experts(3, loss_range=(-1, 1)),
]


def statuses(match):
    return {bound.name: bound.status for bound in match.bounds}


@attrs.define
class Timid(olgame.Player):
    """Its scores are small, but only their signs count."""

    def start(self, game, rng):
        self.votes = np.full(game.values.shape[1], 0.01)

    def predict(self, x):
        return self.votes[x]

    def update(self, x, prediction, outcome):
        self.votes[x] += 0.02 * outcome


@attrs.define
class SampledHedge(olgame.Player):
    plays = "draw"

    def start(self, game, rng):
        self.rng, self.losses, self.totals = rng, game.values, np.zeros(len(game.values))

    def distribution(self):
        return np.exp(-self.totals) / np.exp(-self.totals).sum()

    def predict(self, x):
        return self.rng.choice(len(self.totals), p=self.distribution())

    def update(self, x, prediction, outcome):
        self.totals += self.losses[:, outcome]


@pytest.mark.parametrize("game", GAMES, ids=str)
@pytest.mark.parametrize("randomise", [True, False])
def test_minimax_against_minimax_ends_at_the_value_and_search_gains_no_more(game, randomise):
    solution = solve(game, 9)
    for rounds, adversary in (9, MinimaxAdversary(randomise)), (4, BestResponse()):
        row = solution.at(rounds)
        match = play(game, Minimax(randomise), adversary, rounds)
        value = row.value if randomise else row.value_without_randomising
        assert match.regret == pytest.approx(float(value), abs=1e-9)
        assert {bound.status for bound in match.bounds if bound.kind != "reference"} == {"holds"}


@pytest.mark.parametrize("game", [REAL_CLASS, Experts(2), Experts(3)], ids=str)
def test_outcomes_inside_the_range_gain_nothing_on_the_minimax_player(game):
    rounds, levels = (2, 3) if game is not REAL_CLASS and game.experts == 3 else (3, 4)
    match = play(game, Minimax(), BestResponse(levels=levels), rounds)
    assert match.regret == pytest.approx(float(solve(game, rounds).value))


@pytest.mark.parametrize("seed", range(4))
def test_nearly_optimal_fractional_losses_keep_the_guarantee(seed):
    game, rng = Experts(3), np.random.default_rng(seed)
    worst = play(game, Minimax(), MinimaxAdversary(oblivious=True), 12, seed).transcript.outcomes
    blurred = np.abs(worst - 0.02 * rng.random(worst.shape))
    match = play(game, Minimax(), Replay(blurred))
    assert 0.9 < match.bound("minimax").tightness <= 1


@pytest.mark.parametrize("game", GAMES, ids=str)
def test_the_minimax_adversary_forces_the_value_on_others(game):
    value = float(solve(game, 7).value)
    for player in Hedge(), FollowTheLeader():
        assert play(game, player, MinimaxAdversary(), 7).regret >= value - 1e-9


def test_a_score_counts_by_its_sign():
    solution = solve(THRESHOLDS, 9)
    assert play(THRESHOLDS, Timid(), MinimaxAdversary(), 9).regret >= float(solution.value)
    pure = play(THRESHOLDS, Timid(), MinimaxAdversary(randomise=False), 9)
    assert pure.regret >= float(solution.value_without_randomising)
    mixed = play(THRESHOLDS, Hedge(), MinimaxAdversary(randomise=False), 9)
    assert statuses(mixed)["minimax-forces"] == "not-applicable"


def test_the_oblivious_adversary_draws_from_the_optimal_distribution():
    joint = solve(LOPSIDED, 2).optimal_distribution()
    drawn = [
        tuple(
            play(LOPSIDED, Hedge(), MinimaxAdversary(oblivious=True), 2, seed).transcript.outcomes
        )
        for seed in range(300)
    ]
    assert set(drawn) == set(joint)
    for sequence, chance in joint.items():
        assert drawn.count(sequence) / 300 == pytest.approx(chance, abs=0.1)


@pytest.mark.parametrize("player", [Hedge(), FollowTheLeader(), Halving(), Timid()], ids=repr)
def test_best_response_is_the_worst_of_all_replays_on_a_class(player):
    game = FiniteClass(family="thresholds", points=2)
    sequences = itertools.product(itertools.product((0, 1), (-1, 1)), repeat=3)
    worst = max(play(game, player, Replay(*zip(*moves, strict=True))).regret for moves in sequences)
    match = play(game, player, BestResponse(), 3)
    assert match.regret == pytest.approx(worst)
    assert match.bound("best-response").value == pytest.approx(worst)


def test_a_player_that_draws_is_judged_by_what_it_announces():
    sequences = itertools.product(range(2), repeat=5)
    worst = max(play(LOPSIDED, Hedge(eta=1), Replay(moves)).regret for moves in sequences)
    verdict = play(LOPSIDED, SampledHedge(), BestResponse(), 5).bound("best-response")
    assert (verdict.value, verdict.observed) == pytest.approx((worst, worst))


def test_equal_states_merge_so_that_search_goes_deep():
    match = play(Matrix([[0, 1], [1, 0]]), FollowTheLeader(), BestResponse(), 30)
    assert match.regret == 15 / 2  # half a unit each time the two rows are level


def test_search_and_solver_refuse_what_is_too_large():
    with pytest.raises(InputError, match="budget of 200,000 steps"):
        play(THRESHOLDS, Hedge(), BestResponse(), 10**5)
    with pytest.raises(InputError, match="budget"):
        play(Experts(100), Hedge(), BestResponse(), 1)
    with pytest.raises(InputError, match="No optimal strategy is within reach"):
        play(THRESHOLDS, Minimax(), LittlestoneTree(), 3000)


def test_search_names_a_bad_prediction():
    class Wild(olgame.Player):
        def predict(self, x):
            return [0.5, 0.5]

    with pytest.raises(olgame.StrategyError, match=r"Wild predicted \[0.5, 0.5\]"):
        play(LOPSIDED, Wild(), BestResponse(), 2)


@pytest.mark.parametrize("seed", range(10))
def test_mistake_bounds_meet_on_a_shattered_tree(seed):
    table = np.random.default_rng(seed).integers(0, 2, (10, 5))
    game, dimension = FiniteClass(table), brute_force.littlestone(table)
    optimal = play(game, StandardOptimal(), LittlestoneTree(), 12)
    assert (optimal.loss, optimal.comparator.loss) == (dimension, 0)
    assert dimension <= play(game, Halving(), LittlestoneTree(), 12).loss <= np.log2(10)
    assert play(game, Hedge(), LittlestoneTree(), 12).regret >= dimension / 2


def test_mistake_bounds_need_a_perfect_function():
    for player, name in (Halving(), "halving"), (StandardOptimal(), "littlestone"):
        match = play(THRESHOLDS, player, Replay([0, 0, 0, 0], [1, -1, 1, -1]))
        assert statuses(match)[name] == "not-applicable"
        with pytest.raises(InputError, match="0/1 functions"):
            play(REAL_CLASS, player, MinimaxAdversary(), 2)


def test_a_started_strategy_survives_pickling():
    player = play(THRESHOLDS, Minimax(), LittlestoneTree(), 6, snapshots=[2]).snapshots[2]
    assert pickle.loads(pickle.dumps(player)).predict(1) == player.predict(1)


def test_compiled_play_of_a_matrix_agrees():
    fast = olgame.play(LOPSIDED, Hedge(), Replay([0, 1, 1, 0]), compiled=True)
    assert fast.losses == pytest.approx(play(LOPSIDED, Hedge(), Replay([0, 1, 1, 0])).losses)
