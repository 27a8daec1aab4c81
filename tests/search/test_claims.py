"""Conjectures in a scenario, and bounds with a probability, under attack."""

import json
from pathlib import Path

import pytest
from commands import exit_status

import olgame
from olgame import Bound
from olgame.testing import Case, Refuted, assert_bound

SCENARIO = """
rounds = 12
game = { kind = "experts", experts = 2 }
players = ["follow-the-leader", "hedge"]
adversaries = ["alternating"]
falsify = { budget = 50, bound = "mine" }

[[conjectures]]
name = "mine"
"""


GUESSING = olgame.Matrix([[0, 1], [1, 0]])


class Fair(olgame.Adversary):
    def start(self, game, rng):
        self.rng = rng

    def answer(self, t, prediction):
        return int(self.rng.integers(2))


class Coin(olgame.Player):
    plays = "draw"

    def start(self, game, rng):
        self.rng = rng

    def predict(self, x):
        return int(self.rng.integers(2))


@pytest.fixture
def search(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("limits.py").write_text("def root(prefix):\n    return 2 * prefix.rounds**0.5\n")

    def search(keys, *options):
        Path("s.toml").write_text(SCENARIO + keys)
        return exit_status("falsify", "s.toml", *options), capsys.readouterr().out

    return search


@pytest.mark.parametrize("value", ["sqrt(2 * rounds)", "limits.py:root"])
def test_a_conjecture_is_searched_for_each_player_and_replayed(search, value):
    # The leader can be made to lose half of the rounds, and Hedge's bound is √(n ln 2 / 2).
    options = "--set", "rounds=30", "--json", "--out", "out", "--no-report"
    status, out = search(f'value = "{value}"', *options)
    leader, hedge = json.loads(out)["findings"]
    assert (status, leader["status"], hedge["status"]) == (1, "violated", "not-refuted")
    assert exit_status("run", f"out/{leader['replay']}", "--no-report") == 1


def test_a_conjecture_is_searched_for_its_players_alone(search):
    status, out = search('value = "sqrt(2 * rounds)"\nplayers = ["hedge"]', "--json")
    assert (status, [found["player"] for found in json.loads(out)["findings"]]) == (0, ["hedge"])
    assert search('value = 1\nplayers = ["hegde"]')[0] == 2


def test_adversaries_that_claim_nothing_share_one_short_note(search):
    others = "--set", 'adversaries=["bernoulli", "alternating"]', "--set", 'players=["hedge"]'
    notes = json.loads(search('value = "rounds"', "--json", *others)[1])["notes"]
    assert [note for note in notes if "lower bound" in note] == [
        "No lower bound to attack: bernoulli, alternating."
    ]


def test_a_lower_conjecture_is_attacked_by_players(search):
    status, out = search('value = "rounds / 2"\nkind = "lower"', "--out", "out")
    assert status == 1
    assert "escapes mine" in out
    assert "Lower bounds" in Path("out/report.html").read_text("utf-8")
    assert exit_status("run", "out/counterexample-mine.toml", "--no-report") == 1


def test_a_lower_conjecture_that_cannot_be_attacked_is_not_passed(search):
    keys = 'value = 1\nkind = "lower"\nplayers = ["hedge"]'
    status, out = search(keys, "--set", "falsify={budget=50}", "--json")
    assert (status, "could not judge mine" in json.loads(out)["failures"][0]) == (2, True)


def chance(probability, kind="guarantee"):
    """That not both of two rounds are lost or, as a lower bound, that one is."""
    return Bound(
        "chance",
        lambda prefix: 1.5 if kind == "guarantee" else 0.5,
        kind=kind,
        limits="loss",
        probability=probability,
        every_prefix=False,
    )


@pytest.mark.parametrize(("probability", "status"), [(0.95, "violated"), (0.75, "not-refuted")])
def test_a_probability_is_refuted_only_if_it_is_too_high(probability, status):
    # If either side is a fair coin, both rounds are lost with a chance of 1/4, as is neither.
    [upper] = olgame.falsify(GUESSING, Coin(), 2, bound=chance(probability), budget=100)
    [lower] = olgame.falsify(GUESSING, Fair(), 2, bound=chance(probability, "lower"), budget=50)
    assert (upper.status, lower.status) == (status, status)


def test_the_kit_counts_the_runs_that_miss():
    case = Case(GUESSING, Fair(), 2)
    assert_bound(Coin(), case, chance(0.75))
    with pytest.raises(Refuted, match="runs miss it") as raised:
        assert_bound(Coin(), case, chance(0.99))
    assert raised.value.match.loss == 2


def test_a_mean_past_a_guarantee_that_cannot_be_bet_on_is_not_passed():
    false = Bound("nil", lambda p: 0.1, limits="loss", in_expectation=True, span=lambda p: (2, 3))
    [found] = olgame.falsify(GUESSING, Coin(), 1, bound=false, budget=50)
    assert (found.status, "outside the span" in found.reason) == ("inconclusive", True)
