"""What the top of a text file leaves in doubt. A sample has a list of cells for each column."""

import re
from collections import Counter
from typing import Any

import numpy as np

from ..base.arrays import Floats
from ..base.errors import InputError
from .cells import NUMBER_LIKE, is_word
from .layout import TableLayout

_POINTED = re.compile(r"[-+−]?\d*\.\d*([eE].*)?")


def has_header(where: str, sample: list[list[str]], numbers: Floats, layout: TableLayout) -> bool:
    """Whether the first row holds names. Only columns with numbers further down can tell."""
    if layout.header is not None:
        return layout.header
    numeric, on_top = np.isfinite(numbers[:, 1:]).any(axis=1), np.isfinite(numbers[:, 0])
    if not numeric.any() and not on_top.any():
        return not any(NUMBER_LIKE.fullmatch(column[0]) for column in sample)
    words = [j for j in np.flatnonzero(numeric & ~on_top) if is_word(sample[j][0])]
    if words and not (numeric & on_top).any():
        return True
    doubt = None
    if words := words or [j for j in np.flatnonzero(~numeric) if _heads_classes(sample[j])]:
        doubt = f"mixes numbers with text: column {words[0] + 1} holds {sample[words[0]][0]!r}"
    elif numeric.any() and _numbers_the_columns(sample, numbers, numeric & on_top):
        doubt = f"starts with {sample[on_top.argmax()][0]!r}, and may number the columns"
    if doubt:
        raise InputError(
            f"{where} {doubt}. Set header = true if it holds names, or header = false if data."
        )
    return False


def _heads_classes(column: list[str]) -> bool:
    """Whether a column starts with a word of its own, while all the others recur."""
    first, *others = Counter(column).values()
    return first == 1 and len(others) > 1 and min(others) > 2 and is_word(column[0])


def _numbers_the_columns(sample: list[list[str]], numbers: Floats, full: Any) -> bool:
    """Whether the first row is whole numbers that count, or rise above values of another sort."""
    cells = [sample[j] for j in np.flatnonzero(full)]
    if not cells or not all(column[0].isdecimal() for column in cells):
        return False
    top, below = numbers[full, 0], numbers[full, 1:]
    counts = bool((np.diff(top) == 1).all())
    if not sample[0][0] and full[1:].all() and (counts or (np.diff(numbers[0, 1:]) == 1).all()):
        return True  # pandas' empty corner
    if counts and len(top) > 2:
        return True
    # A shorter count is common in data, unless it alone is written without decimals.
    run = 1 + int(np.argmin([*(np.diff(top) == 1), False]))
    pointed = all("." in cell for column in cells[:run] for cell in column[1:])
    if pointed and below.shape[1] > 2 and (run > 2 or (counts and (run > 1 or top[0] == 0))):
        return True
    if len(top) < 2 or (np.diff(top) <= 0).any():
        return False
    low, high = np.nanmin(below, axis=1), np.nanmax(below, axis=1)
    far = np.abs(top - (low + high) / 2) > 5 * np.maximum(high - low, 1)
    signs = len(top) > 2 and np.isin(below, (-1, 0, 1)).all()
    return bool(signs or (below.shape[1] > 2 and far.all()))


def thousands_in_doubt(sample: list[list[str]], mark: str) -> dict[int, int]:
    """For each column in which a point may group thousands, the first such row."""
    doubts = {}
    for place, column in enumerate(sample):
        if not (pointed := [cell for cell in column if "." in cell and _POINTED.fullmatch(cell)]):
            continue
        if not all(re.fullmatch(r"[-+−]?[1-9]\d?\d?\.\d{3}", cell) for cell in pointed):
            return {}
        digits = max((len(c.lstrip("-")) for c in column if c.lstrip("-").isdecimal()), default=0)
        # No program writes both 12 and 1.200, and few columns hold both 950 and 1.234.
        mixed = digits == 3 or (digits and any(cell.endswith("0") for cell in pointed))
        if digits < 4 and (mixed or mark == ";"):
            doubts[place] = column.index(pointed[0])
    return doubts
