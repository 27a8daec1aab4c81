"""Lays out curves beside their bounds, on linear or logarithmic axes."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, Literal

import attrs
import numpy as np

from ..base.arrays import Floats
from ..base.estimates import power_law
from .marks import Axis, Mark, Panel, drawable, look
from .text import listed, number, short, tick

Scale = Literal["linear", "log-log", "log-x", "log-y"]
KINDS = {"guarantee": "guarantee", "lower": "lower bound", "reference": "reference"}

# Several bounds of one kind take its patterns in turn.
_DASHES: dict[str, list[tuple[float, ...]]] = {
    "guarantee": [(5, 2.5), (10, 3), (2.5, 1.5), (8, 1.5, 3, 1.5)],
    "lower": [(1, 1.6), (1, 4), (1, 1, 1, 4)],
    "reference": [(6, 2, 1, 2), (6, 2, 1, 2, 1, 2), (12, 2, 1, 2)],
}
_BANDS = ("95% interval", "range of the repeats")
_MARKS, _FEW_POINTS = 5, 32
# A bound further than this above the curves would flatten them.
_LINEAR_REACH = 5.0
# How far, as a share of its height, a curve may typically stray from its fitted line.
_STRAIGHT = 0.12


@attrs.frozen(eq=False)
class Line:
    label: str
    x: Floats = attrs.field(converter=drawable)
    y: Floats = attrs.field(converter=drawable)
    role: str = "measured"
    """Or the kind of bound."""
    owner: int | None = None
    """Chooses the colour and the marker. A bound that several curves share has none."""
    name: str = attrs.Factory(lambda self: self.label, takes_self=True)
    """What a user picks it by."""
    bands: Sequence[tuple[Any, Any]] = ()
    """The lower and upper edges of the mean's interval, and then of the repeats' range."""
    doubt: tuple[Any, Any] | None = None
    """Edges between which the true value is known to lie, hatched."""
    broken_at: tuple[float, float] | None = None
    dotted: bool = False
    """Whether to draw the markers alone, over a curve that they should follow."""
    vacuous: bool = False


def peak_of(lines: Sequence[Line]) -> float:
    return max((float(np.nanmax(np.abs(line.y), initial=0.0)) for line in lines), default=0.0)


def shown_on(scale: str, line: Line) -> Floats:
    if scale not in ("log-log", "log-y"):
        return line.y
    # A solver's rounding error would otherwise stretch the axis by ten powers.
    return np.where(line.y > 1e-12 * min(peak_of([line]), 1.0), line.y, np.nan)


def panel(
    lines: Sequence[Line], scale: str, labels: tuple[str, str], names: Sequence[str], every: bool
) -> Panel:
    """A bound is drawn whole or, unless `every` one is wanted, named as too high to draw."""
    log_x, log_y = scale in ("log-log", "log-x"), scale in ("log-log", "log-y")
    curves = [line for line in lines if line.role == "measured"]
    reach = math.inf if every or log_y else _LINEAR_REACH * (peak_of(curves) or math.inf)
    high = [line for line in lines if peak_of([line]) > reach and not line.broken_at]
    marks = [_mark(line, lines, scale) for line in lines if line not in high]
    if broken := [line.broken_at for line in lines if line.broken_at]:
        star, (rounds, values) = "first violation found", zip(*broken, strict=True)
        marks.append(Mark(rounds, values, "ink", star, star, marker="★", size=15))
    areas = [area for line in curves for area in _areas(line, len(curves), log_y)]
    spanned = [*marks, *(area for area in areas if area.hatched or not log_y)]
    y = _axis(labels[1], np.concatenate([[0.0], *(mark.y for mark in spanned)]), log_y)
    fits = _fits(curves, y, labels[0] == "round") if scale == "log-log" else []
    x = _axis(labels[0], np.concatenate([line.x for line in lines]), log_x, 0.26 * bool(fits))
    places = np.unique(np.concatenate([line.x for line in lines]))
    if names:
        x = Axis(x.label, (-0.3, len(names) - 0.7), ticks=dict(enumerate(map(short, names))))
    elif not log_x and np.ptp(places) < 8 and (len(places) == 1 or not (places % 1).any()):
        x = attrs.evolve(x, ticks={place: tick(place) for place in places.tolist()})
    ends = [f"{short(line.name, 30)} ({number(peak_of([line]))})" for line in high]
    note = f"bounds too high to draw: {listed(ends, 3)}" * bool(high)
    return Panel(scale, [*marks, *areas, *fits], x, y, note)


def _mark(line: Line, lines: Sequence[Line], scale: str) -> Mark:
    colour, marker = look(line.owner or 0)
    peers = [other for other in lines if other.role == line.role]
    plain = Mark(line.x, shown_on(scale, line), colour, line.label, line.name)
    if line.role == "measured":
        marked = _marked(line.x, scale, (peers.index(line) + 0.5) / len(peers))
        return attrs.evolve(plain, marker=marker, marked=marked, width=2.4 * (not line.dotted))
    # A shade, so that it shows on top of a curve that attains it.
    shared = "grey" if line.role == "reference" else "ink"
    plain = attrs.evolve(plain, colour=shared if line.owner is None else f"{colour}-shade")
    if np.isfinite(line.y).sum() == 1:
        return attrs.evolve(plain, marker="―", size=18)
    turn = list(dict.fromkeys(other.name for other in peers)).index(line.name)
    return attrs.evolve(plain, width=1.6, dashes=_DASHES[line.role][turn % len(_DASHES[line.role])])


def _marked(x: Floats, scale: str, phase: float) -> list[int] | None:
    """Where markers go. They are staggered, so that curves which coincide can all be seen."""
    if len(x) <= _FEW_POINTS:
        return None
    along = np.log(x.clip(1e-300)) if scale in ("log-log", "log-x") else x
    targets = along[0] + (along[-1] - along[0]) * (np.arange(_MARKS) + phase) / _MARKS
    return [int(place) for place in np.searchsorted(along, targets)]


def _areas(line: Line, among: int, log: bool) -> Iterator[Mark]:
    colour = look(line.owner or 0)[0]

    def area(edges: Any, label: str, **style: Any) -> Mark:
        low, high = (np.maximum(drawable(edge), 1e-30 if log else -np.inf) for edge in edges)
        x, y = np.r_[line.x, line.x[::-1]], np.r_[low, high[::-1]]
        return Mark(x[np.isfinite(y)], y[np.isfinite(y)], colour, label, fill=colour, **style)

    for depth, edges in enumerate(line.bands[: 1 if log else 2]):
        yield area(edges, _BANDS[depth], opacity=min(0.22, 0.6 / among) / (depth + 1) ** 1.3)
    if line.doubt is not None:
        yield area(line.doubt, "not known exactly", opacity=0.45, hatched=True)


def _fit(line: Line, running: bool) -> tuple[Floats, Floats, float] | None:
    """A least-squares line's ends and slope. A `running` curve has one only if it ends straight."""
    for share in (1 / 2, 1 / 4) if running else (1,):
        x, y = line.x, shown_on("log-log", line)
        if running and x[0] > 0:
            late = np.geomspace(x[-1] * (x[0] / x[-1]) ** share, x[-1], 64)
            x, y = late, np.interp(late, x, y)
        if (law := power_law(x, y)) is None:
            continue
        if not running or np.std(np.log(y) - law.exponent * np.log(x)) < _STRAIGHT:
            x = x[[x.argmin(), x.argmax()]]
            return x, law.coefficient * x**law.exponent, law.exponent
    return None


