"""What a cell holds: a number, a word or nothing."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Floats
from .layout import TableLayout

# What people, R, NumPy, databases and spreadsheets write where they have no value.
COMMON_GAPS = ("", "?", "NA", "N/A", "n/a", "<NA>", "NULL", "null", "NaN", "nan", "#N/A")
COMMON_GAP = f"^({'|'.join(map(re.escape, COMMON_GAPS))})$"
MISSING = rf"{COMMON_GAP}|^([Nn]/[Aa]|(?i:[+-]?nan)|#[A-Z/0]+[!?])$"
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
# A number in a spelling that is refused, such as 1,5 or (3) or 12%, is still not a name.
NUMBER_LIKE = re.compile(r"(?i)[-+−($€£]*([.,]?\d[\d\s.,']*(e[-+]?\d+)?|inf)[-)%]?")


def is_word(cell: str) -> bool:
    return not (re.match(MISSING, cell) or NUMBER_LIKE.fullmatch(cell))


def to_numbers(cells: Any, layout: TableLayout) -> tuple[Floats, Any]:
    """An Arrow column as numbers, with NaN for any other cell; and its text, if it has those."""
    import pyarrow as pa
    import pyarrow.compute as pc

    text = cells
    if layout.thousands:
        mark = layout.thousands.replace(" ", " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}")
        grouped = rf"^\s*[-+−]?[1-9]\d?\d?([{mark}]\d\d\d)+([.,]\d*)?\s*$"
        joined = pc.replace_substring_regex(text, f"[{mark}]", "")
        text = pc.if_else(matches(text, grouped), joined, text)
    if layout.decimal_comma:
        text = pc.replace_substring(pc.replace_substring(text, ".", "_"), ",", ".")
    try:
        text[:8].cast(pa.float64())  # A cast that fails is slow, so a few cells go first.
        numbers = as_numpy(text.cast(pa.float64()))
    except pa.ArrowInvalid:
        text = pc.replace_substring(pc.utf8_trim_whitespace(text), "\N{MINUS SIGN}", "-")
        numbers = np.full(len(text), np.nan)
        if len(written := text.filter(numeric := pc.match_substring_regex(text, _NUMBER))):
            numbers[as_flags(numeric)] = as_numpy(pc.utf8_ltrim(written, "+").cast(pa.float64()))
        elif (truths := matches(text, "(?i)^(true|false)$")).any():
            return np.where(truths, matches(text, "(?i)^true$"), np.nan), text
    if (finite := np.isfinite(numbers)).all():
        return numbers, None
    return np.where(finite, numbers, np.nan), pc.utf8_trim_whitespace(cells)


def matches(text: Any, pattern: str) -> NDArray[np.bool_]:
    import pyarrow.compute as pc

    # Labels and other words recur, so each is looked at once.
    distinct = text.unique()
    if not len(found := distinct.filter(pc.match_substring_regex(distinct, pattern))):
        return np.zeros(len(text), np.bool_)
    return as_flags(pc.is_in(text, found))


def as_numpy(numbers: Any) -> NDArray[Any]:
    """Arrow's own `to_numpy` imports pandas, which takes longer than most files do."""
    return np.concatenate([np.from_dlpack(part) for part in getattr(numbers, "chunks", [numbers])])


def as_flags(mask: Any) -> NDArray[np.bool_]:
    return as_numpy(mask.cast("uint8")).astype(np.bool_)
