import json
import subprocess
import sys
import time
from typing import NamedTuple

import pytest
from commands import exit_status

STUDY = """
rounds = 40
repeats = 2
compiled = false

[game]
kind = "experts"
experts = 2

[[players]]
kind = "hedge"

[[adversaries]]
kind = "mine.py:Coins"
name = "coins"
"""

# What the environment tells it to do is no part of a run's fingerprint, like a real accident.
MINE = """
import os
import time
from pathlib import Path

import attrs
import numpy as np

import olgame


@attrs.define
class Coins(olgame.Adversary):
    bias: float = 0.5
    fault: str = ""

    def start(self, game, rng):
        self.rng = rng
        print("a stray print")
        if log := os.environ.get("STARTS"):
            with open(log, "a") as file:
                print(os.getpid(), file=file)
            count = len(Path(log).read_text().split())
            if count >= int(os.environ.get("HANG_FROM", 10**9)):
                time.sleep(100)
            if count == int(os.environ.get("DIE_AT", 0)):
                os._exit(9)
        if self.fault == "die":
            os._exit(9)

    def answer(self, t, prediction):
        if t == 500 and self.fault:
            return {"nan": np.full(2, np.nan), "shape": np.zeros(3)}[self.fault]
        return (self.rng.random(2) < self.bias).astype(float)
"""


class Output(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def study(tmp_path, monkeypatch):
    """The current folder, with study.toml and the strategy in mine.py."""
    (tmp_path / "study.toml").write_text(STUDY)
    (tmp_path / "mine.py").write_text(MINE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return tmp_path


@pytest.fixture
def starts(study, monkeypatch):
    """Gives the process id of each match that has started so far."""
    log = study / "starts.log"
    log.touch()
    monkeypatch.setenv("STARTS", str(log))
    return lambda: [int(pid) for pid in log.read_text().split()]


@pytest.fixture
def cli(study, capsys):
    """`olgame run study.toml` with these arguments, in this process, and with no report."""

    def run(*arguments, scenario="study.toml"):
        status = exit_status("run", scenario, "--no-report", *arguments)
        return Output(status, *capsys.readouterr())

    return run


@pytest.fixture
def spawn():
    """Starts Python with these arguments, and ends it after the test."""
    started = []

    def start(*arguments, **options):
        started.append(subprocess.Popen([sys.executable, *arguments], text=True, **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def wait_until():
    def wait(condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.05)

    return wait
