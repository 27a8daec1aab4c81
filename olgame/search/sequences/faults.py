"""Tells which of the search's sequences made a player fail."""

import bisect
from collections.abc import Callable

import numpy as np

from ...base.errors import StrategyError
from ..replays import toml_keys
from .scripts import Script

_MOST_CHARACTERS = 5_000


def how_to_repeat(play: Callable[[Script], object], script: Script, settings: str) -> str:
    """Lines for the error's message, or none if the fault needs the compiler."""

    def fails(rounds: int) -> bool:
        try:
            play(script[:rounds])
        except StrategyError:
            return True
        return False

    rounds = bisect.bisect_left(range(len(script) + 1), True, lo=1, key=fails)
    if rounds > len(script):
        return ""
    table = toml_keys({"kind": "scripted", **script[:rounds].parameters(np.ndarray.tolist)})
    if len(table) > _MOST_CHARACTERS:
        return f"\nThe sequence that did it is too long to show: {rounds:,} rounds."
    return f"\nTo see it again, `olgame run` it with {settings} against:\n[[adversaries]]\n{table}"
