"""Experts' forecasts beside their outcomes, from one table or two."""

from pathlib import Path
from typing import Any

import attrs
import numpy as np

from ..base.arrays import Floats, Integers, read_only
from ..base.errors import InputError
from ..base.intake import Frame
from .formats import check_source, layouts_for
from .layout import ColumnKey, TableLayout
from .outcomes import only_read, read_table
from .remembering import remembered
from .roles import ISO_DATE, naming_columns, played_columns, unignored
from .tables import Table
from .totals import refuse_totals


@attrs.define(kw_only=True, eq=False, slots=False)
class ForecastSource(TableLayout):
    """Where forecasts and outcomes come from. Inherit it to take its scenario keys."""

    path: Path | Frame | None = attrs.field(default=None, kw_only=False, validator=check_source)
    targets: Path | Frame | None = attrs.field(default=None, kw_only=False, validator=check_source)
    label: ColumnKey | None = None
    join: bool = True
    sleeping: bool = False

    def __attrs_post_init__(self) -> None:
        has_outcomes = self.targets is not None or self.label is not None
        if self.path is not None and not has_outcomes:
            raise InputError(
                "the outcomes are missing: give `targets`, a file of them, or `label`, their column"
            )
        if self.path is None and has_outcomes:
            raise InputError("the forecasts are missing: give `path`, a file of them")
        super().__attrs_post_init__()


@attrs.frozen(eq=False)
class ForecastTable:
    """A column for each expert, with NaN where it abstains. The last rows may have no outcome."""

    forecasts: Floats = attrs.field(converter=read_only)
    outcomes: Floats = attrs.field(converter=read_only)
    names: tuple[str, ...] | None
    notes: tuple[str, ...]
    cut: bool = False


def read_forecasts(
    source: ForecastSource, rounds: int | None = None, ahead: bool = False
) -> ForecastTable:
    """With `ahead`, the rows are in order of time, and the last need have no outcome yet."""
    # Two files are paired whole, and rows that are dropped leave the number needed unknown.
    limit = rounds if source.targets is None and not source.drop_missing else None
    return remembered(_read, ForecastSource, source, (source.path, source.targets), limit, ahead)


def _read(source: ForecastSource, limit: int | None, ahead: bool) -> ForecastTable:
    files = [file for file in (source.path, source.targets) if file is not None]
    layouts = layouts_for(files, source)
    tables = [read_table(*each, limit) for each in zip(files, layouts, strict=True)]
    experts, outcomes = tables[0], tables[-1]
    target, rows = _outcome_column(outcomes, source.label), np.arange(len(experts.rows))
    pairing = _pairing(experts, outcomes, source.join, ahead) if tables[1:] else rows
    optional = {}
    if ahead:
        _refuse_newest_first(experts)
        pairing = pairing[: _through_last(~outcomes.missing(target)[pairing])]
        if experts.cut and len(pairing) < len(rows):
            return _read(source, None, ahead)  # Only the rest can tell a gap from the end.
        optional[target] = ~np.isin(np.arange(len(outcomes.rows)), pairing)
    truth, name = np.full(len(rows), np.nan), outcomes.names[target]
    truth[: len(pairing)] = outcomes.values[pairing, target]
    # The outcomes are no expert, even where `targets` is the same file or a part of it.
    same = len(experts.names) == len(outcomes.names) > 1
    twins = experts.named(name) if name else [target] * same
    own = [j for j in twins if np.array_equal(experts.values[:, j], truth, equal_nan=True)]
    own = own if tables[1:] else [*own, target]
    if not (columns := played_columns(experts, own)):
        raise InputError(f"{experts.source}: has no forecasts beside the outcomes.")
    may_lack = dict.fromkeys(own, rows >= len(pairing))
    if ahead:
        may_lack |= dict.fromkeys(columns, _may_abstain(experts, columns, source.sleeping))
    kept = experts.complete([*columns, *own], optional=may_lack)
    if tables[1:]:
        kept[: len(pairing)] &= outcomes.complete([target], optional=optional)[pairing]
    if not (known := int(kept[: len(pairing)].sum())):
        raise InputError(f"{experts.source}: no row has both its forecasts and its outcome.")
    if experts.cut:
        experts.note(only_read(known))
    if waiting := kept.sum() - known:
        experts.note(f"the last {waiting:,} row(s) have no outcome yet, and are not charged.")
    names = tuple(experts.names[j] for j in columns)
    return ForecastTable(
        experts.spent_on(columns, kept),
        truth[kept][:known],
        names if any(names) else None,
        tuple(note for table in tables for note in table.notes),
        experts.cut,
    )


