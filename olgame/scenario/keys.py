"""Dotted keys such as `game.ball` or `players.cubic.kernel.degree`, for --set and sweeps."""

import copy
import tomllib
from collections.abc import Mapping
from typing import Any

from ..errors import InputError, suggest


def parse_assignment(text: str) -> tuple[str, Any]:
    """KEY=VALUE, where the value is TOML, or else plain text."""
    key, equals, value = text.partition("=")
    if not equals or not key.strip():
        raise InputError(f"--set takes KEY=VALUE, such as rounds=500, not {text!r}")
    try:
        return key.strip(), tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key.strip(), value.strip()


def with_values(table: Mapping[str, Any], values: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of the table with these dotted keys set."""
    changed = copy.deepcopy(dict(table))
    for key, value in values.items():
        _assign(changed, key.split("."), value, key)
    return changed


def flatten(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """TOML nests an unquoted dotted key; this undoes that."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        nested = isinstance(value, Mapping)
        flat |= flatten(value, f"{prefix}{key}.") if nested else {prefix + key: value}
    return flat


def entry_name(table: Any) -> str:
    return str(table.get("name", table.get("kind"))) if isinstance(table, Mapping) else str(table)


def _assign(holder: Any, path: list[str], value: Any, key: str) -> None:
    if isinstance(holder, list):
        entries, rest = _select(holder, path, key)
        for entry in entries:
            _assign(entry, rest, value, key)
    elif not isinstance(holder, dict) or not path:
        raise InputError(f"{key} does not lead to a key of a table")
    elif len(path) == 1:
        holder[path[0]] = copy.deepcopy(value)
    else:
        _assign(holder.setdefault(path[0], {}), path[1:], value, key)


def _select(entries: list[Any], path: list[str], key: str) -> tuple[list[Any], list[str]]:
    """An entry goes by its name or its place from 0. `*`, or no selector, means all of them."""
    if len(path) == 1:
        return entries, path
    # A name may itself hold dots, as mine.py:Class does.
    for length in range(len(path) - 1, 0, -1):
        if named := [entry for entry in entries if entry_name(entry) == ".".join(path[:length])]:
            return named, path[length:]
    if path[0] == "*":
        return entries, path[1:]
    if path[0].isdecimal() and int(path[0]) < len(entries):
        return [entries[int(path[0])]], path[1:]
    names = [entry_name(entry) for entry in entries]
    raise InputError(f"{key}: nothing there is named {path[0]!r}. {suggest(path[0], names)}")
