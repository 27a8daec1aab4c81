import random
import re

import attrs
import numpy as np
import pytest
import tomli_w
from commands import exit_status
from escape import claimants
from escape.claimants import Coins, Heaviest, Lottery, Morse

import olgame
from olgame import (
    Bound,
    Classification,
    Convex,
    Experts,
    FiniteClass,
    InputError,
    adversaries,
    falsify,
)
from olgame.players import Minimax, Scripted

TWO, EXPERTS = Experts(2), {"kind": "experts", "experts": 2}


@pytest.mark.parametrize(
    ("game", "adversary", "rounds", "bound"),
    [
        (EXPERTS, {"kind": "Coins"}, 10, {}),
        (EXPERTS, {"kind": "Coins", "limits": "loss", "in_expectation": False}, 20, {}),
        (EXPERTS, {"kind": "Morse"}, 32, {}),
        (EXPERTS, {"kind": "Heaviest"}, 20, {"bound": "regret"}),
        ({"kind": "finite-class", "table": [[0], [1]]}, {"kind": "Sticky"}, 30, {}),
    ],
    ids=["mean", "luck", "fixed", "adaptive", "pattern"],
)
def test_a_false_claim_is_refuted_and_run_agrees(game, adversary, rounds, bound, tmp_path):
    adversary = adversary | {"kind": f"escape.claimants:{adversary['kind']}"}
    table = {"rounds": rounds, "game": game, "adversaries": [adversary]}
    (file := tmp_path / "claim.toml").write_text(
        tomli_w.dumps(table | {"falsify": {"budget": 100} | bound})
    )
    assert exit_status("falsify", str(file), "--out", str(tmp_path / "out"), "--no-report") == 1
    [found] = olgame.load(tmp_path / "out").as_dict()["findings"]
    assert (found["status"], found["adversary"]) == ("violated", adversary["kind"])
    assert found["counterexample"]["observed"] < found["counterexample"]["value"]
    assert ("betting test" in found["reason"]) == found["in_expectation"]
    replay = tmp_path / "out" / found["replay"]
    assert exit_status("run", str(replay), "--out", str(tmp_path / "run"), "--no-report") == 1


def test_an_escaping_players_keys_are_printed_as_a_scenario_gives_them(tmp_path, capsys):
    claim = {"name": "more", "kind": "lower", "value": "1.001 * 15 / 16", "every_prefix": False}
    table = {"rounds": 6, "game": EXPERTS, "adversaries": ["minimax"], "conjectures": [claim]}
    (file := tmp_path / "claim.toml").write_text(
        tomli_w.dumps(table | {"falsify": {"budget": 50, "bound": "more"}})
    )
    assert exit_status("falsify", str(file), "--out", str(tmp_path / "out"), "--no-report") == 1
    assert re.search("kind = minimax, .*randomise = (true|false)", capsys.readouterr().out)


def test_a_fixed_sequence_is_learnt_by_heart():
    [found] = falsify(TWO, Morse(), 32, budget=50)
    assert isinstance(found.counterexample.player, Scripted)
    assert olgame.play(TWO, found.counterexample.player, Morse(), 32).loss < 1


def test_an_escape_counts_though_the_hypotheses_fail_later():
    def late(prefix):
        return "it is late" if prefix.rounds > 3 else None

    [found] = falsify(TWO, Morse(), 8, bound=Bound("b", claimants.half, unless=late), budget=50)
    small = found.counterexample
    again = olgame.play(TWO, small.player, Morse(), 8, small.seed, compiled=False)
    assert small.match.rounds == small.rounds <= 3
    assert again.prefix(small.rounds).regret == small.observed < small.rounds / 2
    assert found.as_dict()["player"] == found.as_dict()["counterexample"]["player"]["kind"]


def test_the_minimax_player_refutes_a_thousandth_more_than_the_value():
    claim = Bound("more", claimants.beyond_the_value, every_prefix=False)
    [found] = falsify(TWO, adversaries.Minimax(), 6, bound=claim, budget=50)
    assert isinstance(found.counterexample.player, Minimax)
    assert found.ratio == pytest.approx(1 / 1.001)


def test_a_tight_mean_is_not_refuted_by_fitting_the_coins():
    # A script fitted to any one run of four rounds would lose nothing in it.
    [found] = falsify(TWO, Coins("loss"), 4, budget=200)
    assert found.status == "not-refuted"
    assert abs(found.ratio - 1) <= 4 * found.standard_error


def test_no_player_meets_coins_that_were_seen_before_it_was_chosen():
    firsts = {}

    class Logged(Lottery):
        def meet(self, plays, clone):
            firsts.setdefault(self.rng.random(), []).append(next(clock))

    clock = iter(range(10**6))
    [found] = falsify(olgame.Regression(1), Logged(), 2, budget=200)
    assert found.status == "not-refuted"
    searched = [times for times in firsts.values() if min(times) > 3]
    # Only the two sides of a duel share coins, one straight after the other.
    assert all(times in ([times[0]], [times[0], times[0] + 1]) for times in searched)
    assert len(searched) > 100


