"""Files as they come. On clean.csv the perceptron makes 2 mistakes, and ends at w = (2, -1)."""

import bz2
import gzip
import lzma
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

import olgame
from olgame import Classification, Experts, InputError, Multiclass
from olgame.adversaries import Dataset, Forecasts
from olgame.data import ExampleSource, TableLayout, read_examples, read_numbers
from olgame.players import GradientDescent, Hedge, Perceptron

INPUTS = Path(__file__).parent / "inputs"
CLEAN = pd.read_csv(INPUTS / "clean.csv")
TEXT = (INPUTS / "clean.csv").read_text()
X, Y = CLEAN[["width", "depth"]].to_numpy().tolist(), CLEAN.label.tolist()
LIBSVM = "".join(f"{y} 1:{a} 2:{b}\n" for (a, b), y in zip(X, Y, strict=True))


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


def play(path, game=None, player=Perceptron, **keys):
    return olgame.play(game or Classification(), player(), Dataset(path, **keys), compiled=False)


def assert_clean(path, **keys):
    match = play(path, **keys)
    assert (match.loss, match.player.weights.tolist()) == (2, [2, -1])
    assert match.transcript.outcomes.tolist() == Y


@pytest.mark.parametrize(
    "name", ["clean.csv", "numbered.csv", "r-write-table.txt", "weka.arff", "zipped.zip"]
)
def test_these_files_play_as_the_clean_one(name):
    assert_clean(INPUTS / name)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("stray-quote.tsv", "row 3, column 3: a quote is never closed"),
        ("clock.txt", r"row 1, column 2: '08:10' is a time.*ignore_columns = \[1\]"),
        ("wabbit.vw", "Vowpal Wabbit"),
        ("wabbit-bare.vw", "Vowpal Wabbit"),
        ("multi-label.svm", "line 1: .*multi-label"),
        ("colour.csv", r"row 2, column 2 \('colour'\).*one_hot = \[\"colour\"\]"),
        ("years.csv", "row 1 starts with '2019'.*header = true"),
        ("totals.csv", r"row 6 \('410'\) adds up"),
        ("thousands.csv", r"row 3, column 1 .*'1\.100' may be 1100.*thousands.*decimal"),
    ],
)
def test_these_files_stop_with_the_cause(name, message):
    keys = {"ignore_columns": ["note"]} if "quote" in name else {}
    with pytest.raises(InputError, match=message):
        play(INPUTS / name, olgame.Regression(), GradientDescent, **keys)


def test_the_keys_that_the_messages_name_settle_the_files():
    assert_clean(INPUTS / "clock.txt", ignore_columns=[1])
    for keys, first in [
        ({"thousands": "."}, [950, 1200, 1010]),
        ({"decimal": "."}, [950, 1.2, 1.01]),
    ]:
        assert (
            read_numbers(INPUTS / "thousands.csv", TableLayout(**keys)).values[0].tolist() == first
        )
    assert len(read_numbers(INPUTS / "totals.csv", TableLayout(check_totals=False)).values) == 5


@pytest.mark.parametrize("content", ["1.200,3.450\n2.000,7.125\n", "2 1.234\n1.234 3\n"])
def test_three_decimals_alone_raise_no_doubt(saved, content):
    assert read_numbers(saved(content)).values.max() < 10


@pytest.mark.parametrize(
    ("name", "message"), [("wabbit.vw", "Wabbit"), ("multi-label.svm", "multi-")]
)
def test_a_foreign_format_is_named_without_its_suffix(saved, name, message):
    with pytest.raises(InputError, match=message):
        play(saved((INPUTS / name).read_text(), "train"))


def test_a_quoted_remark_may_run_over_several_lines(saved):
    remarks = CLEAN.assign(note=['a, b\nc "d"', "", "e\n\nf", "g", "h", "i\n"])
    assert_clean(saved(remarks.to_csv(index=False)), ignore_columns=["note"])


