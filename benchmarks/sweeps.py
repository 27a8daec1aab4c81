"""A sweep of long matches on one core and on two, timed as whole commands.

python benchmarks/sweeps.py [ROUNDS]

Two copies of a plain loop show how much the machine's second core can give at best.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

SCENARIO = """
repeats = 2
log_every = 100_000
game = { kind = "experts", experts = 8 }
players = [{ kind = "hedge" }]
adversaries = [{ kind = "random-signs" }]
sweep = { "players.eta" = [0.0001, 0.001, 0.01, 0.1] }
"""
MATCHES = 8
PLAIN_LOOP = [sys.executable, "-c", "for _ in range(10**8): pass"]


def timed_sweep(folder, rounds, jobs):
    command = [sys.executable, "-m", "olgame", "run", "sweep.toml", "--set", f"rounds={rounds}"]
    command += ["--jobs", str(jobs), "--out", f"{rounds}-{jobs}", "--no-report", "--json"]
    began = time.perf_counter()
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - began, done.stdout


def timed_loops(copies):
    began = time.perf_counter()
    for process in [subprocess.Popen(PLAIN_LOOP) for _ in range(copies)]:
        process.wait()
    return time.perf_counter() - began


def main():
    rounds = int(sys.argv[1]) if len(sys.argv) > 1 else 20_000_000
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sweep.toml").write_text(SCENARIO)
        timed_sweep(folder, 1000, 1)  # fills numba's cache
        (one, alone), (two, spread) = (timed_sweep(folder, rounds, jobs) for jobs in (1, 2))
    if alone != spread:
        sys.exit("The results differ between one job and two.")
    print(f"{MATCHES} stored matches of {rounds:,} rounds, with equal results")
    print(f"--jobs 1: {one:.1f} s; --jobs 2: {two:.1f} s; {one / two:.2f}x (target 1.7x or more)")
    print(f"Two plain loops at once: {2 * timed_loops(1) / timed_loops(2):.2f}x")


if __name__ == "__main__":
    main()
