import errno
import json
import math
import os
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from filelock import FileLock

import olgame
from olgame.runs import progress
from olgame.runs.records import restore
from olgame.runs.store import Folder
from olgame.scenario import read_scenario

FORMAT_1 = Path(__file__).parent / "format-1"


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def edit(name, old, new):
    assert old in Path(name).read_text()
    Path(name).write_text(Path(name).read_text().replace(old, new))


def test_a_run_stored_in_format_1_opens():
    # Never store this folder again: it stands for the runs that users already have.
    run = olgame.load(FORMAT_1)
    assert (run.command, run.complete, run.scenario["game"]["kind"]) == ("run", True, "experts")
    leader, _, hedge, _ = run.matches[:4]
    assert (leader.player, leader.sweep, leader.regret) == (
        "follow-the-leader",
        {"rounds": 4},
        1.75,
    )
    assert leader.losses.tolist() == [0.25, 1, 1, 1]
    assert leader.curve.best.tolist() == [0, 0.5, 1, 1.5]
    trace = leader.bound("alternation").trace
    assert (trace.rounds.tolist(), trace.values.tolist()) == ([1, 2, 4], [0.25, 0.75, 1.75])
    assert hedge.bound("hedge").value == pytest.approx(math.sqrt(2 * math.log(2)))
    assert run.growth[0].exponent == pytest.approx(math.log2(3.75 / 1.75))
    stored = json.loads((FORMAT_1 / "summary.json").read_text())
    for old, new in zip(stored["matches"], run.as_dict()["matches"], strict=True):
        assert all(new[key] == old[key] for key in old.keys() - {"bounds", "comparator"})
        assert old["comparator"].items() <= new["comparator"].items()


def test_a_later_format_is_refused(tmp_path):
    (tmp_path / "run.json").write_text('{"format": 3}')
    with pytest.raises(olgame.InputError, match=r"format 3.*Upgrade"):
        olgame.load(tmp_path)
    with pytest.raises(olgame.InputError, match="no stored run"):
        olgame.load(tmp_path / "nowhere")


def test_load_gives_back_what_was_played(cli):
    printed = cli("--json", "--out", "stored", "--csv").json
    run = olgame.load("stored")
    assert run.as_dict() == printed == json.loads(Path("stored/summary.json").read_text())
    assert run.versions["numpy"] == np.__version__
    assert run.scenario["adversaries"][0]["bias"] == 0.5

    case = read_scenario("study.toml").case()
    sides = case.players[0].strategy, case.adversaries[0].strategy
    match = olgame.play(case.game, *sides, rounds=40, repeat=1)
    assert np.array_equal(run.matches[1].losses, match.losses)
    assert np.array_equal(run.matches[1].curve, match.curve)
    log = np.genfromtxt("stored/matches/000001.csv", delimiter=",", skip_header=1)
    assert np.array_equal(log[:, 1], match.losses)


def test_a_thinned_log_is_stored_thin(cli):
    cli("--out", "stored", "--set", "log_every=15", "--set", "adversaries.bias=1")
    log = olgame.load("stored").matches[0].log
    assert log["round"].tolist() == log["total_loss"].tolist() == [15, 30, 40]


def test_regret_that_was_not_measured_is_not_stored(study):
    noisy = {"kind": "margin", "noise": 0.1}
    keys = {"game": {"loss": "hinge"}, "players": ["perceptron"], "adversaries": [noisy]}
    match = olgame.run("study.toml", keys | {"repeats": 1}, out="stored").matches[0]
    regret = pq.read_table("stored/matches/000000.parquet")["regret"]
    assert 0 < len(match.curve.rounds) == 40 - regret.null_count < 40


@pytest.mark.parametrize(
    "sweep", ["rounds=[5, 6]", '"players.kind"=["hedge", "follow-the-leader"]']
)
def test_the_resolved_scenario_plays_the_same_from_elsewhere(cli, study, monkeypatch, sweep):
    printed = cli("--json", "--out", "stored", "--set", f"sweep={{{sweep}}}").json
    monkeypatch.chdir(study / "stored")
    assert cli("--json", scenario="resolved.toml").json == printed


