"""The semidefinite programs of one player: that of the horizon, and any that a bound needs."""

import functools
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ..base.components import with_state
from ..base.progress import Progress
from ..engine.match import Match
from ..protocol.strategies import Player
from .result import Group, Worst, replayed, within
from .sdp import prove_by_sdp, upper_cut_short

# How far inside the promises to look, as shares of the way to where radius and margin meet.
_INSIDE = (0.1, 0.5, 0.875, 0.999)
_MANY_DIMENSIONS = 300


class Programs:
    def __init__(self, game: Any, player: Player, rounds: int, progress: Progress) -> None:
        self._game, self._player, self._rounds, self._progress = game, player, rounds, progress
        self.worst = prove_by_sdp(game, player, rounds, progress)
        self.limits = [self.worst.limits, *["mistakes"] * _updates_at_every_mistake(self.worst)]
        self.beyond = None if game.radius else "the game promises no radius"
        self._radius, self._margin = game.radius or 1.0, getattr(game, "margin", None)
        self._solved = {(rounds, self._radius, self._margin): self.worst}

    def groups(self, limited: str | None, read: set[str], last_only: bool) -> Iterator[Group]:
        """From the horizon down, as one program often limits many earlier rounds."""
        for t in range(self._rounds, self._rounds - 1 if last_only else 0, -1):
            yield self._group(t, self._radius, self._margin)

    def inside_the_promises(self) -> Iterator[Group]:
        """Some stricter promises, of which the player is not told."""
        gap = self._radius - (self._margin or 0.0)
        for share in _INSIDE if gap else ():
            radius = float(f"{self._radius - share * gap:.12g}")
            yield self._group(self._rounds, radius, self._margin, f" at radius {radius:.4g},")
        for share in _INSIDE if gap and self._margin else ():
            margin = float(f"{self._margin + share * gap:.12g}")  # type: ignore[operator]
            yield self._group(self._rounds, self._radius, margin, f" at margin {margin:.4g},")

    def unlike(self) -> list[Match]:
        """Matches that leave the player otherwise than the worst does, in other dimensions too."""
        matches = []
        for length, dim in (
            (0.0, self._game.dim or _MANY_DIMENSIONS),
            (self._radius, self._game.dim or 1),
        ):
            same = np.tile(length * np.eye(1, dim), (self._rounds, 1))
            moves = (None, same) if self.worst.inputs is None else (same, np.ones(self._rounds))
            game = with_state(self._game, dim=dim)
            matches.append(replayed(game, self._player, self._rounds, *moves))
        return matches

    def _group(self, t: int, radius: float, margin: float | None, words: str = "") -> Group:
        figures: dict[str, Any] = {"rounds": t, "radius": radius, "dim": self._game.dim}
        figures |= {"margin": margin} if margin else {}
        solved = functools.partial(self._solve, t, radius, margin)

        def upper(value: float) -> float:
            wider = [
                worst.upper
                for (rounds, longest, narrowest), worst in self._solved.items()
                if rounds == t or (rounds > t and worst.never_falls)
                if longest >= radius and (narrowest or 0) <= (margin or 0)
            ]
            least = min(wider, default=math.inf)
            if not within(least, value) and t < self._rounds and self.worst.limits == "regret":
                self._report(t)
                least = upper_cut_short(self.worst.certificate, t)
            return least if within(least, value) else solved().upper

        def play() -> Match:
            game = with_state(self._game, dim=(worst := solved()).game.dim)  # type: ignore[attr-defined]
            return replayed(game, self._player, self._rounds, worst.inputs, worst.outcomes)

        return Group(figures, upper, play, words)

    def _solve(self, t: int, radius: float, margin: float | None) -> Worst:
        if (key := (t, radius, margin)) not in self._solved:
            inside = {"radius": radius} | ({"margin": margin} if margin else {})
            asked = self._game, self._player, self._rounds
            self._solved[key] = prove_by_sdp(*asked, lambda *_: self._report(t), t, inside)
        return self._solved[key]

    def _report(self, t: int) -> None:
        self._progress(f"the guarantees after {t:,} rounds", 1 - t / self._rounds)


def _updates_at_every_mistake(worst: Worst) -> bool:
    """Whether the rule updates wherever y·w·x ≤ 0."""

    def does(step: Mapping[str, Any]) -> bool:
        threshold = step.get("threshold", math.inf)
        return bool(threshold > 0 or (threshold == 0 and not step["strict"]))

    return worst.limits == "updates" and all(map(does, worst.certificate["rule"]))
