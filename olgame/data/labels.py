"""From labels as they were saved to -1 and +1, or to class numbers."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Integers
from ..base.errors import InputError, suggest

Label: TypeAlias = bool | int | float | str

MOST_CLASSES = 10_000
_MOST_LISTED = 12


def label_name(label: Any) -> str:
    """One spelling for each label, so that 1, 1.0, +1 and "1" are the same."""
    if isinstance(label, bool):
        return str(label).lower()
    number = _as_number(label)
    return str(label) if number is None else repr(number + 0.0).removesuffix(".0")


def coded(columns: Sequence[NDArray[Any]]) -> tuple[list[str], list[Integers]]:
    """The names of all these columns' labels, in order, and each label's place among them."""
    found = [np.unique(column, return_inverse=True) for column in columns]
    own = [[label_name(label) for label in distinct.tolist()] for distinct, _ in found]
    places = {name: place for place, name in enumerate(_in_order(set().union(*own)))}
    return [*places], [
        np.array([places[name] for name in names])[rows]
        for names, (_, rows) in zip(own, found, strict=True)
    ]


def among(names: Sequence[str], places: Integers) -> list[str]:
    return [names[place] for place in np.flatnonzero(np.bincount(places)).tolist()]


def _in_order(names: set[str]) -> list[str]:
    """Numbers by size, then text alphabetically, with "-" before "+"."""

    def rank(name: str) -> tuple[bool, float, bool, str]:
        number = _as_number(name)
        return number is None, number or 0.0, name != "-", name.casefold()

    return sorted(sorted(names), key=rank)


def find_label(wanted: Label, names: Sequence[str], key: str, source: str) -> str:
    name = label_name(wanted)
    if name in names:
        return name
    if len(alike := [other for other in names if other.casefold() == name.casefold()]) == 1:
        return alike[0]
    near = suggest(name, names)
    raise InputError(
        f"{source}: {key} = {wanted!r} is not one of its labels, which are {listed(names)}."
        + (f" {near}" if near.endswith("?") else "")
    )


def positive_label(positive: Label | None, names: Sequence[str], source: str) -> str:
    """The label that plays as +1."""
    if positive is not None:
        if names in (["-1"], ["0"]) and label_name(positive) == "1":
            return "1"
        plus = find_label(positive, names, "positive", source)
        if len(names) > 2 and plus in (twins := case_twins(names)):
            raise InputError(
                f"{source}: the labels {listed(twins)} differ only in case, so just some of those "
                "rows would be +1. Spell them alike, or set classes to the ones to keep."
            )
        return plus
    if len(names) == 2:
        return names[1]
    if names in (["-1"], ["0"], ["1"]):
        return "1"
    if len(names) == 1:
        raise InputError(
            f"{source}: every label is {names[0]}. Set positive if that is +1. "
            "In a table, label picks the column, which is otherwise the last."
        )
    raise InputError(
        f"{source}: has {len(names):,} labels ({listed(names)}), and this game takes two. Set "
        "positive to the one that is +1 against the rest, or classes to the two to keep, or play "
        "the multiclass game. In a table, label picks the column, which is otherwise the last."
    )


def case_twins(names: Sequence[str]) -> list[str]:
    """The labels that another one equals but for case."""
    counts = Counter(name.casefold() for name in names)
    return [name for name in names if counts[name.casefold()] > 1]


def listed(names: Sequence[str]) -> str:
    rest = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")


def _as_number(label: Any) -> float | None:
    try:
        number = float(label)
    except ValueError:
        return None
    # Python reads "1_2" as 12 and "inf" as a number; as labels they are names.
    return number if np.isfinite(number) and "_" not in str(label) else None
