"""What the first release stored and, under second/, the second.

Never store them again: they stand for those that users have.
"""

import csv
import html
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from commands import exit_status

import olgame

COMMANDS = {
    "sweep": "run",
    "thinned": "run",
    "value": "value",
    "falsify": "falsify",
    "risk": "risk",
    "second/sweep": "run",
    "second/value": "value",
    "second/falsify": "falsify",
    "second/risk": "risk",
    "second/prove": "prove",
}


@pytest.fixture(autouse=True)
def copies(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parent / "stored", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def read(name, file):
    return json.loads(Path(name, file).read_text(encoding="utf-8"))


def assert_within(old, new, where=""):
    """Everything that was stored is there, though a table may have gained keys."""
    if isinstance(old, dict):
        assert old.keys() <= new.keys(), where
        for key in old:
            assert_within(old[key], new[key], f"{where}.{key}")
    elif isinstance(old, list):
        assert len(old) == len(new), where
        for place, pair in enumerate(zip(old, new, strict=True)):
            assert_within(*pair, f"{where}.{place}")
    else:
        # Means and fits are worked out afresh, so their last digits may differ.
        assert new == (pytest.approx(old, rel=1e-9) if isinstance(old, float) else old), where


@pytest.mark.parametrize("name", COMMANDS)
def test_a_stored_run_opens_whole(name):
    run, manifest = olgame.load(name), read(name, "run.json")
    assert (run.command, run.complete) == (COMMANDS[name], True)
    assert (run.scenario, run.versions) == (manifest["scenario"], manifest["versions"])
    assert_within(read(name, "summary.json"), run.as_dict())


@pytest.mark.parametrize(("name", "size"), [("sweep", 4), ("thinned", 1), ("second/sweep", 4)])
def test_the_logs_are_those_of_the_stored_csv_files(name, size):
    matches = olgame.load(name).matches
    assert len(matches) == size
    for match in matches:
        rows = list(
            csv.DictReader(Path(name, f"matches/{match.number:06}.csv").read_text().split())
        )
        for column in rows[0]:
            stored = [float(row[column] or "nan") for row in rows]
            np.testing.assert_array_equal(match.log[column], stored)
        assert match.losses.sum() == match.loss
        assert match.curve.regret[-1] == match.regret


def test_a_thinned_log_keeps_its_rounds():
    [match] = olgame.load("thinned").matches
    # The leader loses 1/4 and then 1 a round, and the best expert 1/2 a round after the first.
    assert match.log["round"].tolist() == [4, 8, 10]
    assert match.losses.tolist() == [3.25, 4, 2]
    assert match.curve.best.tolist() == [1.5, 3.5, 4.5]


def test_a_stopped_run_opens_with_the_matches_that_it_has():
    stored = read("sweep", "summary.json")["matches"]
    for file in ("summary.json", "summary.csv", "matches/000003.parquet", "matches/000003.csv"):
        Path("sweep", file).unlink()
    run = olgame.load("sweep")
    assert not run.complete
    assert_within(stored[:3], run.as_dict()["matches"])


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("sweep", "updates ≤ R²/γ²"),
        ("thinned", "4.75"),
        ("value", "Vₙ ≤ 2·Radₙ"),
        ("falsify", "stored_leader:Leader"),
        ("risk", "σ²·d/(N-d-1)"),
        ("second/sweep", "shifting regret"),
        ("second/repeats", "101 repeats"),
        ("second/value", "11/9"),
        ("second/falsify", "(B, C) × 2"),
        ("second/risk", "perceptron on rare-points"),
        ("second/prove", "proof-gradient-descent.json"),
    ],
)
def test_a_stored_run_is_drawn_and_left_as_it_was(name, shown, no_pdfs):
    before = {file: file.read_bytes() for file in Path(name).rglob("[!.]*.*")}
    assert exit_status("report", name) == 0
    assert shown in html.unescape(Path(name, "report.html").read_text(encoding="utf-8"))
    # A proof at one horizon has nothing to plot.
    assert bool(list(Path(name).glob("figures/*.png"))) == (name != "second/prove")
    assert {file: file.read_bytes() for file in before} == before


def test_a_stored_counterexample_still_refutes_its_bound(monkeypatch, capsys):
    monkeypatch.syspath_prepend(Path.cwd())
    [finding] = olgame.load("falsify").as_dict()["findings"]
    assert exit_status("run", f"falsify/{finding['replay']}", "--json") == 1
    [match] = json.loads(capsys.readouterr().out)["matches"]
    [root] = [bound for bound in match["bounds"] if bound["name"] == "root"]
    # Of three alternating rounds the leader loses all, and the best expert one: 2 > √3.
    assert (root["status"], root["violated_at"], match["regret"]) == ("violated", 3, 2)


# The first release wrote a [game] into that of a risk run, and then refused it.
@pytest.mark.parametrize("name", [name for name in COMMANDS if name != "risk"])
def test_a_resolved_scenario_still_plays(name, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    assert exit_status(COMMANDS[name], f"{name}/resolved.toml") == int("falsify" in name)


def test_kept_moves_give_the_stored_figures():
    for match in olgame.load("second/sweep").matches:
        weights, losses = match.transcript.predictions, match.transcript.outcomes
        assert (weights * losses).sum(axis=1) == pytest.approx(match.losses)
        assert match.comparator.loss == losses.sum(axis=0).min()


def test_repeats_that_share_a_file_open_without_their_summary():
    matches = olgame.load("second/repeats").matches
    assert [match.repeat for match in matches] == list(range(101))
    # Hedge loses 1/2, and then its weight on the expert that loses: the same one, or the other.
    behind = 1 / (1 + np.exp(np.sqrt(8 * np.log(2) / 2)))
    for match in matches:
        second = behind if match.comparator.loss == 0 else 1 - behind
        assert match.losses == pytest.approx([0.5, second])
        assert match.regret == pytest.approx(0.5 + second - match.comparator.loss)
        assert match.bound("hedge").status == "holds"


@pytest.mark.parametrize(
    ("file", "status", "regret"),
    [("falsify/counterexample-root", 1, 2.25), ("prove/worst-gradient-descent", 0, 1.5)],
)
def test_a_stored_sequence_plays_as_it_did(file, status, regret, capsys):
    assert exit_status("run", f"second/{file}.toml", "--json") == status
    [match] = json.loads(capsys.readouterr().out)["matches"]
    assert match["regret"] == pytest.approx(regret)


@pytest.mark.parametrize(
    ("file", "claim"),
    [
        ("prove/proof-gradient-descent", "bound"),
        ("proof-perceptron", "bound"),
        ("proof-follow-the-leader", "upper"),
    ],
)
def test_a_stored_certificate_proves_its_claim_and_no_more(file, claim):
    assert exit_status("verify", f"second/{file}.json") == 0
    certificate = read("second", f"{file}.json")
    Path("bolder.json").write_text(json.dumps(certificate | {claim: 0.5}))
    assert exit_status("verify", "bolder.json") == 1


def test_a_saved_live_match_goes_on():
    live = olgame.Live.load("second/blend.state")
    assert (live.rounds, live.pending) == (3, True)
    assert live.match.loss == pytest.approx(0.25993370915256025)
    live.update(2)
    assert live.match.transcript.predictions[-1] == pytest.approx(1.6030397484934502)
    assert list(live.match.weights) == ["ann", "bob"]
