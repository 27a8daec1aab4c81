"""The members that the released manuals let a user's class define are still called."""

import numpy as np
import pytest
from scipy import sparse

import olgame
from olgame import regrets, risk, spaces
from olgame.adversaries import Alternating, Dyadic, Replay, Wrapper
from olgame.players import FollowTheLeader, GradientDescent, Hedge, Perceptron

X, Y = np.array([[1.0, 0.0], [0.0, 1.0], [1.0, 1.0]]), np.array([1.0, -1.0, 1.0])


def spy(base, hooks, **attributes):
    """An instance of a new subclass with these methods, and the names of those not yet called."""
    uncalled = set(hooks)

    def noted(name, hook):
        # The wrapper has the hook's signature, since `show` asks for the player by it.
        def method(*arguments, **options):
            uncalled.discard(name)
            return hook(*arguments, **options)

        method.__wrapped__ = hook
        return method

    methods = {name: noted(name, hook) for name, hook in hooks.items()}
    return type("Mine", (base,), methods | attributes)(), uncalled


def play(game, player, adversary, rounds=3):
    return olgame.play(game, player, adversary, rounds, compiled=False)


def bound(name, **fields):
    return [olgame.Bound(name, lambda prefix: 0.0, **fields)]


IDLE = {"predict": lambda self, x: 1.0, "update": lambda self, x, prediction, outcome: None}


def test_a_players_and_an_adversarys_methods():
    player, of_player = spy(
        olgame.Player,
        IDLE
        | {
            "start": lambda self, game, rng: None,
            "refusal": lambda self, game: None,
            "guarantees": lambda self, game: bound("promised"),
            "score": lambda self, x: 1.0,
            "evaluate": lambda self, inputs: np.ones(len(inputs)),
        },
        games=("classification",),
        counters=("count",),
        count=7,
    )
    adversary, of_adversary = spy(
        olgame.Adversary,
        {
            "start": lambda self, game, rng: None,
            "refusal": lambda self, game: None,
            "settle": lambda self, game: game.with_defaults(dim=2),
            "meet": lambda self, plays, clone: None,
            "length": lambda self, game: 3,
            "show": lambda self, t, player: X[t] * player.score(X[t]),
            "answer": lambda self, t, prediction: Y[t],
            "finished": lambda self, t: t == 1,
            "bounds": lambda self, game, plays: bound("forced", kind="lower"),
            "held_out": lambda self: (X, Y),
        },
        games=("classification",),
        notes=("a remark",),
    )
    match = play(olgame.Classification(), player, adversary, rounds=None)
    assert {"promised", "forced"} <= {verdict.name for verdict in match.bounds}
    assert (match.rounds, match.test_error) == (2, pytest.approx(1 / 3))
    assert list(match.counters["count"]) == [7, 7]
    assert "a remark" in match.notes
    assert of_player | of_adversary == set()


def test_a_hidden_draw():
    draws = IDLE | {"predict": lambda self, x: 1}
    player, uncalled = spy(
        olgame.Player, draws | {"distribution": lambda self: np.array([0.0, 1.0])}, plays="draw"
    )
    answers = {"answer": lambda self, t, prediction: np.array([0.0, 1.0])}
    adversary, unobserved = spy(
        olgame.Adversary, answers | {"observe": lambda self, t, played: None}, oblivious=True
    )
    assert play(olgame.Experts(), player, adversary).prefix(3).oblivious
    assert uncalled | unobserved == set()

    secret, _ = spy(olgame.Player, draws, plays="draw")
    needy, _ = spy(olgame.Adversary, answers, needs_prediction=True)
    with pytest.raises(olgame.InputError):
        play(olgame.Experts(), secret, needy)


@pytest.mark.parametrize(
    ("flag", "game", "adversary", "taken"),
    [
        ("sparse", olgame.Classification(), Replay(sparse.csr_array(X), Y), olgame.SparseRow),
        ("exact_points", olgame.Thresholds(), Dyadic(), olgame.Point),
        ("object_inputs", olgame.Classification(dim=0), Replay(["a", "b", "c"], Y), str),
    ],
)
def test_a_player_gets_the_inputs_that_it_asks_for(flag, game, adversary, taken):
    seen = []
    predict = {"predict": lambda self, x: seen.append(type(x)) or 1.0}
    play(game, spy(olgame.Player, IDLE | predict, **{flag: True})[0], adversary)
    assert seen == [taken] * 3


def test_a_player_may_preview_or_have_a_stand_in():
    player, uncalled = spy(olgame.Player, IDLE | {"preview": lambda self, inputs: None}, block=2)
    play(olgame.Classification(), player, Replay(X, Y))
    assert uncalled == set()

    player, _ = spy(olgame.Player, IDLE | {"stand_in": lambda self, game: Hedge()})
    assert isinstance(play(olgame.Experts(), player, Alternating()).player, Hedge)


