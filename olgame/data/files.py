"""Opening data files, packed or not, with a message for each way that it fails."""

import bz2
import contextlib
import gzip
import io
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import attrs

from ..base import progress
from ..base.errors import InputError, suggest
from .layout import TableLayout

MAX_FILE_BYTES = 2 * 10**9
# Up to this size a file is read whole, however few of its rows are played.
SMALL_FILE_BYTES = 8 * 10**6
BLOCK = 2**21  # Larger ones are slower, as each gets fresh pages from the system.
_TIGHT = 8  # Packed tighter than this, a file's start says little of its size.
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_FAILURES = (OSError, EOFError, NotImplementedError, lzma.LZMAError, zlib.error, zipfile.BadZipFile)


@attrs.frozen
class File:
    path: Path
    suffix: str  # once unpacked
    stream: Any
    start: bytes
    size: int  # once unpacked, at a guess
    large: bool
    advance: Callable[[], None]  # checks the size, and reports progress

    @property
    def lines(self) -> int:
        """About how many there are, and rather too many."""
        return int(1.2 * self.size * (self.start.count(b"\n") + 1) / len(self.start))

    def blocks(self, layout: TableLayout) -> Iterator[str]:
        """The text below `skip_rows`, in runs of whole lines that end in a plain newline."""
        with io.TextIOWrapper(self.stream, layout.encoding) as text:
            for _ in zip(range(layout.skip_rows), text, strict=False):
                pass
            while block := text.read(BLOCK) + text.readline():
                # A quoted cell may run over several lines.
                if '"' in block and block.count('"') % 2:
                    for _, line in zip(range(1000), text, strict=False):
                        block += line
                        if line.count('"') % 2:
                            break
                self.advance()
                yield block.removeprefix("\ufeff") + "\n" * (block[-1] != "\n")


@contextlib.contextmanager
def opened(path: Path) -> Iterator[File]:
    """The file, unpacked if its name ends in .gz, .bz2, .xz or .zip."""
    report = progress.reporter(f"reading {path.name}")
    try:
        with open(path, "rb") as raw, contextlib.ExitStack() as stack:
            size = os.fstat(raw.fileno()).st_size
            _check_size(path, size)
            name, stream = _unpacked(path, raw, stack)

            def advance() -> None:
                if large:
                    _check_size(path, stream.tell())
                    report(raw.tell() / size)

            start = stream.read(SMALL_FILE_BYTES + 1)
            ratio = len(start) / (raw.tell() or 1)
            if large := len(start) > SMALL_FILE_BYTES:
                # A packed file does not state its size, so one that may be too large is measured.
                if stream is not raw and (2 * size * ratio > MAX_FILE_BYTES or ratio > _TIGHT):
                    while stream.read(BLOCK):
                        advance()
                stream.seek(0)
            content, start = stream if large else io.BytesIO(start), start[: 2**16]
            suffix = Path(name).suffix.lower()
            yield File(path, suffix, content, start, int(size * ratio), large, advance)
    except FileNotFoundError:
        near = suggest(path.name, (neighbour.name for neighbour in path.parent.glob("*")))
        raise InputError(f"{path}: there is no such file." + f" {near}" * ("?" in near)) from None
    except _FAILURES as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot be read: {cause}.") from None
    except UnicodeError as error:
        raise InputError(
            f"{path}: is not {getattr(error, 'encoding', 'such')} text. Set encoding to the one it "
            'was saved in, such as "cp1252" or "utf-16". Save a workbook as CSV first, and end a '
            "packed file's name with .gz, .bz2, .xz or .zip."
        ) from None


def _unpacked(path: Path, raw: Any, stack: contextlib.ExitStack) -> tuple[str, Any]:
    if opener := _OPENERS.get(path.suffix.lower()):
        return path.stem, stack.enter_context(opener(raw))
    if path.suffix.lower() != ".zip":
        return path.name, raw
    archive = stack.enter_context(zipfile.ZipFile(raw))
    held = [m for m in archive.infolist() if not m.is_dir() and "__MACOSX/" not in m.filename]
    if len(held) != 1 or held[0].flag_bits & 1:
        raise InputError(f"{path}: holds {len(held)} file(s). Zip one alone, with no password.")
    _check_size(path, held[0].file_size)
    return held[0].filename, stack.enter_context(archive.open(held[0]))


def _check_size(path: Path, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"{path}: is past the limit of {MAX_FILE_BYTES / 1e9:g} GB for a data file, unpacked. "
            "Save the rows to play in a file of their own."
        )
