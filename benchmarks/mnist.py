"""The two MNIST scenarios beside scikit-learn's SVC(C=10), on one core.

python benchmarks/mnist.py               the comparison (the SVC takes about five minutes)
python benchmarks/mnist.py --validate    the settings of `mnist`, on a split of the training set
python benchmarks/mnist.py --rows 6000   either of them, on the first training images only

OLGAME_DATA names the folder that holds MNIST's four IDX files.
"""

import argparse
import gzip
import multiprocessing
import os
import resource
import struct
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import attrs
import numpy as np

import olgame
from olgame.scenario import read_scenario

TRAINING = ("train-images-idx3-ubyte.gz", "train-labels-idx1-ubyte.gz")
TEST = ("t10k-images-idx3-ubyte.gz", "t10k-labels-idx1-ubyte.gz")
CONTESTANTS = [
    ("mnist-polynomial, last", "mnist-polynomial", {"players.average": False}),
    ("mnist-polynomial, averaged", "mnist-polynomial", {}),
    ("mnist", "mnist", {}),
]
ALTERNATIVES = [
    {},
    {"players.*.kernel.sigma": 0.25},
    {"players.*.kernel.sigma": 0.5},
    {"players.margin": 0.0},
    {"players.margin": 0.3},
    {"players.margin": 0.9},
    {"players.average": False},
    {"adversaries.deskew": False},
    {"adversaries.shifts": 0},
]


def read_idx(path):
    content = gzip.decompress(path.read_bytes())
    shape = struct.unpack_from(f">{content[3]}I", content, 4)
    return np.frombuffer(content, np.uint8, offset=4 + 4 * len(shape)).reshape(shape)


def write_subset(source, folder, rows):
    """The first training images, and test images in the same proportion."""
    for name in TRAINING + TEST:
        kept = read_idx(source / name)[: rows if name in TRAINING else rows // 6]
        header = struct.pack(f">4B{kept.ndim}I", 0, 0, 8, kept.ndim, *kept.shape)
        (folder / name).write_bytes(gzip.compress(header + kept.tobytes(), 1))


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def svc(folder):
    from sklearn.svm import SVC

    images, labels, test_images, test_labels = (read_idx(folder / name) for name in TRAINING + TEST)
    x, test_x = (each.reshape(len(each), -1) / 255 for each in (images, test_images))
    start = time.process_time()
    model = SVC(C=10).fit(x, labels)
    error = np.mean(model.predict(test_x) != test_labels)
    return time.process_time() - start, error, len(model.support_), peak_megabytes()


def play(folder, name, settings, held_out=0):
    case = attrs.evolve(read_scenario(name), folder=folder).case(settings)
    data = case.adversaries[0].strategy
    if held_out:
        data = attrs.evolve(data, test=None, test_labels=None, hold_out=held_out)
    return olgame.play(case.game, case.players[0].strategy, data, compiled=case.settings.compiled)


def online(folder, name, settings):
    start = time.process_time()
    match = play(folder, name, settings)
    error, seconds = match.test_error, time.process_time() - start
    _ = match.regret, match.bounds
    hindsight = time.process_time() - start - seconds
    return seconds, error, match.player.support, peak_megabytes(), match.player.updates, hindsight


def validation_error(folder, settings, held_out):
    match = play(folder, "mnist", settings, held_out)
    return match.test_error, match.player.support


def alone(function, *arguments):
    """In a fresh process, so that its peak memory is its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def compare(folder):
    print("CPU seconds on one core. The SVC's are for fit and predict. olgame's also include")
    print("reading and preparing the images; 'hindsight' adds the comparator and the bounds.")
    print(f"{'':<27}{'seconds':>8}{'× SVC':>7}{'error':>8}{'support':>9}{'peak MB':>9}", end="")
    print(f"{'updates':>9}{'hindsight':>11}")

    def show(name, seconds, error, support, peak, *more):
        row = f"{name:<27}{seconds:>8.1f}{peer[0] / seconds:>7.1f}{error:>8.2%}{support:>9,}"
        print(row + f"{peak:>9.0f}" + ("{:>9,}{:>11.1f}".format(*more) if more else ""), flush=True)

    peer = alone(svc, folder)
    show("SVC(C=10)", *peer)
    for title, *scenario in CONTESTANTS:
        # The first of the two runs also fills numba's cache.
        show(title, *min(alone(online, folder, *scenario) for _ in range(2)))
    print("Targets, on all 60,000 rows: mnist-polynomial at 15 times the SVC's speed in under")
    print("2,000 MB; mnist quicker than the SVC and with fewer errors.")


def validate(folder):
    held_out = len(read_idx(folder / TRAINING[1])) // 6
    print(f"`mnist` with one setting changed, judged on the last {held_out:,} training images")
    for settings in ALTERNATIVES:
        error, support = alone(validation_error, folder, settings, held_out)
        change = ", ".join(f"{key} = {value}" for key, value in settings.items()) or "as shipped"
        print(f"  {change:<32}{error:>7.2%}{support:>9,} support vectors", flush=True)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rows", type=int)
    parser.add_argument("--validate", action="store_true")
    options = parser.parse_args()
    source = Path(os.environ.get("OLGAME_DATA", ".")).resolve()
    if missing := [name for name in TRAINING + TEST if not (source / name).exists()]:
        parser.error(f"{missing[0]} is not in {source}. Set OLGAME_DATA to its folder.")
    os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as subset:
        if options.rows:
            write_subset(source, Path(subset), options.rows)
        (validate if options.validate else compare)(Path(subset) if options.rows else source)


if __name__ == "__main__":
    main()