def _through_last(marked: Any) -> int:
    """How many entries there are up to the last that is true."""
    return int(np.flatnonzero(marked).max(initial=-1)) + 1


def _may_abstain(table: Table, columns: list[int], sleeping: bool) -> Any:
    """The rows in which a forecast may be missing."""
    absent = np.column_stack([table.missing(j) for j in columns])
    someone = np.asarray(~absent.all(axis=1))
    partial = np.argwhere(absent & someone[:, None] & ~absent.all(axis=0))
    if len(partial) and not (sleeping or table.layout.drop_missing):
        raise table.fault(
            partial[0, 0],
            columns[partial[0, 1]],
            "the forecast is missing. Set sleeping = true to blend the others there, or "
            "drop_missing = true to leave such rows out.",
        )
    return someone & sleeping


def _refuse_newest_first(table: Table) -> None:
    for j in naming_columns(table):
        if ISO_DATE.match(first := table.cell(0, j)) and first > table.cell(-1, j):
            dates = table.column(j)
            if (dates[:-1] >= dates[1:]).all():
                raise table.fault(0, j, "the dates run backwards. Sort the rows oldest first.")


def _outcome_column(table: Table, label: ColumnKey | None) -> int:
    if label is None:
        bare = attrs.evolve(table.layout, columns=(), ignore_columns=())
        columns = played_columns(attrs.evolve(table, layout=bare))
    else:
        refuse_totals(table, columns := [table.find(label, "label")])
    if len(columns) != 1:
        raise InputError(
            f"{table.source}: has {len(columns)} columns of data. Set `label` to the outcomes'"
            ' or, if a comma is the decimal mark, set decimal = ",".'
        )
    return columns[0]


def _pairing(experts: Table, outcomes: Table, join: bool, ahead: bool) -> Integers:
    """The outcome's row for each row of forecasts: by name where both have names, else in turn.

    With `ahead`, it stops short of the last rows that have none.
    """
    ours, theirs = _row_names(experts), _row_names(outcomes)
    ignored = set(experts.places) - set(unignored(experts))
    for name in (experts.names[j] for j in ignored if experts.names[j]):
        for j in outcomes.named(name):
            pair = experts.column(experts.named(name)[0]).tolist(), outcomes.column(j).tolist()
            if set(pair[0]) == set(pair[1]) or (ahead and set(pair[0]) > set(pair[1])):
                ours[name], theirs[name] = pair
    shared = [(ours[key], theirs[key]) for key in ours if key in theirs]
    if ours and theirs and not shared:
        shared = [(next(iter(ours.values())), next(iter(theirs.values())))]
    # A blank row among the outcomes may be a missing one, which would shift all the later ones.
    above = outcomes.layout.skip_rows + any(outcomes.names)
    in_step = outcomes.rows[-1] <= above + len(outcomes.rows)
    for here, there in shared if join else ():
        if here == there or (ahead and here[: len(there)] == there):
            in_step = True
            continue
        # Rows that are only counted, from wherever, have no names, and so have to be as many.
        if _counts(here) and _counts(there):
            ahead = False
            continue
        places = {name: row for row, name in enumerate(there)}
        known = (ahead and _through_last([name in places for name in here])) or len(here)
        if len(places) == len(there) and places.keys() >= set(here[:known]):
            return np.array([places[name] for name in here[:known]])
        if not (_counts(here) or _counts(there)):
            row = next((i for i, name in enumerate(here) if there.count(name) != 1), 0)
            raise InputError(
                f"{experts.source}: row {experts.rows[row]} is named {here[row]!r}, as are "
                f"{there.count(here[row])} rows of {outcomes.source}. Name the rows alike, or "
                "set join = false to pair the rows in turn."
            )
    if (extra := len(experts.rows) - len(outcomes.rows)) and not (ahead and extra > 0 and in_step):
        raise InputError(
            f"{experts.source} has {len(experts.rows):,} rows of forecasts, but {outcomes.source}"
            f" has {len(outcomes.rows):,} outcomes. They must match row for row; blank rows do not"
            " count, so write a missing value as NA."
        )
    return np.arange(len(outcomes.rows))


def _row_names(table: Table) -> dict[str, list[Any]]:
    found = {table.names[j].casefold(): table.column(j) for j in naming_columns(table)[::-1]}
    if table.index is not None:
        found.setdefault("", np.asarray(table.index))
    return {key: names.tolist() for key, names in found.items()}


def _counts(names: list[Any]) -> bool:
    """Whether they are row numbers, which years and dates such as 20240101 are too large to be."""
    first = names[0]
    counting = isinstance(first, int | float) and not (1900 <= first <= 2100 or first > 10**7)
    return counting and names == [first + step for step in range(len(names))]
