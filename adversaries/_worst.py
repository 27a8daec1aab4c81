"""The outcome that is worst for a prediction, in each built-in game.

`choose` gives it, or the honest outcome where it may not or need not, and whether it changed that.
"""

import math
from typing import Any, TypeAlias

import numpy as np

import olgame
from olgame.helpers import copy_into
from olgame.spaces import Choices, Labels

from ._steering import aim

Corruptible: TypeAlias = (
    olgame.Experts
    | olgame.Convex
    | olgame.LinearGame
    | olgame.Multiclass
    | olgame.FiniteClass
    | olgame.Matrix
)


def worst_of(game: Corruptible, plays: olgame.Plays) -> Any:
    mixes = isinstance(game, olgame.Experts | olgame.Matrix)
    past = _Past() if plays != "draw" else _PastArms(game.expert_count) if mixes else _PastLabels()  # type: ignore[union-attr]
    if isinstance(game, olgame.Experts):
        return _Losses(game.expert_count, game.loss_range, past)
    if isinstance(game, olgame.Convex):
        return _Direction(game, past)
    space = game.outcome_space()
    reach = 1.0
    if isinstance(game, olgame.Regression | olgame.FiniteClass) and not isinstance(space, Labels):
        reach = game.label_range or reach
    options = np.arange(space.count) if isinstance(space, Choices) else np.array([-reach, reach])
    announced = "mean" if plays == "draw" and not isinstance(game, olgame.Regression) else plays
    return _Costliest(options, game.rules(announced), past)


@olgame.compiled
class _Past(olgame.Component):
    def note(self, played: Any) -> None:
        pass

    def guess(self, prediction: Any) -> Any:
        return prediction


@olgame.compiled
class _PastLabels(_Past):
    """The mean of the past draws stands in for one that is hidden."""

    def __init__(self) -> None:
        self.total, self.rounds = 0.0, 0

    def note(self, played: Any) -> None:
        self.total, self.rounds = self.total + played, self.rounds + 1

    def guess(self, prediction: Any) -> Any:
        if prediction is None:
            return self.total / max(self.rounds, 1)
        return prediction


@olgame.compiled
class _PastArms(_Past):
    def __init__(self, arms: int) -> None:
        self.shares, self.rounds = np.full(arms, 1 / arms), 0

    def note(self, played: Any) -> None:
        self.rounds += 1
        for i in range(len(self.shares)):
            self.shares[i] += ((i == played) - self.shares[i]) / self.rounds

    def guess(self, prediction: Any) -> Any:
        if prediction is None:
            return self.shares
        return prediction


@olgame.compiled
class _Costliest(olgame.Component):
    def __init__(self, options: Any, referee: Any, past: Any) -> None:
        self.options, self.referee, self.past = options, referee, past

    def choose(self, prediction: Any, honest: Any, may: bool) -> tuple[Any, bool]:
        guess, chosen = self.past.guess(prediction), honest
        if may:
            for option in self.options:
                if self.referee.charge(None, guess, option) > self.referee.charge(
                    None, guess, chosen
                ):
                    chosen = option
        return chosen, chosen != honest


class _Vector(olgame.Component):
    worst: Any
    past: Any

    def choose(self, prediction: Any, honest: Any, may: bool) -> tuple[Any, bool]:
        copy_into(self.honest, honest)
        if may:
            self.aim(self.past.guess(prediction))
            for i in range(len(self.worst)):
                if self.worst[i] != self.honest[i]:
                    return self.worst, True
        return self.honest, False

    def prepare(self, dim: int, past: Any) -> None:
        self.worst, self.honest, self.past = np.zeros(dim), np.zeros(dim), past

    def aim(self, guess: Any) -> None:
        raise NotImplementedError


@olgame.compiled
class _Losses(_Vector):
    """The round's regret is greatest if only the least trusted expert is spared."""

    def __init__(self, experts: int, loss_range: tuple[float, float], past: Any) -> None:
        self.prepare(experts, past)
        self.low, self.high = loss_range

    def aim(self, guess: Any) -> None:
        spared, least = 0, (math.inf, 0.0)
        for i in range(len(guess)):
            self.worst[i] = self.high
            # Of equals, one that has done badly in this round.
            if (guess[i], -self.honest[i]) < least:
                spared, least = i, (guess[i], -self.honest[i])
        self.worst[spared] = self.low


@olgame.compiled
class _Direction(_Vector):
    def __init__(self, game: olgame.Convex, past: Any) -> None:
        self.prepare(game.dim, past)
        self.sign, self.size = 1.0 if game.loss == "linear" else -1.0, game.radius or 1.0
        self.cube = game.norm == "l1"

    def aim(self, guess: Any) -> None:
        copy_into(self.worst, self.honest)
        aim(self.worst, guess, self.sign, self.size, self.cube)
