"""Which columns of a table are played, which is the label, and which only name the rounds."""

import re
from collections.abc import Sequence

import numpy as np

from ..base.errors import InputError
from .cells import is_word
from .layout import ColumnKey
from .tables import Table
from .totals import refuse_totals

ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_IDENTIFIER = re.compile(r"(?i)id|date|date.?time|time.?stamp|unnamed: 0|row.?(id|names?)")
# These words name measurements too, so the column's values have a say.
_KEY = re.compile(r".*([ _.](?i:id)|[a-z]I[dD])")
_SERIAL = re.compile(r"(?i)#|index|idx|row|round|no\.?|name")
_CALENDAR = re.compile(r"(?i)t|time|step|period|hour|day|week|month|quarter|year|.*[ _.]date")
_LABELS = ("label", "labels", "target")


def naming_columns(table: Table) -> list[int]:
    """Identifiers, dates, and the unnamed first column in which pandas and R save row names."""
    places = table.places
    unnamed = [j for j in places if not table.names[j]]

    def names_rounds(j: int) -> bool:
        name = table.names[j]
        if name.casefold().endswith("id") and (table.values[:, j] % 1 > 0).any():
            return False  # such as an inner diameter
        if _IDENTIFIER.fullmatch(name) or ISO_DATE.match(table.cell(0, j)):
            return True
        corner = unnamed == [j] != places and (j == places[0] or is_word(table.cell(0, j)))
        key = corner or _KEY.fullmatch(name)
        if not (key or _SERIAL.fullmatch(name) or _CALENDAR.fullmatch(name)):
            return False
        if key or np.isnan(table.values[:, j]).all():
            return len(np.unique(table.column(j))) == len(table.rows)
        steps = np.diff(table.values[:, j])
        steady = len(steps) > 1 and ((steps % 1 == 0).all() or np.allclose(steps, steps[0]))
        return bool(steady and ((steps > 0).all() or (steps < 0).all()))

    return [j for j in places if names_rounds(j)]


def label_column(table: Table, key: ColumnKey | None) -> int:
    """The column asked for, or the one that is named as labels are, or else the last."""
    if key is not None:
        return table.find(key, "label")
    places, naming = unignored(table), naming_columns(table)
    names = {table.names[j].casefold(): j for j in places}
    sure = [names[name] for name in _LABELS if name in names]
    words = ("class", "outcome") if "x" in names else ("class", "outcome", "y")
    likely = [names[name] for name in words if name in names]
    last = ([j for j in places if j not in naming] or places)[-1]
    if (end := places[-1]) != last and not (sure or likely or end in table.text):
        # What rises steadily may be the very thing to predict.
        counts = (np.diff(table.values[:, end]) == 1).all()
        if not (
            counts or _IDENTIFIER.fullmatch(table.names[end]) or _KEY.fullmatch(table.names[end])
        ):
            return end
        raise _two_labels(table, last, end)
    if last in sure or (not sure and (not likely or last in likely)):
        return last
    if len(sure) == 1 and last not in likely:
        return sure[0]
    raise _two_labels(table, (sure or likely)[0], last)


def _two_labels(table: Table, named: int, last: int) -> InputError:
    return InputError(
        f"{table.source}: the labels may be in {table.title(named)} or in the last, "
        f"{table.title(last)}. Set label = {table.key(named)} or label = {table.key(last)}."
    )


def decide_roles(names: Sequence[str]) -> bool:
    """Whether, as a header, these could move the label or leave a column out."""
    patterns = _IDENTIFIER, _KEY, _SERIAL, _CALENDAR
    moves = {name.casefold() for name in names[:-1]} & {*_LABELS, "class", "outcome"}
    return bool(moves) or any(pattern.fullmatch(name) for name in names for pattern in patterns)


def unignored(table: Table) -> list[int]:
    ignored = {table.find(key, "ignore_columns") for key in table.layout.ignore_columns}
    if not (places := [j for j in table.places if j not in ignored]):
        raise InputError(f"{table.source}: ignore_columns leaves no columns.")
    return places


def played_columns(table: Table, apart: Sequence[int] = (), inputs: bool = False) -> list[int]:
    """Those that `columns` picks, or all that hold data, but for those set `apart`."""
    picked = [table.find(key, "columns") for key in table.layout.columns]
    allowed = set(unignored(table)) - set(apart)
    played = [j for j in dict.fromkeys(picked) or sorted(allowed) if j in allowed]
    naming = [] if picked else [j for j in naming_columns(table) if j in played]
    if naming == played and len(apart) < 2 and not table.text.keys() & set(played):
        naming = []  # as where the year is the one input
    for j in naming:
        if inputs and j not in table.text and _CALENDAR.fullmatch(table.names[j]):
            raise table.fault(
                0,
                j,
                f"{table.cell(0, j)!r} may be an input, or the name of its round. Set "
                f"ignore_columns = [{table.key(j)}], or list it among the inputs in columns.",
            )
        table.note(f"{table.title(j)} is taken for row names, and is not played.")
    played, places = [j for j in played if j not in naming], table.places
    if len(places) == 1 and (blank := np.ptp(table.rows) + 1 - len(table.rows)):
        # In a single column, an empty cell and a blank line are saved alike.
        table.note(f"{blank:,} blank row(s) among the values are left out.")
    if empty := places[-1] - places[0] + 1 - len(places):
        table.note(f"{empty:,} empty column(s) are left out.")
    refuse_totals(table, [*played, *apart])
    return played
