"""The [[conjectures]] of a scenario: bounds on any player, stated without Python."""

import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

import attrs

from ..base.errors import InputError, suggest
from ..hindsight.expressions import Expression
from ..protocol.bounds import CONJECTURED, Bound, Kind
from ..protocol.game import Game
from ..protocol.notions import Notion
from . import catalogue
from .catalogue import load_function
from .parameters import at, build, build_kind, describe
from .paths import IN_A_FILE

_FUNCTIONS = ("value", "observed", "unless", "span", "log10", "details")


@attrs.frozen(kw_only=True)
class _Table:
    """The fields of `Bound` as TOML can hold them, and the players that it is claimed for."""

    name: str
    value: str | float
    players: list[str] | None = None
    kind: Kind = "guarantee"
    limits: str | dict[str, Any] | None = None
    observed: str | None = None
    unless: str | None = None
    every_prefix: bool = True
    in_expectation: bool = False
    probability: float | None = None
    span: str | tuple[str | float, str | float] | None = None
    for_any_comparator: bool | None = None
    of_part: str | None = None
    log10: str | float | None = None
    details: str | dict[str, Any] | None = None
    statement: str | None = None
    source: str | None = None
    hypotheses: str | None = None


@attrs.frozen
class Conjecture:
    bound: Bound
    players: list[str] | None
    table: dict[str, Any]
    """As a scenario writes it. What follows from a key that may be swept is left out."""

    @classmethod
    def of(
        cls, given: Any, game: Game, folder: Path, notions: Mapping[str, Notion]
    ) -> "Conjecture":
        if not isinstance(given, dict):
            raise InputError(f"expected a table with a `name` and a `value`, not {given!r}")
        table = describe(build(_Table, given, folder))
        fields = dict(table)
        if (players := fields.pop("players", None)) == []:
            raise InputError("players: name at least one, or leave the key out to mean all")
        fields.setdefault("limits", _without_folder(table.get("observed", "regret")))
        if "observed" not in table or isinstance(fields["limits"], dict):
            with at("limits"):
                fields["limits"] = _limited(fields["limits"], folder, notions)
        value = table["value"] if isinstance(table["value"], str) else f"{table['value']:.10g}"
        sign = "≥" if table["kind"] == "lower" else "≤"
        fields.setdefault("statement", f"{fields['limits']} {sign} {_without_folder(value)}")
        fields.setdefault("source", CONJECTURED)
        for key in filter(table.__contains__, _FUNCTIONS):
            with at(key):
                fields[key] = _field(key, table[key], game, folder)
        return cls(Bound(**fields), players, table)

    def is_for(self, player: str, among: Collection[str]) -> bool:
        return self.players is None or any(_names(name, player, among) for name in self.players)

    def check_players(self, players: Collection[str]) -> None:
        for name in self.players or ():
            if not any(_names(name, player, players) for player in players):
                raise InputError(
                    f"conjectures.{self.bound.name}: players: no player is named {name!r}."
                    f" {suggest(name, players)}"
                )


def _limited(given: Any, folder: Path, notions: Mapping[str, Notion]) -> str | Notion:
    """One of the [[regrets]] by name, a notion by its kind or table, or else a plain figure."""
    if isinstance(given, str):
        if given in ("regret", "loss", "mistakes"):
            return given
        if given in notions or not (":" in given or given in catalogue.kinds("regrets")):
            return notions.get(given, given)
    return build_kind("regrets", given, folder)  # type: ignore[no-any-return]


def _names(name: str, player: str, among: Collection[str]) -> bool:
    return name == player if name in among else _without_folder(name) == _without_folder(player)


def _without_folder(text: str) -> str:
    """The folder in "folder/mine.py:name" changes when a scenario is stored or sent to a worker."""
    return re.sub(r"^.*[/\\](?=.*\.py:)", "", text)


def _field(key: str, given: Any, game: Game, folder: Path) -> Callable[[Any], Any]:
    if isinstance(given, list):
        ends = [_function(end, game, folder) for end in given]
        return lambda prefix: tuple(float(end(prefix)) for end in ends)
    if isinstance(given, dict):
        figures = {name: _function(each, game, folder) for name, each in given.items()}
        return lambda prefix: {name: figure(prefix) for name, figure in figures.items()}
    function = _function(given, game, folder)
    if not isinstance(function, Expression):
        return function
    if key in ("span", "details"):
        shape = '["0", "rounds"]' if key == "span" else '{ R = "radius" }'
        raise InputError(f'expected "mine.py:function", or expressions as in {shape}')
    if key == "unless":
        return lambda prefix: f"it is not claimed where {given}" if function(prefix) else None
    return function


def _function(given: str | float, game: Game, folder: Path) -> Callable[[Any], Any]:
    text = str(given)
    return load_function(text, folder) if IN_A_FILE.fullmatch(text) else Expression(text, game)
