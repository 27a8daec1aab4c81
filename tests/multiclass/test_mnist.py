import struct

import attrs
import numpy as np
import pytest
from scipy import ndimage

import olgame
from olgame import InputError, Multiclass
from olgame.adversaries import Dataset
from olgame.players import Perceptron
from olgame.scenario import read_scenario

IMAGES = np.random.default_rng(0).integers(256, size=(9, 4, 6), dtype=np.uint8)
LABELS = np.arange(9, dtype=np.uint8) % 3


@pytest.fixture
def files(tmp_path):
    for name, array in (("images", IMAGES), ("labels", LABELS)):
        header = struct.pack(f">4B{array.ndim}I", 0, 0, 8, array.ndim, *array.shape)
        (tmp_path / name).write_bytes(header + array.tobytes())
    return {"path": tmp_path / "images", "labels": tmp_path / "labels"}


def play_shipped(name, folder, settings):
    case = attrs.evolve(read_scenario(name), folder=folder).case(settings)
    sides = case.players[0].strategy, case.adversaries[0].strategy
    return olgame.play(case.game, *sides, case.settings.rounds, compiled=False)


def test_shifted_copies_follow_the_training_images_and_spare_the_held_out_ones(files):
    data = Dataset(**files, hold_out=3, shifts=4, downsample=2, normalise=True)
    match = olgame.play(Multiclass(), Perceptron(), data, compiled=False)

    def prepared(images, step=(0, 0)):
        moved = ndimage.shift(images.astype(float), (0, *step), order=0)
        rows = moved.reshape(-1, 2, 2, 3, 2).mean(axis=(2, 4)).reshape(-1, 6)
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    steps = [(0, 0), (0, 1), (1, 0), (0, -1), (-1, 0)]
    expected = np.vstack([prepared(IMAGES[:6], step) for step in steps])
    assert match.transcript.inputs == pytest.approx(expected)
    assert match.transcript.outcomes.tolist() == [0, 1, 2] * 10
    assert match.adversary.held_out()[0] == pytest.approx(prepared(IMAGES[6:]))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"bundled": "digits", "shifts": 3}, "0, 4 or 8"),
        ({"bundled": "digits", "downsample": 3}, "8 × 8"),
        ({"bundled": "wine", "deskew": True}, "13 numbers"),
    ],
)
def test_changes_that_do_not_fit_the_images_are_refused(keys, message):
    with pytest.raises(InputError, match=message):
        olgame.play(Multiclass(), Perceptron(), Dataset(**keys), compiled=False)


def test_the_quartic_perceptrons_on_mnist(data_dir):
    match = play_shipped("mnist-polynomial", data_dir, {})
    assert (match.player.updates, match.player.support) == (7732, 6174)
    assert match.test_error == pytest.approx(0.0228)
    match.player.f.iterates.averages = False  # the last iterate, without a second pass
    inputs, labels = match.adversary.held_out()
    assert np.sum(match.player.evaluate(inputs).argmax(axis=1) != labels) == 312


def test_the_mnist_scenario_beats_the_svcs_error_even_before_its_shifted_copies(data_dir):
    assert play_shipped("mnist", data_dir, {"adversaries.shifts": 0}).test_error < 0.0163
