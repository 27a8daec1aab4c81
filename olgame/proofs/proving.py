"""The entry point for proofs."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from ..base.arguments import check_instance, whole_number
from ..base.components import with_state
from ..base.errors import InputError
from ..base.limits import check_rounds
from ..base.progress import Progress
from ..engine.match import Match
from ..games.classification import Classification
from ..games.convex import Convex
from ..protocol.bounds import Bound
from ..protocol.game import Game
from ..protocol.panel import PanelGame
from ..protocol.strategies import Adversary, Player
from . import sdp, tuning
from .exhaustive import BUDGET, Tree
from .horizons import Programs
from .judging import Guarantee, Method, judge_all
from .result import OutOfReach, replayed, within


class Proof:
    """A player's worst case lies from `lower` to `upper`. The rest is worked out on first use."""

    def __init__(
        self,
        game: Game,
        player: Player,
        rounds: int,
        method: Method,
        conjectures: Sequence[Bound],
        tuned: dict[str, float] | None,
    ) -> None:
        self._game, self._method, self._conjectures = game, method, conjectures
        self.player, self.rounds, self.tuned = player, rounds, tuned
        worst = method.worst
        self.method, self.limits, self.covers = worst.method, worst.limits, worst.covers
        self.lower, self.upper = worst.lower, worst.upper
        self.exact = within(worst.upper, worst.lower)
        self.hypotheses, self.certificate = list(worst.hypotheses), worst.certificate
        self.game = worst.game
        """With the dimension of the worst sequence."""
        self.dimension: int | None = getattr(worst.game, "dim", None)

    @functools.cached_property
    def match(self) -> Match:
        """The player's match on the worst sequence."""
        worst = self._method.worst
        return replayed(self.game, self.player, self.rounds, worst.inputs, worst.outcomes)

    @property
    def replay(self) -> Adversary:
        """It plays the worst sequence, in `game`."""
        return attrs.evolve(self.match.adversary)  # type: ignore[misc]

    @functools.cached_property
    def _judged(self) -> tuple[list[Guarantee], list[str]]:
        return judge_all(self._method, self.match, self._conjectures)

    @property
    def guarantees(self) -> list[Guarantee]:
        return self._judged[0]

    @property
    def notes(self) -> list[str]:
        return self._judged[1]

    @functools.cached_property
    def minimax(self) -> float | None:
        """The least worst case of any player, where that is known exactly."""
        from ..exact.solving import solve  # It loads numba, which few proofs need.

        game: Any = self._game
        if self.method == "sdp":
            game = with_state(game, dim=game.dim or self.rounds + 1, radius=game.radius or 1.0)
        try:
            value = solve(game, self.rounds).value
        except InputError:
            return None
        return float(value) if value.exact else None

    def __repr__(self) -> str:
        ends = f"= {self.upper:.7g}" if self.exact else f"in [{self.lower:.7g}, {self.upper:.7g}]"
        who = type(self.player).__name__
        return f"<Proof: {who}'s worst {self.limits} after {self.rounds:,} rounds {ends}>"


def prove(
    game: Game,
    player: Player,
    rounds: int,
    *,
    conjectures: Sequence[Bound] = (),
    tune: Mapping[str, Sequence[float]] | None = None,
    budget: int = BUDGET,
    progress: Progress | None = None,
) -> Proof:
    """A player's worst case: an upper end with a certificate, and a sequence that it suffers.

    Args:
        conjectures: What to judge beside the player's own guarantees.
        tune: A range for some of its parameters, in which to seek the least worst case.
        budget: In a finite game, the most moves to try, over all the player's states.
        progress: Called with what is going on, and the share of it that is done.
    """
    check_instance(game, Game)
    check_instance(player, Player)
    rounds, budget = whole_number("rounds", rounds), whole_number("budget", budget)
    check_rounds(rounds)
    if not isinstance(conjectures, list | tuple):
        raise InputError(f"conjectures must be a list, not {conjectures!r}")
    for conjecture in conjectures:
        check_instance(conjecture, Bound)
    ranges, report = tuning.checked(player, {} if tune is None else tune), progress or _quiet

    def upper(player: Player) -> float:
        if isinstance(game, PanelGame):
            return Tree(game, player, rounds, budget, _quiet).worst.upper
        return sdp.upper_by_sdp(game, player, rounds)

    try:
        tuned = tuning.tuned(player, ranges, upper, report) if ranges else None
        player = tuning.with_parameters(player, tuned) if tuned else player
        if isinstance(game, PanelGame):
            method: Method = Tree(game, player, rounds, budget, report)
        else:
            method = Programs(game, player, rounds, report)
    except OutOfReach as refusal:
        advice = "`olgame falsify` can still search for its worst case."
        if isinstance(game, Convex | Classification) and game.radius is None:
            advice += " A player that measures its vectors may be in reach once game.radius is set."
        raise OutOfReach(f"{str(refusal).rstrip()}\n{advice}") from None
    return Proof(game, player, rounds, method, conjectures, tuned)


def _quiet(words: str, share: float) -> None:
    pass
