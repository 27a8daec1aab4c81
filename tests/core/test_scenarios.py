"""Scenario files, plug-ins, and the list and new commands."""

import json
import shlex
import subprocess
import sys

import pytest
from commands import exit_status

import olgame
from olgame import InputError, StrategyError
from olgame.scenario import read_scenario, shipped_scenarios

PLAIN = 'rounds = 10\n[game]\nkind = "experts"\n[[players]]\nkind = "hedge"\nname = "é"\n'
MINE = """
import olgame

class Mine(olgame.Adversary):
    def __init__(self, size: float = {size}):
        self.size = size
"""


@pytest.mark.parametrize(
    ("assignment", "said"),
    [
        ("round=10", "unknown key 'round'. Did you mean 'rounds'"),
        ("rounds=ten", "rounds: expected a whole number, not 'ten'"),
        ("rounds=true", "expected a whole number"),
        ("rounds=10_000_000_000_000", "limit of 10,000,000,000"),
        ("players.0.kind=perceptorn", "players.0: kind: .*Did you mean 'perceptron'"),
        ("game.kind=EXPERTS", "Did you mean 'experts'"),
        ("players.0.kind=dyadic", "one of the adversaries"),
        ("players.0.kind=mine.py", '"mine.py:Class"'),
        ("dim=3", "unknown key 'dim'.*game.dim"),
        ("players.pegasos.regularisation=0", "'regularisation' must be > 0"),
        ("players.pegasus.eta=1", "Did you mean 'pegasos'"),
        ("game.loss=hing", "Did you mean 'hinge'"),
        ("game.bias=1", "game: bias: expected true or false"),
        ("game.ball=nan", "finite"),
        ("game.kernel={kind='polynomial', degree=2.5}", "kernel: degree: expected a whole number"),
        ("adversaries.0.kind=absent.py:A", "cannot read .*absent.py"),
        ("adversaries.0.kind=absent:A", 'write "absent.py:A"'),
        ("adversaries.0.kind=json:JSONDecoder", "not a subclass of olgame.Adversary"),
    ],
)
def test_a_bad_key_or_value_names_the_file_the_key_and_the_cause(assignment, said):
    with pytest.raises(InputError, match=f"^sgd-hinge: .*{said}"):
        read_scenario("sgd-hinge", [assignment]).case()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_scenario_as_editors_save_it(tmp_path, encoding, newline):
    (tmp_path / "s.toml").write_text(PLAIN, encoding=encoding, newline=newline)
    case = read_scenario(tmp_path / "s.toml").case()
    assert (case.settings.rounds, case.players[0].name) == (10, "é")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (PLAIN.encode("utf-16"), "save it as UTF-8"),
        (PLAIN.encode("cp1252"), "save it as UTF-8"),
        (b"rounds = \n", "not valid TOML.*line 1"),
        (b"# nothing\n", "is empty"),
        (PLAIN.encode() + b"seed = 1", "players.0: `seed` belongs at the top"),
        (b"compiled = False", "\n  compiled = False\n.*lower case"),
        ("[game]\nkind = “experts”".encode(), "\n.*\nIt has '“'"),
        ("rounds =\N{NO-BREAK SPACE}5".encode(), r"\n.*\nIt has '\\xa0'"),
        (rb'path = "C:\Users\me.csv"', "\n.*\n.*single quotes"),
        (b'[players]\nkind = "hedge"', "double brackets"),
        pytest.param(b"a = " + b"[" * 5000 + b"]" * 5000, "too deeply", id="deep lists"),
        pytest.param(b"[" + b"a." * 2000 + b"a]", "too deeply", id="deep tables"),
        (b'[[adversaries]]\nkind = "dataset"\npath = "data\\train.csv"', r"backslash.*\\t"),
        (b'[[players]]\nkind = "code\\new.py:Mine"', r"backslash.*\\n"),
    ],
)
def test_a_scenario_that_cannot_be_read_says_why(tmp_path, content, said):
    (tmp_path / "s.toml").write_bytes(content)
    with pytest.raises(InputError, match=f"s.toml: .*{said}"):
        read_scenario(tmp_path / "s.toml").case()


def test_a_misspelt_scenario_gets_the_nearest_of_the_users_own_too(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "study.toml").write_text(PLAIN)
    for name, near in [("study", "study.toml"), ("stdy.toml", "study.toml"), ("diadic", "dyadic")]:
        with pytest.raises(InputError, match=f"Did you mean '{near}'"):
            read_scenario(name)


def test_a_shipped_scenario_finds_files_in_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "load-forecasts.csv").write_text("low,high\n1,4\n2,5\n")
    (tmp_path / "mine.csv").write_text("load\n3\n4\n")
    changes = [
        "--set=adversaries.0.path=load-forecasts.csv",
        "--set=adversaries.0.targets=mine.csv",
    ]
    assert exit_status("run", "forecasts", *changes) == 0


def adversary_of(folder, kind):
    (folder / "s.toml").write_text(f'[[adversaries]]\nkind = "{kind}"')
    return read_scenario(folder / "s.toml").case().adversaries[0].strategy


def test_a_class_in_a_file_is_found_beside_the_scenario_and_follows_edits(tmp_path):
    for size in (1.0, 2.0):
        (tmp_path / "adversaries.py").write_text(MINE.format(size=size))
        assert adversary_of(tmp_path, "adversaries.py:Mine").size == size
    (tmp_path / "broken.py").write_text("x = 1\ny = x / 0\n")
    with pytest.raises(StrategyError, match=r'(?s)ZeroDivisionError.*broken.py", line 2'):
        adversary_of(tmp_path, "broken.py:Mine")


def test_a_class_is_found_in_a_module_and_by_an_entry_point(tmp_path, monkeypatch):
    (tmp_path / "coursework.py").write_text(MINE.format(size=3.0))
    info = tmp_path / "coursework-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: coursework\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[olgame.adversaries]\nmine = coursework:Mine\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert adversary_of(tmp_path, "coursework:Mine").size == 3
    assert adversary_of(tmp_path, "mine").size == 3


@pytest.mark.parametrize("what", ["scenario", "adversary", "player", "game", "orthonormal"])
def test_what_new_writes_runs_and_is_never_overwritten(what, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert exit_status("new", what) == 0
    suggested = shlex.split(capsys.readouterr().out.partition("Try it: olgame ")[2])
    assert exit_status(*suggested, "--set", "rounds=30", "--set", "compiled=false") == 0
    assert exit_status("new", what) == 2
    assert "already exists" in capsys.readouterr().err


def test_the_help_cuts_no_sentence_off(capsys):
    assert exit_status("--help") == 0
    assert "..." not in capsys.readouterr().out.partition("Commands:")[2]


def test_list_shows_exactly_the_exported_strategies_and_the_shipped_scenarios(capsys):
    assert exit_status("list", "--json") == 0
    listing = json.loads(capsys.readouterr().out)
    for role in ("players", "adversaries"):
        exported = {name.lower() for name in getattr(olgame, role).__all__} - {"wrapper"}
        assert {entry["kind"].replace("-", "") for entry in listing[role]} == exported
    assert [entry["kind"] for entry in listing["scenarios"]] == list(shipped_scenarios())


def test_help_waits_for_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "olgame", "--help"]
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    assert "typer" in done.stderr
    assert "numpy" not in done.stderr
