"""Final figures against each swept key."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..base.estimates import power_law
from ..runs.capture import spread
from ..runs.results import Run
from ..runs.statistics import Estimate, Summary, estimate, grouped, held_beside, swept_keys
from .blocks import Chart
from .curves import BOTH, MOST_CURVES, Line, Scale, in_batches, line_chart
from .regret import bound_line, bounds_on
from .standing import leading
from .tables import at_longest
from .text import against, in_words, listed, number, setting, settings, unqualified

_MOST_SETTINGS_IN_DETAIL = 3
_QUANTITIES = {"regret": "final regret", "test error": "test error (%)", "objective": "objective"}


def in_detail(summaries: Sequence[Summary]) -> list[Summary]:
    """The pairings to draw round by round: a few settings' worth, and any with a violation."""
    points = grouped(at_longest(summaries), lambda summary: summary.sweep)
    if len(points) > _MOST_SETTINGS_IN_DETAIL:
        points = [points[0], points[-1]]
    chosen = {summary for point in points for summary in point}
    broken = [s for s in summaries if any("violated" in each.statuses for each in s.bounds)]
    pairings = {(s.player, s.adversary) for s in broken if s in chosen}
    unseen = [s for s in broken if (s.player, s.adversary) not in pairings]
    chosen |= {same[0] for same in grouped(unseen, lambda s: (s.player, s.adversary))}
    return [summary for summary in summaries if summary in chosen]


def sweep_charts(run: Run, players: Sequence[str]) -> Iterator[Chart]:
    for key in swept_keys(run.summary):
        swept = [summary for summary in run.summary if key in summary.sweep]
        for met in grouped(swept, lambda summary: summary.adversary):
            for quantity in dict.fromkeys([unqualified(leading(met[0])[0]), *_QUANTITIES]):
                yield from _charts(key, met, players, quantity)


def _charts(
    key: str, met: Sequence[Summary], players: Sequence[str], quantity: str
) -> Iterator[Chart]:
    others = held_beside(key, met)
    met = [summary for summary in met if _final(summary, quantity)]
    values = [same[0].sweep[key] for same in grouped(met, lambda summary: summary.sweep[key])]
    if len(values) < 2:
        return
    held = grouped(met, others)
    # One player's settings can share a figure. With rivals as well, their bounds would bury it.
    varied = 1 < len(held) <= MOST_CURVES and len({summary.player for summary in met}) == 1
    figures = [met] if varied else [held[place] for place in spread(len(held), 2)]
    series = [
        grouped(shown, lambda summary: (summary.player, others(summary))) for shown in figures
    ]
    numeric = all(type(value) in (int, float) and np.isfinite(value) for value in values)
    for batch, part in itertools.chain(*map(in_batches, series)):
        lines: list[Line] = []
        for place, points in enumerate(batch):
            x = [s.sweep[key] if numeric else values.index(s.sweep[key]) for s in points]
            label = points[0].player + settings(others(points[0])) * varied
            owner = place if varied else players.index(points[0].player)
            ordered = [points[at] for at in np.argsort(x)]
            lines += _lines(label, sorted(x), ordered, owner, quantity)
        where = against(met[0].adversary, {} if varied else others(batch[0][0]))
        yield line_chart(
            f"Final {quantity} by {in_words(key)}, {where}{part}",
            _caption(in_words(key), quantity, lines, None if numeric else values),
            lines,
            (in_words(key), _QUANTITIES.get(quantity, f"final {quantity}")),
            _scales(key, values) if numeric else ["linear"],
            () if numeric else [setting(value) for value in values],
        )


def _measured(summary: Summary, quantity: str) -> tuple[str, Summary]:
    """What its bounds call the quantity, which may be the leading notion of regret."""
    return (quantity, summary) if quantity in _QUANTITIES else leading(summary)


def _final(summary: Summary, quantity: str) -> Estimate | None:
    if quantity == "test error":
        return summary.test_error
    if quantity != "objective":
        return _measured(summary, quantity)[1].regret
    reached = [each.judged("observed") for each in bounds_on(quantity, summary)]
    return estimate(reached[0]) if reached and reached[0].any() else None


def _lines(
    label: str, x: Sequence[float], points: Sequence[Summary], owner: int, quantity: str
) -> Iterator[Line]:
    estimates: list[Any] = [_final(point, quantity) for point in points]
    table = np.array([(e.mean, e.low, e.high) for e in estimates], dtype=float)
    mean, low, high = table.T * (100 if quantity == "test error" else 1)
    doubt = None
    limits, shown = zip(*(_measured(point, quantity) for point in points), strict=True)
    if quantity not in ("test error", "objective") and not all(point.exact for point in shown):
        most = [point.loss.mean - point.comparator["lower"].mean() for point in shown]
        doubt = (mean, most)
    bands = [(low, high)] if (high > low).any() else []
    yield Line(label, x, mean, owner=owner, bands=bands, doubt=doubt)
    judged = [
        (at, verdicts)
        for at, limited, point in zip(x, limits, points, strict=True)
        for verdicts in bounds_on(limited, point)
    ]
    for found in grouped(judged, lambda pair: pair[1].lead.name):
        values = [vs.floats("value")[vs["status"] != "not-applicable"].mean() for _, vs in found]
        yield bound_line([vs for _, vs in found], [at for at, _ in found], values, owner)


def _scales(key: str, values: Sequence[float]) -> Sequence[Scale]:
    if key == "rounds":
        return BOTH[::-1]
    return ("log-x", "log-log") if 0 < 20 * min(values) <= max(values) else ("linear",)


def _caption(key: str, quantity: str, lines: Sequence[Line], names: Sequence[Any] | None) -> str:
    curves = [line for line in lines if line.role == "measured" and not np.isnan(line.y).all()]
    if key == "rounds" and quantity == "regret":
        said = "On log-log axes, square-root growth has slope ½, and linear growth slope 1."
        fits = [
            f"{law.exponent:z.2f} for {line.label}"
            for line in curves
            if (law := power_law(line.x, line.y))
        ]
        said += f" The fitted slope is {listed(fits, 7)}." * bool(fits)
    else:
        least = [(line.label, line.x[np.nanargmin(line.y)]) for line in curves if np.ptp(line.y)]
        shown = [
            f"{number(x) if names is None else setting(names[int(x)])} for {label}"
            for label, x in least
        ]
        said = f"The {quantity} is least where {key} is {listed(shown, 7)}."
        said = said if shown else f"The {quantity} does not change with {key}."
    if any(line.bands for line in curves):
        said += " Each marker is a mean over repeats, and the band is its 95% interval."
    else:
        said += " Each marker is the end of a match."
    if any(line.doubt for line in curves):
        said += " True regret lies in the hatching, as the best comparator is not known exactly."
    return said