@pytest.mark.parametrize("packing", ["", ".gz", ".bz2", ".xz", ".zip"])
@pytest.mark.parametrize(
    "name", ["a.csv", "a.parquet", "a.arff", "a.svm", "parquet", "arff", "svm"]
)
def test_every_format_reads_packed_or_not_with_a_suffix_or_none(saved, name, packing):
    forms = {"csv": TEXT, "arff": (INPUTS / "weka.arff").read_text(), "svm": LIBSVM}
    kind = name.removeprefix("a.")
    content = CLEAN.to_parquet() if kind == "parquet" else forms[kind].encode()
    pack = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}.get(packing, bytes)
    path = saved(pack(content), name + packing)
    if packing == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(f"folder/{name}", content)
            archive.writestr(f"__MACOSX/._{name}", "")
    assert_clean(path)


def test_the_format_key_overrules_the_suffix(saved):
    assert_clean(saved(TEXT, "table.svm"), format="csv")
    with pytest.raises(InputError, match="cannot be read as Parquet"):
        play(saved(TEXT), format="parquet")


def test_a_zip_of_several_files_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "two.zip", "w") as archive:
        archive.writestr("a.csv", TEXT)
        archive.writestr("b.csv", TEXT)
    with pytest.raises(InputError, match="holds 2 file"):
        play(tmp_path / "two.zip")


ARFF = """@RELATION r
@ATTRIBUTE day DATE "yyyy-MM-dd"
@ATTRIBUTE 'the size' INTEGER
@ATTRIBUTE kind {no, 'oui, très'}
@DATA
2024-01-01, 1.5, no
% a remark
2024-01-02, 2, 'oui, très'
"""


def test_arff_has_dates_quotes_and_remarks_and_its_faults_have_lines(saved):
    def read(text):
        return read_examples(ExampleSource(saved(text, f"{len(text)}.arff")), "binary")

    assert (read(ARFF).x.tolist(), read(ARFF).class_names) == ([[1.5], [2]], ("no", "oui, très"))
    with pytest.raises(InputError, match=r"row 9, column 2 \('the size'\).*drop_missing"):
        read(ARFF + "2024-01-03, ?, no\n")
    with pytest.raises(InputError, match=r"line 9: '2024-01-03, 1,5, no'"):
        read(ARFF + "2024-01-03, 1,5, no\n")


@pytest.mark.parametrize(
    "write",
    [
        lambda path: CLEAN.to_csv(path),
        lambda path: CLEAN.reset_index().to_csv(path),
        lambda path: CLEAN.assign(PassengerId=[7, 3, 9, 1, 2, 5]).to_csv(path, index=False),
        lambda path: CLEAN.set_index(pd.date_range("2024", periods=6, name="when")).to_csv(path),
        lambda path: CLEAN.set_index(pd.Index([9, 4, 6, 1, 0, 3], name="k")).to_parquet(path),
        lambda path: CLEAN[::1].iloc[:, ::-1].iloc[:, [0, 2, 1]].to_csv(path, index=False),
        lambda path: np.savetxt(path, CLEAN, header="width depth label", footer="end"),
        lambda path: np.savetxt(path, CLEAN, "%8.3f", delimiter=",", header="two\nlines"),
    ],
)
def test_files_as_programs_write_them(tmp_path, write):
    write(tmp_path / "saved")
    assert_clean(tmp_path / "saved")


def test_a_column_named_label_is_the_label_though_the_last_holds_0_and_1(saved):
    match = play(saved("label,size,wet\n1,2.5,0\n-1,3,1\n-1,4,0\n"))
    assert match.transcript.outcomes.tolist() == [1, -1, -1]
    assert match.transcript.inputs.tolist() == [[2.5, 0], [3, 1], [4, 0]]
    with pytest.raises(InputError, match='label = "class" or label = "wet"'):
        play(saved("class,size,wet\n1,2.5,0\n-1,3,1\n-1,4,0\n"))


