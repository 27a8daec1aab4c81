"""A table's cells, from whichever format, and the messages that name one of them."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Floats, Integers, as_arrow
from ..base.errors import InputError, suggest
from .cells import MISSING, NUMBER_LIKE, as_flags, as_numpy, is_word, matches
from .layout import ColumnKey, TableLayout


@attrs.frozen(eq=False)
class Table:
    """The cells below a header. A column is known by its place, from 0."""

    source: str
    layout: TableLayout
    names: list[str]
    values: Floats  # NaN for a cell that is no number
    text: dict[int, Any]  # of each column that has such a cell; null where `values` says it all
    holes: dict[int, NDArray[np.bool_]]  # where those columns have NaN, as they are slow to scan
    rows: Integers  # each row's number in the source
    cut: bool  # whether reading stopped before the end
    doubts: dict[int, int] = attrs.Factory(dict)  # by column, a row whose point may group digits
    index: Any = None  # the row names that pandas keeps beside the columns
    notes: list[str] = attrs.Factory(list)

    @property
    def places(self) -> list[int]:
        """The columns that hold anything."""
        bare = {j for j in self.text if not self.names[j] and matches(self.text[j], "^$").all()}
        return [j for j in range(len(self.names)) if j not in bare]

    def note(self, remark: str) -> None:
        self.notes.append(noted(self.source, remark))

    def title(self, j: int) -> str:
        return f"column {j + 1}" + (f" ({self.names[j]!r})" if self.names[j] else "")

    def key(self, j: int) -> str:
        return f'"{self.names[j]}"' if self.names[j] else str(j)

    def cell(self, row: int, j: int) -> str:
        written = self.text[j][row].as_py() if j in self.text else None
        return f"{self.values[row, j]:.15g}" if written is None else str(written)

    def column(self, j: int) -> NDArray[Any]:
        """A copy, as text unless every cell is a number."""
        if j not in self.text:
            return self.values[:, j].copy()
        if (text := self.text[j]).null_count:
            text = text.fill_null(as_arrow(self.values[:, j]).cast("string"))
        coded = text.combine_chunks().dictionary_encode()
        return np.array(coded.dictionary.to_pylist()).take(as_numpy(coded.indices))

    def fault(self, row: int, j: int, cause: str) -> InputError:
        return InputError(f"{self.source}: row {self.rows[row]}, {self.title(j)}: {cause}")

    def named(self, name: str) -> list[int]:
        exact = [j for j, own in enumerate(self.names) if own == name]
        return exact or [j for j, own in enumerate(self.names) if _plain(own) == _plain(name)]

    def find(self, wanted: ColumnKey, key: str) -> int:
        """The column that the scenario key `key` asks for."""
        where = f"{self.source}: {key} = {wanted!r}"
        if not isinstance(wanted, str):
            places = self.places
            if (j := wanted if wanted >= 0 else places[-1] + 1 + wanted) in places:
                return j
            raise InputError(f"{where} is no column with data. Indices run from 0 to {places[-1]}.")
        if not any(self.names):
            raise InputError(f"{where} is a name, but there is no header. Give an index, from 0.")
        if not (found := self.named(wanted)):
            raise InputError(f"{where} is not in the header. {suggest(wanted, self.names)}")
        if len(found) > 1:
            raise InputError(f"{where} names {len(found)} columns. Give an index, from 0.")
        return found[0]

    def missing(self, j: int) -> NDArray[np.bool_]:
        """The rows in which this column has no value."""
        if j not in self.text:
            return np.zeros(len(self.rows), np.bool_)
        return matches(self.text[j], MISSING) | as_flags(self.text[j].is_null()) & self.holes[j]

    def complete(
        self,
        numeric: Sequence[int],
        wordy: Sequence[int] = (),
        optional: Mapping[int, NDArray[np.bool_]] | None = None,
    ) -> NDArray[np.bool_]:
        """The rows to keep: with numbers in the `numeric` columns, and any values in `wordy`.

        `optional` gives, by column, the rows that may lack a value.
        """
        gaps, faults = np.zeros(len(self.rows), np.bool_), []
        for j in self.text.keys() & {*numeric, *wordy}:
            missing = self.missing(j)
            gaps |= (lacking := missing & ~(optional or {}).get(j, np.False_))
            wrong = matches(self.text[j], "\n") if j in wordy else self.holes[j]
            wrong = wrong & ~missing | lacking & (not self.layout.drop_missing)
            faults += [(int(wrong.argmax()), j)] * bool(wrong.any())
        if faults:
            raise self.fault(*min(faults), self._explain(*min(faults), int(gaps.sum())))
        for j in sorted(self.doubts.keys() & set(numeric)):
            cell = f"{self.values[self.doubts[j], j]:.3f}"
            raise self.fault(
                self.doubts[j],
                j,
                f'{cell!r} may be {cell.replace(".", "")}. Set thousands = "." if so, '
                'or decimal = "." if the point is a decimal mark.',
            )
        if gaps.all():
            raise InputError(f"{self.source}: every row has a missing value, so none is left.")
        if gaps.any():
            self.note(dropped(gaps))
        return ~gaps

    def spent_on(self, columns: Sequence[int], kept: NDArray[np.bool_]) -> Floats:
        """These cells as a matrix. It takes the table's own memory, so this is the last call."""
        matrix = self.values.reshape(-1)[: kept.sum() * len(columns)].reshape(kept.sum(), -1)
        done = 0
        for start in range(0, len(kept), 1024):
            part = self.values[start : start + 1024].take(columns, 1)[kept[start : start + 1024]]
            matrix[done : (done := done + len(part))] = part
        return matrix

    def refuse_second_heading(self) -> None:
        """Below a title, or above a row of units, the first row of text is not the only one."""
        finite = np.isfinite(self.values[:100])
        start, numeric = finite.any(axis=1).argmax(), np.flatnonzero(finite.any(axis=0)).tolist()
        for row in range(start):
            if any(NUMBER_LIKE.fullmatch(self.cell(row, j)) for j in numeric):
                return
            for j in (j for j in numeric if is_word(self.cell(row, j))):
                raise self.fault(
                    row,
                    j,
                    f"{self.cell(row, j)[:40]!r} is not a number, and the numbers start at row "
                    f"{self.rows[start]}. Below a title, set skip_rows = "
                    f"{self.rows[start - 1] - 1} if the header is just above them, or skip_rows = "
                    f"{self.rows[start] - 1} to read no header. Delete a row of units.",
                )

    def _explain(self, row: int, j: int, rows_with_gaps: int) -> str:
        cell, key = self.cell(row, j), self.key(j)
        shown = repr(cell[:40] + "..." * (len(cell) > 40)) if cell else "an empty cell"
        if self.missing(j).all():
            return f"the whole column has no values. Fill it in, or set ignore_columns = [{key}]."
        if re.match(MISSING, cell):
            said = f"{shown} is a missing value" if cell != "nan" else "the value is missing"
            return (
                f"{said}. "
                f"Set drop_missing = true to leave out the {rows_with_gaps} row(s) that have one."
            )
        if cell == self.names[j]:
            return "the header is repeated here, as when files are joined. Delete the row."
        if "\n" in cell:
            return "the cell runs over several lines. Is a quote never closed?"
        if re.match(r"\d+(:\d\d|[-/.]\w+[-/.]\d\d(\d\d)?\b)", cell):
            return (
                f"{shown} is a time or a date. Leave the times out with ignore_columns = [{key}]."
            )
        if NUMBER_LIKE.fullmatch(cell) and "inf" not in cell.lower():
            advice = "Save numbers in the digits 0 to 9, without brackets or units."
            if re.search(r"\d\s\d", cell):
                advice = 'If spaces group its digits, set thousands = " ".'
            for mark in sorted(set(cell) & {"." if self.layout.decimal_comma else ","}):
                advice = f'Set decimal = "{mark}" or thousands = "{mark}", whichever it marks.'
            return f"{shown} is not a plain number. {advice}"
        if self.holes[j].all():
            return (
                f"{shown} is not a number, nor is the rest of the column. Leave it out with "
                f"ignore_columns = [{key}]. In a data set with inputs, one_hot = [{key}] encodes "
                f"it, and label = {key} takes it for the classes."
            )
        return f"{shown} is not a finite number."


def noted(source: str, remark: str) -> str:
    return f"{Path(source).name}: {remark}"


def dropped(gaps: NDArray[np.bool_]) -> str:
    return f"{gaps.sum():,} of {len(gaps):,} rows have a missing value and are left out."


def _plain(name: str) -> str:
    return name.lstrip("# ").casefold()
