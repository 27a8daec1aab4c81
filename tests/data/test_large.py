"""Files of many blocks, with the sizes at which olgame calls a file large scaled down."""

import gzip
import re
import zipfile

import numpy as np
import pandas as pd
import pytest

import olgame
from olgame import Classification, Experts, InputError, Multiclass
from olgame.adversaries import Dataset, Forecasts
from olgame.base import progress
from olgame.cli import output
from olgame.data import TableLayout, files, read_numbers
from olgame.players import Hedge, Perceptron, SGDHinge

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {"a": RNG.random(600), "b": RNG.random(600), "label": RNG.integers(2, size=600)}
)
HOLES = RNG.random(FRAME.shape) < 0.02
FORMS = {
    "csv": lambda frame: frame.to_csv(index=False),
    "svm": lambda frame: "".join(f"{y} 1:{a} 2:{b}\n" for a, b, y in frame.to_numpy().tolist()),
    "arff": lambda frame: (
        "@relation r\n"
        + "".join(f"@attribute {name} real\n" for name in frame)
        + f"@data\n{frame.to_csv(index=False, header=False)}"
    ),
}


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(files, "SMALL_FILE_BYTES", 2000)
    monkeypatch.setattr(files, "BLOCK", 1000)


@pytest.fixture
def saved(tmp_path):
    def save(frame, form="csv", tail=""):
        path = tmp_path / f"rows.{form}"
        path.write_bytes(
            frame.to_parquet() if form == "parquet" else (FORMS[form](frame) + tail).encode()
        )
        return path

    return save


def play(path, rounds=None, game=None, **keys):
    dataset = Dataset(path, **keys)
    return olgame.play(game or Classification(), Perceptron(), dataset, rounds, compiled=False)


def was_cut(match):
    return any("only the first" in note for note in match.notes)


@pytest.mark.parametrize("form", [*FORMS, "parquet"])
def test_only_the_rows_that_are_played_are_read_and_a_note_says_so(saved, form):
    x = FRAME[["a", "b"]].to_numpy()
    match = play(saved(FRAME, form, tail="not a row\n"), 50)
    assert match.losses.tolist() == play(FRAME[:50]).losses.tolist()
    assert match.game.radius == pytest.approx(np.linalg.norm(x[:50], axis=1).max())
    assert was_cut(match)
    whole = play(saved(FRAME, form))
    assert (whole.losses.tolist(), was_cut(whole)) == (play(FRAME).losses.tolist(), False)


@pytest.mark.parametrize(
    ("form", "place"), [("csv", "row 602"), ("svm", "line 601"), ("arff", "line 606")]
)
def test_a_fault_in_a_late_block_has_its_place_in_the_file(saved, form, place):
    with pytest.raises(InputError, match=place):
        play(saved(FRAME, form, tail="not a row\n"))


@pytest.mark.parametrize("keys", [{"shuffle": True}, {"hold_out": 20}, {"passes": "until-clean"}])
def test_keys_that_depend_on_every_row_read_them_all(saved, keys):
    from_file, from_frame = play(saved(FRAME), 50, **keys), play(FRAME, 50, **keys)
    assert np.array_equal(from_file.transcript.inputs, from_frame.transcript.inputs)
    assert (from_file.game, from_file.test_error) == (from_frame.game, from_frame.test_error)


def test_a_small_file_is_measured_whole_however_few_rows_are_played(saved):
    small = FRAME[:20].assign(a=[1] * 19 + [30], b=0)
    assert play(saved(small), 5).game.radius == 30


def test_labels_are_mapped_as_in_the_whole_file(saved):
    late = saved(FRAME.assign(label=[1] * 300 + [2] * 299 + [1]))
    assert play(late, 10).transcript.outcomes.tolist() == [-1] * 10
    assert play(late, 10, positive=2).transcript.outcomes.tolist() == [-1] * 10
    third = saved(FRAME.assign(label=[1, 2] * 299 + [0, "cat"]))
    for game in (Multiclass(), Multiclass(classes=4)):
        match = play(third, 4, game)
        assert (match.game.classes, match.transcript.outcomes.tolist()) == (4, [1, 2, 1, 2])


def test_rows_that_are_dropped_are_made_up_for(saved):
    gappy = FRAME.assign(a=FRAME.a.where(FRAME.index % 2 == 0))
    expected = gappy.dropna()[:30]
    match = play(saved(gappy), 30, drop_missing=True)
    assert np.array_equal(match.transcript.inputs, expected[["a", "b"]])
    for kind, keys in ((Dataset, {}), (Forecasts, {"label": "label"})):
        adversary = kind(saved(gappy), drop_missing=True, **keys)
        assert olgame.play(Experts(), Hedge(), adversary, 30, compiled=False).rounds == 30


