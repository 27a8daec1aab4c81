import gzip

import numpy as np
import pytest


@pytest.fixture(scope="session")
def public(data_dir):
    """Reads a public data set as inputs and ±1 labels, without olgame's own readers."""
    from sklearn.datasets import load_svmlight_file

    def idx(name, offset):
        return np.frombuffer(gzip.decompress((data_dir / name).read_bytes()), np.uint8, -1, offset)

    def read(name):
        if name == "t10k":
            x = idx("t10k-images-idx3-ubyte.gz", 16).reshape(-1, 784)
            digits = idx("t10k-labels-idx1-ubyte.gz", 8)
            return x[digits < 2].astype(float), 2.0 * digits[digits < 2] - 1
        if name.endswith(".csv"):
            cells = np.loadtxt(data_dir / name, delimiter=",", dtype=str)
            x = np.column_stack([cells[:, :-1].astype(float), np.ones(len(cells))])
            return x, np.where(cells[:, -1] == cells[0, -1], 1.0, -1.0)
        x, labels = load_svmlight_file(data_dir / name)
        return x.toarray(), np.where(labels == labels.max(), 1.0, -1.0)

    return read


@pytest.fixture(scope="session")
def noisy():
    """Makes rows of about unit length, labelled by a halfspace but for a share of flips."""

    def make(rows, columns, flips=0.15, seed=0):
        rng = np.random.default_rng(seed)
        x = rng.standard_normal((rows, columns)) / np.sqrt(columns)
        y = np.sign(x @ rng.standard_normal(columns)) * np.where(rng.random(rows) < flips, -1, 1)
        x.flags.writeable = y.flags.writeable = False
        return x, y

    return make
