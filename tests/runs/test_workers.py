"""Matches on other processes: this machine's cores, and a Dask cluster on loopback."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import olgame
from olgame.runs import cluster

SWEEP = "--json", "--set", "sweep.rounds=[20, 30]"

NOTED = """
from olgame.players import Perceptron
from helper import NOTE


class Noted(Perceptron):
    def guarantees(self, game):
        import olgame

        return [olgame.Bound(NOTE, lambda prefix: prefix.rounds)]
"""

ON_DATA = """
compiled = false
repeats = 2
players = [{{ kind = "../code/noted.py:Noted" }}]
adversaries = [{{ kind = "dataset", path = "../rows.csv", test = "{test}", shuffle = true }}]
"""


def test_two_jobs_give_the_results_of_one_even_if_a_worker_dies(cli, starts, monkeypatch):
    monkeypatch.setenv("DIE_AT", "3")
    spread = cli(*SWEEP, "--jobs", "2", "--out", "stored")
    assert len(starts()) == 5
    assert len(set(starts()) - {os.getpid()}) >= 2
    assert spread.json == cli(*SWEEP).json


def test_a_match_that_kills_every_worker_fails_alone(cli):
    sweep = 'sweep={"adversaries.fault"=["die", ""]}'
    done = cli("--json", "--jobs", "2", "--set", "repeats=1", "--set", sweep)
    assert (done.status, len(done.json["matches"])) == (2, 1)
    assert "died" in done.json["failures"][0]["error"]


def test_workers_end_when_the_command_is_killed(starts, spawn, wait_until):
    command = "-m", "olgame", "run", "study.toml", "--jobs", "2"
    process = spawn(*command, env=os.environ | {"HANG_FROM": "1"}, stderr=subprocess.DEVNULL)
    wait_until(lambda: len(starts()) == 2)
    process.kill()

    def ended(pid):
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(lambda: all(map(ended, starts())), seconds=30)


@pytest.fixture
def scheduler(spawn, wait_until, starts, tmp_path_factory):
    """The address of a scheduler with two worker processes. The 3rd match kills its worker."""
    distributed = pytest.importorskip("distributed")
    elsewhere = tmp_path_factory.mktemp("cluster")
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": elsewhere}
    loopback = "--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"
    shared = *loopback, "--scheduler-file", str(elsewhere / "scheduler.json")
    spawn("-m", "distributed.cli.dask_scheduler", "--port", "0", *shared, **quiet)
    for _ in range(2):
        worker = "-m", "distributed.cli.dask_worker", "--no-nanny", "--nthreads", "1"
        spawn(*worker, *shared, env=os.environ | {"DIE_AT": "3"}, **quiet)
    wait_until((elsewhere / "scheduler.json").exists)
    with distributed.Client(scheduler_file=elsewhere / "scheduler.json") as client:
        client.wait_for_workers(2, timeout=120)
        return client.scheduler.address


def test_a_cluster_gets_the_users_files_and_gives_the_same_results(
    cli, study, starts, scheduler, monkeypatch
):
    remote = cli(*SWEEP, "--scheduler", scheduler, "--out", "stored")
    assert len(set(starts()) - {os.getpid()}) == 2
    assert remote.json == cli(*SWEEP).json

    project = study / "project"
    files = {
        "code/noted.py": NOTED,
        "code/helper.py": 'NOTE = "first"',
        "rows.csv": "1,2,yes\n-1,1,no\n2,-1,yes\n0,3,no\n",
        "test.csv": "3,1,yes\n-2,1,yes\n",
        "scenarios/data.toml": ON_DATA.format(test=project / "test.csv"),
    }
    for name, text in files.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)
    gather = cluster._gather

    def gather_with_the_files_gone(*arguments):
        project.rename(study / "hidden")
        yield from gather(*arguments)
        (study / "hidden").rename(project)

    monkeypatch.setattr(cluster, "_gather", gather_with_the_files_gone)
    scenario = project / "scenarios/data.toml"
    here = olgame.run(scenario)
    assert olgame.run(scenario, scheduler=scheduler).as_dict() == here.as_dict()
    assert here.complete

    # A worker that has imported the helper must not go on running its old code.
    Path(project / "code/helper.py").write_text('NOTE = "second"')
    assert olgame.run(scenario, scheduler=scheduler).matches[0].bounds[0].name == "second"
    del sys.modules["helper"]


def test_a_scheduler_that_does_not_answer_is_named(cli, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        done = cli("--scheduler", address)
    assert done.status == 2
    assert f"no Dask scheduler answers at {address}" in done.err
