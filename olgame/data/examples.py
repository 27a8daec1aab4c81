"""Labelled examples for a task, with any held-out rows in the same space and the same labels."""

import contextlib
import math
from pathlib import Path
from typing import Any, Literal, TypeAlias

import attrs
import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Floats, Matrix, is_sparse, read_only
from ..base.errors import InputError
from ..base.intake import Frame
from .formats import check_source
from .images import Preparation
from .inputs import read_parts
from .labels import (
    MOST_CLASSES,
    Label,
    among,
    case_twins,
    coded,
    find_label,
    listed,
    positive_label,
)
from .layout import ColumnKey, TableLayout, as_tuple
from .libsvm import Rows
from .outcomes import NumberTable, only_read, read_numbers
from .remembering import remembered
from .tables import noted

Task: TypeAlias = Literal["binary", "multiclass", "regression"]
# Fewer held-out rows than this may be of one class by chance.
_FEWEST_TELLING = 10


@attrs.define(kw_only=True, eq=False, slots=False)
class ExampleSource(TableLayout, Preparation):
    """Where examples come from and which of them to use. Inherit it to take its scenario keys."""

    path: Path | Frame | None = attrs.field(default=None, kw_only=False, validator=check_source)
    bundled: str | None = None
    label: ColumnKey | None = None
    labels: Path | None = None
    positive: Label | None = None
    classes: tuple[Label, ...] = attrs.field(default=(), converter=as_tuple)
    one_hot: tuple[ColumnKey, ...] = attrs.field(default=(), converter=as_tuple)
    test: Path | Frame | None = attrs.field(default=None, validator=check_source)
    test_labels: Path | None = None
    hold_out: int = 0
    shuffle: bool = False
    scale: float = 1.0

    def __attrs_post_init__(self) -> None:
        if (self.path is None) == (self.bundled is None):
            raise InputError("give either path, for a file, or bundled, for a scikit-learn set.")
        if self.bundled is not None and (self.label is not None or self.labels is not None):
            raise InputError("a bundled data set has its own labels: leave out label and labels.")
        if self.bundled is not None and (self.columns or self.one_hot):
            raise InputError("columns and one_hot go with tables, not with a bundled data set.")
        if self.test_labels is not None and self.test is None:
            raise InputError("test_labels needs test, the file of held-out inputs.")
        if self.hold_out < 0:
            raise InputError(f"hold_out is a number of rows, so it cannot be {self.hold_out}.")
        if self.hold_out and self.test is not None:
            raise InputError("give either test or hold_out for the held-out rows, not both.")
        if not math.isfinite(self.scale) or self.scale == 0:
            raise InputError(f"scale must be a finite number other than 0, not {self.scale}.")
        TableLayout.__attrs_post_init__(self)
        Preparation.__attrs_post_init__(self)


@attrs.frozen(eq=False, kw_only=True)
class Examples:
    """Inputs, a row each, with outcomes: -1 or +1, a class from 0, or a number."""

    x: Matrix
    y: NDArray[Any]
    test_x: "Matrix | None" = None
    test_y: NDArray[Any] | None = None
    class_names: tuple[str, ...] = ()  # of class 0, 1, ...; in a binary task, of -1 and +1
    image_shape: tuple[int, ...] | None = None
    notes: tuple[str, ...] = ()
    cut: bool = False  # whether these are only the first rows of a large file


def read_examples(
    source: ExampleSource, task: Task, rounds: int | None = None, classes: int | None = None
) -> Examples:
    """A data set, read-only. LIBSVM inputs stay sparse, and all others are C-contiguous float64.

    Of a large file it reads only the rows for these `rounds`, if they show each of the `classes`.
    """
    whole = source.shuffle or source.hold_out or source.one_hot or source.labels or source.bundled
    classes = {"binary": 2, "regression": 0}.get(task, classes or len(source.classes) or None)
    needed = (None, 0) if whole or classes is None or not rounds else (rounds, classes)
    files = (source.path, source.labels, source.test, source.test_labels)
    return remembered(_read, ExampleSource, source, files, task, *needed)


def read_outcomes(source: ExampleSource, rounds: int | None = None) -> NumberTable:
    """A table whose rows are the outcomes of a game without inputs, read-only."""
    limit = None if source.shuffle else rounds
    return remembered(_read_outcomes, ExampleSource, source, [source.path], limit)


def _read_outcomes(source: ExampleSource, rounds: int | None) -> NumberTable:
    assert source.path is not None
    table = read_numbers(source.path, source, rounds)
    values = _scaled(Rows(str(source.path), table.values, None), source.scale)
    return attrs.evolve(table, values=read_only(np.asarray(values)))


def _read(source: ExampleSource, task: Task, rounds: int | None, classes: int) -> Examples:
    limit = rounds
    while True:
        parts = read_parts(source, task != "regression", limit)
        if not (parts[0].cut and rounds and limit):
            data = _labelled(source, task, parts)
            break
        # A label that these rows lack may come later in the file.
        with contextlib.suppress(InputError):
            data = _labelled(source, task, parts)
            if len(data.y) >= rounds and len(np.unique(data.y)) >= classes:
                notes = (*data.notes, noted(parts[0].source, only_read(rounds)))
                data = attrs.evolve(
                    data, x=data.x[:rounds], y=data.y[:rounds], notes=notes, cut=True
                )
                break
        limit *= 8
    data = source._prepared(data)
    for array in (data.x, data.y, data.test_x, data.test_y):
        if isinstance(array, np.ndarray):
            array.flags.writeable = False
    return data