def test_luck_against_a_claim_about_every_match_is_called_luck():
    [found] = falsify(TWO, Coins("loss", in_expectation=False), 20, budget=50)
    assert "needs in_expectation" in found.reason


@pytest.mark.parametrize(
    ("game", "adversary"),
    [
        (TWO, adversaries.Alternating()),
        (TWO, adversaries.RandomSigns()),
        (TWO, adversaries.Minimax()),
        (Convex(), adversaries.Orthogonal()),
        (olgame.Thresholds(), adversaries.Dyadic()),
        (Classification(radius=1, margin=0.5), adversaries.Orthonormal()),
        (FiniteClass(family="thresholds", points=7), adversaries.LittlestoneTree()),
    ],
    ids=lambda part: type(part).__name__,
)
def test_the_built_in_lower_bounds_stand_and_are_tight(game, adversary):
    [found] = falsify(game, adversary, 4, budget=80)
    assert (found.status, found.notes) == ("not-refuted", [])
    assert abs(found.ratio - 1) <= 1e-6 + 5 * (found.standard_error or 0)


def test_a_generator_is_searched_against_a_plain_function():
    def seesaw(game, rng):
        while True:
            for losses in np.eye(2):
                yield None
                yield losses

    [found] = falsify(TWO, seesaw, 10, bound=lambda prefix: prefix.rounds / 2, budget=50)
    assert (found.name, found.status) == ("conjecture", "violated")


def test_equal_seeds_give_equal_findings_and_progress_counts_the_matches():
    told = []
    [one] = falsify(TWO, Heaviest(), 5, bound="loss", budget=60, progress=lambda *a: told.append(a))
    [other] = falsify(TWO, Heaviest(), 5, bound="loss", budget=60)
    assert one.as_dict() == other.as_dict()
    assert told == [("loss", spent + 1) for spent in range(one.matches_played)]


def test_what_cannot_be_judged_is_never_passed():
    never = Bound("never", claimants.half, unless=lambda prefix: "the moon is full")
    [found] = falsify(TWO, Morse(), 4, bound=never, budget=50)
    assert found.status == "not-applicable"
    assert found.reason == "with every player tried, the moon is full"
    moving = Bound("moving", lambda prefix: prefix.loss + 1, in_expectation=True)
    [found] = falsify(TWO, Coins(), 4, bound=moving, budget=50)
    assert (found.status, "cannot be bet on" in found.reason) == ("inconclusive", True)


def test_matches_that_fail_are_reported():
    class Brittle(Heaviest):
        def answer(self, t, prediction):
            return np.eye(2)[int(prediction[0] < 0.5)] if prediction[0] else 1 / 0

    [found] = falsify(TWO, Brittle(), 4, bound="loss", budget=50)
    assert "ZeroDivisionError" in found.notes[0]


@attrs.define
class Unseeded(Morse):
    def answer(self, t, prediction):
        return [random.random(), 0.0]


@pytest.mark.parametrize(
    ("adversary", "options", "error", "message"),
    [
        (Morse(), {"rounds": 10**9}, InputError, "limit is 10,000 rounds"),
        (Morse(), {"budget": 3}, InputError, "at least 50"),
        (Morse(), {"bound": "soem"}, InputError, "no lower bound 'soem'.*some"),
        (Morse(), {"bound": 4.0}, InputError, "bound must be a Bound"),
        (Morse(), {"bound": Bound("b", len, kind="guarantee")}, InputError, "is for lower bounds"),
        (adversaries.Bernoulli(), {}, InputError, "declares no lower bound"),
        (adversaries.Dyadic(), {}, InputError, "Dyadic cannot play this experts game"),
        (Morse(), {"horizons": [4, 8]}, InputError, "for searches against a player"),
        (Unseeded(), {}, InputError, "differently twice"),
    ],
)
def test_bad_input_is_refused(adversary, options, error, message):
    with pytest.raises(error, match=message):
        falsify(TWO, adversary, **options)


class Boastful(olgame.Adversary):
    """Its claim is true of its first ten rounds, as they end, and false of twenty."""

    oblivious = True

    def start(self, game, rng):
        self.answers = 0

    def answer(self, t, prediction):
        self.answers += 1
        return np.eye(2)[t % 2]

    def bounds(self, game, plays):
        return [Bound("late", lambda _: 2.0 * max(self.answers, 10) - 25, every_prefix=True)]


class Tiring(olgame.players.Hedge):
    def start(self, game, rng):
        super().start(game, rng)
        self.updates = 0

    def update(self, x, prediction, outcome):
        super().update(x, prediction, outcome)
        self.updates += 1

    def guarantees(self, game):
        return [Bound("late", lambda _: 45.0 - 3 * max(self.updates, 5))]


@pytest.mark.parametrize("claimant", [Boastful(), Tiring()])
def test_a_claim_that_reads_its_makers_state_is_refuted_by_a_match_that_replays(claimant):
    [finding] = falsify(TWO, claimant, 20, budget=60, compiled=False)
    assert finding.status == "violated"
    found = finding.counterexample
    again = olgame.play(TWO, found.player, found.adversary, found.rounds, compiled=False)
    assert [verdict.status for verdict in again.bounds if verdict.name == "late"] == ["violated"]
