"""The sentences that lead a result, and the first figure of each kind of page."""

import math
import re
import shutil
from types import SimpleNamespace

import numpy as np
import pytest

import olgame
from olgame.report.symbols import where
from olgame.runs.capture import regret_trace

EXPERTS = {"game": {"kind": "experts", "experts": 2}, "adversaries": ["alternating"]}
CLASSIFIER = {"game": "classification", "players": ["perceptron"]}


def test_the_answer_names_the_winner_its_regret_and_its_bound(read, capsys):
    page = read(rounds=40, players=["follow-the-leader", "hedge"], **EXPERTS).page
    bound, regret = math.sqrt(20 * math.log(2)), olgame.load("out").matches[1].regret
    answer = (
        f"Against the alternating adversary, hedge wins with regret {regret:.4g} after 40 rounds,"
        f" within its guarantee of {bound:.4g}; follow-the-leader has 19.75."
    )
    assert page.headline == [answer]
    assert " ".join(capsys.readouterr().out.split()).startswith(
        f"{answer} For hedge, the guarantee"
    )
    assert all(f" {letter} is " in page.small_print for letter in ("K", "η", "t", "range"))


def test_nobody_wins_by_less_than_the_noise(read):
    players = [{"kind": "exp3", "name": name, "eta": eta} for name, eta in (("a", 0.1), ("b", 0.5))]
    page = read(
        rounds=30, repeats=4, game="experts", players=players, adversaries=["bernoulli"]
    ).page
    assert " leads with mean regret " in page.headline[0]


def test_of_players_that_tie_the_answer_is_about_one_with_a_guarantee(read):
    game, players = {"kind": "convex", "dim": 2}, ["follow-the-leader", "gradient-descent"]
    # The game's minimax adversary gives these two the same regret, √n.
    page = read(rounds=16, game=game, players=players, adversaries=["orthogonal"]).page
    assert (
        "gradient-descent has regret 4 after 16 rounds, attaining its guarantee"
        in (page.headline[0])
    )


@pytest.mark.parametrize(("source", "word"), [({}, "conjecture"), ({"source": "a"}, "guarantee")])
def test_a_conjecture_with_no_source_is_not_called_a_guarantee(read, capsys, source, word):
    guess = {"name": "half", "value": "rounds / 2 + 1", **source}
    leader = {"players": ["follow-the-leader"], "adversaries": ["random-signs"]}
    page = read(rounds=10, game="experts", conjectures=[guess], **leader).page
    assert f" {word} of 6" in page.headline[0]
    assert f"{word} holds" in capsys.readouterr().out


def test_a_violation_comes_before_who_won(read):
    page = read(status=1, rounds=40, players=["hedge", "mine.py:Hopeful"], **EXPERTS).page
    assert page.headline[0].startswith("The bound root fails for mine.py:Hopeful against")


def test_the_demo_fits_a_screen_and_calls_a_bound_that_says_nothing_vacuous(command, capsys):
    assert command("run", "demo", "--set", "compiled=false") == 0
    brief = capsys.readouterr().out
    assert sum(max(1, math.ceil(len(line.rstrip()) / 80)) for line in brief.splitlines()) <= 24
    assert re.search(r"dyadic +100 +regret ≥ 100 +lower bound attained", brief)
    assert "e+" not in brief
    assert command("run", "demo", "--set", "compiled=false", "--verbose") == 0
    assert re.search(r"against dyadic +updates ≤ \S+ +100 +vacuous", capsys.readouterr().out)


@pytest.mark.parametrize(("rounds", "word"), [(20, "vacuous"), (30, "holds")])
def test_a_mistake_bound_is_vacuous_until_there_are_more_rounds(read, rounds, word):
    adversary = {"kind": "margin", "margin": 0.2, "adaptive": True}
    claims = read(rounds=rounds, adversaries=[adversary], **CLASSIFIER).blocks["Bounds"]
    (row,) = next(claim for claim in claims if claim.name == "radius-margin").table.rows
    assert (row[1].text, row[3].text) == ("updates ≤ 25", word)


@pytest.mark.parametrize(("rounds", "word"), [(11, "vacuous"), (13, "holds")])
def test_one_against_the_rest_may_update_every_class_in_a_round(read, rounds, word):
    # Each of 3 axes has the margin 1/√3 against the others, and R = 2, so the bound is 3·12.
    inputs = [*np.eye(3).tolist(), [2, 0, 0]]
    axes = {"kind": "replay", "inputs": inputs, "outcomes": [0, 1, 2, 0], "passes": 4}
    player = {"kind": "multiclass-perceptron", "one_vs_rest": True}
    page = read(rounds=rounds, game="multiclass", players=[player], adversaries=[axes])
    (row,) = next(one for one in page.blocks["Bounds"] if one.name == "radius-margin").table.rows
    assert (row[1].text, row[3].text) == ("updates ≤ 36", word)


def test_a_conjecture_leads_whatever_its_name(read):
    conjecture = {"name": "mine: at most 9", "value": 9, "limits": "mistakes"}
    page = read(rounds=20, adversaries=["margin"], conjectures=[conjecture], **CLASSIFIER).page
    assert "within the conjecture of 9" in page.headline[0]


def test_a_lone_players_adversaries_share_a_figure(read):
    drawing = read(rounds=9, adversaries=["margin", "dyadic"], **CLASSIFIER).draw("Regret of")
    assert drawing.line("against dyadic")[1].tolist() == list(range(1, 10))
    assert drawing.line("against margin")[1, -1] == olgame.load("out").matches[0].regret


