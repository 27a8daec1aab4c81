"""NumPy's columns as Arrow's, and back. A matrix becomes a list in each row."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from ..base.arrays import as_arrow, is_sparse

_INDICES, _WIDTH = ".indices", ".width"


def table_of(columns: Mapping[str, Any]) -> Any:
    arrays = {}
    for name, cells in columns.items():
        if is_sparse(cells):
            arrays[name] = lists(cells.indptr, cells.data)
            arrays[name + _INDICES] = lists(cells.indptr, cells.indices)
            arrays[name + _WIDTH] = numbers(np.full(cells.shape[0], cells.shape[1]))
        elif cells.ndim == 2:
            arrays[name] = lists(cells.shape[1] * np.arange(len(cells) + 1), cells.ravel())
        else:
            arrays[name] = numbers(cells)
    return pa.Table.from_arrays(list(arrays.values()), list(arrays))


def columns_of(table: Any) -> dict[str, Any]:
    columns, names = {}, table.column_names
    for name in names:
        cells = table[name].combine_chunks()
        if name + _INDICES in names:
            from scipy.sparse import csr_array

            starts = np.r_[0, cells.value_lengths().to_numpy().cumsum()]
            entries = flat(cells), flat(table[name + _INDICES].combine_chunks()), starts
            columns[name] = csr_array(entries, (len(table), table[name + _WIDTH][0].as_py()))
        elif not pa.types.is_list(cells.type):
            columns[name] = cells.to_numpy(zero_copy_only=False)
        elif not name.endswith(_INDICES):
            columns[name] = flat(cells).reshape(len(table), -1)
    return columns


def numbers(cells: Any) -> Any:
    """With a null for NaN."""
    return as_arrow(cells, np.isnan(cells))


def lists(starts: Any, cells: Any) -> Any:
    return pa.ListArray.from_arrays(numbers(starts.astype(np.int32)), numbers(cells))


def flat(rows: Any) -> Any:
    return rows.flatten().to_numpy(zero_copy_only=False)
