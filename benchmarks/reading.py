"""Time and peak memory to read a data file, beside pandas, each in a fresh process.

python benchmarks/reading.py [ROWS]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

ROWS = int(sys.argv[1]) if sys.argv[1:] else 700_000
INPUTS = 50
REPEATS = 3
# VmHWM is this process's own peak, where ru_maxrss would count its parent's.
MEASURED = """
import re, sys, time
path, began = sys.argv[1], time.perf_counter()
{}
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(time.perf_counter() - began, time.process_time(), int(peak) * 1024)
"""
OLGAME = """
from olgame.data import ExampleSource, read_examples
rows, inputs = read_examples(ExampleSource(path, drop_missing=True), "binary", {}).x.shape
assert (rows, inputs) == ({}, {})
"""
PANDAS = "import numpy, pandas; frame = pandas.read_{}(path); assert len(frame) == {}"
ARROW = "import pyarrow.{0}; assert len(pyarrow.{0}.{1}(path)) == {2}"
# What olgame has when it is done: a matrix with a row for each round, and signs.
ARRAYS = """
frame = frame.dropna()
y = numpy.where(frame.pop("label") == "yes", 1.0, -1.0)
x = numpy.ascontiguousarray(frame.to_numpy())
"""


def measure(codes, path):
    """Each reader's median seconds, imports included, CPU seconds and peak. They take turns."""
    commands = [[sys.executable, "-c", MEASURED.format(code), str(path)] for code in codes]
    runs = [
        [subprocess.check_output(c, text=True).split() for c in commands] for _ in range(REPEATS)
    ]
    return np.median(np.array(runs, float), axis=0)


def main():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(ROWS, INPUTS)).round(6)).add_prefix("x")
    frame["label"] = rng.choice(["no", "yes"], ROWS)
    gappy = frame.mask(rng.random(frame.shape) < 1e-3)
    print(f"pandas {pd.__version__}\n")
    print("| File | Reader | Seconds | CPU seconds | Peak MB |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for form, rows in (("csv", frame), ("csv", gappy), ("parquet", frame)):
            path = Path(folder, f"rows.{form}")
            getattr(rows, f"to_{form}")(path, index=False)
            readers = {
                "pandas, whole": PANDAS.format(form, ROWS),
                "pandas, whole, then arrays": PANDAS.format(form, ROWS) + ARRAYS,
                "Arrow, whole": ARROW.format(
                    form, "read_csv" if form == "csv" else "read_table", ROWS
                ),
                "olgame, whole": OLGAME.format(None, len(rows.dropna()), INPUTS),
                "olgame, for 1,000 rounds": OLGAME.format(1000, 1000, INPUTS),
            }
            name = f"{path.stat().st_size / 1e6:.0f} MB {form}" + " with gaps" * (rows is gappy)
            for reader, (wall, cpu, peak) in zip(
                readers, measure(readers.values(), path), strict=True
            ):
                print(f"| {name} | {reader} | {wall:.2f} | {cpu:.2f} | {peak / 1e6:,.0f} |")


if __name__ == "__main__":
    main()
