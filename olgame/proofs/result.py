"""What a method of proof finds, and how it says that it cannot."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import attrs

from ..base.errors import InputError, OlgameError
from ..engine.match import Match
from ..engine.play import play
from ..protocol.game import Game
from ..protocol.strategies import Player
from ..scenario.catalogue import find

PRECISION = 1e-6
"""The share by which two ends may differ and be called equal, or a proved bound be missed."""


class OutOfReach(InputError):
    """No method covers this player in this game. The message says why, with the player's line."""


class Unsound(OlgameError):
    """A certificate does not prove what it claims."""


@attrs.frozen(kw_only=True, eq=False)
class Worst:
    """Both ends of a player's worst case after some round."""

    method: Literal["sdp", "exhaustive"]
    limits: str
    """"regret" or "updates"."""
    lower: float
    """What the real player suffers on `inputs` and `outcomes`."""
    upper: float
    """What `certificate` proves, rounded up."""
    game: Game
    """The one in which the sequence is played, with its `dim`."""
    inputs: Any = None
    outcomes: Any
    certificate: dict[str, Any] = attrs.field(repr=False)
    covers: str
    """The sequences that `upper` is about, as in "every sequence of …"."""
    hypotheses: Sequence[str] = ()
    """Sentences on what else the proof rests on."""
    never_falls: bool = False
    """Whether `upper` also limits every earlier round."""


class Group(NamedTuple):
    """The prefixes that share some figures, such as their length."""

    figures: Mapping[str, Any]
    upper: Callable[[float], float]
    """An upper end for them all. No work goes into one that is lower than the figure given."""
    play: Callable[[], Match]
    """Plays the worst that is known."""
    words: str = ""
    """What sets it apart, if it lies inside the game's promises."""


def within(figure: float, value: float, precision: float = PRECISION) -> bool:
    return figure <= value + precision * abs(value)


def replayed(
    game: Game, player: Player, rounds: int, inputs: Any, outcomes: Any, seed: int = 0
) -> Match:
    """The real player's match on this sequence, which may end before the horizon."""
    script = find("adversaries", "scripted")(inputs=inputs, outcomes=outcomes)
    return play(game, player, script, rounds, seed, compiled=False)