def test_a_name_that_measurements_have_too_is_judged_by_its_values(saved):
    assert play(saved("time,index,label\n5,2.5,1\n3,3.5,0\n9,3.75,1\n")).game.dim == 2
    assert play(saved("year,label\n2001,1\n2002,0\n2003,1\n")).game.dim == 1
    years = saved("year,size,label\n2001,5,1\n2002,3,0\n2003,4,1\n")
    with pytest.raises(InputError, match=r"row 2, column 1 \('year'\).*ignore_columns.*columns"):
        play(years)
    assert play(years, columns=["size", "year"]).transcript.inputs[0].tolist() == [5, 2001]


ROWS = "102,97,100\n108,111,110\n96,91,95\n104,99,101\n"


@pytest.mark.parametrize(
    ("content", "row"),
    [
        (ROWS + "410,398,406\n", 6),
        ("410,398,406\n" + ROWS, 2),
        (ROWS + "410,398,406\n102.5,99.5,101.5\n", 6),
        (ROWS + "410,398,\n", 6),
        (TEXT.partition("\n")[2] + "1.0,0.5,0\n", 8),
    ],
)
def test_a_row_that_adds_up_the_others_needs_no_caption(saved, content, row):
    with pytest.raises(InputError, match=f"row {row} .* adds up"):
        read_numbers(saved("a,b,c\n" + content))


@pytest.mark.parametrize("digits", [1, 4, None])
@pytest.mark.parametrize("arranged", ["last", "first", "above others", "beside gaps"])
def test_a_row_of_averages_needs_no_caption(saved, digits, arranged):
    data = pd.DataFrame(np.random.default_rng(0).integers(50, 150, (13, 3)), columns=[*"abc"])
    data = data.mask(np.eye(13, 3, dtype=bool) & (arranged == "beside gaps"))
    summary = data.agg(["mean", "std", "min"] if arranged == "above others" else ["mean"])
    parts = [data, summary.round(digits or 17)][:: -1 if arranged == "first" else 1]
    path = saved(pd.concat(parts).to_csv(index=False))
    with pytest.raises(InputError, match=f"row {2 if arranged == 'first' else 15} .* averages"):
        read_numbers(path, TableLayout(drop_missing=True))


@pytest.mark.parametrize(
    "rows",
    [
        lambda rng: [[0, 1], [1, 0], [0.5, 0.5]],
        lambda rng: [*rng.integers(1, 6, (200, 40)), [3] * 40],
        lambda rng: [*rng.poisson(0.05, (50, 300)) * 4, [0] * 300],
        lambda rng: [*rng.normal(0, 1, (99, 20)), [0] * 20],
        lambda rng: np.outer([10, 30, 14, 26, 20], np.ones(12)) + np.arange(12),
    ],
    ids=["hedged", "middle answers", "empty document", "origin", "columns in step"],
)
def test_a_row_that_is_central_by_its_nature_is_data(rows):
    values = np.array(rows(np.random.default_rng(0)))
    assert np.array_equal(read_numbers(pd.DataFrame(values)).values, values)


def test_a_row_that_has_a_class_is_data_wherever_it_lies(saved):
    assert play(saved("x,label\n1.2345,no\n9.8765,yes\n4.4444,no\n5.1851,yes\n")).rounds == 4


def test_a_row_of_averages_is_told_by_its_caption(saved):
    with pytest.raises(InputError, match=r"row 5 \('Average'\)"):
        read_numbers(saved(",a\nMon,1\nTue,2\nWed,6\nAverage,3\n"))


def test_totals_of_zero_are_told_by_their_caption(saved):
    game = ",r,p,s\nr,0,1,-1\np,-1,0,1\ns,1,-1,0\n"
    with pytest.raises(InputError, match=r"row 5 \('Total'\)"):
        olgame.Matrix(saved(game + "Total,0,0,0\n"))


@pytest.mark.parametrize("number", ['"1,200.5"', "1'200.5", "1 200.5", "1\N{NO-BREAK SPACE}200.5"])
def test_thousands_are_grouped_only_by_the_mark_that_is_set(saved, number):
    path = saved(f"a;b\n{number};950\n")
    with pytest.raises(InputError, match=r"row 2, column 1 .*not a plain number"):
        read_numbers(path)
    mark = number.strip('"')[1].replace("\N{NO-BREAK SPACE}", " ")
    assert read_numbers(path, TableLayout(thousands=mark)).values.tolist() == [[1200.5, 950]]


