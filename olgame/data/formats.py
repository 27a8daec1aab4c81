"""Tells a source's format, and hands it to the library that parses it."""

import math
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

import attrs
import numpy as np
from numpy.typing import NDArray

from ..base import intake
from ..base.errors import InputError
from ..base.limits import check_memory
from .assembly import FEWER, assembled
from .files import File, opened
from .layout import TableLayout
from .libsvm import Rows, is_libsvm, read_libsvm
from .tables import Table

Source: TypeAlias = str | os.PathLike[str] | intake.Frame

_SUFFIXES = {".parquet": "parquet", ".pq": "parquet", ".arff": "arff", ".vw": "vw"}
_SUFFIXES |= dict.fromkeys((".svm", ".libsvm", ".svmlight"), "libsvm")
_IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
_BATCH = 2**13


def check_source(owner: Any, field: Any, given: Any) -> None:
    if not isinstance(given, str | os.PathLike | intake.Frame) and given is not field.default:
        raise InputError(f"{field.name} must be a path or a data frame, not {given!r:.60}")


def read(source: Source, layout: TableLayout, limit: int | None = None) -> Table | Rows:
    """A table's cells, LIBSVM's rows or IDX's array. Of a large file, at most `limit` rows."""
    if isinstance(source, intake.Frame):
        names, columns = intake.column_names(source) or (), intake.columns_of(source)
        rows = np.arange(len(columns[0]) if columns else 0)
        batches = [(_cells(map(_from_numpy, columns)), rows)]
        table = assembled("the frame", names, batches, _unmarked(layout), None, len(rows))
        return attrs.evolve(table, index=getattr(source, "index", None))
    with opened(Path(source)) as file:
        if not file.start.strip():
            raise InputError(f"{source}: holds no data.")
        limit = limit if file.large else None
        match layout.format or _SUFFIXES.get(file.suffix) or _format_by_content(file, layout):
            case "idx":
                return Rows(str(source), _read_idx(file), None)
            case "libsvm":
                return read_libsvm(file, layout, limit)
            case "parquet":
                return _read_parquet(file, layout, limit)
            case "arff":
                return _read_arff(file, layout, limit)
            case "vw":
                raise InputError(f"{source}: is in Vowpal Wabbit's format. Save it as LIBSVM.")
        from .delimited import read_delimited

        return read_delimited(file, layout, limit)


def layouts_for(sources: Sequence[Source], layout: TableLayout) -> list[TableLayout]:
    """Where two files share `skip_rows` but only one has lines to skip, the other keeps them."""
    whole = attrs.evolve(layout, skip_rows=0)

    def rows_lost(source: Source) -> int | None:
        try:
            return int((read(source, whole, layout.skip_rows + 25).rows <= layout.skip_rows).sum())
        except InputError:
            return None

    lost = [rows_lost(source) if layout.skip_rows and sources[1:] else 0 for source in sources]
    return [layout if count is None or len(set(lost)) == 1 else whole for count in lost]


def _format_by_content(file: File, layout: TableLayout) -> str:
    if _is_idx(file.start):
        return "idx"
    if file.start.startswith(b"PAR1\x15"):
        return "parquet"
    text = re.sub("\r\n?", "\n", file.start.decode(layout.encoding, "ignore")).lstrip("\ufeff")
    if re.search(r"(?im)^@relation\s", text):
        return "arff"
    if re.match(r"[-+]?[\d.]+( [\d.]+)?( '\w+)? ?\|\w* +\w+:[-+.\d]+( |\n)", text):
        return "vw"
    return "libsvm" if is_libsvm(text, certain=file.suffix in (".csv", ".tsv")) else "csv"


def _unmarked(layout: TableLayout) -> TableLayout:
    """Typed columns need no decimal mark."""
    return attrs.evolve(layout, decimal=None, thousands=None)


def _cells(columns: Iterable[Any]) -> Any:
    """Arrow columns of any type as a batch of floats and strings."""
    import pyarrow as pa

    def cast(column: Any) -> Any:
        if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
            return column.cast(pa.float64(), safe=False)
        try:
            column = column.cast(pa.string())
        except pa.ArrowException:  # such as lists
            column = _as_text(column.to_pylist())
        return column.fill_null("") if column.null_count else column

    cells = [cast(column) for column in columns]
    return pa.RecordBatch.from_arrays(cells, [""] * len(cells))


