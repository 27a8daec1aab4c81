"""One match as one Parquet file: the log in its columns, and the result in its metadata.

A match is therefore stored whole or not at all.
"""

import contextlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import InputError
from ..verdicts import json_ready
from .records import Log, MatchResult, restore

_RESULT, _PICTURE = b"olgame.result", b"olgame.picture"


def encode(result: MatchResult, log: Log, picture: Mapping[str, Any]) -> bytes:
    # A figure that was not measured is a null in the file.
    table = pa.table({name: pa.array(cells, mask=np.isnan(cells)) for name, cells in log.items()})
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(
        sink,
        table.schema,
        compression="zstd",
        use_dictionary=False,
        column_encoding={"round": "DELTA_BINARY_PACKED"},
        store_schema=False,
        write_page_checksum=True,
    ) as writer:
        writer.write_table(table)
        documents = {_RESULT: result.as_dict(traces=True), _PICTURE: json_ready(picture)}
        writer.add_key_value_metadata({key: json.dumps(value) for key, value in documents.items()})
    return bytes(sink.getvalue())


@attrs.frozen(repr=False)
class MatchFile:
    """A match's file, or its contents."""

    source: Path | bytes

    def result(self) -> MatchResult:
        with self._opened() as file:
            return restore(json.loads(file.metadata.metadata[_RESULT]), self)

    def picture(self) -> Mapping[str, Any]:
        with self._opened() as file:
            return dict(json.loads(file.metadata.metadata[_PICTURE]))

    def table(self) -> Any:
        with self._opened() as file:
            return file.read()

    def log(self) -> Log:
        table = self.table()
        return {name: table[name].to_numpy() for name in table.column_names}

    @contextlib.contextmanager
    def _opened(self) -> Iterator[Any]:
        in_memory = isinstance(self.source, bytes)
        stream = pa.BufferReader(self.source) if in_memory else self.source
        try:
            with pq.ParquetFile(stream, page_checksum_verification=True) as file:
                yield file
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise InputError(
                f"{'The log' if in_memory else self.source!s} cannot be read ({error}). Delete it,"
                " and the command that made this run will play that match again."
            ) from None
