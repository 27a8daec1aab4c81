"""All that the search needs to know of the side that it plays."""

import abc
from collections.abc import Callable, Hashable, Iterable
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from ..base.errors import InputError
from ..engine.match import Match
from ..protocol.bounds import Bound
from ..protocol.options import title
from ..protocol.strategies import Adversary, Player

if TYPE_CHECKING:
    from .shrinking import Shrinker
    from .trials import Trial

MAX_ROUNDS = 10_000

Candidate: TypeAlias = Any
"""An opponent for some rounds, which `len` counts. `[:t]` is the same one stopped after t, and the
lower its `intricacy`, the easier it is to read."""


class Arena(abc.ABC):
    """The opponents of one strategy in one game."""

    lower: bool
    """Whether that strategy is an adversary, whose bounds are broken from below."""
    game: Any
    declared: dict[str, Bound]

    def __init__(self, claimant: Player | Adversary, rounds: int, seed: int) -> None:
        self.refuse_if_too_long(rounds)
        self.claimant, self.horizon, self.seed = claimant, rounds, seed

    @abc.abstractmethod
    def play(self, candidate: Candidate, compiled: bool | None, seed: int, repeat: int) -> Match:
        """One run."""

    @abc.abstractmethod
    def claims(self, match: Match) -> dict[str, Bound]:
        """Asked of each match, since a declared bound may read the claimant's state."""

    @abc.abstractmethod
    def plain_openings(self, rng: np.random.Generator) -> Iterable[Candidate]:
        """The few that are always worth trying."""

    @abc.abstractmethod
    def mixed_opening(self, rng: np.random.Generator) -> Candidate:
        """One of all the others."""

    @abc.abstractmethod
    def mutator(self, rng: np.random.Generator) -> Callable[["Trial"], Candidate]:
        """The steps of a climb."""

    @abc.abstractmethod
    def simplify(self, shrinker: "Shrinker") -> None:
        """Offer it plainer candidates."""

    @abc.abstractmethod
    def written(self, candidate: Candidate) -> dict[str, Any]:
        """A counterexample's `player`, `adversary` and `pattern`, and the opponent's `table`."""

    def sort_of(self, candidate: Candidate) -> Hashable:
        """Of each sort, only the best is climbed from."""
        return id(candidate)

    def is_lucky(self, candidate: Candidate) -> bool:
        """Whether its result turns on coins that are new in each trial."""
        return False

    def notes(self) -> list[str]:
        return []

    def refuse_if_too_long(self, rounds: int) -> None:
        if rounds > MAX_ROUNDS:
            raise InputError(
                f"the search plays thousands of matches, so its limit is {MAX_ROUNDS:,} rounds."
                " Try rounds = 50"
            )

    def refuse_unless_repeated(self, match: Match, again: Match) -> None:
        if not alike(match, again):
            raise InputError(
                f"{title(self.claimant)} played differently twice with the same seed, so no"
                " finding could be replayed. Take all randomness from the `rng` that `start` gets,"
                " and set all state there. `olgame check` can tell which is at fault."
            )


def alike(one: Match, other: Match) -> bool:
    moves = [(match.losses, match.transcript.outcomes) for match in (one, other)]
    return all(np.array_equal(a, b) for a, b in zip(*moves, strict=True) if a.dtype != object)