def _labelled(source: ExampleSource, task: Task, parts: list[Rows]) -> Examples:
    notes = [note for part in parts for note in part.notes]
    if task == "regression":
        names: tuple[str, ...] = ()
        _check_targets(source, parts[0])
    else:
        every, places = coded([part.labels for part in parts])
        parts = [attrs.evolve(part, labels=own) for part, own in zip(parts, places, strict=True)]
        if source.classes:
            parts = _keep_classes(parts, every, source.classes)
        outcomes, names, mapping = _map_labels(parts, every, task, source.positive)
        parts = [attrs.evolve(part, labels=outcomes[part.labels]) for part in parts]
        notes.append(mapping)
        if twins := case_twins(names):
            notes.append(f"The labels {listed(twins)} differ only in case, and are kept apart.")
    if source.hold_out:
        parts = _hold_out(parts[0], source, names)
        notes += parts[1].notes
    x = [_scaled(part, source.scale) for part in parts]
    y = [
        np.array(part.labels, dtype=np.int64 if task == "multiclass" else np.float64)
        for part in parts
    ]
    return Examples(
        x=x[0],
        y=y[0],
        test_x=x[1] if len(parts) > 1 else None,
        test_y=y[1] if len(parts) > 1 else None,
        class_names=names,
        image_shape=parts[0].image_shape,
        notes=tuple(dict.fromkeys(notes)),
    )


def _check_targets(source: ExampleSource, train: Rows) -> None:
    if source.positive is not None or source.classes:
        raise InputError("positive and classes pick labels, and the regression game has none.")
    if train.labels.dtype.kind == "U":
        raise InputError(f"{train.source}: its labels are classes, and regression needs numbers.")


def _keep_classes(parts: list[Rows], every: list[str], classes: tuple[Label, ...]) -> list[Rows]:
    names = among(every, parts[0].labels)
    wanted = [find_label(label, names, "classes", parts[0].source) for label in classes]
    parts = [part.take(np.isin(every, wanted)[part.labels]) for part in parts]
    if not len(parts[-1].labels):
        raise InputError(f"{parts[-1].source}: has no row of the classes {listed(wanted)}.")
    return parts


def _map_labels(
    parts: list[Rows], every: list[str], task: Task, positive: Label | None
) -> tuple[NDArray[Any], tuple[str, ...], str]:
    """The outcome of `every` label, the outcomes' names, and a sentence that shows the mapping."""
    train, test = parts[0], parts[-1]
    names = among(every, train.labels)
    known = {"-1", "1"} if task == "binary" and names in (["-1"], ["1"]) else set(names)
    if unknown := [name for name in among(every, test.labels) if name not in known]:
        raise InputError(
            f"{test.source}: has labels ({listed(unknown)}) that {train.source} lacks; "
            f"its own are {listed(names)}. Spell them alike, or set classes to those to keep."
        )
    if task == "binary":
        plus = positive_label(positive, names, train.source)
        minus = listed([name for name in names if name != plus])
        mapping = f"{minus} → -1; " * bool(minus) + f"{plus} → +1"
        return np.where(np.array(every) == plus, 1, -1), (minus, plus), f"Labels: {mapping}."
    if positive is not None:
        raise InputError("positive makes two classes, so it does not go with the multiclass game.")
    if not 2 <= len(names) <= MOST_CLASSES:
        raise InputError(
            f"{train.source}: has {len(names):,} label(s) ({listed(names)}), and the multiclass "
            f"game takes from 2 to {MOST_CLASSES:,}. In a table, label picks the column."
        )
    numbered = np.isin(every, names).cumsum() - 1
    return numbered, tuple(names), f"Classes 0 to {len(names) - 1}: {listed(names)}."


def _hold_out(rows: Rows, source: ExampleSource, names: tuple[str, ...]) -> list[Rows]:
    count, total = source.hold_out, len(rows.labels)
    if count >= total:
        raise InputError(f"{rows.source}: hold_out = {count:,} leaves none of its {total:,} rows.")
    if source.shuffle:
        # One draw serves every match, so that players are tested on the same rows.
        held = np.random.default_rng(0).permutation(total) < count
        train, test = rows.take(~held), rows.take(held)
        notes = [f"{count:,} rows, drawn at random, are held out."]
    else:
        train, test = rows.take(slice(None, -count)), rows.take(slice(-count, None))
        notes = [f"The last {count:,} rows are held out."]
    if names:
        tested, unseen = (
            listed([names[max(label, 0)] for label in labels])
            for labels in (np.unique(test.labels), np.setdiff1d(test.labels, train.labels))
        )
        in_runs = 0 < np.count_nonzero(np.diff(rows.labels)) < len(names)
        if in_runs and count >= _FEWEST_TELLING and not source.shuffle:
            raise InputError(
                f"{rows.source}: is sorted by class, so its last {count:,} rows are all {tested}. "
                "Set shuffle = true to hold out rows from all of it."
            )
        notes += [f"Only the held-out rows have the class {unseen}."] * bool(unseen)
    return [train, attrs.evolve(test, notes=tuple(notes))]


def _scaled(rows: Rows, scale: float) -> Matrix:
    try:
        with np.errstate(over="raise"):
            if is_sparse(rows.x):
                sparse: Matrix = rows.x * scale
                return sparse
            if scale == 1:  # Images stay bytes until here.
                return np.ascontiguousarray(rows.x, np.float64)
            dense: Floats = np.multiply(rows.x, scale, dtype=np.float64, order="C")
            return dense
    except FloatingPointError:
        raise InputError(f"{rows.source}: scale = {scale} makes a value overflow.") from None
