"""Delimited text, which Arrow parses a block at a time."""

import contextlib
import csv
import io
import re
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import Any, TypeVar

import attrs
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow

from ..base.arrays import Integers, as_arrow
from ..base.errors import InputError
from .assembly import assembled
from .cells import COMMON_GAP, COMMON_GAPS, is_word, matches, to_numbers
from .files import File
from .headers import has_header, thousands_in_doubt
from .layout import TableLayout
from .roles import decide_roles
from .tables import Table

# Blank lines, Excel's line that names the delimiter, and comments.
_PREAMBLE = re.compile(r"(?:[ \t,;]*\n|sep=([\t;,|]).*\n|#+(\n| .*\n))*")
_LINES_SAMPLED = 25
_THREADS = min(pa.cpu_count(), 4)
T = TypeVar("T")


def read_delimited(file: File, layout: TableLayout, limit: int | None) -> Table:
    name, blocks = str(file.path), file.blocks(layout)
    text = next(blocks, "")
    preamble: Any = _PREAMBLE.match(text)
    top, text = layout.skip_rows + preamble[0].count("\n") + 1, text[preamble.end() :]
    if not text.strip():
        below = f" below skip_rows = {layout.skip_rows}" if layout.skip_rows else ""
        raise InputError(f"{name}: holds no data{below}.")
    mark = layout.delimiter or preamble[1] or _find_delimiter(text, layout)
    text = _with_row_names_headed(text, mark)
    first, commented = _records(text, mark)[0], _records(preamble[2] or "", mark)
    batches = _batches(name, chain([text], blocks), mark, len(first), top, layout)
    cells, rows = next(batches)
    if not len(rows):
        raise InputError(f"{name}: holds no data.")
    sample = [[cell.strip() for cell in column[:200].to_pylist()] for column in cells.columns]
    numbers = np.array([to_numbers(column[:200], layout)[0] for column in cells.columns])
    names = [""] * len(first)
    # NumPy writes its header as a comment.
    commented = [record for record in commented if len(record) == len(first)]
    if commented and layout.header is not False and not np.isnan(numbers[:, 0]).all():
        names = commented[0]
        if mark == " " and layout.header is None and decide_roles(names):
            raise InputError(
                f"{name}: the comment {' '.join(names)!r} has a word for each column. Set"
                " header = true if it names them, or header = false if it is a remark."
            )
    elif has_header(f"{name}: row {rows[0]}", sample, numbers, layout):
        names, sample = [column[0] for column in sample], [column[1:] for column in sample]
        cells, rows = cells[1:], rows[1:]
    table = assembled(name, names, chain([(cells, rows)], batches), layout, limit, file.lines)
    table.refuse_second_heading()
    if layout.decimal or layout.thousands:
        return table
    return attrs.evolve(table, doubts=thousands_in_doubt(sample, mark))


def _find_delimiter(text: str, layout: TableLayout) -> str:
    """The first candidate that most of the opening lines hold outside quotes."""
    lines = islice(re.finditer(r"(?m)^.*\S.*", text), _LINES_SAMPLED)
    sample = [re.sub(r'"[^"]*"', "_", line[0]) for line in lines]
    # Beside decimal commas, a comma can part cells only where the numbers are quoted.
    quoted = '"' in text and not re.search(r"\d,\d", "".join(sample[1:] or sample))
    commas = quoted or not (layout.decimal_comma or layout.thousands == ",")
    for mark in "\t;,| " if commas else "\t;| ":
        if 2 * sum(mark in line.strip(" ") for line in sample) > len(sample):
            return mark
    return "," if commas else ";"


def _single_spaced(text: str, mark: str) -> str:
    if mark != " " or not any(run in "\n" + text for run in ("  ", "\t", " \n", "\n ")):
        return text
    return "\n".join(" ".join(line.split()) for line in text.split("\n"))


def _records(text: str, mark: str) -> list[list[str]]:
    """The first few rows. Arrow has to be told how many cells they have."""
    lines = io.StringIO(_single_spaced(text[: 2**20], mark))
    try:
        records = islice(filter(None, csv.reader(lines, delimiter=mark)), _LINES_SAMPLED)
        return [[cell.strip() for cell in record] for record in records]
    except csv.Error:  # A cell is too long for it: a quote is never closed, as Arrow will find.
        return [text.partition("\n")[0].split(mark)]


def _with_row_names_headed(text: str, mark: str) -> str:
    """R's write.table leaves the header a cell short, and so does a mark that ends each row."""
    first, *below = _records(text, mark)
    if not below or len(below[0]) != len(first) + 1 or not all(map(is_word, first)):
        return text
    if not any(record[-1] for record in below):
        return text.replace("\n", mark + "\n", 1)
    starts = [record[0] for record in below]
    counted = starts == [str(row + 1) for row in range(len(starts))]
    named = len(set(starts)) == len(starts) and all(map(is_word, starts))
    quoted = re.match(r'".*"\n"', text)
    return f'""{mark}{text}' if quoted or (len(first) > 1 and (counted or named)) else text