def test_tables_of_signs_or_of_0_and_1_are_not_taken_for_totals():
    rng = np.random.default_rng(0)
    for _ in range(200):
        low = rng.choice([-1, 0])
        values = rng.choice([low, 1], size=rng.integers(1, 7, 2) + np.array([2, 0]))
        assert np.array_equal(read_numbers(pd.DataFrame(values)).values, values)


@pytest.mark.parametrize(
    ("train", "test", "skip_rows"),
    [
        ("Parts\n" + TEXT, TEXT, 1),
        ("Parts\n\n" + TEXT, TEXT, 2),
        ("Parts\n" + TEXT, "Other parts\n" + TEXT, 1),
        (TEXT, "Parts\n\n" + TEXT, 2),
        (TEXT, TEXT.partition("\n")[2], 1),
        ("Parts\n" + LIBSVM, LIBSVM, 1),
    ],
)
def test_a_file_that_lacks_the_others_title_is_read_whole(saved, train, test, skip_rows):
    source = ExampleSource(saved(train, "train"), test=saved(test, "test"), skip_rows=skip_rows)
    examples = read_examples(source, "binary")
    assert examples.y.tolist() == examples.test_y.tolist() == Y


@pytest.mark.parametrize("count", [45, 50])
def test_rows_sorted_by_class_are_shuffled_before_some_are_held_out(count):
    match = play(None, Multiclass(), bundled="iris", hold_out=count, shuffle=True)
    x, y = match.adversary.held_out()
    assert (match.game.classes, len(y), set(y)) == (3, count, {0, 1, 2})
    both = np.vstack([x, match.transcript.inputs]).tolist()
    assert sorted(both) == sorted(load_iris().data.tolist())
    with pytest.raises(InputError, match=r"sorted by class.*virginica.*shuffle = true"):
        play(None, Multiclass(), bundled="iris", hold_out=count)


def test_a_class_that_only_the_held_out_rows_have_counts_and_is_named(saved):
    match = play(saved("1,a\n2,b\n3,a\n5,c\n"), Multiclass(), hold_out=1)
    assert match.game.classes == 3
    assert "Only the held-out rows have the class c." in match.notes


def test_a_libsvm_label_may_have_an_exponent(saved):
    examples = read_examples(ExampleSource(saved("1.5e-05 1:2\n2.5e-05 2:3\n", "f")), "regression")
    assert examples.y.tolist() == [1.5e-05, 2.5e-05]


def test_one_hot_agrees_with_pandas_and_covers_the_held_out_file(saved):
    test = saved("label,colour,width\n1,pink,3\n-1,red,4\n")
    source = ExampleSource(INPUTS / "colour.csv", test=test, one_hot=["colour"])
    examples = read_examples(source, "binary")
    both = pd.concat([pd.read_csv(INPUTS / "colour.csv"), pd.read_csv(test)])
    expected = pd.get_dummies(both.drop(columns="label")).to_numpy(float)
    assert np.array_equal(np.vstack([examples.x, examples.test_x]), expected)


def test_a_game_without_inputs_plays_each_row_and_names_its_experts():
    losses = pd.read_csv(INPUTS / "losses.csv")
    match = play(INPUTS / "losses.csv", Experts(), Hedge)
    assert np.array_equal(match.transcript.outcomes, losses)
    assert match.game.names[match.comparator.action] == "train"
    assert "'train' has the least loss" in match.notes[0]
    for picked in (
        play(INPUTS / "losses.csv", Experts(), Hedge, columns=["train", 0]),
        play(INPUTS / "losses.csv", Experts(names=["train", "bus"]), Hedge, ignore_columns=[1]),
    ):
        assert picked.game.names == ("train", "bus")
        assert np.array_equal(picked.transcript.outcomes, losses[["train", "bus"]])
    convex = play(INPUTS / "losses.csv", olgame.Convex(), GradientDescent, scale=0.5)
    assert np.array_equal(convex.transcript.outcomes, losses / 2)
    with pytest.raises(InputError, match="`hold_out` is for a game with inputs"):
        play(INPUTS / "losses.csv", Experts(), Hedge, hold_out=1)