def test_a_games_methods():
    game, uncalled = spy(
        olgame.Game,
        {
            "input_space": lambda self: spaces.Nothing(),
            "prediction_space": lambda self, plays: spaces.Numbers(),
            "outcome_space": lambda self: spaces.Numbers(),
            "charge": lambda self, x, prediction, outcome: abs(prediction - outcome),
            "reveal": lambda self, prediction, outcome: outcome,
            "comparator": lambda self, transcript: olgame.Comparator("one", 0.0, action=1.0),
            "best_losses": lambda self, transcript: np.zeros(len(transcript.outcomes)),
            "leader": lambda self, transcript, x: 0.0,
            "bounds": lambda self: bound("referred", kind="reference"),
        },
    )
    ones, _ = spy(olgame.Adversary, {"answer": lambda self, t, prediction: 1.0})
    match = play(game, FollowTheLeader(), ones)
    assert (match.comparator.name, list(match.curve.regret)) == ("one", [1, 2, 3])
    assert match.bound("referred").status == "above"
    assert uncalled == set()


def test_the_methods_of_a_loss_and_a_kernel():
    loss, of_loss = spy(
        olgame.Loss,
        {
            "value": lambda self, score, label: (score - label) ** 2,
            "slope": lambda self, score, label: 2 * (score - label),
        },
    )
    play(olgame.Classification(loss=loss), GradientDescent(), Replay(X, Y))
    kernel, of_kernel = spy(
        olgame.Kernel, {"value": lambda self, u, v: float(u @ v), "refusal": lambda self, dim: None}
    )
    match = play(olgame.Classification(), olgame.players.KernelPerceptron(kernel), Replay(X, Y))
    assert match.loss == play(olgame.Classification(), Perceptron(), Replay(X, Y)).loss
    assert of_loss | of_kernel == set()


def test_the_methods_of_the_offers():
    def outcomes(self):
        return spaces.Numbers()

    panel, of_panel = spy(
        olgame.PanelGame,
        {
            "outcome_space": outcomes,
            "prediction_space": lambda self, plays: spaces.Numbers(),
            "expert_losses": lambda self, x, outcome: abs(np.arange(2.0) - outcome),
            "mix": lambda self, weights, x: weights[1],
            "charge": lambda self, x, prediction, outcome: abs(prediction - outcome),
        },
        expert_count=2,
        loss_range=(0, 2),
    )
    assert play(panel, Hedge(), Replay([1.0, 1.0, 0.0])).bound("hedge").status == "holds"
    objective, of_objective = spy(
        olgame.ObjectiveGame,
        {
            "outcome_space": outcomes,
            "prediction_space": lambda self, plays: spaces.Numbers(),
            "region": lambda self: spaces.Box(1, -1, 1),
            "prediction": lambda self, weights, x: weights[0],
            "charge": lambda self, x, prediction, outcome: prediction * outcome,
            "gradient": lambda self, x, prediction, outcome: np.array([outcome]),
        },
        steepest=1.0,
    )
    assert play(objective, GradientDescent(), Replay(Y)).comparator.loss == pytest.approx(-1)
    assert of_panel | of_objective == set()


def test_a_game_is_told_the_round():
    class Timed(olgame.Experts):
        def charge(self, x, prediction, outcome, now):
            assert (now.x, len(now.last)) == (None, 2)
            return now.t

    assert play(Timed(), Hedge(), Alternating()).losses.tolist() == [0, 1, 2]


def test_a_wrapper_has_its_base_and_a_random_stream():
    class Scaled(Wrapper):
        def answer(self, t, prediction):
            return self.base.answer(t, prediction) * self.rng.integers(1)

    assert play(olgame.Experts(), Hedge(), Scaled(Alternating())).loss == 0


def test_the_methods_of_a_notion_and_of_stated_means():
    notion, of_notion = spy(
        regrets.Notion,
        {
            "refusal": lambda self, game: None,
            "comparator": lambda self, prefix: olgame.Comparator("one", 1.0),
            "loss": lambda self, prefix, comparator: 3.0,
            "regrets": lambda self, prefix: np.full(prefix.rounds, 2.0),
        },
        needs=(olgame.PanelGame,),
    )
    means = np.array([0.0, 1.0])
    stating, of_adversary = spy(
        olgame.Adversary,
        {"answer": lambda self, t, prediction: means, "mean_losses": lambda self, moves: means},
    )
    match = play(olgame.Experts(), Hedge(), stating)
    found = match.regret_against(notion)
    assert found.regret == found.curve.regret[0] == 2
    assert match.regret_against(regrets.Pseudo()).regret == pytest.approx(match.regret)
    assert of_notion | of_adversary == set()


def test_the_methods_of_a_study():
    study, uncalled = spy(
        risk.Study,
        {
            "trial": lambda self, samples, rng: risk.Trial(0.5),
            "bound": lambda self, samples: 1.0,
            "tail_bound": lambda self, samples, delta: 2.0,
            "lower_bound": lambda self, samples: (0.25, 1.0),
        },
        statement="1",
        tail_statement="2",
        lower_statement="1/4",
    )
    [point] = risk.risk_curve(study, [5], repeats=2, delta=0.1)
    assert (point.bound, point.tail.bound, point.lower.bound) == (1, 2, 0.25)
    assert uncalled == set()