def _batches(
    name: str, blocks: Iterator[str], mark: str, width: int, top: int, layout: TableLayout
) -> Iterator[tuple[Any, Integers]]:
    """Cells with their rows' numbers. The first batch is all text, for the header's sake."""
    start, plain = top, [False] * width
    # `plain` may lag behind the blocks that are parsed ahead, which costs only time.
    for content, cells in _ahead(lambda block: _quickly(block, mark, [*plain], layout), blocks):
        odd: list[Any] = []
        if slowly := cells is None:
            try:
                cells = _parse(content, mark, [False] * width, layout, odd)
            except pa.ArrowInvalid as error:
                cause = _ragged(odd[-1], mark, start, top) if odd else f"is not a table ({error})."
                raise InputError(f"{name}: {cause}") from None
        count = len(cells) + len(odd)
        rows = np.delete(np.arange(start, start := start + count), [row.number - 1 for row in odd])
        if b'"' in content and len(rows):
            _check_quotes(name, cells.columns, rows, mark, closed=content.endswith(b'"\n'))
        blank = np.full(len(rows), slowly)
        for column in cells.columns:
            blank = blank & matches(column, r"^\s*$") if blank.any() else blank
        yield cells.take(as_arrow(np.flatnonzero(~blank))) if blank.any() else cells, rows[~blank]
        if slowly:  # Only now, as the reader may have had all the rows that it needs.
            plain[:] = [_is_plain(column[1:], layout) for column in cells.columns]


def _is_plain(column: Any, layout: TableLayout) -> bool:
    """Whether it holds numbers, and nothing else but gaps."""
    if (text := to_numbers(column, layout)[1]) is None:
        return True
    filled = np.flatnonzero(~matches(text, COMMON_GAP))
    return len(filled) > 0 and to_numbers(column.take(as_arrow(filled)), layout)[1] is None


def _ahead(work: Callable[[str], T], blocks: Iterator[str]) -> Iterator[T]:
    """`map`, on a few threads after the first block."""
    yield work(next(blocks))
    with ThreadPoolExecutor(_THREADS) as pool:
        begun = deque(pool.submit(work, block) for block in islice(blocks, _THREADS))
        while begun:
            begun.extend(pool.submit(work, block) for block in islice(blocks, 1))
            yield begun.popleft().result()


def _quickly(block: str, mark: str, plain: list[bool], layout: TableLayout) -> tuple[bytes, Any]:
    """Cells, if the `plain` columns still are, and no row is blank. This way names no fault."""
    content = _single_spaced(block, mark).encode()
    with contextlib.suppress(pa.ArrowInvalid):
        if any(plain):
            cells = _parse(content, mark, plain, layout, None)
            blank = pa.nulls(len(cells)).is_null()
            for j in np.flatnonzero(plain).tolist():
                if not (blank := pc.and_(blank, cells[j].is_null())).true_count:
                    return content, cells
    return content, None


def _parse(
    content: bytes, mark: str, plain: list[bool], layout: TableLayout, odd: list[Any] | None
) -> Any:
    """Rows of another width go to `odd`. Only blank ones and comments are then passed over."""

    def set_aside(row: Any) -> str:
        assert odd is not None
        odd.append(row)
        return "error" if row.text.strip(mark + " \t") and row.text[:2] != "# " else "skip"

    types = {str(j): pa.float64() if numeric else pa.string() for j, numeric in enumerate(plain)}
    size = 2**19 if odd is None else len(content)  # Small blocks are quick, but a row must fit one.
    table = arrow.read_csv(
        pa.BufferReader(content),
        # Rows are numbered only on one thread.
        arrow.ReadOptions(column_names=[*types], use_threads=False, block_size=size),
        arrow.ParseOptions(
            delimiter=mark,
            newlines_in_values=b'"' in content,  # Allowing for them takes a second pass.
            ignore_empty_lines=False,
            invalid_row_handler=None if odd is None else set_aside,
        ),
        arrow.ConvertOptions(
            column_types=types,
            null_values=COMMON_GAPS,
            decimal_point="," if layout.decimal_comma else ".",
        ),
    )
    return pa.RecordBatch.from_arrays(
        [column.combine_chunks() for column in table.columns], [*types]
    )


def _ragged(row: Any, mark: str, start: int, top: int) -> str:
    number, longer = start + row.number - 1, row.actual_columns > row.expected_columns
    advice = f"Cells were split at {mark!r}; the key delimiter sets another mark."
    if row.text.count('"') % 2:
        advice = "A quote in it is never closed."
    elif longer and number - top < _LINES_SAMPLED:
        advice = f"If the table starts here, set skip_rows = {number - 1}. {advice}"
    elif number == top + 1:
        advice = f"If row {top} is a title, set skip_rows = {top}. {advice}"
    advice += ' For decimal commas, set decimal = ",".' * (longer and mark == ",")
    sizes = f"{row.actual_columns} cell(s), but row {top} has {row.expected_columns}"
    return f"row {number} has {sizes}. {advice}"


def _check_quotes(name: str, cells: list[Any], rows: Integers, mark: str, closed: bool) -> None:
    """A stray quote swallows rows into one cell, up to the next quote or to the end."""
    for place, column in enumerate(cells):
        for row in () if column.type != pa.string() else np.flatnonzero(matches(column, "\n")):
            first, *_, last = column[row].as_py().split("\n")
            whole_rows = (first.count(mark), last.count(mark)) == (len(cells) - 1 - place, place)
            if whole_rows or (row == len(rows) - 1 and not (last or closed)):
                raise InputError(
                    f"{name}: row {rows[row]}, column {place + 1}: a quote is never closed, so "
                    "the cell takes in the next rows. Close it, or delete it."
                )