def test_a_stated_dimension_may_come_from_a_late_libsvm_row(saved):
    assert play(saved(FRAME, "svm", tail="1 7:1\n"), 10, Classification(dim=7)).game.dim == 7


def test_a_game_from_an_earlier_match_does_not_cut_the_next(saved):
    game = play(saved(FRAME), 50).game
    assert play(saved(FRAME), None, game).rounds == 600


def test_quoted_line_breaks_survive_the_ends_of_blocks(saved):
    path = saved(FRAME.assign(note="one\ntwo\nthree\nfour\nfive\nsix\nseven"))
    assert np.array_equal(play(path, ignore_columns=["note"]).transcript.inputs, FRAME[["a", "b"]])


@pytest.mark.parametrize("name", ["zeros.csv", "zeros.csv.gz", "zeros.zip"])
def test_a_file_past_the_limit_is_refused_before_it_is_parsed(tmp_path, monkeypatch, name):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10**5)
    monkeypatch.setattr(files, "SMALL_FILE_BYTES", 10**4)
    content, path = b"a ragged start\n" + b"0,0\n" * 10**5, tmp_path / name
    path.write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    if name.endswith(".zip"):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("zeros.csv", content)
    with pytest.raises(InputError, match=r"past the limit of 0\.0001 GB"):
        read_numbers(path)


def test_only_a_slow_read_reports_progress_and_none_prints(saved, monkeypatch, capsys):
    heard = []
    with progress.listening(lambda *news: heard.append(news)):
        monkeypatch.setattr(progress, "QUIET_SECONDS", 3600)
        read_numbers(saved(FRAME))
        assert heard == []
        monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
        read_numbers(saved(FRAME))
    activities, shares = zip(*heard, strict=True)
    assert set(activities) == {"reading rows.csv"}
    assert shares[0] < shares[-1] == 1
    read_numbers(saved(FRAME))
    assert (len(heard), capsys.readouterr()) == (len(shares), ("", ""))


def test_a_command_shows_its_reading_and_its_hindsight(saved, monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(output, "_SECONDS_BETWEEN_LINES", 0)
    adversary = Dataset(saved(FRAME))
    with output.watching():
        match = olgame.play(
            olgame.Classification(loss="hinge"), SGDHinge(), adversary, 50, compiled=False
        )
        assert len(match.curve.rounds) > len(match.bounds) > 0
    shown = capsys.readouterr().err
    for step in ("reading rows.csv", "solving for the regret curve", "checking the bound"):
        assert re.search(rf"{step}.*: \d+%", shown)


@pytest.mark.parametrize("gap", ["", "NA", "?", "-nan", " ", "#DIV/0!"])
@pytest.mark.parametrize("marks", [{}, {"sep": ";", "decimal": ","}])
def test_gaps_in_late_blocks_are_named_or_dropped_as_pandas_drops_them(tmp_path, gap, marks):
    gappy, path = FRAME.mask(HOLES), tmp_path / "gaps.csv"
    gappy[:300], gappy.loc[300, "b"] = FRAME[:300], np.nan
    gappy.loc[300, "a"], keys = 0.5, {"decimal": marks.get("decimal")}
    gappy.to_csv(path, index=False, na_rep=gap, **marks)
    with pytest.raises(InputError, match=r"row 302, column 2 \('b'\): .*missing.*drop_missing"):
        play(path, **keys)
    table = read_numbers(path, TableLayout(drop_missing=True, **keys))
    assert np.array_equal(table.values, gappy.dropna())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1,inf,1", "'inf' is not a finite number"),
        ("1,1e999,1", "'inf' is not a finite number"),
        ("1,none,1", "'none' is not a finite number"),
        ("NA,NA,NA", "drop_missing"),
    ],
)
def test_a_late_cell_that_is_no_number_is_neither_played_nor_taken_for_a_blank(
    saved, line, message
):
    with pytest.raises(InputError, match=f"row 602, .*{message}"):
        play(saved(FRAME, tail=line + "\n"))


def test_late_blank_rows_are_passed_over(saved):
    assert len(read_numbers(saved(FRAME, tail="\n,,\n1,1,1\n")).values) == 601


@pytest.mark.parametrize("order", [1, -1])
def test_labels_that_are_words_in_some_blocks_and_numbers_in_others(saved, order):
    labels = (["cat"] * 300 + [7] * 300)[::order]
    outcomes = play(saved(FRAME.assign(label=labels))).transcript.outcomes
    assert outcomes.tolist() == [1 if label == "cat" else -1 for label in labels]


def test_a_file_with_more_rows_than_its_start_suggests(tmp_path):
    (path := tmp_path / "uneven.csv").write_text(f"1.{'0' * 900},2\n" * 80 + "3,4\n" * 3000)
    assert read_numbers(path).values.tolist() == [[1, 2]] * 80 + [[3, 4]] * 3000
