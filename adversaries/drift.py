import math
from typing import Any, TypeAlias

import attrs
import numpy as np

import olgame
from olgame import validators
from olgame.helpers import copy_into

Drifting: TypeAlias = olgame.Experts | olgame.Convex | olgame.Classification | olgame.Regression


@olgame.compiled
@attrs.define
class Drift(olgame.Adversary):
    """A best expert, point or separator that is a new one after every `period` rounds.

    It jumps or, if `smooth`, glides. The best expert loses with probability ½ - `gap`, and the
    others with ½. Points are random on the sphere of the game's radius.
    """

    needs = Drifting.__args__
    oblivious = True
    counters = ("path",)

    period: int = attrs.field(default=100, validator=validators.whole(1))
    smooth: bool = False
    gap: float = attrs.field(default=0.25, validator=validators.at_least(0))

    def settle(self, game: Drifting) -> Any:
        game = game.with_defaults(radius=1.0)
        if isinstance(game, olgame.Regression):
            return game.with_defaults(label_range=game.ball * (game.radius or 1.0))
        return game

    def refusal(self, game: Drifting) -> str | None:
        if (game.expert_count if isinstance(game, olgame.Experts) else game.dim) < 2:
            return "it needs at least two experts, or dimensions"
        return "the gap can be at most ½" if self.gap > 0.5 else super().refusal(game)

    def start(self, game: Drifting, rng: np.random.Generator) -> None:
        self.form: Any
        if isinstance(game, olgame.Experts):
            self.form = _Losses(game, self.gap, rng)
        elif isinstance(game, olgame.Convex):
            self.form = _Points(game, rng)
        else:
            self.form = _Examples(game, rng)
        self.target, self.origin, self.goal = np.zeros((3, len(self.form.move)))
        self.form.choose(self.goal, self.origin)
        self.path = 0.0

    def show(self, t: int) -> Any:
        if t % self.period == 0:
            copy_into(self.origin, self.goal)
            self.form.choose(self.goal, self.origin)
        kept, taken = self.form.blend(self.smooth * (t % self.period) / self.period)
        moved = 0.0
        for i in range(len(self.target)):
            entry = kept * self.origin[i] + taken * self.goal[i]
            moved, self.target[i] = moved + (entry - self.target[i]) ** 2, entry
        self.path += math.sqrt(moved) * (t > 0)
        return self.form.show()

    def answer(self, t: int, prediction: Any) -> Any:
        return self.form.answer(self.target)


@olgame.compiled
class _Losses(olgame.Component):
    """The target is a distribution over the experts."""

    def __init__(self, game: olgame.Experts, gap: float, rng: np.random.Generator) -> None:
        self.move, self.gap, self.rng = np.zeros(game.experts), gap, rng
        self.low, self.high = game.loss_range
        self.best = int(rng.integers(game.experts))

    def choose(self, goal: Any, origin: Any) -> None:
        goal[self.best] = 0.0
        self.best = (self.best + 1 + int(self.rng.random() * (len(goal) - 1))) % len(goal)
        goal[self.best] = 1.0

    def blend(self, share: float) -> tuple[float, float]:
        return 1.0 - share, share

    def show(self) -> None:
        return None

    def answer(self, target: Any) -> Any:
        for i in range(len(target)):
            self.move[i] = self.high if self.rng.random() < 0.5 - self.gap * target[i] else self.low
        return self.move


class _OnASphere(olgame.Component):
    """The target is a unit vector, which turns by a right angle in each period."""

    def __init__(self, game: olgame.Convex | olgame.VectorGame, rng: np.random.Generator) -> None:
        self.move, self.radius, self.rng = np.zeros(game.dim), float(game.radius or 1), rng

    def choose(self, goal: Any, origin: Any) -> None:
        self.draw(goal, 1.0)
        olgame.add_scaled(goal, -olgame.dot(goal, origin), origin)
        _rescale(goal, 1.0)

    def blend(self, share: float) -> tuple[float, float]:
        return math.cos(share * math.pi / 2), math.sin(share * math.pi / 2)

    def draw(self, out: Any, size: float) -> None:
        for i in range(len(out)):
            out[i] = self.rng.standard_normal()
        _rescale(out, size)


@olgame.compiled
class _Points(_OnASphere):
    """Half of each vector points to the target, or for a linear loss away, and half is random."""

    def __init__(self, game: olgame.Convex, rng: np.random.Generator) -> None:
        super().__init__(game, rng)
        self.pull = self.radius / 2 * (-1.0 if game.loss == "linear" else 1.0)

    def show(self) -> None:
        return None

    def answer(self, target: Any) -> Any:
        self.draw(self.move, self.radius / 2)
        olgame.add_scaled(self.move, self.pull, target)
        return self.move


@olgame.compiled
class _Examples(_OnASphere):
    def __init__(self, game: olgame.VectorGame, rng: np.random.Generator) -> None:
        super().__init__(game, rng)
        self.signed, self.scale = isinstance(game, olgame.Classification), 1.0
        if isinstance(game, olgame.Regression) and game.label_range is not None:
            self.scale = game.label_range / self.radius

    def show(self) -> Any:
        self.draw(self.move, self.radius)
        return self.move

    def answer(self, target: Any) -> float:
        score = olgame.dot(target, self.move)
        return math.copysign(1.0, score) if self.signed else self.scale * score


def _rescale(vector: Any, size: float) -> None:
    stretch = size / math.sqrt(olgame.squared_norm(vector))
    for i in range(len(vector)):
        vector[i] *= stretch
