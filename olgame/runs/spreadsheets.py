"""CSV copies of a stored run's tables."""

from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import csv

from .parquet import MatchFile
from .results import Run
from .store import match_files, write


def write_csv(run: Run, folder: Path) -> None:
    """summary.csv, with a row for each match, and each match's log beside its Parquet file."""
    columns = {name: list(map(_as_text, cells)) for name, cells in run.columns().items()}
    _write(folder / "summary.csv", pa.table(columns))
    for file in match_files(folder):
        _write(file.with_suffix(".csv"), MatchFile(file).table())


def _write(file: Path, table: Any) -> None:
    sink = pa.BufferOutputStream()
    csv.write_csv(table.rename_columns(list(map(_as_text, table.column_names))), sink)
    write(file, sink.getvalue().to_pybytes())


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run text such as =1+1 as a formula, quoted or not."""
    risky = isinstance(cell, str) and cell.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{cell}" if risky else cell
