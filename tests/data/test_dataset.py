"""The dataset adversary. Figures on public data come from an independent NumPy perceptron."""

import tracemalloc

import numpy as np
import pytest

import olgame
from olgame.adversaries.dataset import Dataset
from olgame.adversaries.forecasts import Forecasts
from olgame.players import Hedge, Perceptron


def perceptron_on(dataset, **game):
    return olgame.play(olgame.Classification(**game), Perceptron(), dataset, compiled=False)


@pytest.fixture
def rows(tmp_path):
    (tmp_path / "rows.csv").write_text("a;b;kind\n3;4;yes\n-1;0;no\n0;-2;no\n1;1;no\n")
    return tmp_path / "rows.csv"


def test_rows_play_in_file_order_with_the_mapping_and_the_radius_shown(rows):
    match = perceptron_on(Dataset(rows, hold_out=2))
    assert (match.losses.tolist(), match.test_error) == ([1, 0], 0.5)
    assert "Labels: no → -1; yes → +1." in match.notes
    assert match.game.radius == 5
    assert perceptron_on(Dataset(rows), norm="l1").game.radius == 4
    assert perceptron_on(Dataset(rows), radius=9).game.radius == 9


@pytest.mark.parametrize("keys", [{"ignore_columns": "ab"}, {"classes": "no"}, {"classes": 3}])
def test_one_value_is_not_taken_apart_as_a_list(rows, keys):
    with pytest.raises(olgame.InputError, match="expected a list"):
        Dataset(rows, **keys)


def test_forecasts_below_a_title_are_not_blamed_for_their_length(tmp_path):
    (tmp_path / "f.csv").write_text("Forecasts,\nlow,high\n1,4\n2,5\n")
    (tmp_path / "t.csv").write_text("load\n3\n4\n")
    forecasts = Forecasts(tmp_path / "f.csv", tmp_path / "t.csv")
    with pytest.raises(olgame.InputError, match=r"f\.csv: row 2.*skip_rows = 1"):
        olgame.play(olgame.Experts(), Hedge(), forecasts, compiled=False)


def test_an_edited_file_is_read_again(rows):
    assert perceptron_on(Dataset(rows)).rounds == 4
    rows.write_text("1;yes\n2;no\n")
    assert perceptron_on(Dataset(rows)).rounds == 2


def test_the_game_decides_what_the_labels_become(tmp_path):
    (tmp_path / "rows.csv").write_text("1,30\n2,10\n3,20\n")
    dataset = Dataset(tmp_path / "rows.csv")
    multiclass = dataset.settle(olgame.Multiclass())
    assert (multiclass.classes, dataset.recording.outcomes.tolist()) == (3, [2, 0, 1])
    dataset.settle(olgame.Regression())
    assert dataset.recording.outcomes.tolist() == [30, 10, 20]
    with pytest.raises(olgame.InputError, match=r"3 labels \(10, 20, 30\)"):
        perceptron_on(dataset)


def test_keys_that_contradict_each_other_are_refused_at_once(rows):
    with pytest.raises(olgame.InputError, match="either path"):
        Dataset(rows, bundled="iris")


def test_a_file_with_index_five_million_plays_sparsely(tmp_path):
    columns = 5_000_000 - np.arange(2000).reshape(200, 10)[:, ::-1]
    lines = [f"{i % 2} " + " ".join(f"{j}:1" for j in row) for i, row in enumerate(columns)]
    (tmp_path / "wide").write_text("\n".join(lines))
    dataset = Dataset(tmp_path / "wide")
    dataset.settle(olgame.Classification())
    tracemalloc.start()
    match = perceptron_on(dataset)
    bound = match.bound("radius-margin")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    # The rows are orthogonal, so each is a mistake and R²/γ² is their number. Dense, they are 8 GB.
    assert (match.loss, match.regret, bound.value) == (200, 200, pytest.approx(200))
    assert peak < 10**9


@pytest.mark.parametrize(
    ("name", "keys", "bias", "mistakes"),
    [
        ("heart_scale", {}, False, 71),
        ("a1a", {}, False, 389),
        ("mushrooms.txt", {}, False, 60),
        ("iris.csv", {"positive": "Iris-setosa"}, True, 2),
        ("sonar.csv", {}, True, 3),
    ],
)
def test_the_perceptrons_mistakes_on_public_data(data_dir, name, keys, bias, mistakes):
    assert perceptron_on(Dataset(data_dir / name, **keys), bias=bias).loss == mistakes


def test_a_data_set_plays_compiled(rows):
    match = olgame.play(olgame.Classification(), Perceptron(), Dataset(rows), compiled=True)
    assert match.losses.tolist() == [1, 0, 0, 1]
