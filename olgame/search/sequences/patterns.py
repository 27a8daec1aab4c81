"""Reads a script as phases, each a block of rounds that repeats, and stretches it."""

import string
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from .scripts import Script

_LONGEST_BLOCK = 12
READABLE = 12
"""So few rounds need no pattern."""


class Phase(NamedTuple):
    block: list[int]
    """Rounds of the script. Of rounds that are alike, the first stands for all."""
    times: int

    @property
    def rounds(self) -> int:
        return len(self.block) * self.times


def phases_of(script: "Script") -> list[Phase]:
    """At each round, the repeated block that reaches furthest."""
    alike, rounds = script.alike, np.arange(len(script))
    reach = np.ones((_LONGEST_BLOCK, len(script)), int)
    for period in range(1, min(_LONGEST_BLOCK, len(script) // 2) + 1):
        breaks = np.flatnonzero(np.append(alike[period:] != alike[:-period], [True] * period))
        again = (breaks[np.searchsorted(breaks, rounds)] - rounds) // period
        reach[period - 1] = np.where(again, (again + 1) * period, 1)
    periods, phases, t = (reach.argmax(axis=0) + 1).tolist(), [], 0
    while t < len(script):
        period = periods[t]
        phases.append(Phase(alike[t : t + period].tolist(), int(reach[period - 1, t]) // period))
        t += phases[-1].rounds
    return phases


def order_of(phases: list[Phase]) -> list[int]:
    return [t for block, times in phases for t in block * times]


def fitted(phases: list[Phase], rounds: int) -> list[int]:
    """The longest phase gives or takes whole blocks, and the last makes up the rest."""
    main = max(range(len(phases)), key=lambda place: phases[place].rounds)
    block, times = phases[main]
    times += (rounds - sum(phase.rounds for phase in phases)) // len(block)
    order = order_of([*phases[:main], Phase(block, max(times, 0)), *phases[main + 1 :]])
    return (order + phases[-1].block * len(block))[:rounds]


def stretches(script: "Script", rounds: int) -> list["Script"]:
    """The ways to make it last so long: its lesser phases may grow as √n, as n or not at all."""
    growth, phases = rounds / len(script), phases_of(script)
    orders = [
        fitted([Phase(b, round(n * growth**power) if n > 1 else n) for b, n in phases], rounds)
        for power in (0.5, 1, 0)
    ]
    orders.append(np.resize(script.alike, rounds).tolist())
    orders.append([int(script.alike[t * len(script) // rounds]) for t in range(rounds)])
    return [script[list(order)] for order in dict.fromkeys(map(tuple, orders))]


def written(script: "Script", form: Any = np.asarray) -> dict[str, Any]:
    """The adversary's parameters, with a `pattern` if a round recurs and the letters suffice."""
    letters = dict(zip(firsts := np.unique(script.alike), string.ascii_uppercase, strict=False))
    if not len(letters) == len(firsts) < len(script):
        return script.parameters(form)
    text, repeated = "", False
    for block, times in phases_of(script):
        word = ", ".join(letters[t] for t in block)
        text += (", then " if repeated or times > 1 else ", ") * bool(text)
        text += (f"({word})" if len(block) > 1 else word) + f" × {times}" * (repeated := times > 1)
    return {"pattern": text, **script[firsts].parameters(form)}
