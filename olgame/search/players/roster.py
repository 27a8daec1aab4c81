"""The players that a lower bound is tried on, for the search and the testing kit alike."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

import attrs
import numpy as np

from ...base.blame import blame
from ...base.components import fresh_copy
from ...base.errors import InputError
from ...engine.blindness import refuse_if_blind
from ...engine.pairing import standing_in, unfitness
from ...protocol.game import Game
from ...protocol.options import title, unmet_needs
from ...protocol.panel import PanelGame
from ...protocol.strategies import Adversary
from ...scenario import catalogue
from ...spaces import Ball, Box, Numbers

Pick: TypeAlias = Callable[[Sequence[Any]], Any]
"""Chooses one of some options, which come simplest first."""

_SCALES = tuple(2.0**power for power in sorted(range(-8, 9), key=abs))
_KEYS: dict[str, Sequence[Any]] = {
    **dict.fromkeys(("eta", "aggressiveness", "ridge"), _SCALES),
    **dict.fromkeys(("anytime", "fresh_noise", "randomise"), (False, True)),
}
# The solver's own limit would let one candidate take minutes.
_LIMITS = {"max_states": 100_000}
_WEIGHTS = (0.0, 0.0, 0.0, 1.0, -1.0, 0.25, -0.25, 16.0, -16.0)
# An adversary's slips are at corners and ties, which uniform numbers would never hit.
_GRAINS = ((1.0, -1.0), (0.0, 1.0, -1.0), (0.0, 1.0, -1.0, 0.5, -0.5, 0.25, -0.25, 1e-6, -1e-6))
_PERIODS = (1, 2, 3, 4, 6)
_MOST_COORDINATES = 16


class Roster:
    """`built_in` have their default keys, and `blank` is an empty script for each sort of play."""

    def __init__(self, game: Game, adversary: Adversary | None, rounds: int) -> None:
        self.adversary = adversary
        if adversary is not None and not unmet_needs(adversary, game):
            with blame(title(adversary)):
                game = fresh_copy(adversary).settle(fresh_copy(game).lasting(rounds))
        self.game = game.completed().lasting(rounds).seen_by_player()
        classes: dict[str, Any] = dict(catalogue.built_ins("players"))
        self.scripted = classes.pop("scripted")
        ready = filter(_has_defaults, classes.values())
        self.built_in = list(filter(self._fits, map(_limited, ready)))
        sorts = ("mean", "score") if isinstance(game, PanelGame) else ("score", "mean")
        self.blank: list[Any] = []
        for player in filter(self._fits, (self.scripted(plays=s) for s in (*sorts, "draw"))):
            # Some games take the same moves under two names.
            taken = [self.game.prediction_space(other.plays) for other in self.blank]
            if self.game.prediction_space(player.plays) not in taken:
                self.blank.append(player)
        if not self.built_in and not self.blank:
            raise InputError(
                f"no built-in player can play this {game.kind} game, and none can be made up,"
                f" as {unfitness(self.scripted(), self.game)}"
            )

    def simplest(self) -> Iterator[Any]:
        """The made-up players with one term at most."""
        yield from self.blank
        rules = [{key: weight} for key in ("total", "recall") for weight in (16.0, -16.0)]
        for blank in self.blank:
            ends = [{"predictions": [self._move(blank, [end])]} for end in (1.0, -1.0)]
            echoes = [{"echoes": (weight,)} for weight in (16.0, -16.0)]
            changes: list[Any] = [*ends, *echoes, *rules]
            for keys in changes:
                if self._fits(player := attrs.evolve(blank, **keys)):
                    yield player

    def any(self, pick: Pick) -> Any:
        if self.built_in and not (self.blank and pick((False, True))):
            return self.retuned(pick(self.built_in), pick)
        blank = pick(self.blank)
        made_up = attrs.evolve(
            blank,
            predictions=self.moves(blank, pick(_PERIODS), pick),
            echoes=[pick(_WEIGHTS) for _ in range(pick(range(4)))],
            total=pick(_WEIGHTS),
            recall=pick(_WEIGHTS),
        )
        return made_up if self._fits(made_up) else attrs.evolve(made_up, recall=0.0)

    def retuned(self, player: Any, pick: Pick) -> Any:
        """A built-in player, perhaps with other keys."""
        keys = [key for key in attrs.fields_dict(type(player)) if key in _KEYS]
        changes = {key: pick(_KEYS[key]) for key in keys if pick((False, True))}
        if "eta" in changes:
            changes.pop("anytime", None)  # A constant step cannot also shrink.
        try:
            other = attrs.evolve(player, **changes)
        except InputError:
            return player
        return other if self._fits(other) else player

    def moves(self, player: Any, count: int, pick: Pick) -> list[Any]:
        """Rounds for a made-up player's script."""
        width = min(getattr(player.aims_at(self.game), "dim", 1), _MOST_COORDINATES)
        grain = pick(_GRAINS)
        return [self._move(player, [pick(grain) for _ in range(width)]) for _ in range(count)]

    def _move(self, player: Any, shares: list[float]) -> Any:
        """The point of [-1, 1]ᵈ, stretched over the player's moves."""
        space, point = player.aims_at(self.game), np.array(shares)
        if isinstance(space, Numbers | Box) and np.isfinite(space.high - space.low):
            point = (space.low + space.high) / 2 + point * (space.high - space.low) / 2
        elif isinstance(space, Ball):
            point *= space.radius
        return point.item() if isinstance(space, Numbers) else point.tolist()

    def _fits(self, player: Any) -> bool:
        try:
            seated = standing_in(player, self.game)
            if self.adversary is not None:
                refuse_if_blind(seated, self.adversary)
            return unfitness(seated, self.game) is None
        except InputError:
            return False


def _has_defaults(cls: Any) -> bool:
    return all(field.default is not attrs.NOTHING for field in attrs.fields(cls) if field.init)


def _limited(cls: Any) -> Any:
    return cls(**{key: most for key, most in _LIMITS.items() if key in attrs.fields_dict(cls)})