def _fits(curves: Sequence[Line], axis: Axis, running: bool) -> list[Mark]:
    """Fitted lines, with their slopes written clear of each other."""
    marks, ends = [], []
    for line in (line for line in curves if len(line.x) > 1 and not line.dotted):
        if fit := _fit(line, running):
            x, y, slope = fit
            marks.append(Mark(x, y, "ink", "fitted line", width=0.9))
            ends.append((y[1], x[1], f"slope {slope:z.2f}", look(line.owner or 0)[0]))
    apart = (axis.span[1] / axis.span[0]) ** 0.055
    ceiling = axis.span[1] * apart**0.6
    for place, (at, end, said, colour) in enumerate(sorted(ends, reverse=True)):
        floor = axis.span[0] * apart ** (len(ends) - place - 0.5)
        ceiling = min(max(at, floor), ceiling / apart)
        marks.append(Mark([end], [ceiling], f"{colour}-shade", texts=[said.replace("-", "−")]))
    return marks


def _axis(label: str, values: Floats, log: bool, room: float = 0.0) -> Axis:
    """`room` is a further share of the axis, on the right."""
    values = np.log10(values[values > 1e-30]) if log else values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    margin = 0.05 * (high - low) if high - low > 1e-9 * abs(high) else max(0.5, 0.05 * abs(high))
    ends = low - margin, high + margin + room * (high - low)
    if not log:
        return Axis(short(label, 60), ends)
    powers = range(math.floor(ends[0]), min(math.ceil(high), 300) + 1, 1 + int(high - low) // 7)
    steps = (1,) if high - low > 2.3 else (1, 2, 5) if high - low > 0.7 else (1, 1.5, 2, 3, 5, 7)
    span = 10 ** ends[0], 10 ** min(ends[1], 308)
    ticks = [step * 10.0**power for power in powers for step in steps]
    ticks = [at for at in ticks if span[0] <= at <= 10 ** min(high + margin, 308)]
    ticks = ticks if ticks[1:] else [float(f"{10**end:.3g}") for end in (low, high)]
    return Axis(short(label, 60), span, True, {at: tick(at) for at in ticks})