def test_a_column_of_moves_plays_a_matrix_game(saved):
    game = olgame.Matrix([[0, 1], [1, 0]])
    assert play(saved("move\n1\n0\n1\n"), game, Hedge).transcript.outcomes.tolist() == [1, 0, 1]
    with pytest.raises(InputError, match="from 0 to 1, but the data has 2"):
        play(saved("move\n1\n2\n"), game, Hedge)


ERRORS = [[2, 3], [2, 1], [1, 4], [3, 2]]
DATED = pd.read_csv(INPUTS / "dated-forecasts.csv")


def errors(*files, **keys):
    match = olgame.play(Experts(), Hedge(), Forecasts(*files, **keys), compiled=False)
    assert match.game.names == ("north", "south")
    return match.transcript.outcomes.tolist()


def test_neither_the_date_nor_the_outcome_is_an_expert():
    path = INPUTS / "dated-forecasts.csv"
    assert errors(path, label="actual") == errors(path, path, label="actual") == ERRORS
    assert errors(path, DATED[["actual"]]) == ERRORS


@pytest.mark.parametrize(
    ("names", "keys"),
    [
        (pd.Index(DATED.date), {}),
        (pd.Index(DATED.date), {"ignore_columns": ["date"], "label": "actual"}),
        (pd.date_range("2024", periods=4), {}),
        (pd.Index(["Mon", "Tue", "Wed", "Thu"]), {}),
        (pd.Index(list("wxyz"), name="k"), {"ignore_columns": ["k"], "label": "actual"}),
        (pd.RangeIndex(4), {}),
    ],
)
def test_targets_that_come_newest_first_are_joined_by_name(saved, names, keys):
    named = DATED.set_index(names)
    frames = named[["north", "south"]], named[["actual"]][::-1]
    files = saved(frames[0].to_csv(), "f.csv"), saved(frames[1].to_csv(), "t.csv")
    assert errors(*files, **keys) == errors(*frames) == ERRORS


def test_a_date_that_the_targets_lack_is_named():
    later = DATED[["date", "actual"]].assign(date=DATED.date + 1)
    with pytest.raises(InputError, match=r"row 0 is named 20240101.*0 rows"):
        errors(DATED.drop(columns="actual"), later)
    assert errors(DATED.drop(columns="actual"), later, join=False) == ERRORS


@pytest.mark.parametrize("header", ["n,time", "x,t", "Vgs,Id"])
def test_a_last_column_that_rises_is_still_what_is_predicted(saved, header):
    rows = "3,1.5\n1,3.0\n2,4.5\n"
    assert read_examples(ExampleSource(saved(f"{header}\n{rows}")), "regression").y.tolist() == [
        1.5,
        3,
        4.5,
    ]


def test_a_last_column_that_numbers_the_rows_is_in_doubt_and_a_diameter_is_an_input(saved):
    with pytest.raises(InputError, match='label = "b" or label = "index"'):
        play(saved("a,b,index\n5,1,0\n3,0,1\n4,1,2\n"))
    assert play(saved("OD,ID,label\n5,1.5,0\n3,1.5,1\n4,2,1\n")).game.dim == 2


def test_a_class_named_average_and_a_middle_row_that_adds_up_are_data(saved):
    rated = "a,b,grade\n" + "3,3,average\n1,5,poor\n5,1,good\n3,3,average\n"
    assert play(saved(rated), Multiclass()).rounds == 4
    table = "a,b,c\n" + "".join(f"{k},{2 * k},{3 * k}\n" for k in range(1, 6))
    assert len(read_numbers(saved(table)).values) == 5


def test_a_remark_does_not_move_the_label(saved):
    path = saved("# target is last\n1 0.5 1\n0 1.5 -1\n1 2.5 -1\n")
    with pytest.raises(InputError, match="header = false"):
        play(path)
    assert play(path, header=False).transcript.outcomes.tolist() == [1, -1, -1]
