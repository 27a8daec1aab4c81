"""Gathers a reader's batches into one table."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..base.arrays import Integers, as_arrow
from ..base.errors import InputError
from ..base.limits import MAX_BYTES, check_memory
from .cells import is_word, to_numbers
from .layout import TableLayout
from .tables import Table

FEWER = "Play fewer rounds, or save fewer columns."
_BY_COLUMN = {"null_to_nan": True, "row_major": False}


def assembled(
    source: str,
    names: Sequence[str],
    batches: Iterable[tuple[Any, Integers]],
    layout: TableLayout,
    limit: int | None,
    expected: int,
) -> Table:
    """From Arrow batches of floats and strings, up to `limit` of about `expected` rows."""
    import pyarrow as pa
    import pyarrow.compute as pc

    # Rows that are never written take no memory, where joining the batches would take twice.
    room = min(expected, limit or expected, MAX_BYTES // (8 * len(names) or 1))
    values, numbered, texts, count = np.empty((room, len(names))), [], [], 0
    wordy, holes = set[int](), defaultdict[int, list[Integers]](list)
    for batch, rows in batches if names else ():
        if not len(rows := rows[: limit and limit - count]):
            continue
        start, count = count, count + len(rows)
        check_memory(count * len(names), f"{source}: its numbers", FEWER)
        if count > len(values):
            values, full = np.empty((count + start, len(names))), values
            values[:start] = full[:start]
        columns, own = batch[: len(rows)].columns, {}
        for j, column in enumerate(columns):
            if j in wordy and column.type == pa.string():  # These are never played as numbers.
                own[j] = pc.utf8_trim_whitespace(column)
                columns[j] = pa.nulls(len(rows), pa.float64())
            elif column.type == pa.string():
                numbers, own[j] = to_numbers(column, layout)
                columns[j] = as_arrow(numbers)
                if not start and np.isnan(numbers).all() and is_word(own[j][0].as_py()):
                    wordy.add(j)
        block = np.asarray(pa.RecordBatch.from_arrays(columns, names).to_tensor(**_BY_COLUMN))
        values[start:count], odd = block, ~np.isfinite(block)
        for j in np.flatnonzero(odd.any(axis=0)).tolist():
            if np.isinf(block[:, j]).any():
                written = as_arrow(block[:, j]).cast("string")
                values[start:count, j], own[j] = to_numbers(written, layout)
            holes[j].append(start + np.flatnonzero(odd[:, j]))
        texts.append({j: text for j, text in own.items() if text is not None})
        numbered.append(rows)
        if count == limit:
            break
    if not count:
        raise InputError(f"{source}: has a header but no rows of data.")
    nothing = [pa.nulls(len(rows), pa.string()) for rows in numbered]
    text = {
        j: pa.chunked_array(own.get(j, none) for own, none in zip(texts, nothing, strict=True))
        for j in set(holes).union(*texts)
    }
    rows, flags = np.concatenate(numbered), {j: np.zeros(count, np.bool_) for j in text}
    for j, places in holes.items():
        flags[j][np.concatenate(places)] = True
    return Table(source, layout, [*names], values[:count], text, flags, rows, count == limit)
