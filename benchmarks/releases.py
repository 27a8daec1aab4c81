"""This checkout beside an earlier commit, on jobs that both can do.

    python benchmarks/releases.py [COMMIT [WORD ...]]

The words pick jobs by name. Each lap is a fresh process, and the two take turns.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import olgame
from olgame import adversaries, players, solvers

FIRST_RELEASE = "2fc4935"
LAPS = 3
SWEEP = """
rounds = 100
game = {{ kind = "experts", experts = 8 }}
players = [{{ kind = "hedge" }}]
adversaries = [{{ kind = "random-signs" }}]
sweep = {{ "players.eta" = {} }}
"""
COMMANDS = [
    "--help",
    "run {shipped}/dyadic.toml",
    "run {shipped}/experts.toml",
    "run {shipped}/margin.toml",
    "run {shipped}/kernels.toml",
    "run {shipped}/sgd-hinge.toml",
    "run {shipped}/demo.toml --out demo",
    "run sweep.toml --out sweep --no-report",
    "value {shipped}/value-thresholds.toml",
    "falsify {shipped}/falsify-hedge.toml",
    "risk {shipped}/risk-perceptron.toml",
]


def labelled(rows, dim):
    rng = np.random.default_rng(0)
    x = rng.standard_normal((rows, dim)) / dim**0.5
    return x, np.sign(x.sum(axis=1)) * np.where(rng.random(rows) < 0.05, -1.0, 1.0)


def replayed(player, rows, dim, **game):
    replay = adversaries.Replay(*labelled(rows, dim))
    return lambda: olgame.play(olgame.Classification(**game), player, replay, compiled=True).losses


def judged(game, player, adversary, rounds, compiled=True, **options):
    def job():
        match = olgame.play(game, player, adversary, rounds, compiled=compiled, **options)
        return match.curve, match.bounds

    return job


def solved(solve, *arguments, **options):
    x, y = labelled(300_000, 20)
    return lambda: solve(x, y, *arguments, **options)


def against_signs(game, player, rounds, **options):
    return judged(game, player, adversaries.RandomSigns(), rounds, **options)


JOBS = {
    "perceptron, d = 20": lambda: replayed(players.Perceptron(), 10**6, 20),
    "perceptron, d = 784": lambda: replayed(players.Perceptron(), 30_000, 784),
    "hinge, d = 20": lambda: replayed(players.SGDHinge(), 10**6, 20, loss="hinge"),
    "kernel perceptron": lambda: replayed(
        players.KernelPerceptron(), 10_000, 100, kernel=olgame.kernels.Gaussian(1)
    ),
    "leader against dyadic": lambda: judged(
        olgame.Thresholds(), players.FollowTheLeader(), adversaries.Dyadic(), 10**6
    ),
    "Hedge": lambda: against_signs(olgame.Experts(10), players.Hedge(), 10**6),
    "Hedge, thinned": lambda: against_signs(
        olgame.Experts(2), players.Hedge(), 5 * 10**6, log_every=5000
    ),
    "Hedge, interpreted": lambda: against_signs(
        olgame.Experts(10), players.Hedge(), 20_000, compiled=False
    ),
    "descent, thinned": lambda: against_signs(
        olgame.Convex(3), players.GradientDescent(), 5 * 10**6, log_every=5000
    ),
    "hinge comparator": lambda: solved(solvers.best_linear, "hinge", ball=10),
    "margin": lambda: solved(solvers.max_margin),
}


def time_here(name):
    job, laps = JOBS[name](), []
    for _ in range(4):
        began = time.process_time()
        job()
        laps.append(time.process_time() - began)
    print(min(laps))


def seconds(name, folder, library):
    """CPU time: of a job's best lap, or of a whole command."""
    words = [word.format(shipped=folder / "olgame" / "scenarios") for word in name.split()]
    command = [__file__, "--job", name] if name in JOBS else ["-m", "olgame", *words]
    environment = os.environ | {"PYTHONPATH": str(library), "OPENBLAS_NUM_THREADS": "1"}
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with tempfile.TemporaryDirectory() as work:
        Path(work, "sweep.toml").write_text(SWEEP.format([k / 500 for k in range(1, 501)]))
        done = subprocess.run(
            [sys.executable, *command], cwd=work, env=environment, capture_output=True
        )
    if done.returncode > (words[0] == "falsify"):
        sys.exit(done.stderr.decode())
    whole = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return float(done.stdout) if name in JOBS else whole


def main(commit=FIRST_RELEASE, *wanted):
    names = [n for n in (*JOBS, *COMMANDS) if not wanted or any(word in n for word in wanted)]
    with tempfile.TemporaryDirectory() as made:
        folder, source = Path(made), f"git+{Path(__file__).resolve().parents[1].as_uri()}@{commit}"
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target"]
        subprocess.run([*pip, folder, source], check=True)
        print(f"| Job | Seconds at {commit} | Now | Ratio |\n|---|---|---|---|")
        for name in names:
            laps = [[seconds(name, folder, at) for at in (folder, "")] for _ in range(LAPS)]
            then, now = np.min(laps, axis=0)
            title = name.replace("{shipped}/", "")
            print(f"| {title} | {then:.3f} | {now:.3f} | {now / then:.2f} |", flush=True)


if __name__ == "__main__":
    time_here(sys.argv[2]) if sys.argv[1:2] == ["--job"] else main(*sys.argv[1:])
