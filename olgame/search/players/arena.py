"""What the search may play against one adversary in one game, and where it starts."""

import functools
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

import attrs
import numpy as np

from ...base.errors import OlgameError
from ...engine.match import Match, declared_bounds
from ...engine.play import play
from ...protocol.bounds import Bound
from ...protocol.game import Game
from ...protocol.strategies import Adversary
from ...scenario.parameters import as_plain
from ..arena import Arena, alike
from ..shrinking import Shrinker
from ..targets import by_name
from ..trials import Trial
from .edits import by_heart, mutated, simpler
from .roster import Roster


@attrs.frozen(eq=False)
class Entrant:
    """A candidate: a player, whose match is stopped after some rounds."""

    player: Any
    rounds: int

    def __len__(self) -> int:
        return self.rounds

    def __getitem__(self, rounds: slice) -> "Entrant":
        return Entrant(self.player, rounds.stop)

    @property
    def intricacy(self) -> int:
        return self.rounds


class Players(Arena):
    lower = True

    def __init__(self, game: Game, adversary: Adversary, rounds: int, seed: int) -> None:
        super().__init__(adversary, rounds, seed)
        self.roster, self.adversary = Roster(game, adversary, rounds), adversary
        self._unsettled, self.game = game, self.roster.game
        self._openers = self._one_of_each_sort()
        matches = list(self._openers.values())
        self.declared = {n: claim for m in matches[::-1] for n, claim in self.claims(m).items()}
        first = next(iter(self._openers))
        self.refuse_unless_repeated(matches[0], self.play(first, False, seed, 0))
        self._by_chance = not alike(matches[0], self.play(first, False, seed + 1, 0))

    def _one_of_each_sort(self) -> dict[Entrant, Match]:
        """Only a match tells what an adversary claims, which depends on what the player plays."""
        openers: dict[Entrant, Match] = {}
        errors = []
        for entrant in map(self._entered, (*self.roster.blank, *self.roster.built_in)):
            try:
                if all(entrant.player.plays != other.player.plays for other in openers):
                    openers[entrant] = self.play(entrant, False, self.seed, 0)
            except OlgameError as error:
                errors.append(error)
        if not openers:
            raise errors[0]
        return openers

    def _entered(self, player: Any) -> Entrant:
        return Entrant(player, self.horizon)

    def play(self, entrant: Entrant, compiled: bool | None, seed: int, repeat: int) -> Match:
        sides = self._unsettled, entrant.player, self.adversary
        stop = entrant.rounds if entrant.rounds < self.horizon else None
        return play(*sides, self.horizon, seed, repeat=repeat, compiled=False, stop_after=stop)

    def claims(self, match: Match) -> dict[str, Bound]:
        plays = match.prefix().plays
        return by_name(declared_bounds(match.adversary, "bounds", match.game, plays), "lower")

    def plain_openings(self, rng: np.random.Generator) -> Iterator[Entrant]:
        blanks = [(e.player, m) for e, m in self._openers.items() if self._is_made_up(e)]
        learnt = [by_heart(player, match) for player, match in blanks]
        return map(self._entered, (*self.roster.built_in, *learnt, *self.roster.simplest()))

    def mixed_opening(self, rng: np.random.Generator) -> Entrant:
        return self._entered(self.roster.any(functools.partial(_pick, rng)))

    def mutator(self, rng: np.random.Generator) -> Callable[[Trial], Entrant]:
        pick = functools.partial(_pick, rng)
        return lambda t: self._entered(mutated(t.candidate.player, t.match, self.roster, pick))

    def simplify(self, shrinker: Shrinker) -> None:
        # Each try at a claim about many runs would cost a betting test.
        while self._is_made_up(best := shrinker.best) and not shrinker.averaged:
            players = simpler(best.player, shrinker.found.match)
            if not any(shrinker.take(Entrant(player, best.rounds)) for player in players):
                return

    def written(self, entrant: Entrant) -> dict[str, Any]:
        sides = {"player": entrant.player, "adversary": self.adversary}
        return sides | {"pattern": None, "table": {"player": as_plain(entrant.player)}}

    def sort_of(self, entrant: Entrant) -> Hashable:
        """A climb changes neither of these."""
        return self._is_made_up(entrant), entrant.player.plays

    def is_lucky(self, entrant: Entrant) -> bool:
        return self._by_chance or entrant.player.plays == "draw"

    def _is_made_up(self, entrant: Entrant) -> bool:
        return isinstance(entrant.player, self.roster.scripted)


def _pick(rng: np.random.Generator, options: Sequence[Any]) -> Any:
    return options[int(rng.integers(len(options)))]
