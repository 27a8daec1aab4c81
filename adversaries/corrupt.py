from collections.abc import Callable
from typing import Any, cast

import attrs
import numpy as np

import olgame
from olgame import validators

from ._worst import Corruptible, worst_of
from ._wrapper import Wrapper


@olgame.compiled
@attrs.define
class Corrupt(Wrapper):
    """Its `base`, but for the player's worst outcome in the first `budget` rounds that differ.

    Against a player that draws in secret, it goes by the past draws.
    """

    needs = Corruptible.__args__
    counters = ("spent",)

    budget: int = attrs.field(default=10, validator=validators.whole(0))

    @property
    def oblivious(self) -> bool | None:  # type: ignore[override]
        return False if self.budget else super().oblivious

    def refusal(self, game: olgame.Game) -> str | None:
        mixed = isinstance(game, olgame.Matrix) and game.mixed
        return (
            "it picks single columns, and here they are mixed" if mixed else super().refusal(game)
        )

    def start(self, game: olgame.Game, rng: np.random.Generator) -> None:
        super().start(game, rng)
        self.game = cast(Corruptible, game)
        self.spent = 0

    def meet(self, plays: olgame.Plays, clone: Callable[[], olgame.Player]) -> None:
        super().meet(plays, clone)
        self.worst = worst_of(self.game, plays)

    def answer(self, t: int, prediction: Any) -> Any:
        honest = self.base.answer(t, prediction)
        outcome, changed = self.worst.choose(prediction, honest, self.spent < self.budget)
        self.spent += int(changed)
        return outcome

    def observe(self, t: int, played: Any) -> None:
        self.base.observe(t, played)
        self.worst.past.note(played)

    def changes_nothing(self) -> bool:
        return type(self) is Corrupt and self.budget == 0