def _from_numpy(column: NDArray[Any]) -> Any:
    import pyarrow as pa

    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # Python objects of mixed types
        return _as_text(column)


def _as_text(cells: Iterable[Any]) -> Any:
    import pyarrow as pa

    return pa.array(["" if cell is None else str(cell) for cell in cells], pa.string())


def _read_parquet(file: File, layout: TableLayout, limit: int | None) -> Table:
    import pyarrow as pa
    from pyarrow import parquet

    def batches(start: int = 1) -> Iterator[Any]:
        for batch in stored.iter_batches(_BATCH, columns=names, use_threads=False):
            file.advance()
            yield _cells(batch.columns), np.arange(start, start := start + len(batch))

    try:
        stored = parquet.ParquetFile(file.stream, pre_buffer=False, buffer_size=2**16)
        schema, count = stored.schema_arrow, stored.metadata.num_rows
        saved = (schema.pandas_metadata or {}).get("index_columns", [])
        names = [name for name in schema.names if name not in saved]
        check_memory(min(count, limit or count) * len(names), f"{file.path}: its numbers", FEWER)
        table = assembled(str(file.path), names, batches(), _unmarked(layout), limit, count)
        index = [name for name in saved if name in schema.names]
        return attrs.evolve(table, index=stored.read(index)[0][:limit] if index else None)
    except pa.ArrowException as error:
        raise InputError(f"{file.path}: cannot be read as Parquet: {error}") from None


def _read_arff(file: File, layout: TableLayout, limit: int | None) -> Table:
    import arff

    number, line = layout.skip_rows, ""

    def lines() -> Iterator[str]:
        nonlocal number, line
        for block in file.blocks(layout):
            for line in block.split("\n")[:-1]:
                number += 1
                # The library knows no dates, and would cut off an integer's decimals.
                if declared := re.match(r"(?i)\s*@(\w+)\s+(.*)", line):
                    kind = re.sub(
                        r"""(?i)\s(integer|date(\s+['"].*|\s+y\S+)?)\s*$""", " string", declared[2]
                    )
                    line = f"@{declared[1]} {kind}"
                yield line.strip()

    def batches(data: Any) -> Iterator[Any]:
        while batch := [(number, *row) for row in islice(data, min(limit or _BATCH, _BATCH))]:
            rows, *columns = np.array(batch, object).T
            yield _cells(map(_from_numpy, columns)), rows.astype(np.int64)

    try:
        loaded = arff.load(lines(), return_type=arff.DENSE_GEN)
        names = [name for name, _ in loaded["attributes"]]
        cells = batches(loaded["data"])
        return assembled(str(file.path), names, cells, _unmarked(layout), limit, file.lines)
    except (InputError, UnicodeError):
        raise
    except (arff.ArffException, ValueError) as error:
        cause = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", type(error).__name__).lower()
        raise InputError(
            f"{file.path}: line {number}: {line[:60]!r} is not ARFF ({cause})."
        ) from None


def _is_idx(content: bytes) -> bool:
    return len(content) >= 4 and content[:2] == b"\0\0" and content[2] in _IDX_TYPES


def _read_idx(file: File) -> NDArray[Any]:
    if not _is_idx(file.start) or len(file.start) < (start := 4 + 4 * file.start[3]):
        raise InputError(f"{file.path}: is not an IDX file.")
    dtype = np.dtype(_IDX_TYPES[file.start[2]])
    shape = np.frombuffer(file.stream.read(start), ">u4", offset=4).tolist()
    check_memory(math.prod(shape), f"{file.path}: its numbers", "Save fewer rows.")
    promised = math.prod(shape) * dtype.itemsize
    if len(content := file.stream.read(promised + 1)) != promised or not promised:
        raise InputError(
            f"{file.path}: its header promises {promised:,} bytes of data, but it holds "
            f"{'more' if content[promised:] else f'{len(content):,}'}. Was the download cut short?"
        )
    values = np.frombuffer(content, dtype).reshape(shape)
    if dtype.kind == "f" and len(wrong := np.argwhere(~np.isfinite(values))):
        raise InputError(f"{file.path}: row {wrong[0, 0] + 1} holds NaN or an infinity.")
    return values
