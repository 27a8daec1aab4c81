"""A candidate of the search: the parameters of the scripted adversary."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import attrs
import numpy as np

from ...engine.match import Match
from .patterns import READABLE, phases_of


class Lines(NamedTuple):
    """One side of each round, the input or the outcome: a given value, and a move that uses it."""

    rows: Any
    moves: Any


def literal(rows: Any) -> Lines:
    return Lines(np.array(rows) + 0, np.full(len(rows), "given", "U20"))


@attrs.frozen(eq=False)
class Script:
    sides: dict[str, Lines]
    """Keyed by "outcome" and, if the game has inputs, by "input"."""
    reads: str = "nothing"
    probes: bool = False
    separator: Any = None

    def __len__(self) -> int:
        return len(self.sides["outcome"].rows)

    def __getitem__(self, rounds: Any) -> Self:
        sides = {
            key: Lines(rows[rounds], moves[rounds]) for key, (rows, moves) in self.sides.items()
        }
        return attrs.evolve(self, sides=sides)

    @functools.cached_property
    def alike(self) -> Any:
        """For each round, the first that has the same values and moves."""
        columns = [np.ascontiguousarray(column) for side in self.sides.values() for column in side]
        cells = np.hstack([column.reshape(len(self), -1).view(np.uint8) for column in columns])
        firsts: dict[bytes, int] = {}
        return np.array([firsts.setdefault(row.tobytes(), t) for t, row in enumerate(cells)])

    @functools.cached_property
    def intricacy(self) -> tuple[int, int]:
        """A few rounds or else a short pattern is easiest to read, and then fewer rounds."""
        if len(self) <= READABLE:
            return 0, len(self)
        return sum(len(block) for block, _ in phases_of(self)) + len(set(self.alike)), len(self)

    def edited(self, side: str, rounds: Any, rows: Any = None, moves: Any = None) -> Self:
        """A copy with new rows or moves in these rounds."""
        lines = Lines(*(np.array(old) for old in self.sides[side]))
        for column, new in zip(lines, (rows, moves), strict=True):
            if new is not None:
                column[rounds] = new
        return attrs.evolve(self, sides=self.sides | {side: lines})

    def as_played(self, match: Match) -> "Script":
        """The fixed sequence that this script came to in a match."""
        played = {"outcome": match.transcript.outcomes, "input": match.transcript.inputs}
        if hasattr(played["input"], "toarray"):
            played["input"] = played["input"].toarray()
        if match.game.bias:
            played["input"] = played["input"][:, :-1]
        return Script({side: literal(played[side]) for side in self.sides})

    def parameters(self, form: Callable[[Any], Any] = np.asarray) -> dict[str, Any]:
        """The adversary's parameters, less those at their defaults. `form` converts each array."""
        chosen: dict[str, Any] = {}
        if self.reads != "nothing":
            chosen["reads"] = self.reads
        if self.probes:
            chosen["probes"] = True
        if self.separator is not None:
            chosen["separator"] = form(self.separator)
        for side, (rows, moves) in self.sides.items():
            if (moves != "given").any():
                chosen[f"{side}_moves"] = (
                    form(moves) if (moves != moves[0]).any() else str(moves[0])
                )
            chosen[f"{side}s"] = form(rows)
        return chosen
