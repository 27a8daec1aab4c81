"""A data set's inputs and labels, with any held-out file's in the same space."""

from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from ..base.arrays import is_sparse
from ..base.errors import InputError, suggest
from ..base.limits import check_memory
from .formats import layouts_for, read
from .labels import coded, listed
from .libsvm import Rows
from .roles import label_column, played_columns
from .tables import Table

if TYPE_CHECKING:
    from .examples import ExampleSource

BUNDLED = ("breast_cancer", "diabetes", "digits", "iris", "wine")


def read_parts(source: "ExampleSource", classes: bool, limit: int | None) -> list[Rows]:
    """The training rows, then any held-out file's. With `classes`, labels may be text."""
    files = [file for file in (source.path, source.test) if file is not None]
    parts = [] if source.bundled is None else [_read_bundled(source.bundled)]
    for file, layout in zip(files, layouts_for(files, source), strict=True):
        found = read(file, layout, None if parts else limit)
        labels = source.test_labels if parts else source.labels
        if isinstance(found, Rows) and found.labels is None:
            parts.append(_with_idx_labels(found, labels, source))
        elif labels is not None:
            raise InputError(
                f"{found.source}: labels and test_labels go with IDX files, and this is not one. "
                "A table's column of labels is set by label."
            )
        elif isinstance(found, Table):
            parts.append(_from_table(found, source, classes, parts[0].names if parts else ()))
        elif source.label is not None or source.ignore_columns or source.columns or source.one_hot:
            raise InputError(
                f"{found.source}: label, columns, ignore_columns and one_hot go with tables. "
                "This is a LIBSVM file, where each line starts with its label."
            )
        else:
            parts.append(found)
    train, test = parts[0], parts[-1]
    if is_sparse(train.x) != is_sparse(test.x):
        raise InputError(f"{test.source}: test and path must both be LIBSVM files, or neither.")
    if is_sparse(train.x):
        return _share_indices(parts)
    if test.x.shape[1] != train.x.shape[1]:
        raise InputError(
            f"{test.source}: has {test.x.shape[1]:,} features, "
            f"but {train.source} has {train.x.shape[1]:,}."
        )
    ours, theirs = ([name.casefold() for name in part.names[:-1]] for part in (train, test))
    if ours and theirs and ours != theirs:
        raise InputError(
            f"{test.source}: its features ({listed(test.names[:-1])}) are not those of "
            f"{train.source} ({listed(train.names[:-1])})."
        )
    return _one_hot(parts) if source.one_hot else parts


def _read_bundled(name: str) -> Rows:
    """One of the small data sets that are installed with scikit-learn."""
    if name not in BUNDLED:
        raise InputError(f"bundled = {name!r} is not a bundled data set. {suggest(name, BUNDLED)}")
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")()
    labels = bunch.target_names[bunch.target] if "target_names" in bunch else bunch.target
    return Rows(name, bunch.data, labels, image_shape=(8, 8) if name == "digits" else None)


def _from_table(table: Table, source: "ExampleSource", classes: bool, like: Any) -> Rows:
    """A held-out table takes the columns that are named `like` the training table's."""
    known = [table.named(name) for name in like]
    by_name = bool(known) and all(len(found) == 1 for found in known[:-1])
    label = known[-1][0] if by_name and len(known[-1]) == 1 else label_column(table, source.label)
    if by_name:
        chosen = tuple(found[0] for found in known[:-1])
        layout = attrs.evolve(table.layout, columns=chosen, ignore_columns=())
        table, wordy = attrs.evolve(table, layout=layout), chosen[::-1][: len(source.one_hot)][::-1]
    else:
        wordy = tuple(table.find(key, "one_hot") for key in source.one_hot)
    if label in wordy or len(set(wordy)) < len(wordy):
        raise InputError(f"{table.source}: one_hot names the labels, or a column twice.")
    features = played_columns(table, [*wordy, label], inputs=True)
    if not features and not wordy:
        raise InputError(
            f"{table.source}: has one column, and examples need inputs beside their labels. "
            "If the cells were not split, set delimiter."
        )
    kept = table.complete(features + [label] * (not classes), [*wordy] + [label] * classes)
    table.note(f"the labels are in {table.title(label)}.")
    labels = table.values[kept, label]
    if np.isnan(labels).any() or (classes and table.cell(int(kept.argmax()), label).isalpha()):
        labels = table.column(label)[kept]  # TRUE stays a name.
    names = tuple(table.names[j] for j in (*features, *wordy, label))
    categories = [table.column(j)[kept] for j in wordy]
    x, names = table.spent_on(features, kept), names * any(names)
    return Rows(table.source, x, labels, names, categories, notes=(*table.notes,), cut=table.cut)


def _one_hot(parts: list[Rows]) -> list[Rows]:
    """After the other inputs, one for each value that either file has in such a column."""
    columns = zip(*(part.categories for part in parts), strict=True)
    levels, places = zip(*map(coded, columns), strict=True)
    cells = sum(len(part.labels) for part in parts) * sum(map(len, levels))
    check_memory(cells, "The one-hot inputs", "Leave out a column that has many values.")
    note = f"The last inputs are one-hot: {'; '.join(map(listed, levels))}."
    every = [range(len(names)) for names in levels]
    return [
        attrs.evolve(
            part, x=np.hstack([part.x, *map(np.equal.outer, own, every)]), notes=(*part.notes, note)
        )
        for part, *own in zip(parts, *places, strict=True)
    ]


def _with_idx_labels(images: Rows, path: Any, source: "ExampleSource") -> Rows:
    x, name = images.x, images.source
    if x.ndim < 2:
        raise InputError(f"{name}: holds one number a row, so it is a file of labels, not inputs.")
    if path is None:
        raise InputError(
            f"{name}: an IDX file holds no labels. Give their file as labels, "
            "or as test_labels for the held-out rows."
        )
    found: Any = read(path, attrs.evolve(source, format="idx"))
    if found.x.shape != x.shape[:1]:
        raise InputError(
            f"{path}: should hold one label for each of the {len(x):,} rows of {name}, "
            f"but its shape is {found.x.shape}."
        )
    return Rows(
        name, x.reshape(len(x), -1), found.x, image_shape=x.shape[1:] if x.ndim > 2 else None
    )


def _share_indices(parts: list[Rows]) -> list[Rows]:
    """LIBSVM indices start at 1, unless some row of either file uses index 0."""
    from scipy.sparse import csr_array

    first = min(int(part.x.indices.min(initial=1)) for part in parts)
    dim = max(int(part.x.indices.max(initial=1)) for part in parts) + 1 - first
    moved = [(part.x.data, part.x.indices - first, part.x.indptr) for part in parts]
    return [
        attrs.evolve(part, x=csr_array(entries, shape=(len(part.labels), dim)))
        for part, entries in zip(parts, moved, strict=True)
    ]
