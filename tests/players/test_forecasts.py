import math

import numpy as np
import pytest

import olgame
from olgame import Experts, play
from olgame.adversaries import Forecasts
from olgame.players import Hedge

FORECASTS = "low,high\n10,14\n20,21.5\n29,36\n"
TARGETS = "load\n11\n22\n30\n"
ERRORS = [[1, 3], [2, 0.5], [1, 6]]


@pytest.fixture
def played(tmp_path):
    def run(*texts, game=None, **keys):
        paths = [tmp_path / name for name in ("forecasts.csv", "targets.csv")[: len(texts)]]
        for path, text in zip(paths, texts, strict=True):
            path.write_bytes(text.encode())
        return play(game or Experts(), Hedge(), Forecasts(*paths, **keys), compiled=False)

    return run


@pytest.mark.parametrize(
    ("texts", "keys"),
    [
        ((FORECASTS, TARGETS), {}),
        (("\ufefflow;high\r\n10;14\r\n\r\n20;21.5\r\n29;36", "11\r\n22\r\n30\r\n"), {}),
        (("low;high\n10;14\n20;21,5\n29;36\n", "load\n11,0\n22\n30\n"), {"decimal": ","}),
        ((FORECASTS, ",load\n1,11\n2,22\n3,30\n"), {}),
        ((FORECASTS, "load,day\n11,Mon\n22,Tue\n30,Wed\n"), {"label": "load"}),
        (
            ("day,low,load,high\nMon,10,11,14\nTue,20,22,21.5\nWed,29,30,36\n",),
            {"label": "load", "ignore_columns": ["day"]},
        ),
        (
            ("low,high\n10,14\n?,0\n20,21.5\n0,0\n29,36\n", "load\n11\n0\n22\nNA\n30\n"),
            {"drop_missing": True},
        ),
    ],
)
def test_losses_are_the_errors_however_the_files_are_laid_out(played, texts, keys):
    assert played(*texts, **keys).transcript.outcomes.tolist() == ERRORS


def test_the_guarantee_scales_with_the_measured_range(played):
    match = played(FORECASTS, TARGETS, loss="square")
    assert match.game.loss_range == (0, 36)
    assert match.bound("hedge").value == pytest.approx(36 * math.sqrt(3 * math.log(2) / 2))
    assert "'low' has the least square error" in match.notes[0]
    promised = played(FORECASTS, TARGETS, game=Experts(loss_range=(0, 1)))
    assert promised.bound("hedge").status == "not-applicable"


@pytest.mark.parametrize(
    ("texts", "keys", "cause"),
    [
        ((FORECASTS,), {}, "give `targets`"),
        ((FORECASTS, "load\n11\n\n30\n"), {}, "3 rows of forecasts.*2 outcomes"),
        ((FORECASTS, "11,5\n22,5\n30,5\n"), {}, "2 columns.*decimal"),
        ((FORECASTS, "load\n11\nNA\n30\n"), {}, r"targets\.csv: row 3.*drop_missing"),
        ((FORECASTS, TARGETS), {"label": "laod"}, "'load'"),
        ((TARGETS,), {"label": 0}, "no forecasts"),
        (("a,b\n?,1\n1,2\n", "y\n1\nNA\n"), {"drop_missing": True}, "no row"),
        ((FORECASTS, "load\n1e200\n22\n30\n"), {"loss": "square"}, "too large"),
    ],
)
def test_bad_files_get_the_cause(played, texts, keys, cause):
    with pytest.raises(olgame.InputError, match=cause):
        played(*texts, **keys)


def test_an_edited_file_is_read_again(played):
    played(FORECASTS, TARGETS)
    assert played(FORECASTS, "load\n10\n20\n29.0\n").comparator.loss == 0


def test_electricity_load(data_dir):
    files = data_dir / "load-forecasts.csv", data_dir / "load-targets.csv"
    forecasts, targets = (np.loadtxt(file, delimiter=",", skiprows=1, ndmin=2) for file in files)
    errors = np.abs(forecasts - targets)
    match = play(Experts(), Hedge(), Forecasts(*files), compiled=False)
    assert match.comparator.loss == pytest.approx(errors.sum(axis=0).min())
    tuned = errors.max() * math.sqrt(len(errors) * math.log(3) / 2)
    assert (match.bounds[0].value, match.bounds[0].status) == (pytest.approx(tuned), "holds")
