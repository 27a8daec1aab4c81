"""The mean and spread of many repeats' curves, gathered a batch at a time."""

import functools
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..base.estimates import half_width
from ..runs.batches import Traces
from .curves import Line


class Band(NamedTuple):
    repeats: int
    rounds: Floats
    mean: Floats
    squares: Floats
    """Of the repeats' distances from the mean."""
    low: Floats
    high: Floats

    def line(self, label: str, owner: int | None, **more: Any) -> Line:
        """The mean, with its interval and the repeats' range as bands."""
        if (self.low == self.high).all():
            return Line(label, self.rounds, self.low, owner=owner, **more)
        half = half_width(np.sqrt(self.squares / (self.repeats - 1)), self.repeats)
        bands = [(self.mean - half, self.mean + half), (self.low, self.high)]
        return Line(label, self.rounds, self.mean, owner=owner, bands=bands, **more)


def bands_of(traces: Iterable[Traces]) -> tuple[Band, Band]:
    """Those of the traces' `values`, and of what was `observed`."""
    found: dict[bytes, list[Band]] = {}
    for batch in traces:
        for rounds, *tables in _tables(batch):
            bands = [_band(rounds, table) for table in tables]
            earlier = found.get(key := rounds.tobytes())
            found[key] = list(map(_pooled, earlier, bands)) if earlier else bands
    values, observed = map(_aligned, zip(*found.values(), strict=True))
    return values, observed


def _tables(traces: Traces) -> Iterator[tuple[Any, Any, Any]]:
    """Rounds, with a row for each match that was measured at just those."""
    lengths = np.diff(traces.ends, prepend=0)
    if lengths[0] and (lengths == lengths[0]).all():
        rounds, values, observed = (cells.reshape(len(lengths), -1) for cells in traces[1:])
        if (rounds == rounds[0]).all():
            yield rounds[0], values, observed
            return
    for one in map(traces.one, np.flatnonzero(lengths).tolist()):
        yield one.rounds, one.values[None], one.observed[None]


def _band(rounds: Any, table: Floats) -> Band:
    # Sums of values near the largest float overflow, and no panel could show them.
    table = np.clip(table, -1e150, 1e150)
    mean = table.mean(axis=0)
    squares = ((table - mean) ** 2).sum(axis=0)
    return Band(len(table), rounds.astype(float), mean, squares, table.min(0), table.max(0))


def _pooled(one: Band, other: Band) -> Band:
    repeats, step = one.repeats + other.repeats, other.mean - one.mean
    share = other.repeats / repeats
    return Band(
        repeats,
        one.rounds,
        one.mean + share * step,
        one.squares + other.squares + one.repeats * share * step**2,
        np.minimum(one.low, other.low),
        np.maximum(one.high, other.high),
    )


def _aligned(bands: tuple[Band, ...]) -> Band:
    """At the rounds that all measured, or else read off at the shortest's rounds."""
    rounds = min((band.rounds for band in bands), key=lambda x: x[-1])
    shared = functools.reduce(np.intersect1d, (band.rounds for band in bands), rounds)
    if 4 * len(shared) >= len(rounds) and shared[-1] == rounds[-1]:
        rounds = shared
    rounds = rounds[rounds >= min(max(band.rounds[0] for band in bands), rounds[-1])]
    moved = (
        Band(band.repeats, rounds, *(np.interp(rounds, band.rounds, y) for y in band[2:]))
        for band in bands
    )
    return functools.reduce(_pooled, moved)
