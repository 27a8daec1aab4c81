"""Holds the interface in interface.toml, by public means alone."""

import contextlib
import functools
import importlib
import inspect
import io
import json
import re
import shutil
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import tomli_w
from commands import exit_status

import olgame
from olgame import adversaries, kernels, players, regrets, risk, solvers, testing

HERE = Path(__file__).parent
HELD = tomllib.loads((HERE / "interface.toml").read_text(encoding="utf-8"))
KINDS = [(role, kind) for role, kinds in HELD["kinds"].items() for kind in kinds]
SIGNATURES = [(module, text) for module, texts in HELD["signatures"].items() for text in texts] + [
    ("olgame" if role == "games" else f"olgame.{role}", HELD["kinds"][role][kind])
    for role, kind in KINDS
]


def parsed(signature):
    name, _, inside = signature.removesuffix(")").partition("(")
    return name, " ".join(HELD["abbreviations"].get(word, word) for word in inside.split())


def names_in(parameters):
    return re.findall(r"\w+", parameters)


def follow(start, path, step=getattr):
    return functools.reduce(
        lambda held, key: held[int(key)] if key.isdigit() else step(held, key),
        path.split("."),
        start,
    )


def printed(*arguments, status=0):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        assert exit_status(*arguments) == status
    return out.getvalue()


@pytest.fixture(scope="module")
def documents(tmp_path_factory):
    """What each command prints with --json."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("commands"))
        patch.setattr(sys, "path", list(sys.path))
        shutil.copy(HERE / "stored/stored_leader.py", ".")
        Path("mine.py").write_text("def tree(signs):\n    return 0\n")
        HELD["scenarios"]["risk"]["risk"]["studies"] += [{"kind": k} for k in HELD["kinds"]["risk"]]
        found = {"list": json.loads(printed("list", "--json"))}
        for name, scenario in HELD["scenarios"].items():
            command = HELD["commands"].get(name, name)
            Path("given.toml").write_text(tomli_w.dumps(scenario))
            refuted = int(command == "falsify")
            found[name] = json.loads(printed(command, "given.toml", "--json", status=refuted))
    return found


@pytest.fixture(scope="module")
def samples():
    x, y = np.array([[1.0, 0.0], [0.0, 1.0]]), np.array([1.0, -1.0])
    table_game = olgame.FiniteClass(table=[[0.5, 1], [1, -1]])

    def play(player, game=None, moves=(x, y)):
        game = game or olgame.Classification()
        return olgame.play(game, player, adversaries.Replay(*moves), compiled=False)

    match = play(players.KernelPerceptron())
    case = testing.Case(olgame.Experts(), outcomes=x)
    with pytest.raises(testing.Refuted) as refuted:
        testing.assert_bound(players.Hedge(), case, lambda prefix: 0.0)
    [finding] = olgame.falsify(
        olgame.Experts(), players.Hedge(), 2, bound=lambda prefix: 0.01, budget=50, compiled=False
    )
    too_much = olgame.Bound("all", lambda prefix: prefix.rounds, kind="lower")
    [escape] = olgame.falsify(
        olgame.Experts(), adversaries.Alternating(), 4, bound=too_much, budget=50
    )
    experts = play(players.Hedge(), olgame.Experts(), [x])
    convex = play(players.GradientDescent(), olgame.Convex(), [x]).game
    duel = olgame.Matrix(x), players.Hedge(), adversaries.Learner(), 2
    live = olgame.Live(olgame.Experts(2), players.AdaHedge())
    live.predict()
    live.update(x[0])
    return SimpleNamespace(
        olgame=olgame,
        match=match,
        prefix=match.prefix(2),
        run=olgame.load(HERE / "stored/sweep"),
        finding=finding,
        escape=escape,
        table_game=table_game,
        solution=olgame.solve(table_game, rounds=1),
        risk_point=risk.risk_curve(risk.LeastSquares(), [20], repeats=2)[0],
        svm=solvers.fit_svm(x, y),
        svm_player=play(players.SVM()).player,
        best_linear=solvers.best_linear(x, y, "hinge", ball=1),
        max_margin=solvers.max_margin(x, y),
        mercer=kernels.check_mercer(kernels.Sigmoid(), [1, 2]),
        refuted=refuted.value,
        blend=play(players.MLPoly(), olgame.Forecasting()),
        panel=experts.game.panel(),
        objective=convex.objective(),
        region=convex.region(),
        experts_prefix=experts.prefix(2),
        against=experts.regret_against(regrets.Shifting(1)),
        portfolio=play(players.UniversalPortfolio(), olgame.Portfolio(), [x + 1]),
        duel=olgame.play(*duel, compiled=False),
        live=live,
        proof=olgame.prove(olgame.Experts(), players.Hedge(), 2),
        kept=olgame.load(HERE / "stored/second/sweep").matches[0],
    )


@pytest.mark.parametrize("module", HELD["names"])
def test_a_module_keeps_its_names(module):
    exported = importlib.import_module(module)
    assert [name for name in HELD["names"][module].split() if not hasattr(exported, name)] == []


@pytest.mark.parametrize(
    ("module", "signature"), SIGNATURES, ids=[f"{m}.{parsed(s)[0]}" for m, s in SIGNATURES]
)
def test_a_call_keeps_its_parameters(module, signature):
    name, parameters = parsed(signature)
    today = inspect.signature(follow(importlib.import_module(module), name))
    unnamed, _, named = parameters.rpartition("/")
    first, in_order = names_in(unnamed), names_in(named.partition("*")[0])
    assert list(today.bind_partial(*first, *in_order).arguments)[len(first) :] == in_order
    today.bind(*first, **dict.fromkeys(names_in(named)))
    today.bind(*first, **{word: None for word in named.split() if word.isidentifier()})


@pytest.mark.parametrize(("role", "kind"), KINDS)
def test_a_kind_keeps_its_keys(role, kind, documents):
    entries = documents["risk"]["studies"] if role == "risk" else documents["list"][role]
    keys = {entry["kind"]: entry["parameters"] for entry in entries}[kind]
    assert set(names_in(parsed(HELD["kinds"][role][kind])[1])) <= set(keys)


def test_the_scenarios_that_the_manual_names_are_shipped(documents):
    shipped = {entry["kind"] for entry in documents["list"]["scenarios"]}
    assert set(HELD["shipped"]["scenarios"].split()) <= shipped


@pytest.mark.parametrize("command", HELD["flags"])
def test_a_command_keeps_its_flags(command):
    offered = re.findall(r"^  (?:-\w, )?(--[\w-]+)", printed(command, "--help"), re.MULTILINE)
    assert {"--help", *HELD["flags"][command].split()} <= set(offered)


@pytest.mark.parametrize("path", HELD["members"])
def test_an_object_keeps_its_members(path, samples):
    held = follow(samples, path)
    assert [name for name in HELD["members"][path].split() if not hasattr(held, name)] == []


@pytest.mark.parametrize("path", HELD["json"])
def test_json_keeps_its_keys(path, documents):
    assert set(HELD["json"][path].split()) <= set(follow(documents, path, dict.__getitem__))


def test_the_errors_keep_their_bases():
    assert issubclass(olgame.InputError, olgame.OlgameError)
    assert issubclass(olgame.StrategyError, olgame.OlgameError)
    assert issubclass(testing.Refuted, AssertionError)
