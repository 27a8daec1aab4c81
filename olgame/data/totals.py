"""Finds a row of totals or averages, which a spreadsheet holds beside the data."""

import re

import numpy as np

from ..base.arrays import Floats
from ..base.errors import InputError
from .cells import is_word, matches
from .tables import Table

_CAPTION = re.compile(r"(?i)((grand )?totals?|sum|average|mean):?")
_ROWS_COMPARED = 1000
_BY_CHANCE = 5e-4


def refuse_totals(table: Table, columns: list[int]) -> None:
    """Refuse a row, at the top or among the last, that adds up the others or gives their mean."""
    count, values = len(table.rows), table.values
    if count < 3 or not table.layout.check_totals:
        return
    with np.errstate(all="ignore"):
        gappy = table.text.keys() & set(columns)
        filled = np.array([count - table.holes[j].sum() if j in gappy else count for j in columns])
        parts = np.array_split(values, values.size // 2**16 + 1)  # as nansum makes a copy
        whole = sum((np.nansum(part, axis=0) for part in parts), np.zeros(len(table.names)))
        for row in (0, *(() if table.cut else range(max(count - 4, 2), count))):
            left_out = values[row:, columns] if row else values[:1, columns]
            others = (values[:row] if row else values[1:])[:_ROWS_COMPARED, columns]
            given, sums = left_out[0], whole[columns] - np.nansum(left_out, axis=0)
            means = sums / (filled - np.isfinite(left_out).sum(axis=0))
            adds = np.isclose(given, sums, rtol=1e-3, atol=0)
            averages = np.isclose(left_out, means, rtol=5e-3, atol=0)
            fits, blank = adds | averages[0], np.isnan(given)
            if captions := _captions(table, row):
                found = table.cut or 2 * fits.sum() >= np.count_nonzero(~blank)
            elif found := adds.any() and (fits | blank).all():
                # Small whole numbers add up by chance, but then to a value that the column holds.
                telling = adds & (others != given).all(axis=0)
                alone = len(columns) == 1 and abs(given[0]) < np.abs(others).max()
                closing = all(
                    _captions(table, row + k) or 2 * averages[k].sum() >= len(columns)
                    for k in range(1, len(left_out))
                )
                found = np.count_nonzero(others[:, telling]) > 4 and closing and not alone
            labelled = any(is_word(table.cell(row, j)) for j in gappy)
            if not (found or labelled):
                found = _is_average(given[~blank], means[~blank], others[:, ~blank])
            if found:
                first = columns[(adds if adds.any() else ~blank).argmax()]
                raise InputError(
                    f"{table.source}: row {table.rows[row]} "
                    f"({captions[0] if captions else table.cell(row, first)!r}) adds up the other"
                    " rows, or averages them. Delete it, or set check_totals = false if it is data."
                )


def _is_average(given: Floats, means: Floats, others: Floats) -> bool:
    """Whether it has the means to its last digit, as a row like the others hardly would."""
    decimals = sum(given != given.round(digits) for digits in range(15))
    others = np.where(np.isnan(others), means, others)
    # The mean may have been taken before the rows were rounded, or in single precision.
    near = np.maximum(0.6 * 0.1**decimals, 1e-6 * np.abs(others).max(axis=0))
    if not (np.abs(given - means) <= near).all() or not np.isfinite(others - means).all():
        return False
    # A common value, such as 0 in a sparse column or the middle of a scale, tells nothing.
    rare = (np.abs(others - given) <= near).mean(axis=0) < 0.1
    spreads = np.linalg.svd(((others - means) / (2 * near))[:, rare], compute_uv=False)
    # The chance that a normal row, with the others' covariance, falls as near.
    return bool(np.prod(1 + 2 * np.pi * spreads**2 / len(others)) ** -0.5 < _BY_CHANCE)


def _captions(table: Table, row: int) -> list[str]:
    """Such words as Total. One that recurs in its column is a class or a category."""
    words = ((j, table.cell(row, j)) for j in table.text)
    return [
        word
        for j, word in words
        if _CAPTION.fullmatch(word) and matches(table.text[j], f"^{word}$").sum() == 1
    ]
