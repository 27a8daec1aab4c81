"""What charges and reveals in each round, for one sort of player."""

import inspect
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import read_only
from ..base.components import Component, compiled
from ..base.errors import InputError
from ..spaces import Choices, Labels, Numbers, Space, Vectors
from .losses import Loss


class Now(NamedTuple):
    """What a game's `charge` or `reveal` is told, if it has a last parameter `now`."""

    t: int
    x: Any
    last: Any
    """The prediction of the round before or, in round 0, this round's."""


@compiled
class Referee(Component):
    """`charge` and `reveal` weigh a move on its own. A match asks for them round by round."""

    def charge(self, x: Any, prediction: Any, outcome: Any) -> Any:
        raise NotImplementedError("a game needs a `charge(self, x, prediction, outcome)` method")

    def reveal(self, prediction: Any, outcome: Any) -> Any:
        return outcome

    def charge_in(self, t: int, x: Any, prediction: Any, outcome: Any) -> Any:
        return self.charge(x, prediction, outcome)

    def reveal_in(self, t: int, x: Any, prediction: Any, outcome: Any) -> Any:
        return self.reveal(prediction, outcome)


@compiled
class ScoreReferee(Referee):
    def __init__(self, loss: Loss) -> None:
        self.loss = loss

    def charge(self, x: Any, prediction: float, outcome: float) -> Any:
        return self.loss.value(prediction, outcome)


def takes_now(method: Any) -> bool:
    code = getattr(inspect.unwrap(method), "__code__", None)
    if code is not None and "now" in code.co_varnames[code.co_argcount :][: code.co_kwonlyargcount]:
        raise InputError(f"`now` of {method.__qualname__} is given by position, so drop the `*`")
    return code is not None and "now" in code.co_varnames[: code.co_argcount]


def referee_of(charger: Any, revealer: Any, predictions: Space) -> Referee:
    """From one object's `charge` and another's `reveal`."""
    told = takes_now(charger.charge), takes_now(revealer.reveal)
    if not any(told):
        return _Shared(charger, revealer)
    duties = ((_Told if asks else _Untold)(who) for asks, who in zip(told, (charger, revealer)))  # noqa: B905
    return _Remembering(*duties, predictions=predictions)


@compiled
class _Shared(Referee):
    def __init__(self, charger: Any, revealer: Any) -> None:
        self.charger, self.revealer = charger, revealer

    def charge(self, x: Any, prediction: Any, outcome: Any) -> Any:
        return self.charger.charge(x, prediction, outcome)

    def reveal(self, prediction: Any, outcome: Any) -> Any:
        return self.revealer.reveal(prediction, outcome)


@compiled
class _Remembering(Referee):
    def __init__(self, *duties: Any, predictions: Space) -> None:
        self.charger, self.revealer = duties
        width = (predictions.dim,) if isinstance(predictions, Vectors) else ()
        kind = float if isinstance(predictions, Vectors | Numbers | Labels) else object
        self.latest = np.zeros((2, *width), np.int64 if isinstance(predictions, Choices) else kind)
        self.recalled = read_only(self.latest)

    def charge(self, x: Any, prediction: Any, outcome: Any) -> Any:
        return self.charger.charge(x, prediction, outcome, Now(0, x, prediction))

    def reveal(self, prediction: Any, outcome: Any) -> Any:
        return self.revealer.reveal(prediction, outcome, Now(0, None, prediction))

    def charge_in(self, t: int, x: Any, prediction: Any, outcome: Any) -> Any:
        self.latest[t % 2] = prediction
        return self.charger.charge(x, prediction, outcome, self.now(t, x))

    def reveal_in(self, t: int, x: Any, prediction: Any, outcome: Any) -> Any:
        return self.revealer.reveal(prediction, outcome, self.now(t, x))

    def now(self, t: int, x: Any) -> Now:
        return Now(t, x, self.recalled[max(t - 1, 0) % 2])


@compiled
class _Told(Component):
    def __init__(self, rules: Any) -> None:
        self.rules = rules

    def charge(self, x: Any, prediction: Any, outcome: Any, now: Now) -> Any:
        return self.rules.charge(x, prediction, outcome, now)

    def reveal(self, prediction: Any, outcome: Any, now: Now) -> Any:
        return self.rules.reveal(prediction, outcome, now)


@compiled
class _Untold(_Told):
    def charge(self, x: Any, prediction: Any, outcome: Any, now: Now) -> Any:
        return self.rules.charge(x, prediction, outcome)

    def reveal(self, prediction: Any, outcome: Any, now: Now) -> Any:
        return self.rules.reveal(prediction, outcome)
