"""What is known of a played match at each logged round."""

import functools
from typing import TYPE_CHECKING, Any

import numpy as np

from .arrays import Floats, Integers
from .blame import blame
from .comparators import Comparator
from .errors import InputError, NotApplicable, StrategyError
from .games.base import SummedGame
from .transcript import Transcript

if TYPE_CHECKING:
    from .engine.seating import Seating

_SLICE_CELLS = 2**22


class History:
    """Running figures, one entry for each of `logged_rounds`, which count from 1."""

    rounds: int
    logged_rounds: Integers
    total_loss: Floats
    counters: dict[str, Floats]
    peaks: dict[str, Floats]
    best_losses: Floats | None

    def __init__(self, seating: "Seating") -> None:
        self.game: Any = seating.players_game
        self.plays, self.oblivious = seating.plays, seating.oblivious
        self.player_was_cloned = seating.player_was_cloned

    def position(self, t: int) -> int:
        raise NotImplementedError

    def transcript(self, t: int) -> Transcript:
        raise NotImplementedError

    def comparator(self, t: int) -> Comparator:
        raise NotImplementedError

    @property
    def total_mistakes(self) -> Floats:
        return self.total_loss


class FullHistory(History):
    """Every round was kept, and each figure is computed on first use."""

    def __init__(
        self,
        seating: "Seating",
        transcript: Transcript,
        losses: Floats,
        counters: dict[str, Floats],
    ) -> None:
        super().__init__(seating)
        self.rounds = len(losses)
        self.losses, self.counters = losses, counters
        self._transcripts = {self.rounds: transcript}

    @functools.cached_property
    def logged_rounds(self) -> Integers:  # type: ignore[override]
        return np.arange(1, self.rounds + 1)

    @functools.cached_property
    def total_loss(self) -> Floats:  # type: ignore[override]
        return np.cumsum(self.losses)

    @functools.cached_property
    def total_mistakes(self) -> Floats:
        mistakes = self.game.mistakes(self.transcript(self.rounds), self.plays)
        return self.total_loss if mistakes is None else np.cumsum(mistakes)

    @functools.cached_property
    def peaks(self) -> dict[str, Floats]:  # type: ignore[override]
        sizes = self.game.peaks(self.transcript(self.rounds))
        for size in sizes.values():
            if not np.isfinite(size).all():
                t = int(np.isfinite(size).argmin())
                raise StrategyError(f"The adversary's move at round t={t} has no finite size.")
        return {name: np.maximum.accumulate(size) for name, size in sizes.items()}

    @functools.cached_property
    def best_losses(self) -> Floats | None:  # type: ignore[override]
        whole = self.transcript(self.rounds)
        _ = self.peaks
        with blame(f"Game {type(self.game).__name__}, in its comparator,"):
            if not isinstance(self.game, SummedGame):
                return self.game.best_losses(whole)  # type: ignore[no-any-return]
            step = max(1, _SLICE_CELLS // self.game.terms(whole[:1]).shape[1])
            carried, pieces = np.zeros(1), []
            for first in range(0, self.rounds, step):
                sums = _accumulate(self.game.terms(whole[first : first + step]), carried)
                pieces.append(self.game.least_loss(sums))
                carried = sums[-1]
            return np.concatenate(pieces)

    def position(self, t: int) -> int:
        if not 1 <= t <= self.rounds:
            raise InputError(f"a prefix has from 1 to {self.rounds:,} rounds, not {t}")
        return t - 1

    def transcript(self, t: int) -> Transcript:
        if t not in self._transcripts:
            self._transcripts[t] = self._transcripts[self.rounds][:t]
        return self._transcripts[t]

    def comparator(self, t: int) -> Comparator:
        transcript = self.transcript(t)
        _ = self.peaks  # No solver should meet a NaN that the player happened to ignore.
        with blame(f"Game {type(self.game).__name__}, in its comparator,"):
            found = transcript.remember("comparator", lambda: self.game.comparator(transcript))
        if not isinstance(found, Comparator):
            raise StrategyError(f"A game's `comparator` must give an olgame.Comparator: {found!r}")
        return found


class ThinnedHistory(History):
    """Only running sums were kept, at every `stride`-th round and the last."""

    def __init__(self, seating: "Seating", stride: int) -> None:
        super().__init__(seating)
        self.rounds, self._stride = 0, stride
        self._kept: list[dict[Any, Any]] = []
        self._carried: dict[Any, Any] = {}

    def add(
        self, transcript: Transcript, losses: Floats, counters: dict[str, Floats], last: bool
    ) -> None:
        """Fold in the next rounds."""
        kept = np.arange(self._stride - 1 - self.rounds % self._stride, len(losses), self._stride)
        if last and (self.rounds + len(losses)) % self._stride:
            kept = np.append(kept, len(losses) - 1)
        running: dict[Any, Any] = {
            key: _accumulate(terms, self._carried.get(key, 0.0))
            for key, terms in (("loss", losses), ("sums", self.game.terms(transcript)))
        }
        for name, size in self.game.peaks(transcript).items():
            earlier = self._carried.get(("peak", name), -np.inf)
            running["peak", name] = np.maximum(np.maximum.accumulate(size), earlier)
        running |= {("counter", name): values for name, values in counters.items()}
        self._carried = {key: values[-1].copy() for key, values in running.items()}
        entry = {key: values[kept] for key, values in running.items()}
        self._kept.append(entry | {"rounds": self.rounds + kept + 1})
        self.rounds += len(losses)
        if last:
            self._close()

    def _close(self) -> None:
        joined = {key: np.concatenate([part[key] for part in self._kept]) for key in self._kept[0]}
        self._kept = []
        self.logged_rounds, self.total_loss = joined.pop("rounds"), joined.pop("loss")
        self._sums = joined.pop("sums")
        self.best_losses = self.game.least_loss(self._sums)
        self.peaks = {name: kept for (sort, name), kept in joined.items() if sort == "peak"}
        self.counters = {name: kept for (sort, name), kept in joined.items() if sort == "counter"}

    def position(self, t: int) -> int:
        place = int(np.searchsorted(self.logged_rounds, t))
        if place == len(self.logged_rounds) or self.logged_rounds[place] != t:
            raise InputError(f"round {t} is not in the thinned log")
        return place

    def transcript(self, t: int) -> Transcript:
        raise NotApplicable("the log was thinned, so the moves were not kept")

    def comparator(self, t: int) -> Comparator:
        return self.game.comparator_of(self._sums[self.position(t)])  # type: ignore[no-any-return]


def _accumulate(terms: Floats, carried: Any) -> Floats:
    """Running sums that go on from `carried`, to the same bits wherever the pieces were cut."""
    sums = np.array(terms, dtype=float)
    sums[0] += carried
    return np.cumsum(sums, axis=0, out=sums)