def test_only_missing_and_damaged_matches_are_played_again(cli, starts):
    arguments = "--json", "--out", "stored", "--set", "repeats=4"
    whole = cli(*arguments).json
    Path("stored/matches/000001.parquet").unlink()
    assert not olgame.load("stored").complete
    os.truncate("stored/matches/000002.parquet", 100)
    with pytest.raises(olgame.InputError, match=r"000002\.parquet cannot be read"):
        olgame.load("stored")
    again = cli(*arguments)
    assert "2 of 4" in again.err
    assert (again.json, len(starts())) == (whole, 6)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_resumes(cli, starts, spawn, wait_until, stop):
    arguments = "--json", "--out", "stored", "--set", "repeats=4"
    process = spawn(
        *("-m", "olgame", "run", "study.toml", *arguments),
        env=os.environ | {"HANG_FROM": "3"},
        stderr=subprocess.PIPE,
        # A shell that starts the tests in the background leaves Ctrl-C ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until(lambda: len(starts()) == 3)
    process.send_signal(stop)
    message = process.communicate(timeout=60)[1]
    if stop == signal.SIGINT:
        assert process.returncode == 130
        assert "the same command" in message
        assert "Traceback" not in message
    assert len(olgame.load("stored").matches) == 2
    resumed = cli(*arguments).json
    assert len(starts()) == 5
    assert resumed == cli("--json", "--set", "repeats=4").json


def test_a_full_disk_loses_nothing_that_was_stored(cli, starts, monkeypatch):
    def fsync(descriptor):
        if len(starts()) == 2:
            os.ftruncate(descriptor, 10)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        full = cli("--out", "stored")
    assert full.status == 2
    assert "No space left" in full.err
    assert os.listdir("stored/matches") == ["000000.parquet"]
    assert cli("--out", "stored").status == 0
    assert (len(starts()), olgame.load("stored").complete) == (3, True)


CHANGES = {
    "scenario differs in rounds": lambda: edit("study.toml", "40", "41"),
    "code in mine.py": lambda: edit("mine.py", "< self.bias", "> self.bias"),
    "code in kit/helper.py": lambda: edit("kit/helper.py", "1", "2"),
    "data in odds.txt": lambda: edit("odds.txt", "1", "2"),
}


@pytest.mark.parametrize("difference", CHANGES)
def test_a_different_run_is_neither_mixed_in_nor_overwritten_unasked(cli, study, difference):
    (study / "kit").mkdir()
    (study / "kit/helper.py").write_text("STEP = 1")
    (study / "odds.txt").write_text("1")
    edit("mine.py", "    bias:", "    odds: Path = Path()\n    bias:")
    edit("mine.py", "import olgame", "import olgame\ndef later():\n    from kit import helper")
    edit("study.toml", 'name = "coins"', 'odds = "odds.txt"')
    cli("--out", "stored", "--csv")
    (study / "stored/notes.txt").write_text("mine")
    before = contents("stored")

    CHANGES[difference]()
    refused = cli("--out", "stored")
    assert (refused.status, contents("stored")) == (2, before)
    assert difference in refused.err

    assert cli("--out", "stored", "--overwrite", "--set", "repeats=1").status == 0
    assert os.listdir("stored/matches") == ["000000.parquet"]
    assert (study / "stored/notes.txt").read_text() == "mine"


def test_an_edit_during_a_run_stops_it_before_results_mix(cli, starts, monkeypatch):
    def edit_after_a_match(watcher, matches):
        edit("mine.py", "< self.bias", ">= self.bias")

    with monkeypatch.context() as patch:
        patch.setattr(progress.Lines, "finished", edit_after_a_match)
        assert "mine.py changed during the run" in cli("--out", "stored").err
    edit("mine.py", ">= self.bias", "< self.bias")
    assert cli("--out", "stored", "--json").json == cli("--json").json


def test_a_moved_project_resumes(cli, study, starts, tmp_path_factory, monkeypatch):
    cli("--out", "stored")
    monkeypatch.chdir(shutil.copytree(study, tmp_path_factory.mktemp("elsewhere") / "moved"))
    assert (cli("--out", "stored").status, len(starts())) == (0, 2)


def test_files_of_the_users_own_are_never_replaced(cli, study):
    (study / "figures").mkdir()
    (study / "figures/mine.png").write_text("mine")
    refused = cli("--out", ".", "--overwrite")
    assert (refused.status, (study / "figures/mine.png").read_text()) == (2, "mine")
    assert "figures is in the way" in refused.err


def test_two_runs_cannot_write_to_one_folder_at_once(cli, study):
    (study / "stored").mkdir()
    with FileLock(study / "stored/.olgame.lock"):
        assert "another olgame is writing" in cli("--out", "stored").err


def test_other_commands_store_a_document(cli, study):
    scenario, folder = read_scenario("study.toml"), study / "stored"
    with Folder(folder) as held:
        held.await_document("falsify", scenario)({"ratio": 2}, {"replay.toml": "rounds = 1"})
    assert (folder / "replay.toml").exists()
    with Folder(folder) as held:
        held.await_document("falsify", scenario)({"ratio": 0.5})
    assert not (folder / "replay.toml").exists()
    run = olgame.load(folder)
    assert (run.command, run.as_dict()) == ("falsify", {"ratio": 0.5})
    assert "made by `olgame falsify`" in cli("--out", "stored").err


def test_a_verdict_stored_without_its_part_has_it_from_its_name():
    study = {"game": {"kind": "matrix", "losses": [[0, 1], [1, 0]]}, "rounds": 3, "compiled": False}
    (match,) = olgame.run(study | {"players": ["hedge"], "adversaries": ["learner"]}).matches
    plain = match.as_dict()
    parts = [bound.pop("of_part") for bound in plain["bounds"]]
    assert {*parts} == {None, "column"}
    assert [verdict.of_part for verdict in restore(plain).bounds] == parts