@pytest.mark.parametrize(
    ("statement", "letters"),
    [
        ("updates ≤ R²/γ²", "Rγ"),
        ("2LWR/√N", "RLWN"),
        ("regret ≤ ln C(t + K - 1, K - 1)", "K)t"),
        ("(W² + 2·W·P)/(2η) + η·G²·t/2", "WGPηt"),
        ("regret ≤ 3·η, where η is a price", ""),
    ],
)
def test_each_letter_of_a_formula_is_defined_once(statement, letters):
    assert "".join(re.findall(r"(\S) is ", where(statement))) == letters


def test_a_scenarios_notion_of_regret_leads_and_has_its_curve_and_column(read):
    # With a switch in every round the comparator loses nothing, so this regret is the loss.
    page = read(
        rounds=20, players=["hedge"], regrets=[{"kind": "shifting", "switches": 19}], **EXPERTS
    )
    (match,) = olgame.load("out").matches
    assert f"hedge has shifting regret {match.loss:.4g} after" in page.page.headline[0]
    assert page.titles[0].startswith("Shifting regret (switches = 19)")
    rounds, regret = page.draw("Shifting").line("hedge")
    assert regret == pytest.approx(match.losses.cumsum()[rounds.astype(int) - 1])
    table = page.page.table
    assert table.rows[0][table.header.index("shifting regret")] == f"{match.loss:.4g}"


def test_a_sweep_of_a_notions_key_shows_that_notion(read):
    sweep = {"regrets.shifting.switches": [0, 19]}
    regrets = [{"kind": "shifting", "switches": 1}]
    page = read(rounds=20, players=["hedge"], regrets=regrets, sweep=sweep, **EXPERTS)
    match = olgame.load("out").matches[0]
    assert page.draw("Final shifting").line("hedge")[1] == pytest.approx([match.regret, match.loss])


def test_self_play_shows_the_gap_and_both_paths(read):
    losses = np.array([[0, 2, -1], [-1, 0, 1], [3, -1, 0]])
    game = {"kind": "matrix", "losses": losses.tolist()}
    page = read(rounds=30, game=game, players=["hedge"], adversaries=["learner"])
    row, column = (
        np.array([page.draw(f"The {side}'s").line(f"{side} {k}")[1] for k in range(3)]).mean(axis=1)
        for side in ("row", "column")
    )
    gap = (row @ losses).max() - (losses @ column).min()
    assert page.titles[0] == "The duality gap of the mean strategies"
    assert page.draw("The duality gap").line("hedge")[1, -1] == pytest.approx(gap)
    assert f"the duality gap is {gap:.4g} for hedge" in page.page.headline[0]
    assert not any(mark.name.startswith("column") for mark in page.draw("Regret").panels[0].marks)


def test_a_portfolio_shows_wealth(read):
    # Each asset ends where it began, and half in each gains 9/8 in every two days.
    market = {"kind": "replay", "outcomes": [[1, 2], [1, 0.5]], "passes": 10}
    page = read(game="portfolio", players=["universal-portfolio"], adversaries=[market])
    best = (9 / 8) ** 10
    assert f"portfolio makes {best:.4g}, and the best single asset 1." in page.page.headline[0]
    assert page.titles[0].startswith("Wealth")
    assert page.draw("Wealth").line("best constant portfolio")[1, -1] == pytest.approx(best)


def test_the_weights_of_experts_are_drawn_by_name(read):
    game = {"kind": "experts", "names": ["Ann", "Bo"]}
    replay = {"kind": "replay", "outcomes": [[0, 1]] * 5}
    page = read(game=game, players=[{"kind": "hedge", "eta": 1}], adversaries=[replay])
    assert page.draw("The weights").line("Bo")[1] == pytest.approx(1 / (1 + np.exp(range(5))))


def test_a_slope_is_drawn_only_where_a_curve_ends_straight(read):
    def slopes(outcomes):
        replay = {"kind": "replay", "outcomes": outcomes}
        player = {"kind": "hedge", "eta": 1e-9}
        chart = read(game="experts", players=[player], adversaries=[replay]).draw("Regret")
        shutil.rmtree("out")
        return [text for mark in chart.panels[1].marks for text in mark.texts]

    assert slopes([[0, 1]] * 200) == ["slope 1.00"]
    assert slopes([[0, 1]] + [[0, 0]] * 150 + [[0, 1]] * 49) == []


def test_a_conjecture_that_one_against_the_rest_could_break_is_not_vacuous(read):
    axes = {"kind": "replay", "inputs": np.eye(3).tolist(), "outcomes": [0, 1, 2], "passes": 4}
    player = {"kind": "multiclass-perceptron", "one_vs_rest": True}
    guess = {"name": "twenty", "value": 20, "limits": "updates"}
    shown = read(game="multiclass", players=[player], adversaries=[axes], conjectures=[guess])
    claim = next(claim for claim in shown.blocks["Bounds"] if claim.name == "twenty")
    assert [row[3].text for row in claim.table.rows] == ["holds"]


@pytest.mark.parametrize("scale", [1, 1e-12])
def test_a_curve_is_drawn_as_a_range_however_small_the_losses(scale):
    rounds = np.arange(1, 4)
    totals = {"loss": 3 * rounds * scale, "best": 2 * rounds * scale, "lower": rounds * scale}
    trace = regret_trace(SimpleNamespace(rounds=rounds, **totals))
    assert np.array([trace.observed, trace.values]) / scale == pytest.approx(
        np.array([rounds, 2 * rounds])
    )
