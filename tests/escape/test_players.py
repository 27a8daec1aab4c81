import random

import numpy as np
import pytest
from escape.claimants import Coins, Heaviest, Morse
from hypothesis import Phase, given, seed, settings
from hypothesis import strategies as st

import olgame
from olgame import Classification, Convex, Experts, FiniteClass, InputError, adversaries
from olgame.adversaries import Replay
from olgame.players import Scripted
from olgame.search.players.roster import Roster
from olgame.testing import Case, Refuted, assert_bound, matches, players

TWO = Experts(2)
STEPS = FiniteClass(family="thresholds", points=3)


def for_all(drawn, cases, check, examples=100, seeded=0):
    @seed(seeded)
    @settings(max_examples=examples, database=None, phases=[Phase.generate])
    @given(drawn, cases)
    def test(player, case):
        check(player, case)

    test()


@pytest.mark.parametrize("seeded", range(2))
@pytest.mark.parametrize(
    ("adversary", "name"), [(Coins(), "half"), (Heaviest(), "regret")], ids=["mean", "every-match"]
)
def test_a_false_half_is_refuted(adversary, name, seeded):
    with pytest.raises(Refuted, match=name):
        for_all(
            players(TWO),
            matches(TWO, adversary, max_rounds=12),
            lambda player, case: assert_bound(player, case, name),
            seeded=seeded,
        )


def test_a_made_up_player_escapes_where_no_built_in_one_does():
    def check(player, case):
        assert_bound(player, case, lambda p: 2.5, kind="lower", limits="loss", every_prefix=False)

    with pytest.raises(Refuted) as refuted:
        for_all(players(TWO, plays="mean"), st.just(Case(TWO, Morse(), 6)), check)
    assert isinstance(refuted.value.match.player, Scripted)


@pytest.mark.parametrize(
    ("game", "adversary", "name"),
    [
        (TWO, adversaries.Alternating(), "alternation"),
        (TWO, adversaries.BestResponse(), "best-response"),
        (Experts(feedback="bandit"), adversaries.RandomSigns(), "random-signs"),
        (STEPS, adversaries.Minimax(), "minimax-forces"),
        (STEPS, adversaries.LittlestoneTree(), "littlestone-tree"),
        (Convex(), adversaries.Orthogonal(), "orthogonal"),
        (olgame.Thresholds(), adversaries.Dyadic(), "dyadic"),
        (Classification(radius=1, margin=0.5), adversaries.Orthonormal(), "orthonormal"),
    ],
    ids=lambda part: part if isinstance(part, str) else "",
)
def test_the_built_in_lower_bounds_stand(game, adversary, name):
    judged = []

    def followed(match):
        return any(v.name == name and v.status != "not-applicable" for v in match.bounds)

    def check(player, case):
        # Alternation is claimed only against a player that follows the leader.
        if name != "alternation" or followed(case.play(player)):
            assert_bound(player, case, name, repeats=20)
            judged.append(player)

    for_all(players(game, against=adversary), matches(game, adversary, max_rounds=4), check, 20)
    assert judged


@pytest.mark.parametrize(
    ("game", "adversary"),
    [
        (Classification(radius=1, margin=0.5), adversaries.Orthonormal()),
        (Convex(), adversaries.Orthogonal()),
        (TWO, adversaries.RandomSigns()),
        (olgame.Regression(2), adversaries.NoisyLinear()),
        (olgame.Thresholds(), adversaries.Dyadic()),
    ],
    ids=lambda part: type(part).__name__,
)
def test_every_choice_of_keys_gives_a_player_that_can_play(game, adversary):
    roster, pick = Roster(game, adversary, 2), random.Random(0).choice
    for player in roster.built_in * 30:
        retuned = roster.retuned(player, pick)
        assert olgame.play(game, retuned, adversary, 2, compiled=False).rounds == 2


def test_a_sort_that_the_game_does_not_take_is_refused():
    with pytest.raises(InputError, match="plays = 'mean'"):
        players(Convex(), plays="mean")


def test_a_script_adds_its_echoes_total_and_recall():
    inputs, labels = [[0.0], [5.0], [1.0], [4.0]], [1, -1, -1, 1]
    player = Scripted([0.5, -0.5], echoes=[1, 10], total=100, recall=1000)
    match = olgame.play(Classification(), player, Replay(inputs, labels))
    expected = [0.5, -0.5 + 1 + 100 + 1000, 0.5 - 1 + 10 + 1000, -0.5 - 1 - 10 - 100 - 1000]
    assert match.transcript.predictions.tolist() == expected


def test_a_heavy_total_follows_the_leader():
    losses = Replay(np.random.default_rng(0).random((20, 3)))
    ours, leader = Scripted(total=1e6, plays="mean"), olgame.players.FollowTheLeader()
    one, other = (olgame.play(Experts(3), p, losses, compiled=False) for p in (ours, leader))
    np.testing.assert_allclose(one.losses, other.losses)


@pytest.mark.parametrize("game", [TWO, STEPS], ids=["actions", "labels"])
def test_a_draw_has_the_odds_that_it_announces(game):
    script, outcomes = ([[0.2, 0.8]], [[0, 1]]) if game is TWO else (0.6, [-1])
    replay = Replay(outcomes * 1000) if game is TWO else Replay([0] * 1000, outcomes * 1000)
    match = olgame.play(game, Scripted(script, plays="draw"), replay)
    assert abs(match.loss - 800) < 4 * (1000 * 0.2 * 0.8) ** 0.5


@pytest.mark.parametrize("script", [[], [[1, 2, 3]], [["a", 1]], [[1], [1, 2]], [[np.nan, 1]]])
def test_a_bad_script_is_refused(script):
    with pytest.raises(InputError, match="predictions"):
        olgame.play(TWO, Scripted(script), Morse(), 3)
